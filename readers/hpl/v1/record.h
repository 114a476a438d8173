/* Splitting .hpl bytes into records. schema/hpl1.h has the layout. */
#ifndef SM_READERS_HPL_V1_RECORD_H
#define SM_READERS_HPL_V1_RECORD_H

#include "base/error.h"
#include "base/times.h"
#include "schema/hpl1.h"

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

/* AsyncGetCallTrace's error codes end at -10. Far beyond that, the bytes are no sample. */
enum { SM_HPL_LOWEST_DEPTH = -65536 };

/* sm_hpl_parse for a record known to be a sample, without the message. */
static inline sm_status sm_hpl_parse_sample(sm_bytes bytes, sm_hpl_record *record)
{
    const bool is_timed = bytes.data[0] == SM_HPL_TIMED_SAMPLE;
    record->size = is_timed ? SM_HPL_TIMED_SAMPLE_SIZE : SM_HPL_SAMPLE_SIZE;
    if (bytes.size < record->size)
        return SM_TRUNCATED;
    record->depth = (int32_t)sm_load_be32(bytes.data + 1);
    record->id = sm_load_be64(bytes.data + 5);
    const uint64_t seconds = is_timed ? sm_load_be64(bytes.data + 13) : 0;
    const uint64_t nanos = is_timed ? sm_load_be64(bytes.data + 21) : 0;
    if (record->depth < SM_HPL_LOWEST_DEPTH || seconds >= INT64_MAX / SM_SECOND / 2 ||
        nanos > INT64_MAX / 2)
        return SM_DAMAGED;
    record->time = is_timed ? (int64_t)(seconds * SM_SECOND + nanos) : SM_UNKNOWN;
    return SM_OK;
}

/* Parses the record that starts `bytes`, which must not be empty. Gives SM_TRUNCATED, with `err`
 * untouched, if it is cut, and SM_DAMAGED, placed at `where`, if it cannot be a record. */
sm_status sm_hpl_parse(sm_bytes bytes, sm_hpl_record *record, sm_position where, sm_error *err);

#endif
