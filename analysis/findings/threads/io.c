/* Slow I/O: the method that waits for sockets and files, and its longest calls. */
#include "analysis/findings/rules.h"
#include "model/names/method_lists.h"

enum { METHODS_REPORTED = 2, LONGEST_LISTED = 3 };
/* Fewer calls may be a listener's wait for its end. Shorter ones are many rather than slow. */
enum { FEWEST_CALLS_TO_WARN = 3 };
#define SLOW_CALL (10 * SM_MILLISECOND)
/* On a busy machine, a call also lasts until its thread has a processor again. */
#define SLOW_CALL_UNDER_LOAD (250 * SM_MILLISECOND)

typedef struct calls {
    int64_t count, total;
    const sm_span *longest[LONGEST_LISTED];
} calls;

static calls calls_of(sm_survey *survey, const char *method)
{
    calls found = {0};
    const sm_spans *spans = &survey->profile->spans;
    for (size_t i = 0; i < spans->list.count; i++) {
        const sm_span *span = &spans->list.items[i];
        if (span->kind != SM_SPAN_IO || !survey->kept_spans[i] ||
            sm_culprit_name(survey, span->stack) != method)
            continue;
        found.count++;
        found.total = sm_add_clamped(found.total, span->duration);
        for (size_t rank = 0; rank < LONGEST_LISTED && span; rank++) {
            const sm_span *other = found.longest[rank];
            if (!other || span->duration > other->duration) {
                found.longest[rank] = span;
                span = other;
            }
        }
    }
    return found;
}

static const char *list_longest(sm_survey *survey, const calls *found)
{
    const sm_profile *profile = survey->profile;
    const char *text =
        sm_say(survey, "The longest of %s:", sm_format_counted(found->count, "recorded call").text);
    for (size_t i = 0; i < LONGEST_LISTED && found->longest[i]; i++) {
        const sm_span *call = found->longest[i];
        const sm_span_label *target =
            sm_span_label_named(&profile->spans, &profile->stacks, call, "target");
        text = sm_say(survey, "%s%s %s (%s%s%s, at %s)", text, i > 0 ? "," : "",
                      sm_format_duration(call->duration).text,
                      sm_stacks_text(&profile->stacks, call->name).data, target ? " of " : "",
                      target ? sm_stacks_text(&profile->stacks, target->text).data : "",
                      sm_format_duration(sm_span_place(profile, call, NULL)).text);
    }
    return sm_say(survey, "%s.", text);
}

static void report(sm_survey *survey, const sm_portions *waits, sm_ranked method, bool may_be_idle)
{
    sm_cost cost = sm_cost_of_waiting(survey, waits, method.value);
    if (!cost.matters)
        return;
    const calls found = calls_of(survey, method.name);
    const bool is_native = strcmp(waits->metric->key, "native") == 0;
    const int64_t mean = found.count > 0 ? found.total / found.count : INT64_MAX;
    const bool are_short = mean < SLOW_CALL;
    const bool is_load = mean < SLOW_CALL_UNDER_LOAD && sm_load_of_others(survey) >= 80;
    const bool are_few = found.count > 0 && found.count < FEWEST_CALLS_TO_WARN;
    if (is_native || are_short || are_few || is_load || may_be_idle)
        cost.severity = SM_SEVERITY_INFO;
    const sm_ranking threads = sm_rank(survey, waits, SM_BY_THREAD, method.name);
    const char *evidence = sm_say(survey, "In the threads %s.", sm_ranking_text(survey, &threads));
    if (found.count > 0)
        evidence = list_longest(survey, &found);
    else if (threads.count == 0)
        evidence = NULL;
    sm_report(survey,
              (sm_finding){
                  .severity = cost.severity,
                  .message = sm_say(
                      survey, "%s waited on I/O %s%s.%s",
                      sm_method_and_callee(survey, waits, method.name), cost.text,
                      is_native ? ", or longer" : "",
                      may_be_idle ? " It may only be a server that waits for requests." : ""),
                  .evidence = evidence,
                  .next_step =
                      are_short || is_native
                          ? "If the calls are many and short, buffer or batch them."
                          : "Look at the other end: the peer or the disk. Cache, batch or overlap "
                            "the calls. A read that only waits for the next request costs nothing.",
                  .section = "methods",
                  .stake = cost.stake,
                  .nanos = cost.nanos,
                  .method = method.name,
                  .metric = waits->metric->key});
}

/* The methods that accept connections, but for `main`, which also does all else. */
static sm_map find_acceptors(sm_survey *survey)
{
    static const char *const accepting[] = {"ServerSocket.accept", "ServerSocketChannelImpl.accept",
                                            NULL};
    const sm_stacks *stacks = &survey->profile->stacks;
    sm_map acceptors = {0};
    bool *listed = SM_NEW(bool, stacks->functions.count);
    for (size_t i = 0; i < stacks->functions.count; i++)
        listed[i] = sm_method_is_listed(stacks, &stacks->functions.items[i], accepting);
    for (uint32_t i = 1; i < stacks->nodes.count; i++) {
        const uint32_t culprit = sm_culprit(survey, i);
        if (!listed[stacks->frames.items[stacks->nodes.items[i].frame].function] ||
            culprit == SM_ROOT)
            continue;
        const sm_function *function = sm_stacks_leaf(stacks, culprit);
        if (!sm_bytes_is(sm_stacks_text(stacks, function->name), "main"))
            *sm_map_at(&acceptors, sm_pair(function->owner, function->name)) = 0;
    }
    free(listed);
    return acceptors;
}

/* The method in which a lambda is written: "serve" for "lambda$serve$0". */
static uint32_t written_in(const sm_stacks *stacks, uint32_t name)
{
    sm_bytes text = sm_stacks_text(stacks, name);
    if (!sm_bytes_skip(&text, "lambda$"))
        return name;
    const uint32_t outer = sm_strings_find(&stacks->strings, sm_bytes_take_until(&text, '$'));
    return outer == SM_NONE ? name : outer;
}

/* Whether the leaf of `stack` accepts connections, or is a lambda within such a method. */
static bool accepts(const sm_stacks *stacks, const sm_map *acceptors, uint32_t stack)
{
    if (stack == SM_ROOT)
        return false;
    const sm_function *function = sm_stacks_leaf(stacks, stack);
    return sm_map_get(acceptors, sm_pair(function->owner, function->name)) != SM_NONE ||
           sm_map_get(acceptors, sm_pair(function->owner, written_in(stacks, function->name))) !=
               SM_NONE;
}

static bool has_servers_name(const sm_stacks *stacks, uint32_t stack)
{
    static const char *const names[] = {
        "echo",        "Echo", "handleClient", "handleConnection", "serveClient", "serveConnection",
        "readRequest", NULL};
    const sm_bytes name =
        sm_stacks_text(stacks, written_in(stacks, sm_stacks_leaf(stacks, stack)->name));
    return sm_bytes_is(name, "serve") || sm_bytes_contains_any(name, names);
}

static bool reads_socket(const sm_survey *survey, uint32_t stack)
{
    static const char *const reads[] = {"Socket$SocketInputStream.read*",
                                        "NioSocketImpl.read",
                                        "SocketInputStream.*",
                                        "SocketChannelImpl.read",
                                        "SocketChannelImpl.blockingRead",
                                        NULL};
    /* JDK 25 may leave its own frames out of such an event, so that the stack does not tell. */
    return sm_culprit(survey, stack) == stack || sm_culprit_calls(survey, stack, reads);
}

/* A read that an accepting method hands on may wait for a request, or be part of the answer. */
static bool may_await_requests(sm_survey *survey, const sm_map *acceptors, const sm_portions *waits,
                               sm_ranked method)
{
    const sm_stacks *stacks = &survey->profile->stacks;
    int64_t doubtful = 0;
    for (size_t i = 0; i < waits->list.count; i++) {
        const uint32_t stack = waits->list.items[i].stack, culprit = sm_culprit(survey, stack);
        if (sm_leaf_name(survey, culprit) == method.name && reads_socket(survey, stack) &&
            (has_servers_name(stacks, culprit) ||
             accepts(stacks, acceptors, sm_culprit(survey, stacks->nodes.items[culprit].parent))))
            doubtful += waits->list.items[i].value;
    }
    return doubtful > method.value / 2;
}

/* Takes over `all`. Returns whether it reported anything. */
static bool look_at(sm_survey *survey, sm_portions all)
{
    if (!all.metric || all.total == 0) {
        SM_RELEASE(&all.list);
        return false;
    }
    sm_map acceptors = find_acceptors(survey);
    sm_portions waits = sm_portions_like(&all);
    for (size_t i = 0; i < all.list.count; i++) {
        const uint32_t stack = all.list.items[i].stack;
        if (!sm_awaits_request(&survey->profile->stacks, stack) &&
            !(accepts(&survey->profile->stacks, &acceptors, sm_culprit(survey, stack)) &&
              reads_socket(survey, stack)))
            sm_portions_add(&waits, all.list.items[i]);
    }
    const size_t before = survey->findings->list.count;
    const sm_ranking methods = sm_rank(survey, &waits, SM_BY_METHOD, NULL);
    for (size_t i = 0; i < METHODS_REPORTED && methods.rows[i].name; i++) {
        if (methods.rows[i].value >= methods.rows[0].value / 4)
            report(survey, &waits, methods.rows[i],
                   may_await_requests(survey, &acceptors, &waits, methods.rows[i]));
    }
    sm_map_free(&acceptors);
    SM_RELEASE(&waits.list);
    SM_RELEASE(&all.list);
    return survey->findings->list.count > before;
}

/* JFR records only calls above a threshold. Shorter ones show in its samples of native code, each
 * of which stands for at least a period. */
void sm_find_slow_io(sm_survey *survey)
{
    if (look_at(survey, sm_portions_of(survey, sm_survey_metric(survey, "io"))) ||
        look_at(survey,
                sm_portions_doing(survey, sm_survey_metric(survey, "wall"), SM_WAITS_FOR_IO)))
        return;
    sm_portions native =
        sm_portions_doing(survey, sm_survey_metric(survey, "native"), SM_WAITS_FOR_IO);
    if (native.metric)
        native.nanos_each =
            sm_metric_real(native.metric, 1) * (double)native.metric->shortest_period;
    look_at(survey, native);
}
