/* A console log: one source of lines for all the line readers. line_reader.h has the protocol. */
#ifndef SM_READERS_TEXT_CONSOLE_H
#define SM_READERS_TEXT_CONSOLE_H

#include "readers/loading/sources.h"

typedef struct sm_console sm_console;

/* Whether a file that starts so may be a console log. */
bool sm_console_is_text(sm_bytes head);
/* The best offer that a line reader makes for any line of `head`. */
sm_offer sm_console_bid(sm_bytes head);
/* Whether a line reader finds its lines in reverse order there. */
bool sm_console_is_newest_first(sm_bytes head);

/* With a reader in `origin`, only that one gets the lines, from the first on. */
sm_console *sm_console_open(sm_profile *profile, sm_input *in, const sm_origin *origin);
/* Reads the rest of the input. If a table of counters begins, it stops there and returns its
 * reader. */
const sm_reader *sm_console_read(sm_console *console);
/* Leaves the rest to that reader, which gets only the lines that no one takes. */
void sm_console_share(sm_console *console, const sm_reader *table);
/* The reader of a second kind of table that went by meanwhile, or NULL. */
const sm_reader *sm_console_other_table(const sm_console *console);
/* Ends the readers, and frees it. One that found nothing after all leaves its source as skipped,
 * unless it was the only one in a file that the user named: that is an error. */
sm_status sm_console_close(sm_console *console, sm_error *err);

#endif
