/* Packing a pprof file entry by entry.
 *
 * Protobuf messages merge when they are joined, so each entry is packed as a Profile of its own
 * and no tree of messages is ever built. */
#ifndef SM_WRITERS_PPROF_PACKER_H
#define SM_WRITERS_PPROF_PACKER_H

#include "base/intern.h"
#include "base/text/buffer.h"
#include "schema/pprof.pb-c.h"

/* Empty when zeroed. */
typedef struct sm_packer {
    sm_buffer bytes;
    sm_strings strings;
} sm_packer;

static inline int64_t sm_packer_string(sm_packer *packer, sm_bytes text)
{
    return sm_intern(&packer->strings, text);
}

static inline int64_t sm_packer_text(sm_packer *packer, const char *text)
{
    return sm_packer_string(packer, sm_bytes_of(text));
}

void sm_packer_add(sm_packer *packer, const Pprof__Profile *part);

/* Packs one entry of a repeated field of Profile. `entry` is what the field's array holds. */
#define SM_PACK_ENTRY(packer, field, entry)          \
    do {                                             \
        Pprof__Profile part_ = PPROF__PROFILE__INIT; \
        __typeof__(*part_.field) entry_ = (entry);   \
        part_.n_##field = 1;                         \
        part_.field = &entry_;                       \
        sm_packer_add((packer), &part_);             \
    } while (0)

/* Adds the string table, which completes the file. */
void sm_packer_finish(sm_packer *packer);
void sm_packer_free(sm_packer *packer);

#endif
