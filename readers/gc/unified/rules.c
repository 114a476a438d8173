#include "readers/gc/unified/rules.h"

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
                                         &message->fields))
            return rule;
    }
    return NULL;
}

const sm_gc_rule *sm_gc_find_rule(const sm_gc_rules *rules, sm_gc_message *message)
{
    const sm_gc_rule *rule = NULL;
    if (message->text.size >= 2) {
        rule = search_chain(rules, message->text.data[0], message);
        rule = rule ? rule : search_chain(rules, '{', message);
    }
    return message->rule = rule;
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

void sm_gc_parse_message(const sm_gc_grammar *grammar, const sm_gc_decorators *decorators,
                         sm_bytes text, sm_gc_message *message)
{
    *message = (sm_gc_message){.text = sm_bytes_trim_end(text),
                               .time = SM_UNKNOWN,
                               .id = SM_NONE,
                               .tags = decorators ? decorators->tags : SM_GC_TAGS_UNKNOWN,
                               .is_verbose = decorators && decorators->is_verbose};
    if (message->tags == SM_GC_TAGS_FOREIGN)
        return;
    uint32_t id = SM_NONE;
    const bool has_id = sm_gc_take_id(&message->text, &id);
    message->id = id;
    take_generation(message);
    sm_gc_find_rule(has_id ? &grammar->with_id : &grammar->without_id, message);
}
