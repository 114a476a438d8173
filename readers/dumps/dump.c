#include "readers/dumps/dump.h"

#include "base/limit.h"
#include "readers/dumps/locks.h"

enum { LONGEST_VERSION = 64 };

static const char version_fact[] = "jvm_version";

void sm_dump_init(sm_dump *dump, sm_sink *out)
{
    *dump = (sm_dump){.out = out, .frames = {.stacks = &out->profile->stacks}, .time = SM_UNKNOWN};
    dump->given_time = SM_UNKNOWN;
    for (size_t i = 0; i < SM_COUNT_OF(dump->clocks); i++)
        dump->clocks[i] = SM_NONE;
}

static void empty(sm_dump *dump)
{
    dump->threads.count = 0;
    dump->time = SM_UNKNOWN;
    sm_deadlock_report_free(&dump->report);
    sm_map_free(&dump->thread_ids);
    sm_map_free(&dump->holders);
    sm_strings_free(&dump->locks);
}

void sm_dump_close(sm_dump *dump)
{
    if (dump->count > 0)
        sm_sink_fact(dump->out, "dumps", sm_bytes_of(sm_format_fixed(dump->count, 0).text));
    empty(dump);
    SM_RELEASE(&dump->threads);
    sm_frame_parser_free(&dump->frames);
}

void sm_dump_note_version(sm_dump *dump, sm_bytes version)
{
    if (version.size > 0)
        sm_sink_fact(dump->out, version_fact, sm_bytes_head(version, LONGEST_VERSION));
}

sm_status sm_dump_start_thread(sm_dump *dump, sm_bytes name, int64_t id, sm_bytes address,
                               sm_error *err)
{
    sm_profile *profile = dump->out->profile;
    SM_TRY(sm_limit_check(SM_LIMIT_NAME, name.size,
                          SM_IN_FILE(profile->sources.items[dump->out->source].path), err));
    sm_dump_end_thread(dump, false);
    const uint64_t parts[] = {sm_hash_bytes(name.data, name.size), (uint64_t)id,
                              sm_hash_bytes(address.data, address.size), dump->process};
    uint64_t who = sm_hash_bytes(parts, sizeof parts);
    if (sm_map_get(&dump->thread_ids, who) != SM_NONE) {
        if (dump->time == SM_UNKNOWN && id != SM_UNKNOWN)
            SM_TRY(sm_dump_end(dump, err));
        else /* a dump that someone edited may hold twins */
            who = sm_hash_word(who + dump->threads.count);
    }
    *sm_map_at(&dump->thread_ids, who) = (uint32_t)dump->threads.count;
    SM_PUSH(&dump->threads, (sm_dump_thread){.id = id,
                                             .sighting = {who, SM_UNKNOWN},
                                             .name = sm_stacks_string(&profile->stacks, name),
                                             .owner = SM_UNKNOWN,
                                             .native_id = SM_UNKNOWN});
    dump->is_in_thread = true;
    return SM_OK;
}

bool sm_dump_set_state(sm_dump *dump, sm_bytes word)
{
    if (!sm_is_thread_state(word))
        return false;
    SM_LAST(&dump->threads).state = sm_stacks_string(dump->frames.stacks, word);
    return true;
}

void sm_dump_stack_frames(sm_dump *dump)
{
    sm_dump_thread *thread = &SM_LAST(&dump->threads);
    thread->stack = sm_frame_parser_stack(&dump->frames, thread->stack);
}

void sm_dump_end_thread(sm_dump *dump, bool is_cut)
{
    if (!dump->is_in_thread)
        return;
    if (is_cut && dump->frames.pending.count > 0)
        SM_PUSH(&dump->frames.pending, sm_stacks_truncated_frame(dump->frames.stacks));
    sm_dump_stack_frames(dump);
    dump->is_in_thread = false;
}

/* Sets the sink's clock, and returns the dump's time on it. --interval spaces undated dumps. */
static int64_t choose_clock(sm_dump *dump)
{
    if (dump->given_time != SM_UNKNOWN)
        return dump->given_time;
    sm_clock_kind kind = dump->is_zoned ? SM_CLOCK_WALL : SM_CLOCK_LOCAL;
    int64_t time = dump->time;
    if (time == SM_UNKNOWN) {
        const int64_t interval = dump->out->profile->options.interval;
        if (interval == 0 || __builtin_mul_overflow(interval, dump->count, &time))
            return SM_UNKNOWN;
        kind = SM_CLOCK_OWN;
    }
    if (dump->clocks[kind] == SM_NONE) {
        sm_sink_start_clock(dump->out, kind)->is_of_series = kind == SM_CLOCK_LOCAL;
        dump->clocks[kind] = dump->out->clock;
    }
    dump->out->clock = dump->clocks[kind];
    return time;
}

static sm_status add_sample(sm_dump *dump, const sm_dump_thread *thread, int64_t time,
                            sm_error *err)
{
    sm_profile *profile = dump->out->profile;
    const uint32_t metric = sm_profile_metric(profile, "wall", SM_UNIT_SAMPLES);
    const sm_label_set labels = {.thread =
                                     sm_labels_thread(&profile->labels, thread->id, thread->name),
                                 .state = thread->state};
    const sm_sample sample = {.stack = thread->stack,
                              .labels = sm_labels_set(&profile->labels, labels),
                              .metric = metric,
                              .value = 1,
                              .events = 1,
                              .nanos = sm_sink_period(dump->out, metric, SM_UNKNOWN),
                              .time = time};
    sm_sink sink = *dump->out;
    sm_sink_sees(&sink, SM_SEES_WAITING_THREADS);
    sink.sighting = &thread->sighting;
    return thread->stack == SM_ROOT ? SM_OK : sm_sink_add(&sink, &sample, err);
}

/* The newest dump of a file stands for it. */
static void add_native_threads(sm_dump *dump)
{
    sm_profile *profile = dump->out->profile;
    profile->incident.native_threads.count -= dump->native_threads;
    dump->native_threads = 0;
    for (size_t i = 0; i < dump->threads.count; i++) {
        const sm_dump_thread *of = &dump->threads.items[i];
        if (of->native_id == SM_UNKNOWN)
            continue;
        SM_PUSH(&profile->incident.native_threads,
                (sm_native_thread){dump->out->source,
                                   sm_labels_thread(&profile->labels, of->id, of->name), of->stack,
                                   of->native_id});
        dump->native_threads++;
    }
}

sm_status sm_dump_add_untimed(sm_dump *dump, const sm_dump_thread *thread, sm_error *err)
{
    return add_sample(dump, thread, SM_UNKNOWN, err);
}

sm_status sm_dump_end(sm_dump *dump, sm_error *err)
{
    sm_dump_end_thread(dump, false);
    if (dump->threads.count > 0 || dump->report.waits.count > 0) {
        const int64_t time = choose_clock(dump);
        for (size_t i = 0; i < dump->threads.count; i++)
            SM_TRY(add_sample(dump, &dump->threads.items[i], time, err));
        add_native_threads(dump);
        sm_dump_follow_locks(dump, time);
        dump->count++;
    }
    empty(dump);
    return SM_OK;
}
