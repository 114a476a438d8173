#include "model/results/benchmarks.h"

#include "base/times.h"

#include <math.h>

void sm_add_benchmark_parameters(sm_buffer *out, const sm_benchmark *benchmark)
{
    for (size_t i = 0; i < benchmark->parameter_count; i++)
        sm_buffer_printf(out, "%s%s=%s", out->size > 0 ? ", " : "", benchmark->parameters[i].name,
                         benchmark->parameters[i].value);
    if (benchmark->threads > 1)
        sm_buffer_printf(out, "%sthreads=%lld", out->size > 0 ? ", " : "",
                         (long long)benchmark->threads);
}

typedef struct gathered {
    SM_ARRAY(double) forks;
    double wobble;
} gathered;

typedef SM_ARRAY(gathered) gathering; /* by subject */

static void gather(gathering *all, sm_history *history, const sm_benchmark *benchmark,
                   bool is_allocation)
{
    const sm_score *score = is_allocation ? &benchmark->allocation : &benchmark->score;
    const char *unit = is_allocation ? "B/op" : benchmark->unit;
    if (score->fork_count == 0)
        return;
    sm_buffer of = {0};
    sm_buffer_add_text(&of, is_allocation ? SM_BENCHMARK_ALLOC : benchmark->mode);
    sm_add_benchmark_parameters(&of, benchmark);
    const uint32_t id = sm_history_subject(
        history, (sm_subject){SM_SUBJECT_BENCHMARK, benchmark->name, sm_buffer_text(&of), unit});
    sm_buffer_free(&of);
    SM_EXTEND(all, (size_t)id + 1);
    const double factor = sm_score_factor(unit, history->subjects.items[id].unit);
    for (size_t i = 0; i < score->fork_count; i++)
        SM_PUSH(&all->items[id].forks, score->forks[i] * factor);
    all->items[id].wobble = fmax(all->items[id].wobble, score->wobble);
}

void sm_history_add_benchmarks(sm_history *history, const sm_benchmarks *benchmarks)
{
    gathering all = {0};
    for (size_t i = 0; i < benchmarks->count; i++) {
        gather(&all, history, &benchmarks->items[i], false);
        gather(&all, history, &benchmarks->items[i], true);
    }
    for (uint32_t id = 0; id < all.count; id++) {
        gathered *one = &all.items[id];
        /* So many samples would give a count the same relative variance. */
        const double events = one->wobble > 1e-12 ? 1 / one->wobble : 0;
        sm_build_add(&SM_LAST(&history->builds),
                     (sm_reading){.subject = id,
                                  .runs = (uint32_t)one->forks.count,
                                  .events = (float)events},
                     one->forks.items);
        SM_RELEASE(&one->forks);
    }
    SM_RELEASE(&all);
}

bool sm_is_throughput(const char *unit)
{
    return sm_bytes_starts(sm_bytes_of(unit), "ops/");
}

static double nanos_in(const char *unit)
{
    static const struct {
        const char *name;
        int64_t nanos;
    } times[] = {{"ns", 1},        {"us", SM_MICROSECOND}, {"ms", SM_MILLISECOND},
                 {"s", SM_SECOND}, {"min", SM_MINUTE},     {"hr", SM_HOUR},
                 {"day", SM_DAY}};
    sm_bytes time = sm_bytes_of(unit);
    if (!sm_bytes_skip(&time, "ops/"))
        sm_bytes_drop(&time, "/op");
    for (size_t i = 0; i < SM_COUNT_OF(times); i++) {
        if (sm_bytes_is(time, times[i].name))
            return (double)times[i].nanos;
    }
    return NAN;
}

double sm_score_factor(const char *from, const char *to)
{
    if (strcmp(from, to) == 0)
        return 1;
    if (sm_is_throughput(from) != sm_is_throughput(to))
        return NAN;
    return sm_is_throughput(to) ? nanos_in(to) / nanos_in(from) : nanos_in(from) / nanos_in(to);
}
