/* Native code that waits, for Calls.java. It does not expect signals. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT: the name is glibc's */
#endif
#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <jni.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))

typedef int sleeper(useconds_t micros);

static char figures[256];

static int64_t cpu_time(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static int sleep_by_import(useconds_t micros)
{
    return usleep(micros);
}

static int sleep_by_number(useconds_t micros)
{
    return (int)syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = micros * 1000L}, NULL);
}

static sleeper *volatile sleep_by_pointer = usleep;

/* The route "unseen" passes the agent by, as an instruction of the program's own would. */
static sleeper *find_sleeper(const char *route)
{
    if (strcmp(route, "import") == 0)
        return sleep_by_import;
    if (strcmp(route, "number") == 0)
        return sleep_by_number;
    if (strcmp(route, "pointer") == 0)
        return sleep_by_pointer;
    void *library = strcmp(route, "lookup") == 0 ? dlopen(NULL, RTLD_LAZY) : RTLD_DEFAULT;
    sleeper *found;
    *(void **)&found = dlsym(library, "usleep");
    return found;
}

static int64_t early_ns, late_ns;

KEPT static int64_t burn(void)
{
    const int64_t start = cpu_time();
    while (cpu_time() < start + 300000) {
        for (volatile int i = 0; i < 20000; i++)
            continue;
    }
    return cpu_time() - start;
}

KEPT static void early_work(void)
{
    early_ns += burn();
}

KEPT static void late_work(void)
{
    late_ns += burn();
}

/* The CPU time of each kind of work, and how many sleeps were cut short. */
static void work_in_bursts(sleeper *nap)
{
    int interrupted = 0;
    while (early_ns < 300000000) {
        interrupted += nap(1000) != 0;
        early_work();
        late_work();
    }
    snprintf(figures, sizeof figures, "%" PRId64 " %" PRId64 " %d", early_ns, late_ns, interrupted);
}

/* How many sleeps were cut short, of 30 that each follow two that the agent sees. */
static void mix_sleeps(sleeper *nap)
{
    int interrupted = 0;
    for (int i = 0; i < 30; i++) {
        usleep(3000);
        usleep(100);
        interrupted += nap(5000) != 0;
    }
    snprintf(figures, sizeof figures, "%d", interrupted);
}

/* How many waits were cut short, of a few hundred of each kind. */
static void wait_in_many_ways(void)
{
    const struct timespec moment = {.tv_nsec = 50000};
    const int events = epoll_create1(0);
    struct epoll_event event;
    sigset_t none;
    sigemptyset(&none);
    sem_t never;
    sem_init(&never, 0, 0);
    int interrupted = 0;
    for (int i = 0; i < 200; i++) {
        interrupted += poll(NULL, 0, 1) != 0;
        interrupted += ppoll(NULL, 0, &moment, &none) != 0;
        interrupted += select(0, NULL, NULL, NULL, &(struct timeval){0, 50}) != 0;
        interrupted += pselect(0, NULL, NULL, NULL, &moment, &none) != 0;
        interrupted += epoll_wait(events, &event, 1, 1) != 0;
        interrupted += epoll_pwait(events, &event, 1, 1, &none) != 0;
        interrupted += nanosleep(&moment, NULL) != 0;
        interrupted += clock_nanosleep(CLOCK_MONOTONIC, 0, &moment, NULL) != 0;
        interrupted += sleep_by_number(50) != 0;
        interrupted += sleep_by_pointer(50) != 0;
        interrupted += find_sleeper("lookup")(50) != 0;
        interrupted += sigtimedwait(&none, NULL, &moment) != 0 && errno != EAGAIN;
        struct timespec soon;
        clock_gettime(CLOCK_REALTIME, &soon);
        soon.tv_nsec += soon.tv_nsec < 999000000 ? 50000 : 0;
        interrupted += sem_timedwait(&never, &soon) != 0 && errno != ETIMEDOUT;
    }
    sigset_t all, before;
    sigfillset(&all);
    for (int i = 0; i < 30; i++) { /* as a program does that takes signals only while it waits */
        pthread_sigmask(SIG_BLOCK, &all, &before);
        burn();
        interrupted += ppoll(NULL, 0, &moment, &before) != 0;
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    }
    snprintf(figures, sizeof figures, "%d", interrupted);
}

static void *run_briefly(void *result)
{
    pthread_setname_np(pthread_self(), "brief");
    for (int i = 0; i < 10; i++) {
        early_work();
        late_work();
    }
    return result;
}

/* As work_in_bursts, on threads that each live for a few milliseconds. */
static void work_in_threads(void)
{
    int lost = 0;
    while (early_ns < 300000000) {
        pthread_t thread;
        void *result = NULL;
        if (pthread_create(&thread, NULL, run_briefly, figures) == 0)
            pthread_join(thread, &result);
        lost += result != figures;
    }
    snprintf(figures, sizeof figures, "%" PRId64 " %" PRId64 " %d", early_ns, late_ns, lost);
}

JNIEXPORT jstring JNICALL Java_Calls_run(JNIEnv *jni, jclass type, jstring scene, jstring route);

/* The JVM loads this library privately, so only a lookup from here finds its function. */
static void look_up_from_here(void)
{
    const bool finds_own = dlsym(RTLD_DEFAULT, "Java_Calls_run") != NULL;
    const bool finds_next = dlsym(RTLD_NEXT, "Java_Calls_run") != NULL;
    const bool tells_why = !dlsym(dlopen(NULL, RTLD_LAZY), "no_such_function") && dlerror();
    snprintf(figures, sizeof figures, "%d %d %d", finds_own, finds_next, tells_why);
}

JNIEXPORT jstring JNICALL Java_Calls_run(JNIEnv *jni, jclass type, jstring scene, jstring route)
{
    (void)type;
    const char *name = (*jni)->GetStringUTFChars(jni, scene, NULL);
    sleeper *nap = find_sleeper((*jni)->GetStringUTFChars(jni, route, NULL));
    if (strcmp(name, "bursts") == 0) {
        work_in_bursts(nap);
    } else if (strcmp(name, "threads") == 0) {
        work_in_threads();
    } else if (strcmp(name, "mixed") == 0) {
        mix_sleeps(nap);
    } else if (strcmp(name, "waits") == 0) {
        wait_in_many_ways();
    } else if (strcmp(name, "lookups") == 0) {
        look_up_from_here();
    } else {
        puts("ready");
        fflush(stdout);
        for (;;)
            poll(NULL, 0, -1);
    }
    return (*jni)->NewStringUTF(jni, figures);
}
