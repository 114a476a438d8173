#include "readers/hpl/v1/tally.h"

/* The latest samples with some frames. All are of one thread and context. */
typedef struct sm_hpl_count {
    uint64_t thread;
    uint64_t context; /* 0 if there has been none */
    int64_t held;     /* that the model does not have yet */
    int64_t period;
    uint32_t stack, labels, metric;
    uint32_t weight; /* that the first was added to */
    bool is_at_limit;
} sm_hpl_count;

void sm_hpl_tally_init(sm_hpl_tally *tally, sm_sink *out)
{
    *tally = (sm_hpl_tally){.out = out,
                            .symbols = {.profile = out->profile},
                            .facts = SM_HPL_NO_FACTS,
                            .context = 1,
                            .meanings = 1};
}

void sm_hpl_tally_free(sm_hpl_tally *tally)
{
    sm_hpl_symbols_clear(&tally->symbols);
    sm_hpl_repeats_free(&tally->repeats);
    sm_buffer_free(&tally->found);
    SM_RELEASE(&tally->own.by_number);
    SM_RELEASE(&tally->previewed.by_number);
}

void sm_hpl_tally_define(sm_hpl_tally *tally, const sm_hpl_record *record, sm_position where)
{
    if (sm_hpl_is_method(record->tag) && !sm_hpl_is_fact(record)) {
        if (sm_hpl_define_method(&tally->symbols, record))
            tally->meanings = ++tally->context;
        return;
    }
    tally->context++;
    if (record->tag == SM_HPL_THREAD) {
        sm_hpl_define_thread(&tally->symbols, record);
        return;
    }
    sm_hpl_apply_fact(&tally->facts, record, where, tally->out);
    if (sm_bytes_is(record->owner, SM_HPL_KEY_VERSION)) { /* another log starts here */
        sm_hpl_symbols_clear(&tally->symbols);
        tally->is_ours = true;
        tally->meanings = tally->context;
    }
}

static inline sm_sample samples_like(const sm_hpl_count *like, int64_t count, int64_t time)
{
    const int64_t nanos = count == 1 ? like->period : sm_sample_nanos(count, 0, like->period);
    return (sm_sample){like->stack, like->labels, like->metric, count, count, nanos, time};
}

static void count_depth(sm_hpl_tally *tally, const sm_hpl_count *like, int64_t count)
{
    tally->samples += count;
    tally->samples_at_limit += like->is_at_limit ? count : 0;
}

static sm_status hand_over(sm_hpl_tally *tally, sm_hpl_count *count, sm_error *err)
{
    if (count->held == 0)
        return SM_OK;
    const sm_sample sum = samples_like(count, count->held, SM_UNKNOWN);
    count_depth(tally, count, count->held);
    count->held = 0;
    return sm_sink_add_repeats(tally->out, &sum, count->weight, err);
}

static sm_status hand_over_all(sm_hpl_tally *tally, sm_hpl_counts *counts, sm_error *err)
{
    for (size_t i = 0; i < counts->by_number.count; i++)
        SM_TRY(hand_over(tally, &counts->by_number.items[i], err));
    counts->by_number.count = 0;
    return SM_OK;
}

sm_status sm_hpl_tally_flush(sm_hpl_tally *tally, sm_error *err)
{
    SM_TRY(hand_over_all(tally, &tally->own, err));
    return hand_over_all(tally, &tally->previewed, err);
}

static void find_stack(sm_hpl_tally *tally, sm_hpl_count *count, sm_bytes records)
{
    sm_hpl_record head = {0};
    sm_hpl_parse_sample(records, &head);
    count->is_at_limit = head.depth == SM_HPL_USUAL_DEPTH_LIMIT && !tally->is_ours;
    if (head.depth > tally->deepest && !tally->is_ours)
        tally->deepest = head.depth;
    count->stack = head.depth > 0 ? sm_hpl_stack(&tally->symbols, sm_bytes_from(records, head.size))
                                  : sm_hpl_failed_stack(&tally->symbols, head.depth);
}

static sm_status add_first(sm_hpl_tally *tally, sm_hpl_counts *counts, const char *piece,
                           const sm_hpl_seen *seen, sm_error *err)
{
    if (seen->era != counts->era)
        SM_TRY(hand_over_all(tally, counts, err));
    counts->era = seen->era;
    SM_EXTEND(&counts->by_number, (size_t)seen->number + 1);
    sm_hpl_count *count = &counts->by_number.items[seen->number];
    SM_TRY(hand_over(tally, count, err));
    if (count->context < tally->meanings)
        find_stack(tally, count, (sm_bytes){piece + seen->start, seen->size});
    count_depth(tally, count, 1);
    if (tally->facts.metric == SM_NONE)
        sm_hpl_settle_facts(&tally->facts, tally->out);
    count->thread = seen->thread;
    count->context = tally->context;
    count->labels = sm_hpl_labels(&tally->symbols, seen->thread, tally->facts.state);
    count->metric = tally->facts.metric;
    count->period = tally->facts.period;
    const sm_sample sample = samples_like(count, 1, seen->time);
    tally->out->weight = count->weight;
    SM_TRY(sm_sink_add(tally->out, &sample, err));
    count->weight = tally->out->weight;
    return SM_OK;
}

static sm_status count_samples(sm_hpl_tally *tally, sm_hpl_counts *counts, const char *piece,
                               sm_bytes notes, sm_error *err)
{
    enum { AHEAD = 8 };
    const sm_hpl_seen *seen = (const void *)notes.data;
    for (size_t left = notes.size / sizeof *seen; left > 0; left--, seen++) {
        if (left > AHEAD && seen[AHEAD].number < counts->by_number.count)
            __builtin_prefetch(&counts->by_number.items[seen[AHEAD].number]);
        if (tally->out->clock == SM_NONE && seen->time != SM_UNKNOWN)
            sm_sink_start_clock(tally->out, SM_CLOCK_WALL);
        const bool is_known = seen->era == counts->era && seen->number < counts->by_number.count;
        sm_hpl_count *count = is_known ? &counts->by_number.items[seen->number] : NULL;
        if (!count || count->thread != seen->thread || count->context != tally->context) {
            SM_TRY(add_first(tally, counts, piece, seen, err));
            continue;
        }
        count->held++;
        const sm_sample sample = samples_like(count, 1, seen->time);
        sm_sink_note_repeat(tally->out, &sample, count->weight);
    }
    return SM_OK;
}

sm_status sm_hpl_tally_samples(sm_hpl_tally *tally, sm_bytes *bytes, sm_error *err)
{
    const sm_bytes piece = *bytes;
    tally->found.size = 0;
    *bytes = sm_bytes_from(piece, sm_hpl_find_repeats(&tally->repeats, piece, 0, &tally->found));
    return count_samples(tally, &tally->own, piece.data, sm_buffer_bytes(&tally->found), err);
}

sm_status sm_hpl_tally_previewed(sm_hpl_tally *tally, const char *block, const sm_hpl_seen *seen,
                                 size_t count, sm_error *err)
{
    const sm_bytes notes = {(const char *)seen, count * sizeof *seen};
    return count_samples(tally, &tally->previewed, block, notes, err);
}
