/* The decompressors, each from its own library. libarchive's filters (3.6) would give up the last
 * 64 KiB of a cut file, check no CRC of gzip's, drop what follows the data in silence, and refuse
 * zstd's long windows. */
#ifndef SM_READERS_IO_CODECS_H
#define SM_READERS_IO_CODECS_H

#include "base/text/bytes.h"

typedef enum sm_codec_result {
    SM_CODEC_GOES_ON,
    SM_CODEC_ENDED,    /* one stream is whole; another may follow */
    SM_CODEC_DAMAGED,  /* `cause` says how */
    SM_CODEC_TOO_LARGE /* it needs more memory than SM_LIMIT_BLOCK */
} sm_codec_result;

/* One call to a decompressor. Both sizes fit an int. */
typedef struct sm_codec_step {
    sm_bytes packed;
    char *into;
    size_t room;
    size_t used, given; /* set by the call; a failure may leave them 0 */
    const char *cause;  /* a text that lasts */
} sm_codec_step;

typedef struct sm_codec {
    const char *name;
    bool (*recognises)(sm_bytes head);
    void *(*open)(void); /* the state for one stream */
    sm_codec_result (*unpack)(void *state, sm_codec_step *step);
    void (*close)(void *state);
} sm_codec;

/* NULL if `head` starts no compressed stream. */
const sm_codec *sm_codec_for(sm_bytes head);

#endif
