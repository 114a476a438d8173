/* What /proc says of this process and its threads. */
#ifndef SM_AGENT_PROC_H
#define SM_AGENT_PROC_H

#include <dirent.h>

#include "agent/system.h"

#define SM_PROC_THREADS "/proc/self/task"

/* Reads the start of a file such as "stat" as a string: a thread's, or with 0 the process's. */
bool sm_proc_read(int tid, const char *file, char *text, size_t size);

/* The next thread in a listing of SM_PROC_THREADS, or 0. */
int sm_proc_next_thread(DIR *listing);

/* Whether this process has that file open for writing. */
bool sm_proc_is_writing(const char *path);

/* The unit of the times in a stat file. */
int64_t sm_proc_tick_ns(void);

/* These give a figure times `unit`, or SM_NO_VALUE. A stat file's fields are numbered as in
 * proc(5), and a status file's `label` is written as "\nVmRSS:". */
int64_t sm_proc_stat_field(const char *text, int number, int64_t unit);
int64_t sm_proc_status_field(const char *text, const char *label, int64_t unit);

/* The letter of the state in a stat file, or 0. */
char sm_proc_stat_state(const char *text);

#endif
