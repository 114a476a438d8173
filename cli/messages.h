/* Errors, warnings and progress, on standard error. Text from an input is made printable. */
#ifndef SM_CLI_MESSAGES_H
#define SM_CLI_MESSAGES_H

#include "base/error.h"

/* Turns warnings, notes and progress off. */
void sm_be_quiet(void);

/* Prints the error, and returns SM_EXIT_ERROR. */
int sm_report_error(const sm_error *err);
void sm_warn(const char *format, ...) SM_PRINTF(1, 2);
/* Tells the user something that is neither. */
void sm_note(const char *format, ...) SM_PRINTF(1, 2);

/* Draws a bar on a terminal, once reading has taken a while. `size` is -1 if unknown. */
void sm_show_progress(const char *path, int64_t done, int64_t size);
/* Safe in a signal handler. */
void sm_clear_progress(void);

#endif
