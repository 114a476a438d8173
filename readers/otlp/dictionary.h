/* The tables of an OTLP file, as the model's strings, labels and stacks. */
#ifndef SM_READERS_OTLP_DICTIONARY_H
#define SM_READERS_OTLP_DICTIONARY_H

#include "model/sink.h"
#include "readers/protobuf.h"
#include "schema/otlp.pb-c.h"

/* Set `out` and `decoder`, and zero the rest. */
typedef struct sm_otlp {
    sm_sink *out;
    sm_decoder decoder;
    sm_position where;  /* of the entry at hand */
    uint32_t clocks[2]; /* of the resource at hand: for times that are no dates, and for dates */
    /* By position in the file's tables: */
    sm_ids strings;
    SM_ARRAY(sm_label) attributes;
    sm_ids mappings; /* the string of each one's file */
    SM_ARRAY(struct sm_otlp_function) functions;
    SM_ARRAY(size_t) location_ends; /* in `frames`, which has each one's frames outermost first */
    sm_ids frames;
    sm_ids stacks;
} sm_otlp;

/* Reads every table of the file's dictionary, which may come in several parts. */
sm_status sm_otlp_read_dictionary(sm_otlp *file, sm_error *err);
void sm_otlp_free(sm_otlp *file);

/* Fails, naming `table`, unless `index` is within `count`. Index 0 is always allowed. */
sm_status sm_otlp_check(const sm_otlp *file, int64_t index, size_t count, const char *table,
                        sm_error *err);
/* The model's id of the string at `index`. */
sm_status sm_otlp_text(const sm_otlp *file, int64_t index, uint32_t *id, sm_error *err);

#endif
