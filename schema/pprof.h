/* What stackmill adds within a pprof file, so that reading it gives the same metrics again.
 *
 * Each sample type has a note: a comment of SM_PPROF_NOTE and "key=value" pairs, all joined by
 * tabs. pprof hides comments that start with "#". Readers skip keys that they do not know. */
#ifndef SM_SCHEMA_PPROF_H
#define SM_SCHEMA_PPROF_H

#define SM_PPROF_NOTE "#stackmill"

#define SM_PPROF_KEY_TYPE "type"     /* the sample type that the note is about */
#define SM_PPROF_KEY_PART "part"     /* one of SM_PPROF_PART_NAMES */
#define SM_PPROF_KEY_METRIC "metric" /* the name of the metric that it is part of */
#define SM_PPROF_KEY_UNIT "unit"     /* that metric's unit */
/* Only for the part "value", and only where they apply: */
#define SM_PPROF_KEY_DECIMALS "decimals"
#define SM_PPROF_KEY_PERIOD "period"
#define SM_PPROF_KEY_DROPPED "dropped"
#define SM_PPROF_KEY_UNSAMPLED "unsampled"
#define SM_PPROF_KEY_SKEWED "skewed"
#define SM_PPROF_KEY_LOST "lost"       /* see model/view/omissions.h */
#define SM_PPROF_KEY_COUNTED "counted" /* 1: the values are the numbers of events too */
#define SM_PPROF_KEY_DEFAULT "default" /* 1: another producer's file named it as its default */
#define SM_PPROF_KEY_PLACE "place"     /* these four: as in that file */
#define SM_PPROF_KEY_PERIOD_TYPE "period_type"
#define SM_PPROF_KEY_PERIOD_UNIT "period_unit"
#define SM_PPROF_KEY_PERIOD_VALUE "period_value"

/* Other comments say what the file was made from, so that it is not counted beside that: each is
 * SM_PPROF_MARK and these pairs. See sm_origin_mark. */
#define SM_PPROF_MARK "#stackmill-made-from"
#define SM_PPROF_KEY_RECORDING "recording" /* in hexadecimal */
#define SM_PPROF_KEY_FROM "from"           /* these two: absent for a recording without times */
#define SM_PPROF_KEY_TO "to"
#define SM_PPROF_KEY_FILTERED "filtered"

/* A comment of this, a tab and the filters that the stacks have been through. */
#define SM_PPROF_FILTERS "#stackmill-filters"

/* How a metric stood in another producer's file, so that it can be written the same. The reader
 * leaves it in a note on the metric, whose fields are joined by tabs in this order. */
typedef struct sm_pprof_layout {
    int place;        /* among the file's sample types, from 1; 0 if no such file has the metric */
    long long period; /* 0 unless all such files agree */
    const char *period_type, *period_unit;
} sm_pprof_layout;

#define SM_PPROF_LAYOUT_NOTE "pprof"

typedef enum sm_part {
    SM_PART_VALUE,
    SM_PART_EVENTS,
    SM_PART_NANOS,
    SM_PART_ROUNDED, /* a value with decimals as whole numbers, for other tools */
    SM_PART_COUNT
} sm_part;

#define SM_PPROF_PART_NAMES "value", "events", "nanoseconds", "rounded"

#define SM_PPROF_THREAD_LABEL "thread"
#define SM_PPROF_STATE_LABEL "state"

/* A mapping's name says what code its locations are. This one holds Java's native methods. */
#define SM_PPROF_NATIVE_METHODS "[java native]"

#endif
