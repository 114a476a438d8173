/* The results that JMH writes with -rf json. */
#include "readers/report/json.h"

#include <math.h>

/* An iteration is a number or, in the mode "sample", a histogram of [value, count]. */
static double iteration_score(const json_t *iteration)
{
    if (!json_is_array(iteration))
        return sm_json_number(iteration);
    double sum = 0, count = 0;
    for (size_t i = 0; i < json_array_size(iteration); i++) {
        const json_t *bin = json_array_get(iteration, i);
        sum += sm_json_number(json_array_get(bin, 0)) * sm_json_number(json_array_get(bin, 1));
        count += sm_json_number(json_array_get(bin, 1));
    }
    return count > 0 ? sum / count : NAN;
}

/* Adds the fork's part to `wobble`. NaN if no iteration has a score. */
static double fork_score(const json_t *iterations, double *wobble)
{
    double mean = 0, squares = 0, count = 0;
    for (size_t i = 0; i < json_array_size(iterations); i++) {
        const double score = iteration_score(json_array_get(iterations, i));
        if (!isfinite(score))
            continue;
        const double step = score - mean;
        mean += step / ++count;
        squares += step * (score - mean);
    }
    if (count > 1 && mean > 0)
        *wobble += squares / (count - 1) / count / (mean * mean);
    return count > 0 ? mean : NAN;
}

static sm_score read_score(sm_profile *profile, const json_t *metric)
{
    const json_t *raw = json_object_get(metric, "rawData");
    raw = raw ? raw : json_object_get(metric, "rawDataHistogram");
    double *forks = sm_arena_alloc(&profile->arena, (json_array_size(raw) + 1) * sizeof *forks);
    sm_score score = {.mean = sm_json_number_at(metric, "score"), .forks = forks};
    for (size_t i = 0; i < json_array_size(raw); i++) {
        forks[score.fork_count] = fork_score(json_array_get(raw, i), &score.wobble);
        score.fork_count += isfinite(forks[score.fork_count]) != 0;
    }
    if (score.fork_count > 0)
        score.wobble /= (double)score.fork_count;
    else if (isfinite(score.mean))
        forks[score.fork_count++] = score.mean;
    return score;
}

/* Before JMH 1.37, a profiler's results start with a middle dot. */
static const json_t *find_allocation(const json_t *result)
{
    const json_t *others = json_object_get(result, "secondaryMetrics");
    const json_t *found = json_object_get(others, "gc.alloc.rate.norm");
    return found ? found : json_object_get(others, "·gc.alloc.rate.norm");
}

static void read_jvm(sm_sink *out, const json_t *result)
{
    sm_jvm *jvm = sm_sink_jvm(out);
    sm_jvm_set_version(out->profile, jvm, sm_bytes_of(sm_json_text_at(result, "jdkVersion")));
    const json_t *arguments = json_object_get(result, "jvmArgs");
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const char *argument = json_string_value(json_array_get(arguments, i));
        sm_jvm_add_flags(out->profile, jvm, sm_bytes_of(argument ? argument : ""));
    }
}

static void read_result(sm_sink *out, const json_t *result, size_t index)
{
    sm_profile *profile = out->profile;
    const json_t *primary = json_object_get(result, "primaryMetric");
    sm_benchmark benchmark = {.name = sm_json_keep_at(profile, result, "benchmark"),
                              .mode = sm_json_keep_at(profile, result, "mode"),
                              .unit = sm_json_keep_at(profile, primary, "scoreUnit"),
                              .threads = sm_json_whole_at(result, "threads", 1),
                              .error = sm_json_number_at(primary, "scoreError"),
                              .score = read_score(profile, primary),
                              .allocation = read_score(profile, find_allocation(result))};
    if (!benchmark.name[0] || !benchmark.unit[0]) {
        sm_sink_damage(out, SM_NOWHERE, "result %zu has no benchmark or no primaryMetric",
                       index + 1);
        return;
    }
    sm_read_parameters(profile, json_object_get(result, "params"), &benchmark);
    SM_PUSH(&profile->sources.items[out->source].benchmarks, benchmark);
    read_jvm(out, result);
}

static sm_status jmh_read(sm_input *in, sm_sink *out, sm_error *err)
{
    json_t *results;
    SM_TRY(sm_json_read(in, SM_MALFORMED, "its benchmarks", &results, err));
    for (size_t i = 0; i < json_array_size(results); i++)
        read_result(out, json_array_get(results, i), i);
    json_decref(results);
    const sm_benchmarks *benchmarks = &out->profile->sources.items[out->source].benchmarks;
    if (benchmarks->count == 0)
        return sm_fail(err, SM_MALFORMED, SM_IN_FILE(in->path),
                       "it holds no result of a benchmark");
    sm_history *history = sm_open_history(out);
    sm_build *build = sm_history_open_build(history);
    sm_history_add_benchmarks(history, benchmarks);
    sm_build_close(build);
    return SM_OK;
}

static sm_bid jmh_bid(sm_bytes head)
{
    head = sm_bytes_trim(head);
    const bool is_list = sm_bytes_skip(&head, "[") && sm_bytes_starts(sm_bytes_trim(head), "{");
    const bool has_keys =
        is_list && sm_bytes_contains(head, "\"benchmark\"") &&
        (sm_bytes_contains(head, "\"primaryMetric\"") || sm_bytes_contains(head, "\"jmhVersion\""));
    return has_keys ? SM_BID_CERTAIN : SM_BID_NO;
}

const sm_reader sm_reader_jmh = {
    .name = "jmh", .description = "JMH's results, from -rf json", .bid = jmh_bid, .read = jmh_read};
