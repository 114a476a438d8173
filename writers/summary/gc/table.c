/* `--table gc`: a row per event. */
#include "writers/summary/gc/gc.h"

enum { SECONDS = 9, MILLISECONDS = 6 };

static const char *const columns[] = {"run",
                                      "start_s",
                                      "uptime_s",
                                      "time",
                                      "type",
                                      "gc_id",
                                      "kind",
                                      "cause",
                                      "duration_ms",
                                      "heap_before_bytes",
                                      "heap_after_bytes",
                                      "heap_capacity_bytes",
                                      "young_before_bytes",
                                      "young_after_bytes",
                                      "young_capacity_bytes",
                                      "old_before_bytes",
                                      "old_after_bytes",
                                      "old_capacity_bytes",
                                      "metaspace_before_bytes",
                                      "metaspace_after_bytes",
                                      "metaspace_capacity_bytes",
                                      "user_ms",
                                      "system_ms",
                                      "real_ms",
                                      "failure",
                                      "phases",
                                      "file",
                                      "line"};

static void write_space(sm_csv *csv, sm_gc_space space)
{
    sm_csv_number(csv, space.before, 0);
    sm_csv_number(csv, space.after, 0);
    sm_csv_number(csv, space.capacity, 0);
}

static void write_phases(sm_csv *csv, const sm_profile *profile, const sm_gc_event *event,
                         sm_buffer *cell)
{
    cell->size = 0;
    for (size_t i = 0; i < event->phase_count; i++) {
        const sm_gc_phase *phase = &profile->gc.phases.items[event->first_phase + i];
        sm_buffer_printf(cell, "%s%s=%s", i > 0 ? "; " : "", sm_gc_text(profile, phase->name),
                         sm_format_fixed(phase->duration, MILLISECONDS).text);
    }
    sm_csv_bytes(csv, sm_buffer_bytes(cell));
}

static void write_event(sm_csv *csv, const sm_profile *profile, const sm_gc_event *event,
                        sm_buffer *cell)
{
    const sm_gc_details *details = sm_gc_details_of(&profile->gc, event);
    const int64_t date = sm_gc_date_of(profile, event);
    sm_csv_number(csv, (int64_t)profile->gc.parts.items[event->part].life + 1, 0);
    sm_csv_number(csv, sm_gc_place(profile, event, NULL), SECONDS);
    sm_csv_number(csv, sm_gc_uptime_of(profile, event), SECONDS);
    sm_csv_text(csv, date == SM_UNKNOWN ? "" : sm_format_date(date).text);
    sm_csv_text(csv, sm_gc_type_name((sm_gc_type)event->type));
    sm_csv_number(csv, event->id == SM_NONE ? SM_UNKNOWN : (int64_t)event->id, 0);
    sm_csv_text(csv, sm_gc_text(profile, event->kind));
    sm_csv_text(csv, sm_gc_text(profile, event->cause));
    sm_csv_number(csv, event->duration, MILLISECONDS);
    write_space(csv, event->heap);
    write_space(csv, details->young);
    write_space(csv, details->old);
    write_space(csv, details->metaspace);
    sm_csv_number(csv, details->user, MILLISECONDS);
    sm_csv_number(csv, details->system, MILLISECONDS);
    sm_csv_number(csv, details->real, MILLISECONDS);
    sm_csv_text(csv, event->flags & SM_GC_CONCURRENT_MODE_FAILURE ? "concurrent mode"
                     : event->flags & SM_GC_EVACUATION_FAILURE    ? "evacuation"
                                                                  : "");
    write_phases(csv, profile, event, cell);
    sm_csv_text(csv, sm_gc_file_of(profile, event));
    sm_csv_number(csv, event->line == 0 ? SM_UNKNOWN : (int64_t)event->line, 0);
    sm_csv_end_row(csv);
}

sm_status sm_gc_write_table(const sm_job *job, sm_csv *csv, sm_error *err)
{
    (void)err;
    sm_csv_header(csv, columns, SM_COUNT_OF(columns));
    sm_buffer cell = {0};
    for (size_t i = 0; i < job->profile->gc.events.count; i++) {
        const sm_gc_event *event = &job->profile->gc.events.items[i];
        if (!(event->flags & SM_GC_AVERAGED))
            write_event(csv, job->profile, event, &cell);
    }
    sm_buffer_free(&cell);
    return SM_OK;
}
