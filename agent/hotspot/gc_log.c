#include "agent/hotspot/gc_log.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "agent/hotspot/vmstructs.h"

static jstring(JNICALL *execute)(JNIEnv *jni, jobject unused, jstring command);
static int attached_fd = -1;

/* The JDK's own native method for jcmd's commands. Reaching it through its Java class would load
 * hundreds of classes, and the JVM's table behind it differs between releases. */
static bool find_executor(void)
{
    if (execute)
        return true;
    char *home = NULL, path[PATH_MAX];
    (*sm_vm.jvmti)->GetSystemProperty(sm_vm.jvmti, "sun.boot.library.path", &home);
    snprintf(path, sizeof path, "%.*s/libmanagement_ext.so", home ? (int)strcspn(home, ":") : 0,
             home ? home : "");
    sm_vm_free(home);
    void *library = dlopen(path, RTLD_LAZY);
    if (!library)
        return false;
    const void *load = dlsym(library, "JNI_OnLoad");
    const void *method = dlsym(
        library, "Java_com_sun_management_internal_DiagnosticCommandImpl_executeDiagnosticCommand");
    jint(JNICALL * on_load)(JavaVM *, void *);
    memcpy(&on_load, &load, sizeof load);
    if (load && method && on_load(sm_vm.java, NULL) != JNI_ERR)
        memcpy(&execute, &method, sizeof method);
    return execute != NULL;
}

/* The file is named by our descriptor, as VM.log cannot take every path. It answers only errors. */
static bool configure(JNIEnv *jni, int fd, const char *what)
{
    char text[256];
    snprintf(text, sizeof text, "VM.log output=/proc/self/fd/%d %s", fd, what);
    jstring command = (*jni)->NewStringUTF(jni, text);
    jstring answer = command ? execute(jni, NULL, command) : NULL;
    const bool thrown = (*jni)->ExceptionCheck(jni);
    (*jni)->ExceptionClear(jni);
    return !thrown && answer && (*jni)->GetStringLength(jni, answer) == 0;
}

/* The JVM named its collector before the log was on, and GC tools look for that line. */
static void name_collector(int fd)
{
    static const char *const collectors[][2] = {
        {"UseG1GC", "G1"},
        {"UseParallelGC", "Parallel"},
        {"UseSerialGC", "Serial"},
        {"UseZGC", "The Z Garbage Collector"},
        {"UseShenandoahGC", "Shenandoah"},
        {"UseConcMarkSweepGC", "Concurrent Mark Sweep"},
        {"UseEpsilonGC", "Epsilon"},
    };
    for (size_t i = 0; i < SM_COUNT_OF(collectors); i++) {
        const bool *is_used = sm_vmstructs_flag(collectors[i][0]);
        if (!is_used || !*is_used)
            continue;
        const int64_t now_ns = sm_clock_ns(CLOCK_REALTIME);
        const int64_t uptime_ms = (now_ns - sm_vm.start_ns) / SM_MILLISECOND;
        char date[SM_DATE_SIZE];
        dprintf(fd, "[%s+0000][%" PRId64 ".%03" PRId64 "s][info][gc] Using %s\n",
                sm_utc_date(now_ns, date), uptime_ms / 1000, uptime_ms % 1000, collectors[i][1]);
        return;
    }
}

void sm_gc_log_start(JNIEnv *jni, const sm_log *log, bool numbered, bool attaching)
{
    char path[PATH_MAX];
    struct stat status;
    if (!sm_log_companion(log, "gc.log", path) || !find_executor())
        return;
    /* The number is ours alone, so this JVM's own options made that file. */
    if (numbered && sm_stat_path(path, &status) && status.st_size > 0)
        return;
    const int fd = sm_log_open_companion(path, false);
    if (fd < 0) {
        sm_agent_say("no GC log: cannot write %s: %s", path, strerror(errno));
    } else if (!configure(jni, fd, SM_AGENT_GC_LOG_ON)) {
        sm_agent_say("no GC log: the JVM refused to write %s", path);
        close(fd);
    } else {
        name_collector(fd);
        /* Either way it stays open, so that its number names no other log. */
        attached_fd = attaching ? fd : -1;
    }
}

void sm_gc_log_stop(JNIEnv *jni)
{
    if (attached_fd >= 0 && configure(jni, attached_fd, "what=all=off"))
        close(attached_fd);
    attached_fd = -1;
}
