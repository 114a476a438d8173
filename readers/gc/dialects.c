#include "readers/gc/dialects.h"
#include "base/utf8.h"

#include "readers/gc/text.h"
#include "readers/text/prefixes.h"

typedef enum dialect { NO_DIALECT, UNIFIED, LEGACY, SHENANDOAH, VMLOG, J9, J9_OLD } dialect;

/* An event settles the dialect. A header alone is enough for a JVM that never collected. */
typedef struct evidence {
    dialect dialect;
    sm_bid bid;
} evidence;

static const evidence nothing = {NO_DIALECT, SM_BID_NO};

static evidence weigh_xml(sm_bytes line)
{
    static const struct {
        const char *start;
        evidence evidence;
    } tags[] = {
        {"<hotspot_log ", {VMLOG, SM_BID_CERTAIN}},  {"<writer thread='", {VMLOG, SM_BID_CERTAIN}},
        {"<exclusive-start ", {J9, SM_BID_CERTAIN}}, {"<exclusive-end ", {J9, SM_BID_CERTAIN}},
        {"<af type=", {J9_OLD, SM_BID_CERTAIN}},     {"<sys id=", {J9_OLD, SM_BID_CERTAIN}},
        {"<con event=", {J9_OLD, SM_BID_CERTAIN}},   {"<verbosegc", {J9, SM_BID_LIKELY}},
    };
    if (sm_bytes_find_char(line, '<') == SM_NOT_FOUND)
        return nothing;
    for (size_t i = 0; i < SM_COUNT_OF(tags); i++) {
        if (sm_bytes_contains(line, tags[i].start))
            return tags[i].evidence;
    }
    return nothing;
}

static evidence weigh_unified(sm_bytes line)
{
    sm_gc_decorators decorators = {0};
    sm_bytes message = line;
    const bool is_decorated = sm_gc_find_decorators(&decorators, &message);
    const bool has_tags = is_decorated && decorators.tags != SM_GC_TAGS_UNKNOWN &&
                          decorators.tags != SM_GC_TAGS_FOREIGN;
    sm_bytes text = sm_bytes_from(line, sm_bytes_find(line, "GC("));
    uint32_t id;
    if (sm_gc_take_id(&text, &id) &&
        (is_decorated || sm_bytes_contains(sm_bytes_head(text, 10), "Pause ") ||
         sm_bytes_starts(text, "Concurrent ") || sm_bytes_contains(text, "Collection (")))
        return (evidence){UNIFIED, SM_BID_CERTAIN};
    if (has_tags && (decorators.stamp.uptime != SM_UNKNOWN || decorators.stamp.date != SM_UNKNOWN))
        return (evidence){UNIFIED, SM_BID_CERTAIN};
    if (sm_bytes_starts(message, "Safepoint \"") &&
        sm_bytes_contains(message, "Reaching safepoint"))
        return (evidence){UNIFIED, SM_BID_CERTAIN};
    if (!sm_bytes_starts(message, "Using "))
        return has_tags ? (evidence){UNIFIED, SM_BID_WEAK} : nothing;
    sm_gc_rules rules;
    sm_gc_message header = {.text = sm_bytes_trim_end(message)};
    sm_gc_index_rules(&rules, sm_gc_rules_without_id);
    return sm_gc_find_rule(&rules, &header)
               ? (evidence){UNIFIED, is_decorated ? SM_BID_CERTAIN : SM_BID_WEAK}
               : nothing;
}

/* As a collapsed stack does, whose frames may read [GC_active] or [GC Thread#0]. */
static bool ends_in_count(sm_bytes line)
{
    double count;
    line = sm_bytes_trim_end(line);
    const sm_bytes last = sm_bytes_from(line, sm_bytes_find_last(line, ' '));
    return sm_parse_double(sm_bytes_trim(last), &count) && !sm_bytes_contains(line, "K->");
}

/* "Pause Init Mark, 0.5 ms]", and not a thread named "Concurrent worker]". */
static bool is_whole_step(sm_bytes text)
{
    const sm_bytes inside = sm_bytes_head(text, sm_bytes_find_char(text, ']'));
    const sm_bytes last = sm_bytes_from(inside, sm_bytes_find_last(inside, ','));
    return inside.size < text.size && (sm_bytes_is(last, ", start") || sm_bytes_ends(last, " ms"));
}

static evidence weigh_legacy(sm_bytes line)
{
    enum { BRACKETS_TRIED = 8 };
    sm_bytes rest = line;
    for (int i = 0; i < BRACKETS_TRIED && sm_bytes_find_char(rest, '[') != SM_NOT_FOUND; i++) {
        const sm_bytes before =
            sm_bytes_head(line, (size_t)(rest.data - line.data) + sm_bytes_find_char(rest, '['));
        rest = sm_bytes_from(line, before.size + 1);
        if (sm_gc_opens_step(rest) && is_whole_step(rest))
            return (evidence){SHENANDOAH, SM_BID_CERTAIN};
        if (sm_gc_opens_concurrent(rest))
            return (evidence){LEGACY, SM_BID_CERTAIN};
        if (sm_gc_opens_pause(before, rest)) {
            const sm_gc_stamp stamp = sm_gc_stamp_before(before, NULL);
            const bool is_sure = stamp.uptime != SM_UNKNOWN || stamp.date != SM_UNKNOWN ||
                                 sm_bytes_contains(rest, " secs]");
            if (!is_sure && ends_in_count(line))
                return nothing;
            return (evidence){LEGACY, is_sure            ? SM_BID_CERTAIN
                                      : before.size == 0 ? SM_BID_LIKELY
                                                         : SM_BID_WEAK};
        }
    }
    if (sm_gc_is_legacy_header(line) || sm_bytes_starts(line, "CommandLine flags: ") ||
        sm_bytes_contains(line, "application threads were stopped: "))
        return (evidence){LEGACY, SM_BID_WEAK};
    return nothing;
}

static evidence stronger(evidence a, evidence b)
{
    return b.bid > a.bid ? b : a;
}

/* Recordings and profiles can hold any text, so a binary file is not searched. */
static bool skip_to_text(sm_bytes *head)
{
    enum { SAMPLE = 64 };
    size_t hole = 0;
    while (hole < head->size && head->data[hole] == '\0')
        hole++;
    *head = sm_bytes_from(*head, hole);
    return sm_bytes_find_char(sm_bytes_head(*head, SAMPLE), '\0') == SM_NOT_FOUND;
}

/* Spares the search of each line in a file of another kind. */
static bool may_be_gc_log(sm_bytes head)
{
    static const char *const words[] = {
        "GC",       "[gc",    "[Pause ",      "[Concurrent ", "-concurrent-", "Using ",
        "afepoint", " JRE (", "were stopped", "<hotspot_log", "<verbosegc",   "<exclusive-",
        "<af ",     "<sys ",  "<con ",        "[ParNew ",     "\\u003c",      NULL};
    return sm_bytes_contains_any(head, words);
}

static evidence weigh(sm_bytes head)
{
    enum { LINE_SEARCHED = 4096 };
    if (!skip_to_text(&head) || !may_be_gc_log(head))
        return nothing;
    evidence best = nothing;
    sm_buffer seen = {0}, scratch = {0};
    for (sm_bytes line; best.bid != SM_BID_CERTAIN && sm_bytes_take_line(&head, &line);) {
        line = sm_gc_unwrap(sm_utf8_as_seen(&seen, sm_bytes_head(line, LINE_SEARCHED)), &scratch);
        best = stronger(stronger(stronger(best, weigh_xml(line)), weigh_unified(line)),
                        weigh_legacy(line));
    }
    sm_buffer_free(&seen);
    sm_buffer_free(&scratch);
    return best;
}

static sm_bid bid_for(dialect wanted, sm_bytes head)
{
    const evidence found = weigh(head);
    return found.dialect == wanted ? found.bid : SM_BID_NO;
}

bool sm_gc_is_log(sm_bytes head)
{
    return weigh(head).bid != SM_BID_NO;
}

#define GC_READER(symbol, dialect, title, words, function) \
    static sm_bid bid_##symbol(sm_bytes head)              \
    {                                                      \
        return bid_for(dialect, head);                     \
    }                                                      \
    const sm_reader sm_reader_##symbol = {                 \
        .name = (title), .description = (words), .bid = bid_##symbol, .read = (function)};

GC_READER(gc_unified, UNIFIED, "gc-unified", "GC logs of JDK 9 and later", sm_gc_read_text)
GC_READER(gc_legacy, LEGACY, "gc-legacy", "GC logs of JDK 5 to 8", sm_gc_read_text)
GC_READER(gc_shenandoah, SHENANDOAH, "gc-legacy-shenandoah", "Shenandoah's logs on JDK 8",
          sm_gc_read_text)
GC_READER(gc_vmlog, VMLOG, "gc-legacy-vmlog", "GC logs within -XX:+LogVMOutput", sm_gc_read_vmlog)
GC_READER(gc_j9, J9, "gc-j9-xml", "OpenJ9 and IBM verbosegc", sm_gc_read_j9)
GC_READER(gc_j9_old, J9_OLD, "gc-j9-xml-old", "verbosegc of IBM Java 5 and 6", sm_gc_read_j9)
