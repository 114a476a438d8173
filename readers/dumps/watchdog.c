#include "readers/dumps/watchdog.h"

#include "model/names/names.h"

enum { FINDINGS_KEPT = 50 };

bool sm_is_watch_banner(sm_bytes line)
{
    return sm_bytes_ends(line, " WATCH DOG =======================") ||
           sm_bytes_ends(line, " WATCH DOG THREAD =======================");
}

/* Takes all up to and including `words` off the text, if it holds them. */
static bool skip_past(sm_bytes *text, const char *words)
{
    const size_t at = sm_bytes_find(*text, words);
    if (at != SM_NOT_FOUND)
        *text = sm_bytes_from(*text, at + strlen(words));
    return at != SM_NOT_FOUND;
}

/* Takes " [1.001 seconds]" off the end, as a compilation's name may hold brackets too. */
static int64_t drop_seconds(sm_bytes *text)
{
    const size_t open = sm_bytes_find_last(*text, '[');
    sm_bytes number = sm_bytes_from(*text, open + 1);
    int64_t nanos;
    if (open == SM_NOT_FOUND || !sm_take_scaled(&number, SM_SECOND, &nanos) ||
        !sm_bytes_is(number, " seconds]"))
        return SM_UNKNOWN;
    *text = sm_bytes_trim_end(sm_bytes_head(*text, open));
    return nanos;
}

bool sm_parse_watch_title(sm_bytes line, sm_watch_title *title)
{
    *title = (sm_watch_title){.state = SM_BYTES(""), .nanos = SM_UNKNOWN};
    const size_t stuck = sm_bytes_find(line, " identical stack traces");
    if (sm_bytes_find(line, "detected long running ") < stuck) {
        skip_past(&line, "detected long running ");
        title->nanos = drop_seconds(&line);
    } else {
        if (!skip_past(&line, " identical stack traces"))
            return false;
        if (sm_bytes_skip(&line, " for "))
            sm_take_scaled(&line, SM_SECOND, &title->nanos);
        if (!skip_past(&line, " a stuck "))
            return false;
        title->is_stuck = true;
    }
    title->is_thread = sm_bytes_skip(&line, "thread \"");
    if (title->is_thread) {
        const size_t quote = sm_bytes_find_last(line, '"');
        title->state = sm_bytes_trim(sm_bytes_from(line, quote + 1));
        line = sm_bytes_head(line, quote);
    } else if (!sm_bytes_skip(&line, "compilation ")) {
        return false;
    }
    title->subject = line;
    return true;
}

void sm_watch_start_report(sm_watch_log *log, sm_dump *dump, const sm_watch_title *title,
                           int64_t line)
{
    const uint32_t name = sm_stacks_string(dump->frames.stacks, title->subject);
    uint32_t *id = sm_map_at(&log->ids, sm_pair(name, title->is_thread));
    if (*id == SM_NONE) {
        *id = (uint32_t)log->subjects.count;
        SM_PUSH(&log->subjects, (sm_watched){.name = name,
                                             .is_thread = title->is_thread,
                                             .nanos = SM_UNKNOWN,
                                             .first_line = line});
    }
    sm_watched *subject = &log->subjects.items[*id];
    subject->reports++;
    /* Time spent stuck and time spent running are not the same measure. */
    if (title->is_stuck > subject->is_stuck ||
        (title->is_stuck == subject->is_stuck && title->nanos > subject->nanos))
        subject->nanos = title->nanos;
    subject->is_stuck |= title->is_stuck;
    log->current = *id;
    log->state =
        sm_is_thread_state(title->state) ? sm_stacks_string(dump->frames.stacks, title->state) : 0;
}

sm_status sm_watch_end_report(sm_watch_log *log, sm_dump *dump, sm_error *err)
{
    sm_watched *subject = &log->subjects.items[log->current];
    const sm_dump_thread thread = {.id = SM_UNKNOWN,
                                   .name = subject->name,
                                   .state = log->state,
                                   .stack = sm_frame_parser_stack(&dump->frames, SM_ROOT)};
    subject->stack = thread.stack != SM_ROOT ? thread.stack : subject->stack;
    return sm_dump_add_untimed(dump, &thread, err);
}

static const struct verdict {
    const char *id, *next_step;
} verdicts[2][2] = {
    {{"graal-long-compilation", "If it recurs, split the method, or keep it from Graal with "
                                "-XX:CompileCommand=exclude."},
     {"graal-stuck-compilation", "Keep the method from Graal with -XX:CompileCommand=exclude, and "
                                 "report the stack to Graal's makers."}},
    {{"watchdog-long-running", "Make a flame graph of its reports to see where the time goes."},
     {"watchdog-stuck-thread", "Read its last report for a loop that does not end, or a lock that "
                               "is never released."}}};

static void add_finding(sm_profile *profile, const sm_watched *subject)
{
    const sm_stacks *stacks = &profile->stacks;
    const char *quote = subject->is_thread ? "\"" : "";
    sm_buffer message = {0}, evidence = {0};
    sm_buffer_printf(&message, "%s %s%s%s was %s",
                     subject->is_thread ? "Thread" : "Graal's compilation", quote,
                     sm_stacks_text(stacks, subject->name).data, quote,
                     subject->is_stuck ? "stuck" : "long-running");
    if (subject->nanos > 0)
        sm_buffer_printf(&message, " for at least %s", sm_format_duration(subject->nanos).text);
    sm_buffer_add_char(&message, '.');
    sm_buffer_printf(&evidence, "%s from line %s on",
                     sm_format_counted(subject->reports, "watchdog report").text,
                     sm_format_fixed(subject->first_line, 0).text);
    if (subject->stack != SM_ROOT) {
        sm_buffer_add_text(&evidence, "; last seen in ");
        sm_add_frame_name(&evidence, stacks,
                          &stacks->frames.items[stacks->nodes.items[subject->stack].frame],
                          (sm_naming){0});
    }
    sm_buffer_add_char(&evidence, '.');
    const struct verdict *verdict = &verdicts[subject->is_thread][subject->is_stuck];
    sm_findings_add(
        &profile->findings,
        (sm_finding){.id = verdict->id,
                     .severity = subject->is_stuck ? SM_SEVERITY_CRITICAL : SM_SEVERITY_WARNING,
                     .message = sm_buffer_text(&message),
                     .evidence = sm_buffer_text(&evidence),
                     .next_step = verdict->next_step,
                     .section = "inputs"});
    sm_buffer_free(&message);
    sm_buffer_free(&evidence);
}

static int compare_subjects(const void *a, const void *b, void *context)
{
    (void)context;
    const sm_watched *x = a, *y = b;
    int order = SM_ORDER(y->is_stuck, x->is_stuck);
    order = order ? order : SM_ORDER(y->nanos, x->nanos);
    return order ? order : SM_ORDER(x->first_line, y->first_line);
}

void sm_watch_close(sm_watch_log *log, sm_sink *out)
{
    sm_stalls *stalls = &out->profile->stalls;
    sm_sort(log->subjects.items, log->subjects.count, sizeof(sm_watched), compare_subjects, NULL);
    for (size_t i = 0; i < log->subjects.count; i++) {
        stalls->has_watchdog = true;
        stalls->stuck_reports += log->subjects.items[i].is_stuck;
        if (i < FINDINGS_KEPT)
            add_finding(out->profile, &log->subjects.items[i]);
    }
    if (log->subjects.count > FINDINGS_KEPT)
        sm_sink_warn(
            out, SM_NOWHERE,
            "the watchdog reports on %zu compilations or threads; the worst %d are findings",
            log->subjects.count, FINDINGS_KEPT);
    SM_RELEASE(&log->subjects);
    sm_map_free(&log->ids);
}
