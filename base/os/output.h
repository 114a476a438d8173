/* Buffered writing to a file descriptor. The first failure is kept and later writes do nothing,
 * so writers need not check each one. */
#ifndef SM_BASE_OS_OUTPUT_H
#define SM_BASE_OS_OUTPUT_H

#include "base/text/buffer.h"

typedef struct sm_output {
    int fd;      /* -1 keeps everything in `pending` */
    int failure; /* an errno, or 0 */
    sm_buffer pending;
} sm_output;

#define SM_OUTPUT_IN_MEMORY ((sm_output){.fd = -1})

void sm_output_write(sm_output *out, sm_bytes bytes);
void sm_output_text(sm_output *out, const char *text);
void sm_output_printf(sm_output *out, const char *format, ...) SM_PRINTF(2, 3);
/* Writes what is pending and frees it, but leaves the descriptor open. Returns `failure`. */
int sm_output_finish(sm_output *out);

#endif
