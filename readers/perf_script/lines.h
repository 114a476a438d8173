/* The lines of `perf script` output. What is parsed borrows from the line. */
#ifndef SM_READERS_PERF_SCRIPT_LINES_H
#define SM_READERS_PERF_SCRIPT_LINES_H

#include "base/times.h"

/* "COMM [PID/]TID [CPU] SECONDS: PERIOD EVENT: REST". Numbers that it lacks are SM_UNKNOWN. */
typedef struct sm_perf_header {
    sm_bytes command;
    int64_t thread, time, period;
    sm_bytes event; /* without its modifiers; empty if it is not printed */
    sm_bytes rest;  /* a tracepoint's fields, or the only frame of a sample with no call graph */
} sm_perf_header;

/* "ADDRESS SYMBOL+0xOFFSET (MODULE)". Either text may be empty. */
typedef struct sm_perf_frame {
    sm_bytes symbol, module;
} sm_perf_frame;

bool sm_perf_parse_header(sm_bytes line, sm_perf_header *header);
/* Takes the address off a frame's line, and trims it. False if it has none. */
bool sm_perf_take_address(sm_bytes *line);
/* Parses what follows the address. */
sm_perf_frame sm_perf_parse_frame(sm_bytes text);

#endif
