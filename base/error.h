/* Statuses and errors. An error is filled in once, where it is found; only cli/ prints it. */
#ifndef SM_BASE_ERROR_H
#define SM_BASE_ERROR_H

#include "base/text/bytes.h"

typedef enum sm_status {
    SM_OK,
    SM_TRUNCATED, /* the input ends early; what came before is kept, with a warning */
    SM_DAMAGED,   /* the input cannot be read on; what came before is kept, with a warning */
    SM_MALFORMED, /* the input cannot be used */
    SM_LIMIT,     /* a stated limit is exceeded */
    SM_SYSTEM,    /* the operating system or a library refused */
    SM_USAGE      /* the request cannot be met as it is written */
} sm_status;

/* Whether a failure keeps what came before it. */
static inline bool sm_is_recoverable(sm_status status)
{
    return status == SM_TRUNCATED || status == SM_DAMAGED;
}

/* Where something was found. Offsets count decompressed bytes. */
typedef struct sm_position {
    const char *file; /* NULL if no file is concerned */
    int64_t offset;   /* -1 if unknown */
    int64_t line;     /* from 1; 0 if unknown. Shown in place of the offset */
} sm_position;

#define SM_NOWHERE ((sm_position){NULL, -1, 0})
#define SM_IN_FILE(name) ((sm_position){(name), -1, 0})

typedef struct sm_error {
    sm_status status;
    size_t cause_at; /* where `message` goes on after the file's name */
    char message[2048];
} sm_error;

/* Sets `err` to "file: byte 12: cause" or "file: line 3: cause". */
void sm_error_set(sm_error *err, sm_status status, sm_position where, const char *format, ...)
    SM_PRINTF(4, 5);
/* Adds to the end of the message. */
void sm_error_append(sm_error *err, const char *format, ...) SM_PRINTF(2, 3);

/* Fills in `err` and yields `status`. A macro, so that analysers see which status comes back. */
#define sm_fail(err, status, ...) (sm_error_set((err), (status), __VA_ARGS__), (status))

/* Returns from the calling function unless `call` gives SM_OK. */
#define SM_TRY(call)                     \
    do {                                 \
        const sm_status tried_ = (call); \
        if (tried_ != SM_OK)             \
            return tried_;               \
    } while (0)

#endif
