/* Label sets: what is known of a sample besides its stack. Texts are string ids of sm_stacks. */
#ifndef SM_MODEL_LABELS_H
#define SM_MODEL_LABELS_H

#include "model/stacks.h"

typedef struct sm_thread {
    int64_t id;    /* SM_UNKNOWN if the input gives none */
    uint32_t name; /* 0 if the input gives none */
} sm_thread;

/* A label of an input's own, such as a pprof file's. Labels of one sample form a list. */
typedef struct sm_label {
    int64_t number; /* SM_UNKNOWN for a text label */
    uint32_t key;
    uint32_t text;
    uint32_t unit;
    uint32_t next; /* 0 ends the list */
} sm_label;

#define SM_LABEL_CLASS "class"
#define SM_LABEL_FIELD "field" /* that keeps a live object reachable */
#define SM_LABEL_AGE "age"     /* of a live object, in nanoseconds */
/* These two exist only with --sensitive. */
#define SM_LABEL_TARGET "target"   /* an I/O call's peer or file; on its span too */
#define SM_LABEL_MESSAGE "message" /* an exception's */

/* A field that is 0 is absent. */
typedef struct sm_label_set {
    uint32_t thread;
    uint32_t state; /* the name of a java.lang.Thread.State */
    uint32_t others;
} sm_label_set;

/* Id 0 of each table is the absent or empty one. */
typedef struct sm_labels {
    SM_ARRAY(sm_thread) threads;
    SM_ARRAY(sm_label) others;
    SM_ARRAY(sm_label_set) sets;
    sm_index thread_index, other_index, set_index;
} sm_labels;

void sm_labels_init(sm_labels *labels);
void sm_labels_free(sm_labels *labels);

uint32_t sm_labels_thread(sm_labels *labels, int64_t id, uint32_t name);
/* A thread of its own, whose `name` the caller may set when it learns it. */
uint32_t sm_labels_unnamed_thread(sm_labels *labels, int64_t id);
uint32_t sm_labels_other(sm_labels *labels, sm_label label);
uint32_t sm_labels_set(sm_labels *labels, sm_label_set set);

/* The text of a set's label with that key; 0 if it has none. */
uint32_t sm_labels_text(const sm_labels *labels, uint32_t set, uint32_t key);

#define SM_UNNAMED_THREADS "unnamed threads"

/* Adds the thread's name, or "tid=N" if it has none. */
void sm_add_thread_name(sm_buffer *out, const sm_stacks *stacks, const sm_thread *thread);
/* The same for people: without a name and a real id, it is one of SM_UNNAMED_THREADS. */
void sm_add_thread_title(sm_buffer *out, const sm_stacks *stacks, const sm_thread *thread);

#endif
