#include "readers/gc/unified/unified.h"

void sm_gc_unified_open(sm_gc_unified *reader, sm_gc_log *log, sm_gc_titles *titles)
{
    *reader = (sm_gc_unified){.log = log, .titles = titles, .time = SM_UNKNOWN};
    sm_gc_index_rules(&reader->grammar.with_id, sm_gc_rules_with_id);
    sm_gc_index_rules(&reader->grammar.without_id, sm_gc_rules_without_id);
    sm_gc_shapes_init(&reader->shapes, &reader->grammar, true);
    sm_gc_unified_forget_run(reader);
}

void sm_gc_unified_close(sm_gc_unified *reader)
{
    sm_gc_shapes_free(&reader->shapes);
}

static inline void apply(sm_gc_unified *reader, sm_gc_message *message, sm_bytes whole)
{
    if (reader->part != reader->log->part || reader->part == SM_NONE)
        sm_gc_unified_follow(reader, message);
    if (message->id != SM_NONE && !reader->has_collections) {
        reader->has_collections = true;
        sm_gc_log_part(reader->log)->hides_pauses = false;
    }
    /* The decorators are left out of the quote, because one may be the host's name. */
    if (message->rule && !message->rule->apply(reader, message))
        sm_gc_log_unparsed(reader->log, reader->log->at->line, whole);
}

/* Applications put dates and levels in brackets too, so a line must prove to be the JVM's before
 * its stamp counts. */
static inline bool apply_decorated(sm_gc_unified *reader, sm_gc_message *message, sm_bytes whole)
{
    const bool is_the_jvms = sm_gc_is_surely_the_jvms(message) ||
                             (message->tags == SM_GC_TAGS_FOREIGN && reader->is_decorated &&
                              reader->decorators.stamp.uptime != SM_UNKNOWN);
    if (!is_the_jvms) {
        reader->decorators.stamp_size = 0;
        return false;
    }
    if (reader->decorators.is_stamp_new || reader->part != reader->log->part)
        reader->time = sm_gc_log_advance(reader->log, &reader->decorators.stamp);
    message->time = reader->time;
    apply(reader, message, whole);
    reader->is_decorated = true;
    return true;
}

/* `text` is what follows the decorators. */
static bool read_decorated(sm_gc_unified *reader, sm_bytes text)
{
    sm_gc_message message;
    sm_gc_parse_message(&reader->grammar, &reader->decorators, text, &message);
    return apply_decorated(reader, &message, text);
}

bool sm_gc_unified_apply_shape(sm_gc_unified *reader, const sm_gc_shape *shape, const char *line)
{
    sm_gc_message message;
    const sm_bytes text = sm_gc_read_by_shape(shape, line, &message);
    return apply_decorated(reader, &message, text);
}

bool sm_gc_unified_read_known(sm_gc_unified *reader, sm_bytes line)
{
    if (!sm_bytes_starts(line, "[") || !sm_gc_take_stamp(&reader->decorators, &line))
        return false;
    const sm_gc_shape *shape = sm_gc_find_shape(&reader->shapes, line);
    if (shape)
        return sm_gc_unified_apply_shape(reader, shape, line.data);
    /* The log has not moved on to this stamp, so it must still be new when it is read again. */
    if (reader->decorators.is_stamp_new)
        reader->decorators.stamp_size = 0;
    return false;
}

bool sm_gc_unified_read(sm_gc_unified *reader, sm_bytes line)
{
    if (!sm_bytes_starts(line, "["))
        return false;
    const bool has_stamp = sm_gc_take_stamp(&reader->decorators, &line);
    return sm_gc_take_labels(&reader->decorators, has_stamp, &line) && read_decorated(reader, line);
}

/* Passes over decorators that tell nothing, such as "[812][815] ". */
static sm_bytes skip_brackets(sm_bytes line)
{
    const size_t end = sm_bytes_starts(line, "[") ? sm_bytes_find(line, "] ") : SM_NOT_FOUND;
    const bool is_numeric = end != SM_NOT_FOUND && end > 0 &&
                            (sm_is_digit(line.data[end - 1]) || line.data[end - 1] == ' ');
    return is_numeric ? sm_bytes_from(line, end + 2) : line;
}

static bool read_bare(sm_gc_unified *reader, sm_bytes line)
{
    reader->decorators.stamp_size = 0; /* this line may move the log's time */
    const size_t id_at = sm_bytes_find(line, "GC(");
    const sm_bytes text = id_at != SM_NOT_FOUND ? sm_bytes_from(line, id_at) : skip_brackets(line);
    /* Amid decorated lines, only a new JVM's header or a line of its own can be the JVM's. */
    if (reader->is_decorated && reader->part == reader->log->part && text.data != line.data)
        return false;
    sm_gc_message message;
    sm_gc_parse_message(&reader->grammar, NULL, text, &message);
    const bool is_legacy = reader->log->part != SM_NONE && !sm_gc_log_part(reader->log)->is_unified;
    /* JDK 8 writes some of the same messages. */
    if (message.id == SM_NONE &&
        (!message.rule || is_legacy ||
         (reader->log->part == SM_NONE && !sm_bytes_starts(text, "Using ") &&
          !sm_bytes_starts(text, "Safepoint "))))
        return false;
    apply(reader, &message, text);
    return true;
}

bool sm_gc_unified_search(sm_gc_unified *reader, sm_bytes line)
{
    enum { LEADERS_TRIED = 3 };
    sm_bytes rest = line;
    for (int i = 0; i < LEADERS_TRIED && sm_gc_find_decorators(&reader->decorators, &rest); i++) {
        if (read_decorated(reader, rest))
            return true;
    }
    return read_bare(reader, line);
}
