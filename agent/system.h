/* Clocks, errors and the few system calls that every part of the agent needs. */
#ifndef SM_AGENT_SYSTEM_H
#define SM_AGENT_SYSTEM_H

#include <sys/stat.h>
#include <time.h>

/* For their constants and inline functions only: the agent does not link base/. */
#include "base/times.h"
#include "schema/agent.h"

#define SM_NEVER INT64_MAX
/* Stands for a figure that could not be read. */
#define SM_NO_VALUE INT64_C(-1)
/* The top bits of a number times this are a hash of it. */
#define SM_SCRAMBLER UINT64_C(0x9E3779B97F4A7C15)

typedef struct sm_agent_error {
    sm_agent_code code;
    char text[1024];
} sm_agent_error;

/* Fills in `err` and returns false. */
bool sm_agent_fail(sm_agent_error *err, sm_agent_code code, const char *format, ...)
    SM_PRINTF(3, 4);

/* Writes one line, after "stackmill: ", to the JVM's standard error. */
void sm_agent_say(const char *format, ...) SM_PRINTF(1, 2);

/* These six are safe in a signal handler. */
int64_t sm_clock_ns(clockid_t clock); /* -1 if it cannot be read, as when its thread has ended */
int64_t sm_now_ns(void);              /* the monotonic clock */
clockid_t sm_thread_clock(int tid);   /* the CPU clock of a thread of this process */
int sm_current_tid(void);
struct timespec sm_timespec(int64_t ns);
int64_t sm_random_between(uint64_t *state, int64_t low, int64_t high); /* both ends included */

/* The time since 1970 of a time on the monotonic clock. */
int64_t sm_epoch_of(int64_t monotonic_ns);

static inline int64_t sm_lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t sm_greater(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* Writes and returns "2026-01-31T12:00:00.123". */
enum { SM_DATE_SIZE = 40 };
const char *sm_utc_date(int64_t epoch_ns, char text[SM_DATE_SIZE]);

/* fstat and stat, which glibc before 2.33 does not export. */
bool sm_stat_fd(int fd, struct stat *status);
bool sm_stat_path(const char *path, struct stat *status);

/* Writes all of `data`, or returns false with errno set. */
bool sm_write_all(int fd, const void *data, size_t size);

/* Zeroed memory that costs nothing until it is touched, or NULL. Release it with munmap. */
void *sm_map_memory(size_t size);

/* The same for memory that is about to be filled, which then takes no fault for each page. */
void *sm_map_memory_to_fill(size_t size);

/* Starts a detached thread. */
bool sm_start_thread(void *(*run)(void *), void *argument);

#endif
