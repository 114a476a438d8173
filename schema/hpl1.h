/* Version 1 of the .hpl log: honest-profiler's records, and what our agent said within them.
 *
 * A record is a tag byte and big-endian fields. A string is an i32 length and that many bytes of
 * modified UTF-8. docs/hpl.md describes the format in full. */
#ifndef SM_SCHEMA_HPL1_H
#define SM_SCHEMA_HPL1_H

#include <stdint.h>

#include "schema/hpl.h"

enum sm_hpl_tag {
    SM_HPL_END = 0,           /* space that is not written yet */
    SM_HPL_SAMPLE = 1,        /* i32 depth, i64 thread */
    SM_HPL_FRAME = 2,         /* i32 bytecode index, i64 method */
    SM_HPL_METHOD = 3,        /* i64 method; file, class, name */
    SM_HPL_THREAD = 4,        /* i64 thread; name */
    SM_HPL_TIMED_SAMPLE = 11, /* i32 depth, i64 thread, i64 epoch seconds, i64 nanoseconds */
    SM_HPL_LINE_FRAME = 21,   /* i32 bytecode index, i32 line, i64 method */
    SM_HPL_SIGNED_METHOD = 31 /* i64 method; file, class, generic class, name, signature, generic */
};

/* Sizes of the fixed records, with their tag. */
enum {
    SM_HPL_SAMPLE_SIZE = 13,
    SM_HPL_TIMED_SAMPLE_SIZE = 29,
    SM_HPL_FRAME_SIZE = 13,
    SM_HPL_LINE_FRAME_SIZE = 17
};

/* Method ids from SM_HPL_FACT_ID up are reserved: no jmethodID has these bits.
 *
 * A fact is a method record with the id SM_HPL_FACT_ID. Its file is "stackmill", its class
 * the key and its name the value. It holds from its place in the log until the key comes again.
 *
 * The other reserved ids are frames that are no Java methods, defined before their first use. */
#define SM_HPL_FACT_ID UINT64_C(0xFFFFFFFF534D0000)
#define SM_HPL_IS_RESERVED(id) ((id) >> 16 == SM_HPL_FACT_ID >> 16)

/* The file of a reserved frame that stands for a Java thread's failed walk. */
#define SM_HPL_FAILED_FILE "failed-walk"

/* Keys that version 2 does not have. schema/hpl.h has the others. */
#define SM_HPL_KEY_VERSION "version" /* first record of a log; resets all other facts */
#define SM_HPL_KEY_STATE "state"     /* java.lang.Thread.State of the next samples, or "" */
#define SM_HPL_KEY_DROPPED "dropped" /* samples lost since the last such fact */

#endif
