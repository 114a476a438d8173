#include "analysis/runs/kept.h"

#include <inttypes.h>

static bool holds_builds(const sm_source *source)
{
    return source->history && source->history->builds.count > 0 && !source->left_out;
}

static bool is_runs_file(const sm_source *source)
{
    return holds_builds(source) && !source->history->is_earlier && !source->report &&
           source->benchmarks.count == 0;
}

/* For each source, the runs.json in its folder, or NULL. The caller frees it. */
static const sm_source **find_runs_files(const sm_profile *profile)
{
    const sm_source *sources = profile->sources.items;
    const sm_source **found = (const sm_source **)SM_NEW(void *, profile->sources.count);
    sm_strings folders = {0};
    sm_map files = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < profile->sources.count; i++) {
            const uint32_t folder =
                sm_intern(&folders, sm_path_folder(sm_bytes_of(sources[i].path)));
            uint32_t *file = sm_map_at(&files, sm_pair(folder, sources[i].argument));
            *file = is_runs_file(&sources[i]) ? i : *file;
            found[i] = *file != SM_NONE ? &sources[*file] : NULL;
        }
    }
    sm_strings_free(&folders);
    sm_map_free(&files);
    return found;
}

sm_short sm_hash_filters(const sm_query *query)
{
    const sm_naming naming = query->naming;
    if (!sm_filter_is_set(query->filter) && !naming.signatures && !naming.simple &&
        !naming.folds_libraries)
        return (sm_short){""};
    static const sm_filter none;
    const sm_filter *filter = query->filter ? query->filter : &none;
    const sm_patterns *const lists[] = {&filter->include, &filter->exclude, &filter->threads};
    sm_buffer text = {0};
    sm_buffer_printf(&text, "%d%d%d", naming.signatures, naming.simple, naming.folds_libraries);
    for (size_t list = 0; list < SM_COUNT_OF(lists); list++) {
        for (size_t i = 0; i < lists[list]->count; i++)
            sm_buffer_printf(&text, "\n%zu%s", list, sm_pattern_text(lists[list]->items[i]));
    }
    for (size_t i = 0; i < filter->states.count; i++)
        sm_buffer_printf(&text, "\ns%s", filter->states.items[i]);
    for (size_t i = 0;
         naming.folds_libraries && naming.application && i < naming.application->count; i++)
        sm_buffer_printf(&text, "\na%s", naming.application->items[i]);
    /* FNV-1a, which unlike the tables' hash must be the same in every release. */
    uint64_t hash = 0xCBF29CE484222325;
    for (size_t i = 0; i < text.size; i++)
        hash = (hash ^ (unsigned char)text.data[i]) * 0x100000001B3;
    sm_buffer_free(&text);
    return sm_format("%016" PRIx64, hash);
}

static bool fits(const sm_build *build, sm_short filters)
{
    return !filters.text[0] || (build->filters && strcmp(build->filters, filters.text) == 0);
}

bool sm_query_misfits_reports(const sm_profile *profile, const sm_query *query)
{
    const sm_short filters = sm_hash_filters(query);
    for (size_t i = 0; i < profile->sources.count; i++) {
        const sm_source *source = &profile->sources.items[i];
        if (is_runs_file(source) && !fits(&source->history->builds.items[0], filters))
            return true;
    }
    return false;
}

bool sm_runs_are_kept(const sm_profile *profile, const sm_query *query)
{
    const sm_source **files = find_runs_files(profile);
    bool are_kept = !sm_query_misfits_reports(profile, query);
    for (size_t i = 0; i < profile->measurements.count; i++) {
        const sm_measurement *of = &profile->measurements.items[i];
        if (!of->is_left_out && sm_metric_is_sampled(&profile->metrics.items[of->metric]))
            are_kept &= files[of->source] && profile->sources.items[of->source].conversions > 0;
    }
    free((void *)files);
    return are_kept;
}

size_t sm_runs_within(const sm_profile *profile, uint32_t argument, const sm_metric *metric)
{
    size_t kept = 0, files = 0, summaries = 0;
    for (size_t i = 0; i < profile->sources.count; i++) {
        const sm_source *source = &profile->sources.items[i];
        if (source->argument != argument || source->left_out)
            continue;
        summaries += source->report != NULL;
        if (!is_runs_file(source))
            continue;
        const sm_reading *total =
            sm_build_metric(source->history, &source->history->builds.items[0], metric->key);
        kept += total ? total->runs : 0;
        files++;
    }
    kept += summaries > files ? summaries - files : 0;
    return kept > 0 ? kept : 1;
}

sm_build_parts sm_kept_parts(const sm_profile *profile, const sm_query *query, unsigned kinds)
{
    const sm_source **files = find_runs_files(profile);
    const sm_short filters = sm_hash_filters(query);
    sm_build_parts parts = {0};
    for (size_t i = 0; i < profile->sources.count; i++) {
        const sm_source *source = &profile->sources.items[i];
        if (!holds_builds(source) || source->history->is_earlier || (source->report && files[i]))
            continue;
        const sm_build *build = &source->history->builds.items[0];
        SM_PUSH(&parts, (sm_build_part){source->history, build,
                                        fits(build, filters) ? kinds : kinds & ~SM_STACK_KINDS});
    }
    free((void *)files);
    return parts;
}

size_t sm_add_earlier_builds(sm_history *history, const sm_profile *profile, const sm_query *query,
                             unsigned kinds)
{
    const sm_history *earlier = NULL;
    size_t reports = 0;
    for (size_t i = 0; i < profile->sources.count; i++) {
        const sm_source *source = &profile->sources.items[i];
        reports += is_runs_file(source);
        if (holds_builds(source) && source->history->is_earlier)
            earlier = source->history;
        if (source->argument > 0)
            return 0;
    }
    const sm_short filters = sm_hash_filters(query);
    size_t misfits = 0;
    for (size_t i = 0; earlier && reports == 1 && i < earlier->builds.count; i++) {
        const sm_build *build = &earlier->builds.items[i];
        const bool is_fit = fits(build, filters);
        misfits += !is_fit;
        sm_history_join(
            history, &(sm_build_part){earlier, build, is_fit ? kinds : kinds & ~SM_STACK_KINDS}, 1);
    }
    return misfits;
}
