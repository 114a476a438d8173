/* Reading a line of unified logging by its shape: the line with a 0 for every digit.
 *
 * Nearly every line has the shape of an earlier one. Its tags, its rule and the places of its
 * fields are then the same, so only its digits are left to read. What each digit means is learnt
 * by giving trial lines to the parser, so this knows nothing of the syntax. */
#ifndef SM_READERS_GC_UNIFIED_SHAPES_H
#define SM_READERS_GC_UNIFIED_SHAPES_H

#include "base/vector.h"
#include "readers/gc/unified/rules.h"

typedef struct sm_gc_shape sm_gc_shape;

typedef struct sm_gc_shapes {
    const sm_gc_grammar *grammar;
    const sm_vector_loops *loops;
    sm_gc_shape *known;
    uint16_t (*followers)[8]; /* by shape: those that last came after it, by their size */
    size_t count;
    bool may_forget; /* if not, a shape stays as it is until all are freed */
    sm_index index;
    uint16_t last;  /* the shape of the line before */
    int64_t credit; /* earned by lines of unknown shapes, and spent on learning one */
} sm_gc_shapes;

void sm_gc_shapes_init(sm_gc_shapes *shapes, const sm_gc_grammar *grammar, bool may_forget);
void sm_gc_shapes_free(sm_gc_shapes *shapes);

/* The shape of a line whose stamp has been taken. NULL if it must be read the long way. */
const sm_gc_shape *sm_gc_find_shape(sm_gc_shapes *shapes, sm_bytes line);
/* Does what sm_gc_take_labels and sm_gc_parse_message do with a line of that shape, and gives what
 * follows the labels. */
sm_bytes sm_gc_read_by_shape(const sm_gc_shape *shape, const char *line, sm_gc_message *message);

#endif
