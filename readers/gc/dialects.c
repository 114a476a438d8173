#include "readers/gc/dialects.h"

#include "readers/gc/text.h"

#define GC_READER(symbol, title, words, line_reader) \
    const sm_reader sm_reader_##symbol = {           \
        .name = (title), .description = (words), .lines = &(line_reader)};

GC_READER(gc_unified, "gc-unified", "GC logs of JDK 9 and later", sm_gc_text_lines)
GC_READER(gc_legacy, "gc-legacy", "GC logs of JDK 5 to 8", sm_gc_text_lines)
GC_READER(gc_shenandoah, "gc-legacy-shenandoah", "Shenandoah's logs on JDK 8", sm_gc_text_lines)
GC_READER(gc_vmlog, "gc-legacy-vmlog", "GC logs within -XX:+LogVMOutput", sm_gc_vmlog_lines)
GC_READER(gc_j9, "gc-j9-xml", "OpenJ9 and IBM verbosegc", sm_gc_j9_lines)
GC_READER(gc_j9_old, "gc-j9-xml-old", "verbosegc of IBM Java 5 and 6", sm_gc_j9_lines)

enum { LINE_SEARCHED = 4096 };

typedef struct tag_sign {
    const char *start;
    sm_offer offer;
} tag_sign;

static sm_offer weigh_tags(sm_bytes line, const tag_sign *tags, size_t count)
{
    line = sm_bytes_from(line, sm_bytes_find_char(line, '<'));
    for (size_t i = 0; i < count && line.size > 0; i++) {
        if (sm_bytes_contains(sm_bytes_head(line, LINE_SEARCHED), tags[i].start))
            return tags[i].offer;
    }
    return SM_NO_OFFER;
}

sm_offer sm_gc_recognise_vmlog(sm_bytes line, const sm_recent_lines *before)
{
    (void)before;
    static const tag_sign tags[] = {{"<hotspot_log ", {SM_BID_CERTAIN, &sm_reader_gc_vmlog}},
                                    {"<writer thread='", {SM_BID_CERTAIN, &sm_reader_gc_vmlog}}};
    return weigh_tags(line, tags, SM_COUNT_OF(tags));
}

sm_offer sm_gc_recognise_j9(sm_bytes line, const sm_recent_lines *before)
{
    (void)before;
    static const tag_sign tags[] = {{"<exclusive-start ", {SM_BID_CERTAIN, &sm_reader_gc_j9}},
                                    {"<exclusive-end ", {SM_BID_CERTAIN, &sm_reader_gc_j9}},
                                    {"<quanta ", {SM_BID_CERTAIN, &sm_reader_gc_j9}},
                                    {"<af type=", {SM_BID_CERTAIN, &sm_reader_gc_j9_old}},
                                    {"<sys id=", {SM_BID_CERTAIN, &sm_reader_gc_j9_old}},
                                    {"<con event=", {SM_BID_CERTAIN, &sm_reader_gc_j9_old}},
                                    {"<verbosegc", {SM_BID_LIKELY, &sm_reader_gc_j9}}};
    return weigh_tags(line, tags, SM_COUNT_OF(tags));
}

static sm_offer weigh_unified(sm_bytes line)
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
         sm_bytes_starts(text, "Concurrent ") || sm_bytes_contains(text, " GC (") ||
         sm_bytes_contains(text, "Collection (")))
        return (sm_offer){SM_BID_CERTAIN, &sm_reader_gc_unified};
    if (has_tags && (decorators.stamp.uptime != SM_UNKNOWN || decorators.stamp.date != SM_UNKNOWN))
        return (sm_offer){SM_BID_CERTAIN, &sm_reader_gc_unified};
    if (sm_bytes_starts(message, "Safepoint \"") &&
        sm_bytes_contains(message, "Reaching safepoint"))
        return (sm_offer){SM_BID_CERTAIN, &sm_reader_gc_unified};
    if (!sm_bytes_starts(message, "Using "))
        return has_tags ? (sm_offer){SM_BID_WEAK, &sm_reader_gc_unified} : SM_NO_OFFER;
    sm_gc_rules rules;
    sm_gc_message header = {.text = sm_bytes_trim_end(message)};
    sm_gc_index_rules(&rules, sm_gc_rules_without_id);
    return sm_gc_find_rule(&rules, &header)
               ? (sm_offer){is_decorated ? SM_BID_CERTAIN : SM_BID_WEAK, &sm_reader_gc_unified}
               : SM_NO_OFFER;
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

static sm_offer weigh_legacy(sm_bytes line)
{
    enum { BRACKETS_TRIED = 8 };
    if (sm_gc_is_native_image_line(line))
        return (sm_offer){SM_BID_CERTAIN, &sm_reader_gc_legacy};
    sm_bytes rest = line;
    for (int i = 0; i < BRACKETS_TRIED && sm_bytes_find_char(rest, '[') != SM_NOT_FOUND; i++) {
        const sm_bytes before =
            sm_bytes_head(line, (size_t)(rest.data - line.data) + sm_bytes_find_char(rest, '['));
        rest = sm_bytes_from(line, before.size + 1);
        if (sm_gc_opens_step(rest) && is_whole_step(rest))
            return (sm_offer){SM_BID_CERTAIN, &sm_reader_gc_shenandoah};
        if (sm_gc_opens_concurrent(rest))
            return (sm_offer){SM_BID_CERTAIN, &sm_reader_gc_legacy};
        if (sm_gc_opens_pause(before, rest)) {
            const sm_gc_stamp stamp = sm_gc_stamp_before(before, NULL);
            const bool is_sure = stamp.uptime != SM_UNKNOWN || stamp.date != SM_UNKNOWN ||
                                 sm_bytes_contains(rest, " secs]");
            if (!is_sure && ends_in_count(line))
                return SM_NO_OFFER;
            if (is_sure || before.size == 0)
                return (sm_offer){is_sure ? SM_BID_CERTAIN : SM_BID_LIKELY, &sm_reader_gc_legacy};
        }
    }
    if (sm_gc_is_legacy_header(line) || sm_bytes_starts(line, "CommandLine flags: ") ||
        sm_bytes_contains(line, "application threads were stopped: "))
        return (sm_offer){SM_BID_WEAK, &sm_reader_gc_legacy};
    return SM_NO_OFFER;
}

/* Spares most of an application's lines the search. */
static bool may_be_gc_line(sm_bytes line)
{
    static const char *const starts[] = {"Using ", "Safepoint ", "Java HotSpot", "OpenJDK ",
                                         "CommandLine "};
    for (size_t i = 0; i < SM_COUNT_OF(starts); i++) {
        if (line.size > 0 && line.data[0] == starts[i][0] && sm_bytes_starts(line, starts[i]))
            return true;
    }
    return sm_bytes_find_char(line, '[') != SM_NOT_FOUND || sm_bytes_contains(line, "GC(") ||
           sm_bytes_ends(line, " seconds");
}

sm_offer sm_gc_recognise_text(sm_bytes line, const sm_recent_lines *before)
{
    (void)before;
    line = sm_bytes_trim_end(sm_bytes_head(line, LINE_SEARCHED));
    if (!may_be_gc_line(line))
        return SM_NO_OFFER;
    const sm_offer unified = weigh_unified(line), legacy = weigh_legacy(line);
    return legacy.bid > unified.bid ? legacy : unified;
}

void sm_gc_settle_dialect(sm_sink *sink, sm_bid *best, sm_offer sign)
{
    if (sign.bid <= *best)
        return;
    *best = sign.bid;
    sink->profile->sources.items[sink->source].format = sign.reader->name;
}
