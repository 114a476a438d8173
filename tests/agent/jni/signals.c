/* Native code that blocks signals, waits for them, or counts their harm, for Calls.java. */
#include <jni.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define KEPT __attribute__((noinline))

enum { NAPPER_COUNT = 16 };

static long cpu_micros(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * 1000000 + used.tv_nsec / 1000;
}

KEPT static void spin_for(long micros)
{
    for (const long end = cpu_micros() + micros; cpu_micros() < end;)
        continue;
}

/* Works with every signal blocked, and may then sleep. Returns one that is pending, or -1. */
static int work_masked(int pause_ms)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    spin_for(20000);
    poll(NULL, 0, pause_ms);
    const int pending = sigtimedwait(&all, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return pending;
}

static _Atomic bool is_done;
static _Atomic int interrupted;

static void *nap(void *unused)
{
    while (!is_done) {
        spin_for(100);
        interrupted += poll(NULL, 0, 4) != 0;
    }
    return unused;
}

/* How many naps were cut short until a line came. */
static int count_broken_naps(void)
{
    pthread_t nappers[NAPPER_COUNT];
    for (int i = 0; i < NAPPER_COUNT; i++)
        pthread_create(&nappers[i], NULL, nap, NULL);
    puts("ready");
    fflush(stdout);
    getchar();
    is_done = true;
    for (int i = 0; i < NAPPER_COUNT; i++)
        pthread_join(nappers[i], NULL);
    return interrupted;
}

JNIEXPORT jstring JNICALL Java_Calls_run(JNIEnv *jni, jclass type, jstring scene, jstring route);

JNIEXPORT jstring JNICALL Java_Calls_run(JNIEnv *jni, jclass type, jstring scene, jstring route)
{
    (void)type, (void)route;
    const char *name = (*jni)->GetStringUTFChars(jni, scene, NULL);
    int result = 0;
    if (strcmp(name, "naps") == 0) {
        result = count_broken_naps();
    } else if (strcmp(name, "masked") == 0) {
        for (int i = 0; i < 25; i++)
            work_masked(0);
    } else {
        result = work_masked(strcmp(name, "later") == 0 ? 1500 : 0);
    }
    char figure[16];
    snprintf(figure, sizeof figure, "%d", result);
    return (*jni)->NewStringUTF(jni, figure);
}
