/* Splitting .hpl bytes into records. schema/hpl.h has the layout. */
#ifndef SM_READERS_HPL_RECORD_H
#define SM_READERS_HPL_RECORD_H

#include "base/error.h"
#include "schema/hpl.h"

/* Its texts are borrowed from the bytes that it was parsed from. */
typedef struct sm_hpl_record {
    int tag;
    size_t size;   /* with its tag. If it is cut, a size that must be read to get further */
    uint64_t id;   /* a frame's or method's method, a sample's or thread's thread */
    int32_t depth; /* of a sample */
    int64_t time;  /* of a sample; SM_UNKNOWN without one */
    int32_t bytecode, line;                /* of a frame */
    sm_bytes file, owner, name, signature; /* of a method; `name` of a thread too */
} sm_hpl_record;

static inline bool sm_hpl_is_sample(int tag)
{
    return tag == SM_HPL_TIMED_SAMPLE || tag == SM_HPL_SAMPLE;
}

static inline bool sm_hpl_is_frame(int tag)
{
    return tag == SM_HPL_LINE_FRAME || tag == SM_HPL_FRAME;
}

static inline bool sm_hpl_is_method(int tag)
{
    return tag == SM_HPL_METHOD || tag == SM_HPL_SIGNED_METHOD;
}

/* Parses the record that starts `bytes`, which must not be empty. Gives SM_TRUNCATED, with `err`
 * untouched, if it is cut, and SM_DAMAGED, placed at `where`, if it cannot be a record. */
sm_status sm_hpl_parse(sm_bytes bytes, sm_hpl_record *record, sm_position where, sm_error *err);

#endif
