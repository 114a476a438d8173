/* A recording's stacks and threads, as the model's. */
#ifndef SM_READERS_JFR_FORMAT_SYMBOLS_H
#define SM_READERS_JFR_FORMAT_SYMBOLS_H

#include "model/profile.h"
#include "readers/jfr/format/chunk.h"

/* What keys meant in earlier chunks: the newer generation first. */
typedef struct sm_jfr_memory {
    sm_map generations[2];
} sm_jfr_memory;

/* A chunk, and the types that its stacks are made of. */
typedef struct sm_jfr_stack_types {
    sm_jfr_chunk *chunk;
    const sm_jfr_type *frame, *methods, *kinds;
} sm_jfr_stack_types;

/* Ready when `profile` is set and the rest is zero. */
typedef struct sm_jfr_symbols {
    sm_profile *profile;
    sm_jfr_memory stacks, threads;
    sm_map functions; /* by the ids of their texts, which are the same in every chunk */
    sm_map owners;
    /* A JVM's chunks repeat its stacks byte for byte. These hold while the keys in those bytes keep
     * their meanings, which each chunk is checked for. */
    uint64_t types_serial;
    sm_map method_meanings, kind_meanings;
    sm_strings known_traces;
    sm_ids known_stacks; /* by trace */
    struct sm_jfr_known_frame *known_frames;
    sm_jfr_stack_types before; /* the last chunk, if it was kept */
    /* Of the chunk at hand: */
    sm_jfr_stack_types now;
    bool lacks_method; /* then what is worked out holds for this chunk only */
    sm_ids frames;
} sm_jfr_symbols;

void sm_jfr_enter_chunk(sm_jfr_symbols *symbols, sm_jfr_chunk *chunk);
/* Remembers what a later chunk may name: an event can begin in one chunk and end in another. */
void sm_jfr_leave_chunk(sm_jfr_symbols *symbols);
/* The same without reading the stacks that nothing has asked for, which is enough for events that
 * take no time. They are looked up in `kept`, to which the caller moves the chunk until it leaves
 * the next. */
void sm_jfr_keep_chunk(sm_jfr_symbols *symbols, sm_jfr_chunk *kept);
/* Forgets the earlier chunks, which were another JVM's. */
void sm_jfr_forget_chunks(sm_jfr_symbols *symbols);
void sm_jfr_symbols_free(sm_jfr_symbols *symbols);

/* SM_ROOT for the key 0, and SM_NONE for one that is in no chunk so far. */
uint32_t sm_jfr_stack(sm_jfr_symbols *symbols, uint64_t key);
/* A thread of sm_labels; 0 if it is not found. */
uint32_t sm_jfr_thread(sm_jfr_symbols *symbols, uint64_t key);
/* The string id of a method as "shop.Cart.add(int)"; 0 if it is not found. */
uint32_t sm_jfr_method_name(sm_jfr_symbols *symbols, uint64_t key);

#endif
