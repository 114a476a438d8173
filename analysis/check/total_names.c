#include "analysis/check/total_names.h"

#include "analysis/check/measures.h"
#include "analysis/runs/totals.h"
#include "model/results/benchmarks.h"

#include <math.h>

enum { NAMES_LISTED = 20 };

static bool has_part(const char *of, sm_bytes wanted)
{
    for (sm_bytes rest = sm_bytes_of(of); rest.size > 0;) {
        if (sm_bytes_equal(sm_bytes_trim(sm_bytes_take_until(&rest, ',')), wanted))
            return true;
    }
    return false;
}

/* "JoinBench.join:size=10:alloc" names the end of a benchmark's name, then parts of its `of`. */
static bool names_benchmark(const char *wanted, const sm_subject *subject)
{
    sm_bytes rest = sm_bytes_of(wanted);
    const sm_bytes name = sm_bytes_take_until(&rest, ':');
    const sm_bytes full = sm_bytes_of(subject->name);
    const size_t start = full.size > name.size ? full.size - name.size : 0;
    bool is_named =
        sm_bytes_is(name, "benchmarks") || (sm_bytes_equal(sm_bytes_from(full, start), name) &&
                                            (start == 0 || full.data[start - 1] == '.'));
    bool wants_bytes = false;
    while (rest.size > 0) {
        const sm_bytes part = sm_bytes_take_until(&rest, ':');
        is_named &= has_part(subject->of, part);
        wants_bytes |= sm_bytes_is(part, SM_BENCHMARK_ALLOC);
    }
    return is_named && wants_bytes == has_part(subject->of, SM_BYTES(SM_BENCHMARK_ALLOC));
}

bool sm_names_total(const char *wanted, const sm_subject *subject)
{
    if (subject->kind == SM_SUBJECT_BENCHMARK)
        return names_benchmark(wanted, subject);
    return strcmp(subject->name, wanted) == 0 && strcmp(subject->of, "p50") != 0;
}

/* The subjects of the first kind that has the name, on one side or, with `needs_both`, on both. */
static sm_ids find_named(const sm_history *totals, const char *wanted, bool needs_both)
{
    sm_ids found = {0};
    for (sm_subject_kind kind = 0; kind < SM_SUBJECT_KIND_COUNT && found.count == 0; kind++) {
        for (uint32_t i = 0; i < totals->subjects.count; i++) {
            if (totals->subjects.items[i].kind == kind &&
                sm_names_total(wanted, &totals->subjects.items[i]) &&
                sm_build_reading(sm_totals_after(totals), i) &&
                (!needs_both || sm_build_reading(sm_totals_before(totals), i)))
                SM_PUSH(&found, i);
        }
    }
    return found;
}

/* Where there is no such profile, `cpu` and `alloc` mean whatever else measures them. */
static const char *resolve(const sm_history *totals, const char *wanted)
{
    static const char *const meanings[][2] = {{"cpu", "cpu"},
                                              {"cpu", "task-clock"},
                                              {"cpu", "cpu-time"},
                                              {"cpu", "samples"},
                                              {"alloc", "alloc"},
                                              {"alloc", "allocated_bytes"},
                                              {"alloc", "benchmarks:" SM_BENCHMARK_ALLOC}};
    for (size_t i = 0; i < SM_COUNT_OF(meanings); i++) {
        if (strcmp(meanings[i][0], wanted) != 0)
            continue;
        sm_ids found = find_named(totals, meanings[i][1], true);
        const bool is_found = found.count > 0;
        SM_RELEASE(&found);
        if (is_found)
            return meanings[i][1];
    }
    return wanted;
}

static sm_status refuse(const sm_history *totals, const char *wanted, sm_error *err)
{
    sm_ids own = find_named(totals, wanted, false);
    const bool has_own = own.count > 0;
    SM_RELEASE(&own);
    if (sm_build_metric(totals, sm_totals_after(totals), wanted) &&
        sm_build_metric(totals, sm_totals_before(totals), wanted))
        return sm_cannot(err, "the sides count it in different units; give the sampling period "
                              "with --interval");
    sm_error_set(err, SM_USAGE, SM_NOWHERE, "%s no total '%s'; both sides have",
                 has_own ? "the baseline has" : "the inputs have", wanted);
    size_t count = 0;
    const char *last = "";
    for (uint32_t i = 0; i < totals->subjects.count; i++) {
        const char *name = totals->subjects.items[i].name;
        if (strcmp(name, last) == 0 || isnan(sm_change_of_total(totals, i).before) ||
            !sm_build_reading(sm_totals_after(totals), i))
            continue;
        if (count++ < NAMES_LISTED)
            sm_error_append(err, "%s %s", count > 1 ? "," : "", name);
        last = name;
    }
    if (count == 0 || count > NAMES_LISTED)
        sm_error_append(err, count > 0 ? " and more" : " none");
    return SM_USAGE;
}

sm_status sm_find_totals(const sm_history *totals, const char **wanted, sm_ids *found,
                         sm_error *err)
{
    *wanted = resolve(totals, *wanted);
    *found = find_named(totals, *wanted, true);
    return found->count > 0 ? SM_OK : refuse(totals, *wanted, err);
}
