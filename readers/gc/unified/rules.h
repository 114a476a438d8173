/* The messages of unified logging, and finding the rule that reads each. */
#ifndef SM_READERS_GC_UNIFIED_RULES_H
#define SM_READERS_GC_UNIFIED_RULES_H

#include "readers/gc/fields.h"
#include "readers/gc/unified/decorators.h"

/* One message, with all that led it taken off. */
typedef struct sm_gc_message {
    sm_bytes text;
    int64_t time;
    int64_t id;      /* or SM_NONE */
    char generation; /* 'y', 'Y' or 'O' in generational ZGC; else 0 */
    sm_gc_tags tags;
    bool is_verbose;
    const struct sm_gc_rule *rule; /* or NULL */
    sm_gc_fields fields;           /* of its pattern */
} sm_gc_message;

typedef struct sm_gc_unified sm_gc_unified;

/* The first rule whose pattern fits a message applies. False means that it was not understood. */
typedef struct sm_gc_rule {
    const char *pattern;
    bool (*apply)(sm_gc_unified *reader, sm_gc_message *message);
    int argument;
    const char *example;
} sm_gc_rule;

enum { SM_GC_RULES_MAX = 64 };

/* A rule table, with its rows chained by their first byte. */
typedef struct sm_gc_rules {
    const sm_gc_rule *rows;
    uint8_t sizes[SM_GC_RULES_MAX];            /* of the patterns */
    uint8_t first[256], next[SM_GC_RULES_MAX]; /* a row's index plus one; 0 ends the chain */
} sm_gc_rules;

/* Both are ended by a row without a pattern. */
extern const sm_gc_rule sm_gc_rules_with_id[];    /* for what follows "GC(n) " */
extern const sm_gc_rule sm_gc_rules_without_id[]; /* headers, safepoints and stalls */

typedef struct sm_gc_grammar {
    sm_gc_rules with_id, without_id;
} sm_gc_grammar;

void sm_gc_index_rules(sm_gc_rules *rules, const sm_gc_rule *rows);
/* Sets the message's rule and fields from its text, and gives the rule. */
const sm_gc_rule *sm_gc_find_rule(const sm_gc_rules *rules, sm_gc_message *message);

/* Sets all of a message but its time, from what follows its decorators, which may be NULL. */
void sm_gc_parse_message(const sm_gc_grammar *grammar, const sm_gc_decorators *decorators,
                         sm_bytes text, sm_gc_message *message);

static inline bool sm_gc_is_surely_the_jvms(const sm_gc_message *message)
{
    return message->rule || message->id != SM_NONE ||
           (message->tags != SM_GC_TAGS_UNKNOWN && message->tags != SM_GC_TAGS_FOREIGN);
}

#endif
