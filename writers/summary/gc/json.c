#include "analysis/compare/runs.h"
#include "writers/summary/gc/gc.h"

static json_t *millis(int64_t nanos)
{
    return sm_json_scaled(nanos, SM_MILLISECOND);
}

static json_t *name_or_null(const sm_profile *profile, uint32_t name)
{
    return sm_json_text(name == 0 ? NULL : sm_gc_text(profile, name));
}

/* Sets `prefix`count, `prefix`total_ms and so on. */
static void set_stats(json_t *object, const char *prefix, const sm_gc_stats *stats)
{
    const struct {
        const char *name;
        int64_t nanos;
    } durations[] = {{"total", stats->total}, {"mean", stats->mean}, {"p50", stats->p50},
                     {"p90", stats->p90},     {"p95", stats->p95},   {"p99", stats->p99},
                     {"p999", stats->p999},   {"max", stats->max}};
    sm_json_set(object, sm_format("%scount", prefix).text, sm_json_int(stats->count));
    for (size_t i = 0; i < SM_COUNT_OF(durations); i++)
        sm_json_set(object, sm_format("%s%s_ms", prefix, durations[i].name).text,
                    millis(durations[i].nanos));
}

static json_t *stats_or_null(const sm_gc_stats *stats)
{
    if (stats->count == SM_UNKNOWN)
        return json_null();
    json_t *object = json_object();
    set_stats(object, "", stats);
    return object;
}

static json_t *groups_json(const sm_profile *profile, const sm_gc_groups *groups)
{
    json_t *list = json_array();
    for (size_t i = 0; i < groups->count; i++) {
        json_t *entry = sm_json_push(list, json_object());
        sm_json_set(entry, "name", name_or_null(profile, groups->items[i].name));
        set_stats(entry, "", &groups->items[i].stats);
    }
    return list;
}

static json_t *pause_json(const sm_profile *profile, const sm_gc_event *pause)
{
    if (!pause)
        return json_null();
    const int64_t date = sm_gc_date_of(profile, pause);
    json_t *entry = json_object();
    sm_json_set(entry, "file", sm_json_text(sm_gc_file_of(profile, pause)));
    sm_json_set(entry, "line", sm_json_int(pause->line == 0 ? SM_UNKNOWN : (int64_t)pause->line));
    sm_json_set(entry, "duration_ms", millis(pause->duration));
    sm_json_set(entry, "kind", name_or_null(profile, pause->kind));
    sm_json_set(entry, "cause", name_or_null(profile, pause->cause));
    sm_json_set(entry, "start_s", sm_json_scaled(sm_gc_place(profile, pause, NULL), SM_SECOND));
    sm_json_set(entry, "uptime_s", sm_json_scaled(sm_gc_uptime_of(profile, pause), SM_SECOND));
    sm_json_set(entry, "time", sm_json_text(date == SM_UNKNOWN ? NULL : sm_format_date(date).text));
    return entry;
}

static json_t *trend_json(const sm_gc_trend *trend)
{
    if (trend->count == 0)
        return json_null();
    json_t *object = json_object();
    sm_json_set(object, "count", sm_json_int(trend->count));
    sm_json_set(object, "first_bytes", sm_json_int(trend->first));
    sm_json_set(object, "last_bytes", sm_json_int(trend->last));
    sm_json_set(object, "min_bytes", sm_json_int(trend->min));
    sm_json_set(object, "mean_bytes", sm_json_int(trend->mean));
    sm_json_set(object, "max_bytes", sm_json_int(trend->max));
    sm_json_set(object, "trend_bytes_per_s", sm_json_real(trend->slope));
    return object;
}

static void set_memory(json_t *gc, const sm_gc_figures *figures)
{
    sm_json_set(gc, "allocated_bytes", sm_json_int(figures->allocated));
    sm_json_set(gc, "allocation_bytes_per_s", sm_json_real(figures->allocation_rate));
    sm_json_set(gc, "promoted_bytes", sm_json_int(figures->promoted));
    sm_json_set(gc, "promotion_bytes_per_s", sm_json_real(figures->promotion_rate));
    sm_json_set(gc, "freed_bytes", sm_json_int(figures->freed));
    sm_json_set(gc, "footprint_bytes", sm_json_int(figures->footprint));
    sm_json_set(gc, "heap_peak_bytes", sm_json_int(figures->heap_peak));
    sm_json_set(gc, "metaspace_peak_bytes", sm_json_int(figures->metaspace_peak));
    sm_json_set(gc, "heap_after_gc", trend_json(&figures->heap_after));
    sm_json_set(gc, "live_set", trend_json(&figures->live_set));
}

static void set_lists(json_t *gc, const sm_profile *profile)
{
    const sm_gc_figures *figures = profile->gc.figures;
    sm_json_set(gc, "pauses_by_kind", groups_json(profile, &figures->pauses_by_kind));
    sm_json_set(gc, "pauses_by_cause", groups_json(profile, &figures->pauses_by_cause));
    sm_json_set(gc, "pause_phases", groups_json(profile, &figures->phases));
    sm_json_set(gc, "concurrent_by_kind", groups_json(profile, &figures->concurrent_by_kind));
    sm_json_set(gc, "cycles_by_cause", groups_json(profile, &figures->cycles_by_cause));
    sm_json_set(gc, "safepoints_by_kind", groups_json(profile, &figures->safepoints_by_kind));
    const sm_gc_event *pauses[SM_GC_LONGEST_SHOWN];
    json_t *longest = sm_json_set(gc, "longest_pauses", json_array());
    for (size_t i = 0, count = sm_gc_find_longest(&profile->gc, pauses); i < count; i++)
        sm_json_push(longest, pause_json(profile, pauses[i]));
    sm_gc_gap gaps[SM_GC_GAPS_MAX];
    json_t *flags = sm_json_set(gc, "flags_for_unknown", json_object());
    for (size_t i = 0, count = sm_gc_find_gaps(profile, gaps); i < count; i++)
        sm_json_set(flags, gaps[i].key, sm_json_text(gaps[i].flags));
}

sm_status sm_gc_add_json(const sm_job *job, json_t *root, sm_error *err)
{
    (void)err;
    const sm_profile *profile = job->profile;
    const sm_gc_figures *figures = profile->gc.figures;
    json_t *gc = sm_json_set(root, "gc", json_object());
    sm_json_set(gc, "collector", sm_json_text(figures->collector));
    sm_json_set(gc, "runs", sm_json_int(sm_gc_count_lives(&profile->gc)));
    const size_t inputs = sm_count_gc_inputs(profile);
    if (inputs > 1)
        sm_json_set(gc, "input_runs", sm_json_int((int64_t)inputs));
    sm_json_set(gc, "elapsed_s", sm_json_scaled(figures->elapsed, SM_SECOND));
    if (figures->sampled != SM_UNKNOWN)
        sm_json_set(gc, "sampled_s", sm_json_scaled(figures->sampled, SM_SECOND));
    set_stats(gc, "pause_", &figures->pauses);
    sm_json_set(gc, "pause_max_at", pause_json(profile, figures->pauses.longest));
    sm_json_set(gc, "throughput_percent", sm_json_real(figures->throughput));
    set_stats(gc, "stopped_", &figures->stopped);
    sm_json_set(gc, "time_to_safepoint", stats_or_null(&figures->to_safepoint));
    sm_json_set(gc, "intervals", stats_or_null(&figures->intervals));
    sm_json_set(gc, "concurrent_phases", stats_or_null(&figures->concurrent));
    sm_json_set(gc, "cycles", stats_or_null(&figures->cycles));
    sm_json_set(gc, "allocation_stalls", stats_or_null(&figures->stalls));
    sm_json_set(gc, "cpu_user_ms", millis(figures->cpu_user));
    sm_json_set(gc, "cpu_system_ms", millis(figures->cpu_system));
    set_memory(gc, figures);
    set_lists(gc, profile);
    return SM_OK;
}
