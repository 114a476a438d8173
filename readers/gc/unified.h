/* Unified logging, of JDK 9 and later: a message a line, and collections put together by GC id. */
#ifndef SM_READERS_GC_UNIFIED_H
#define SM_READERS_GC_UNIFIED_H

#include "readers/gc/decorators.h"
#include "readers/gc/fields.h"
#include "readers/gc/titles.h"

/* G1 gives its generations in regions. */
typedef enum sm_gc_region {
    SM_GC_EDEN,
    SM_GC_SURVIVOR,
    SM_GC_TENURED,
    SM_GC_OTHER_REGION,
    SM_GC_REGION_COUNT
} sm_gc_region;

/* What the lines of one GC id have told, and no event has taken yet. */
typedef struct sm_gc_collection {
    uint32_t id;
    sm_gc_draft draft;
    uint32_t cause;                         /* of the cycle, for pauses that name none */
    int64_t cycle_start;                    /* or SM_UNKNOWN */
    int64_t reclaimed, capacity, metaspace; /* from the tables of a ZGC cycle */
    bool has_regions;
    int64_t regions_before[SM_GC_REGION_COUNT], regions_after[SM_GC_REGION_COUNT];
    int64_t young_regions; /* the most that the young generation may take next */
    bool has_marking_parts, has_updated_references;
} sm_gc_collection;

/* One message, with all that led it taken off. */
typedef struct sm_gc_message {
    sm_bytes text;
    int64_t time;
    uint32_t id;     /* or SM_NONE */
    char generation; /* 'y', 'Y' or 'O' in generational ZGC; else 0 */
    sm_gc_tags tags;
    bool is_verbose;
    sm_gc_fields fields;
    int argument; /* of the rule that matched */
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

/* Few ids are open at once: a cycle or two, and the young collection of the moment. */
enum { SM_GC_OPEN_COLLECTIONS = 8 };

struct sm_gc_unified {
    sm_gc_log *log;
    sm_gc_titles *titles;
    sm_gc_decorators decorators;
    sm_gc_rules with_id, without_id;
    int64_t time; /* of the last stamp */
    /* The rest is of the current run. */
    uint32_t part;
    bool is_decorated;
    sm_gc_collection collections[SM_GC_OPEN_COLLECTIONS], cycle;
    size_t last_pause; /* an event's index, or SIZE_MAX */
    bool awaits_cpu;   /* that pause is the last event of its id */
    int64_t region_size;
    uint32_t trigger, safepoint; /* names from earlier lines */
    bool has_collections;
};

/* Both are ended by a row without a pattern. */
extern const sm_gc_rule sm_gc_rules_with_id[];    /* for what follows "GC(n) " */
extern const sm_gc_rule sm_gc_rules_without_id[]; /* headers, safepoints and stalls */

void sm_gc_unified_open(sm_gc_unified *reader, sm_gc_log *log, sm_gc_titles *titles);
/* Reads a line that starts with decorators. False if it does not. */
bool sm_gc_unified_read(sm_gc_unified *reader, sm_bytes line);
/* Reads a line that has no decorators, or something before them. False if it is not unified. */
bool sm_gc_unified_search(sm_gc_unified *reader, sm_bytes line);

/* The rule for a message, whose fields it fills in; NULL if there is none. */
const sm_gc_rule *sm_gc_find_rule(const sm_gc_rules *rules, sm_gc_message *message);
void sm_gc_index_rules(sm_gc_rules *rules, const sm_gc_rule *rows);

/* For the rules: */
sm_gc_collection *sm_gc_collection_of(sm_gc_unified *reader, uint32_t id);
/* Follows the log into a new run, if a rule began one, and dates the message in it. */
void sm_gc_unified_follow(sm_gc_unified *reader, sm_gc_message *message);
bool sm_gc_apply_stall(sm_gc_unified *reader, sm_gc_message *message);

#endif
