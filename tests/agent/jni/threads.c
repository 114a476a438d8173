/* Native code that starts threads, for Calls.java. */
#include <dirent.h>
#include <jni.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void spin(long micros)
{
    struct timespec used = {0};
    while (used.tv_sec == 0 && used.tv_nsec < micros * 1000)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
}

static void *leave(void *result)
{
    pthread_exit(result);
}

static void *spin_until_cancelled(void *unused)
{
    /* NOLINTNEXTLINE(cert-pos47-c,concurrency-*): programs do, and ours must bear it */
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    for (volatile bool forever = true; forever;)
        continue;
    return unused;
}

static void *fill_stack(void *unused)
{
    volatile char filling[7000] = {0};
    spin(20000 + filling[0]);
    return filling[1] ? unused : NULL;
}

static bool run_thread(const pthread_attr_t *attributes, void *(*run)(void *))
{
    pthread_t thread;
    return pthread_create(&thread, attributes, run, NULL) == 0 && pthread_join(thread, NULL) == 0;
}

static int count_timers_and_descriptors(void)
{
    int count = 0;
    DIR *descriptors = opendir("/proc/self/fd");
    while (descriptors && readdir(descriptors))
        count++;
    if (descriptors)
        closedir(descriptors);
    FILE *timers = fopen("/proc/self/timers", "r");
    for (char line[128]; timers && fgets(line, sizeof line, timers);)
        count += strncmp(line, "ID:", 3) == 0;
    if (timers)
        fclose(timers);
    return count;
}

/* Each scene returns whether all went well. */

static bool leave_nothing_behind(void)
{
    const int before = count_timers_and_descriptors();
    for (int i = 0; i < 200; i++)
        run_thread(NULL, leave);
    return count_timers_and_descriptors() < before + 20;
}

static bool cancel_threads(void)
{
    void *result = PTHREAD_CANCELED;
    for (int i = 0; i < 600 && result == PTHREAD_CANCELED; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, spin_until_cancelled, NULL);
        if (i % 3 > 0)
            usleep(300);
        pthread_cancel(thread);
        pthread_join(thread, &result);
    }
    return result == PTHREAD_CANCELED;
}

static _Atomic bool is_done;

static void *keep_starting(void *unused)
{
    while (!is_done)
        run_thread(NULL, leave);
    return unused;
}

static bool start_threads_in_children(void)
{
    pthread_t starter;
    pthread_create(&starter, NULL, keep_starting, NULL);
    int status = 0;
    for (int i = 0; i < 100 && status == 0; i++) {
        const pid_t child = fork();
        if (child == 0) {
            alarm(20);
            _exit(i == 0 ? !leave_nothing_behind() : !run_thread(NULL, leave));
        }
        waitpid(child, &status, 0);
    }
    is_done = true;
    pthread_join(starter, NULL);
    return status == 0;
}

static bool use_a_small_stack(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)sysconf(_SC_THREAD_STACK_MIN));
    return run_thread(&attributes, fill_stack);
}

static pthread_key_t key;

static void clean_up(void *has_run)
{
    spin(50000);
    *(bool *)has_run = true;
}

static bool has_cleaned_up;

static void *set_key(void *unused)
{
    pthread_setspecific(key, &has_cleaned_up);
    return unused;
}

static bool clean_up_after_a_thread(void)
{
    return pthread_key_create(&key, clean_up) == 0 && run_thread(NULL, set_key) && has_cleaned_up;
}

JNIEXPORT jstring JNICALL Java_Calls_run(JNIEnv *jni, jclass type, jstring scene, jstring route);

JNIEXPORT jstring JNICALL Java_Calls_run(JNIEnv *jni, jclass type, jstring scene, jstring route)
{
    (void)type, (void)route;
    const char *name = (*jni)->GetStringUTFChars(jni, scene, NULL);
    bool went_well;
    if (strcmp(name, "exit") == 0)
        went_well = leave_nothing_behind();
    else if (strcmp(name, "cancel") == 0)
        went_well = cancel_threads();
    else if (strcmp(name, "fork") == 0)
        went_well = start_threads_in_children();
    else if (strcmp(name, "key") == 0)
        went_well = clean_up_after_a_thread();
    else
        went_well = use_a_small_stack();
    return (*jni)->NewStringUTF(jni, went_well ? "well" : "badly");
}
