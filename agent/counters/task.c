#include "agent/counters/task.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "agent/counters/table.h"
#include "agent/counters/thread_exit.h"
#include "agent/id_map.h"
#include "agent/log/encoding.h"
#include "agent/sampling/threads.h"
#include "schema/counters.h"

enum { COUNTER_LIMIT = 64 };

/* With many busy threads, intervals are stretched until reading takes at most this part of them. */
enum { TIME_SHARE = 100 };

/* Kept by kernel id, as a thread that leaves the JVM and joins it again goes on counting. */
typedef struct tracked {
    struct tracked *next;
    int tid;
    int64_t cpu_ns;
    int64_t seen_in; /* the number of the last interval */
    sm_thread_count counts[];
} tracked;

static sm_counter counters[COUNTER_LIMIT];
static size_t counter_count;
static bool has_thread_counters;
static sm_log file = {.fd = -1};
static sm_log *profile;
static sm_idmap by_tid;
static tracked *all_tracked;
static int64_t interval_number, due_ns;
static int64_t jvm_start_ns; /* on the monotonic clock, so that rows stay in order */
static sm_counter_row row;

static void add_counter(const char *name, int64_t since_ns)
{
    char own[SM_COUNTER_NAME_SIZE];
    sm_counter_name(name, own);
    for (size_t i = 0; i < counter_count; i++) {
        if (strcmp(counters[i].name, own) == 0)
            return;
    }
    const char *problem = counter_count < COUNTER_LIMIT
                              ? sm_counter_open(&counters[counter_count], name, since_ns)
                              : "64 is the most";
    if (problem)
        sm_agent_say("warning: the counter %s is not recorded: %s", own, problem);
    else
        has_thread_counters |= counters[counter_count++].per_thread;
}

static void add_counters(const sm_agent_options *options, int64_t since_ns)
{
    char list[sizeof options->counters], *rest;
    memcpy(list, options->counters, sizeof list);
    for (const char *name = strtok_r(list, SM_AGENT_LIST_SEPARATORS, &rest); name;
         name = strtok_r(NULL, SM_AGENT_LIST_SEPARATORS, &rest)) {
        if (strcasecmp(name, "default") == 0) {
            for (const sm_counter_type *type = sm_counter_types; type->name; type++) {
                if (type->is_default)
                    add_counter(type->name, since_ns);
            }
        } else if (strcasecmp(name, "none") != 0) {
            add_counter(name, since_ns);
        }
    }
}

static void reset(tracked *thread)
{
    for (size_t i = 0; i < counter_count; i++) {
        sm_meter_close(&thread->counts[i].meter);
        thread->counts[i].last = 0;
    }
    thread->cpu_ns = 0;
}

/* Returns NULL if the thread has not run since it was last read, or there is no memory. */
static tracked *track(int tid, int64_t cpu_ns)
{
    tracked *thread = sm_idmap_get(&by_tid, (uintptr_t)tid);
    if (!thread) {
        thread = calloc(1, sizeof *thread + counter_count * sizeof *thread->counts);
        if (!thread || !sm_idmap_put(&by_tid, (uintptr_t)tid, thread)) {
            free(thread);
            return NULL;
        }
        thread->tid = tid;
        thread->next = all_tracked;
        all_tracked = thread;
    }
    thread->seen_in = interval_number;
    if (cpu_ns <= thread->cpu_ns)
        return NULL;
    thread->cpu_ns = cpu_ns;
    return thread;
}

/* One that is missing from the registry may only be changing from a Java thread to a native one. */
static void forget_threads(bool all)
{
    for (tracked **link = &all_tracked, *thread; (thread = *link);) {
        if (!all && (thread->seen_in + 1 >= interval_number ||
                     sm_clock_ns(sm_thread_clock(thread->tid)) >= 0)) {
            link = &thread->next;
            continue;
        }
        *link = thread->next;
        sm_idmap_remove(&by_tid, (uintptr_t)thread->tid);
        reset(thread);
        free(thread);
    }
}

/* Without `role`, the amounts are dropped. */
static void take_thread(tracked *thread, const sm_usage *usage, const char *role, const char *name)
{
    int64_t values[COUNTER_LIMIT];
    for (size_t i = 0; i < counter_count; i++)
        values[i] = counters[i].per_thread
                        ? sm_counter_take_thread(&counters[i], &thread->counts[i], usage)
                        : SM_NO_VALUE;
    const sm_counter_row own = {row.uptime_ms, row.span_ms, thread->tid, values, role, name};
    if (role)
        sm_counter_table_row(&file, &own, counters, counter_count);
}

static const char *role_name(sm_thread_role role)
{
    static const char *const names[SM_ROLE_COUNT] = {
        [SM_ROLE_JAVA] = "java",       [SM_ROLE_COMPILER] = "compiler", [SM_ROLE_GC] = "gc",
        [SM_ROLE_VM_OPERATION] = "vm", [SM_ROLE_SERVICE] = "service",   [SM_ROLE_AGENT] = "agent",
        [SM_ROLE_NATIVE] = "native"};
    return names[role] ? names[role] : names[SM_ROLE_NATIVE];
}

static void take_ended_threads(void)
{
    for (sm_farewell *farewell = sm_farewells_take(), *next; farewell; farewell = next) {
        tracked *thread = track(farewell->tid, farewell->usage.of[SM_USAGE_CPU]);
        if (thread)
            take_thread(thread, &farewell->usage, role_name(sm_role_of(farewell->name, true)),
                        farewell->name);
        next = farewell->next;
        free(farewell);
    }
}

static sm_usage usage_of(const tracked *thread)
{
    bool needs_proc = false;
    for (size_t i = 0; i < counter_count; i++)
        needs_proc |= counters[i].per_thread && counters[i].type.usage > SM_USAGE_CPU &&
                      !thread->counts[i].meter.is_open;
    sm_usage usage = needs_proc ? sm_usage_of_thread(thread->tid) : (sm_usage){0};
    usage.of[SM_USAGE_CPU] = thread->cpu_ns;
    return usage;
}

/* Returns NULL for a thread that has not run, which so costs one system call and no row. */
static tracked *track_live(const sm_thread *live)
{
    const int64_t cpu_ns = sm_clock_ns(sm_thread_clock(live->tid));
    tracked *known = sm_idmap_get(&by_tid, (uintptr_t)live->tid);
    if (known && cpu_ns >= 0 && cpu_ns < known->cpu_ns) /* a new thread has its id */
        reset(known);
    return track(live->tid, cpu_ns);
}

static void take_live_threads(JNIEnv *jni, bool is_last)
{
    int cursor = 0;
    for (sm_thread *live; (live = sm_threads_next(&cursor));) {
        tracked *thread = track_live(live);
        if (!thread)
            continue;
        const sm_usage usage = usage_of(thread);
        const char *name = sm_thread_name(jni, live);
        take_thread(thread, &usage, role_name(live->role), name);
        for (size_t i = 0; i < counter_count && !is_last; i++)
            sm_counter_follow(&counters[i], &thread->counts[i], thread->tid);
    }
}

/* Meters that /proc can stand in for wait until a thread is seen to run. */
static void meet_threads(bool from_birth)
{
    int cursor = 0;
    for (const sm_thread *live; (live = sm_threads_next(&cursor));) {
        tracked *thread = track_live(live);
        if (!thread)
            continue;
        if (from_birth) {
            thread->cpu_ns = 0;
        } else {
            const sm_usage usage = usage_of(thread);
            take_thread(thread, &usage, NULL, NULL);
        }
        for (size_t i = 0; i < counter_count; i++) {
            if (!counters[i].type.usage)
                sm_counter_follow(&counters[i], &thread->counts[i], thread->tid);
        }
    }
}

static void release(void)
{
    sm_farewells_want(false);
    forget_threads(true);
    sm_idmap_free(&by_tid);
    while (counter_count > 0)
        sm_counter_close(&counters[--counter_count]);
    has_thread_counters = false;
    sm_log_close(&file);
}

static bool flush(void)
{
    if (sm_log_flush(&file))
        return true;
    sm_agent_say("counters are no longer recorded: cannot write %s: %s", file.path,
                 strerror(file.error));
    sm_record_fact(profile, SM_HPL_KEY_COUNTERS_LOST, strerror(file.error));
    release();
    return false;
}

static int64_t uptime_ms(void)
{
    return (sm_now_ns() - jvm_start_ns) / SM_MILLISECOND;
}

static bool write_interval(JNIEnv *jni, bool is_last)
{
    int64_t values[COUNTER_LIMIT];
    const sm_usage usage = sm_usage_of_process();
    const int64_t now_ms = uptime_ms();
    for (size_t i = 0; i < counter_count; i++)
        values[i] = sm_counter_take(&counters[i], &usage);
    row = (sm_counter_row){now_ms, now_ms - row.uptime_ms, 0, values, SM_COUNTERS_PROCESS, ""};
    sm_counter_table_row(&file, &row, counters, counter_count);
    row.values = NULL;
    interval_number++;
    if (has_thread_counters) {
        take_ended_threads();
        take_live_threads(jni, is_last);
        forget_threads(false);
    }
    return flush();
}

static bool open_file(const sm_session *session)
{
    struct stat status;
    file = (sm_log){.fd = -1};
    profile = session->log;
    if (sm_log_companion(session->log, SM_COUNTERS_FILE, file.path))
        file.fd = sm_log_open_companion(file.path, session->resumed);
    if (file.fd < 0 || !sm_stat_fd(file.fd, &status)) {
        sm_record_fact(session->log, SM_HPL_KEY_COUNTERS_LOST, strerror(errno));
        sm_agent_say("counters are not recorded: cannot write %s: %s", file.path, strerror(errno));
        return false;
    }
    file.size_on_disk = status.st_size;
    return true;
}

static int64_t start(const sm_session *session)
{
    if (!*session->options.counters)
        return SM_NEVER;
    const int64_t age_ns = sm_clock_ns(CLOCK_REALTIME) - sm_vm.start_ns;
    jvm_start_ns = sm_now_ns() - (age_ns > 0 ? age_ns : 0);
    add_counters(&session->options, sm_vm.starting ? jvm_start_ns : 0);
    if (counter_count == 0 || !open_file(session)) {
        release();
        return SM_NEVER;
    }
    row.uptime_ms = sm_vm.starting ? 0 : uptime_ms();
    sm_farewells_want(has_thread_counters);
    if (has_thread_counters)
        meet_threads(sm_vm.starting);
    sm_counter_table_head(&file, sm_vm.start_ns, counters, counter_count);
    due_ns = sm_now_ns() + session->options.counters_interval_ns;
    return flush() ? due_ns : SM_NEVER;
}

static int64_t tick(const sm_session *session, int64_t now_ns)
{
    const int64_t cpu_before_ns = sm_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    if (!write_interval(session->jni, false))
        return SM_NEVER;
    const int64_t cost_ns = sm_clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns;
    const int64_t gap_ns = session->options.counters_interval_ns;
    /* A shorter interval than the usual second is asked for with its cost in mind. */
    const int64_t rest_ns = cost_ns * TIME_SHARE > SM_SECOND ? cost_ns * TIME_SHARE : 0;
    due_ns += ((now_ns + rest_ns - due_ns) / gap_ns + 1) * gap_ns;
    return due_ns;
}

static void stop(const sm_session *session)
{
    if (file.fd >= 0 && write_interval(session->jni, true))
        release();
}

const sm_session_task sm_counters_task = {.start = start, .tick = tick, .stop = stop};
