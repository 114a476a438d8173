#include "agent/system.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

bool sm_agent_fail(sm_agent_error *err, sm_agent_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->text, sizeof err->text, format, arguments);
    va_end(arguments);
    err->code = code;
    return false;
}

void sm_agent_say(const char *format, ...)
{
    char line[1200] = "stackmill: ";
    size_t length = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length - 1, format, arguments);
    va_end(arguments);
    length = strlen(line);
    line[length++] = '\n';
    sm_write_all(STDERR_FILENO, line, length);
}

int64_t sm_clock_ns(clockid_t clock)
{
    struct timespec time;
    return clock_gettime(clock, &time) == 0 ? time.tv_sec * SM_SECOND + time.tv_nsec : -1;
}

int64_t sm_now_ns(void)
{
    return sm_clock_ns(CLOCK_MONOTONIC);
}

int64_t sm_epoch_of(int64_t monotonic_ns)
{
    return sm_clock_ns(CLOCK_REALTIME) - sm_now_ns() + monotonic_ns;
}

clockid_t sm_thread_clock(int tid)
{
    /* The kernel's encoding: the inverted id, then "per thread" and "scheduler time". */
    return (clockid_t)(~(unsigned)tid << 3 | 6);
}

int sm_current_tid(void)
{
    return (int)syscall(SYS_gettid);
}

struct timespec sm_timespec(int64_t ns)
{
    return (struct timespec){.tv_sec = ns / SM_SECOND, .tv_nsec = ns % SM_SECOND};
}

int64_t sm_random_between(uint64_t *state, int64_t low, int64_t high)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    const uint64_t mixed = *state ^ *state >> 32;
    return low + (int64_t)(mixed % (uint64_t)(high - low + 1));
}

const char *sm_utc_date(int64_t epoch_ns, char text[SM_DATE_SIZE])
{
    const time_t seconds = epoch_ns / SM_SECOND;
    struct tm parts = {0};
    gmtime_r(&seconds, &parts);
    const size_t length = strftime(text, SM_DATE_SIZE, "%Y-%m-%dT%H:%M:%S", &parts);
    snprintf(text + length, SM_DATE_SIZE - length, ".%03d",
             (int)(epoch_ns % SM_SECOND / SM_MILLISECOND));
    return text;
}

bool sm_stat_fd(int fd, struct stat *status)
{
    return syscall(SYS_fstat, fd, status) == 0;
}

bool sm_stat_path(const char *path, struct stat *status)
{
    return syscall(SYS_newfstatat, AT_FDCWD, path, status, 0) == 0;
}

bool sm_write_all(int fd, const void *data, size_t size)
{
    const char *rest = data;
    while (size > 0) {
        const ssize_t written = write(fd, rest, size);
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return false;
        rest += written;
        size -= (size_t)written;
    }
    return true;
}

static void *map_memory(size_t size, int flags)
{
    void *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void *sm_map_memory(size_t size)
{
    return map_memory(size, MAP_NORESERVE);
}

void *sm_map_memory_to_fill(size_t size)
{
    return map_memory(size, MAP_POPULATE);
}

bool sm_start_thread(void *(*run)(void *), void *argument)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    /* musl's default of 128 KiB is less than the JVM wants of a thread that joins it. */
    pthread_attr_setstacksize(&attributes, 1024 * 1024);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_t thread;
    const bool started = pthread_create(&thread, &attributes, run, argument) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}
