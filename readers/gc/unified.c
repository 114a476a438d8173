#include "readers/gc/unified.h"

void sm_gc_index_rules(sm_gc_rules *rules, const sm_gc_rule *rows)
{
    *rules = (sm_gc_rules){.rows = rows};
    uint8_t count = 0;
    while (rows[count].pattern)
        count++;
    for (; count > 0; count--) {
        uint8_t *first = &rules->first[(unsigned char)rows[count - 1].pattern[0]];
        rules->next[count - 1] = *first;
        *first = count;
        rules->sizes[count - 1] = (uint8_t)strlen(rows[count - 1].pattern);
    }
}

static inline const sm_gc_rule *search_chain(const sm_gc_rules *rules, char first,
                                             sm_gc_message *message)
{
    const sm_bytes text = message->text;
    for (uint8_t at = rules->first[(unsigned char)first]; at != 0; at = rules->next[at - 1]) {
        const sm_gc_rule *rule = &rules->rows[at - 1];
        const bool may_fit = first == '{' || rule->pattern[1] == text.data[1];
        if (may_fit && sm_gc_match_bytes((sm_bytes){rule->pattern, rules->sizes[at - 1]}, text,
                                         &message->fields)) {
            message->argument = rule->argument;
            return rule;
        }
    }
    return NULL;
}

static inline const sm_gc_rule *find_rule(const sm_gc_rules *rules, sm_gc_message *message)
{
    if (message->text.size < 2)
        return NULL;
    const sm_gc_rule *rule = search_chain(rules, message->text.data[0], message);
    return rule ? rule : search_chain(rules, '{', message);
}

const sm_gc_rule *sm_gc_find_rule(const sm_gc_rules *rules, sm_gc_message *message)
{
    return find_rule(rules, message);
}

static void forget_run(sm_gc_unified *reader)
{
    reader->part = reader->log->part;
    reader->is_decorated = reader->has_collections = reader->awaits_cpu = false;
    for (size_t i = 0; i < SM_GC_OPEN_COLLECTIONS; i++)
        reader->collections[i].id = SM_NONE;
    reader->cycle.id = SM_NONE;
    reader->last_pause = SIZE_MAX;
    reader->region_size = SM_UNKNOWN;
    reader->trigger = reader->safepoint = 0;
}

void sm_gc_unified_open(sm_gc_unified *reader, sm_gc_log *log, sm_gc_titles *titles)
{
    *reader = (sm_gc_unified){.log = log, .titles = titles, .time = SM_UNKNOWN};
    sm_gc_index_rules(&reader->with_id, sm_gc_rules_with_id);
    sm_gc_index_rules(&reader->without_id, sm_gc_rules_without_id);
    forget_run(reader);
}

sm_gc_collection *sm_gc_collection_of(sm_gc_unified *reader, uint32_t id)
{
    if (reader->cycle.id == id)
        return &reader->cycle;
    sm_gc_collection *collection = &reader->collections[id % SM_GC_OPEN_COLLECTIONS];
    if (collection->id != id) {
        /* A major cycle outlasts many minor ones, so it is moved out of their way. */
        if (collection->id != SM_NONE && collection->cycle_start != SM_UNKNOWN)
            reader->cycle = *collection;
        collection->id = id;
        collection->cause = 0;
        collection->cycle_start = SM_UNKNOWN;
        collection->reclaimed = collection->capacity = collection->metaspace = SM_UNKNOWN;
        collection->has_regions = collection->has_marking_parts =
            collection->has_updated_references = false;
        sm_gc_draft_start(&collection->draft, reader->log, SM_GC_PAUSE);
    }
    return collection;
}

void sm_gc_unified_follow(sm_gc_unified *reader, sm_gc_message *message)
{
    sm_gc_log_part(reader->log)->is_unified = true;
    if (reader->part == reader->log->part)
        return;
    forget_run(reader);
    if (message->time != SM_UNKNOWN)
        message->time = reader->time = sm_gc_log_advance(reader->log, &reader->decorators.stamp);
}

static void take_generation(sm_gc_message *message)
{
    const sm_bytes text = message->text;
    if (text.size > 3 && text.data[1] == ':' && text.data[2] == ' ' &&
        (text.data[0] == 'y' || text.data[0] == 'Y' || text.data[0] == 'O')) {
        message->generation = text.data[0];
        message->text = sm_bytes_from(text, 3);
    }
}

static inline const sm_gc_rule *rule_for(const sm_gc_unified *reader, sm_gc_message *message)
{
    while (message->text.size > 0 && sm_is_blank(message->text.data[message->text.size - 1]))
        message->text.size--;
    if (message->tags == SM_GC_TAGS_FOREIGN)
        return NULL;
    const bool has_id = sm_gc_take_id(&message->text, &message->id);
    take_generation(message);
    return find_rule(has_id ? &reader->with_id : &reader->without_id, message);
}

static inline void apply(sm_gc_unified *reader, const sm_gc_rule *rule, sm_gc_message *message,
                         sm_bytes whole)
{
    if (reader->part != reader->log->part || reader->part == SM_NONE)
        sm_gc_unified_follow(reader, message);
    if (message->id != SM_NONE && !reader->has_collections) {
        reader->has_collections = true;
        sm_gc_log_part(reader->log)->hides_pauses = false;
    }
    /* The decorators are left out of the quote, because one may be the host's name. */
    if (rule && !rule->apply(reader, message))
        sm_gc_log_unparsed(reader->log, reader->log->in->line, whole);
}

/* Applications put dates and levels in brackets too, so a line must prove to be the JVM's before
 * its stamp counts. */
static bool read_decorated(sm_gc_unified *reader, sm_bytes text)
{
    sm_gc_decorators *decorators = &reader->decorators;
    sm_gc_message message;
    message.text = text;
    message.id = SM_NONE;
    message.generation = 0;
    message.tags = decorators->tags;
    message.is_verbose = decorators->is_verbose;
    const sm_gc_rule *rule = rule_for(reader, &message);
    const bool has_tags = message.tags != SM_GC_TAGS_UNKNOWN && message.tags != SM_GC_TAGS_FOREIGN;
    const bool is_other_log = message.tags == SM_GC_TAGS_FOREIGN && reader->is_decorated &&
                              decorators->stamp.uptime != SM_UNKNOWN;
    if (!rule && message.id == SM_NONE && !has_tags && !is_other_log) {
        decorators->stamp_size = 0;
        return false;
    }
    if (decorators->is_stamp_new || reader->part != reader->log->part)
        reader->time = sm_gc_log_advance(reader->log, &decorators->stamp);
    message.time = reader->time;
    apply(reader, rule, &message, text);
    reader->is_decorated = true;
    return true;
}

/* Every line passes through here, so all that it calls in this file is inlined. */
__attribute__((flatten)) bool sm_gc_unified_read(sm_gc_unified *reader, sm_bytes line)
{
    return sm_gc_take_decorators(&reader->decorators, &line) && read_decorated(reader, line);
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
    sm_gc_message message = {.time = SM_UNKNOWN, .id = SM_NONE};
    const size_t id_at = sm_bytes_find(line, "GC(");
    const sm_bytes text = id_at != SM_NOT_FOUND ? sm_bytes_from(line, id_at) : skip_brackets(line);
    /* Amid decorated lines, only a new JVM's header or a line of its own can be the JVM's. */
    if (reader->is_decorated && reader->part == reader->log->part && text.data != line.data)
        return false;
    message.text = text;
    const sm_gc_rule *rule = rule_for(reader, &message);
    const bool is_legacy = reader->log->part != SM_NONE && !sm_gc_log_part(reader->log)->is_unified;
    /* JDK 8 writes some of the same messages. */
    if (message.id == SM_NONE &&
        (!rule || is_legacy ||
         (reader->log->part == SM_NONE && !sm_bytes_starts(text, "Using ") &&
          !sm_bytes_starts(text, "Safepoint "))))
        return false;
    apply(reader, rule, &message, text);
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
