/* The native method of Natives.java. It is built without frame pointers. */
#include <jni.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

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
    } else if (strcmp(how, "thread") == 0) {
        start_thread(sigemptyset);
    } else if (strcmp(how, "deaf-thread") == 0) {
        start_thread(sigfillset);
    }
    (*jni)->ReleaseStringUTFChars(jni, way, how);
}
