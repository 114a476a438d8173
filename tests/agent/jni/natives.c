/* The native method of Natives.java. It is built without frame pointers. */
#include <errno.h>
#include <inttypes.h>
#include <jni.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

/* Keeps a function, and the call before it returns, as they are written. */
#define KEPT __attribute__((noinline))
#define AFTER_CALL __asm__ volatile("")

static int64_t nanos;

static int64_t cpu_time(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

KEPT static void spin(void)
{
    for (const int64_t end = cpu_time() + nanos; cpu_time() < end;) {
        for (volatile int i = 0; i < 200000; i++)
            continue;
    }
}

/* A frame of varying size, which is also realigned. */
KEPT static void with_odd_frame(size_t size)
{
    _Alignas(64) volatile char aligned[64] = {0};
    volatile char *varying = __builtin_alloca(size);
    varying[0] = aligned[0];
    spin();
    aligned[0] = varying[0];
}

/* Named as C++ would name shop::Cart::total(int). */
JNIEXPORT void total(int size) __asm__("_ZN4shop4Cart5totalEi");

KEPT void total(int size)
{
    with_odd_frame((size_t)size);
    AFTER_CALL;
}

static void on_signal(int number)
{
    (void)number;
    spin();
    AFTER_CALL;
}

KEPT static void descend(int depth) /* NOLINT(misc-no-recursion) */
{
    if (depth > 0)
        descend(depth - 1);
    else
        spin();
    AFTER_CALL;
}

static void *run_thread(void *blocked)
{
    pthread_sigmask(SIG_BLOCK, blocked, NULL);
    nanosleep(&(struct timespec){.tv_nsec = 400000000}, NULL); /* until the agent has found it */
    spin();
    return NULL;
}

static void start_thread(int (*choose_blocked)(sigset_t *))
{
    sigset_t blocked;
    choose_blocked(&blocked);
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_thread, &blocked) == 0)
        pthread_join(thread, NULL);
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

/* Prints the CPU time of each kind of work, and how many waits a signal cut short. */
static void work_in_bursts(void)
{
    int interrupted = 0;
    while (early_ns < nanos) {
        interrupted += poll(NULL, 0, 1) != 0;
        early_work();
        late_work();
    }
    printf("%" PRId64 " %" PRId64 " %d\n", early_ns, late_ns, interrupted);
    fflush(stdout);
}

enum { WAITS = 30, LARGE_WRITE = 1 << 20 };

static void *drain_slowly(void *socket)
{
    static char bytes[LARGE_WRITE];
    while (read(*(int *)socket, bytes, sizeof bytes) > 0)
        usleep(2000);
    return NULL;
}

/* Each wait follows two sleeps and a brief call of its function. Prints how many a signal cut
 * short: of reads with a timeout, large writes, and sleeps that bypass the C library. */
static void wait_in_many_ways(void)
{
    static char bytes[LARGE_WRITE];
    int ends[2], reads = 0, writes = 0, sleeps = 0;
    pthread_t reader;
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0 ||
        pthread_create(&reader, NULL, drain_slowly, &ends[1]) != 0)
        return;
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 5000},
               sizeof(struct timeval));
    for (int i = 0; i < 3 * WAITS; i++) {
        usleep(3000);
        usleep(100);
        if (i < WAITS) {
            recv(ends[0], bytes, 1, MSG_DONTWAIT);
            reads += recv(ends[0], bytes, 1, 0) < 0 && errno == EINTR;
        } else if (i < 2 * WAITS) {
            send(ends[0], bytes, 1, 0);
            writes += send(ends[0], bytes, sizeof bytes, 0) < LARGE_WRITE;
        } else {
            sleeps += syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 5000000}, NULL) != 0;
        }
    }
    close(ends[0]);
    pthread_join(reader, NULL);
    close(ends[1]);
    printf("%d %d %d\n", reads, writes, sleeps);
    fflush(stdout);
}

JNIEXPORT void JNICALL Java_Natives_work(JNIEnv *jni, jclass type, jstring way, jlong duration);

JNIEXPORT void JNICALL Java_Natives_work(JNIEnv *jni, jclass type, jstring way, jlong duration)
{
    (void)type;
    nanos = duration;
    const char *how = (*jni)->GetStringUTFChars(jni, way, NULL);
    if (strcmp(how, "nested") == 0) {
        total(10000 + (int)strlen(how));
    } else if (strcmp(how, "deep") == 0) {
        descend(1000);
    } else if (strcmp(how, "handler") == 0) {
        signal(SIGUSR1, on_signal);
        raise(SIGUSR1);
    } else if (strcmp(how, "bursts") == 0) {
        work_in_bursts();
    } else if (strcmp(how, "waits") == 0) {
        wait_in_many_ways();
    } else if (strcmp(how, "thread") == 0) {
        start_thread(sigemptyset);
    } else if (strcmp(how, "deaf-thread") == 0) {
        start_thread(sigfillset);
    }
    (*jni)->ReleaseStringUTFChars(jni, way, how);
}
