#include "agent/hotspot/gc_log.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "agent/hotspot/vmstructs.h"
#include "agent/log/encoding.h"
#include "agent/proc.h"

static jstring(JNICALL *execute)(JNIEnv *jni, jobject unused, jstring command);
static int attached_fd = -1;

typedef enum {
    ABSENT,
    OURS,
    USERS,   /* the JVM's own options named it gc.log */
    PROMISED /* `record` or `attach` will supply it */
} log_origin;

static struct {
    char path[PATH_MAX];
    log_origin origin;
} latest;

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

/* The JVM names its GC log by process id, which JDK 8 writes as "pid123". It keeps writing to the
 * file under the new name. */
static bool rename_from(const char *pattern, const char *path)
{
    char from[PATH_MAX];
    return (sm_expand_pid(pattern, "", from) && rename(from, path) == 0) ||
           (sm_expand_pid(pattern, "pid", from) && rename(from, path) == 0);
}

static bool turn_on(JNIEnv *jni, const char *path, bool attaching)
{
    const int fd = sm_log_open_companion(path, false);
    if (fd < 0) {
        sm_agent_say("no GC log: cannot write %s: %s", path, strerror(errno));
        return false;
    }
    if (!configure(jni, fd, SM_AGENT_GC_LOG_ON)) {
        sm_agent_say("no GC log: the JVM refused to write %s", path);
        close(fd);
        unlink(path);
        return false;
    }
    name_collector(fd);
    /* Either way it stays open, so that its number names no other log. */
    attached_fd = attaching ? fd : -1;
    return true;
}

/* `record` copies the log that a JDK 8 has elsewhere, and `attach` turns a later JDK's on. */
static bool is_promised(bool attaching)
{
    const bool is_jdk8 = sm_vmstructs_flag("PrintGCTimeStamps") != NULL;
    const bool *has_log = sm_vmstructs_flag("PrintGC");
    return attaching ? !is_jdk8 : is_jdk8 && has_log && *has_log;
}

static log_origin make_log(JNIEnv *jni, const char *path, const sm_agent_options *options,
                           bool attaching)
{
    if (sm_proc_is_writing(path))
        return USERS;
    /* -Xlog:disable closes the log that came before it. */
    const bool is_renamed = *options->gc_log_from && rename_from(options->gc_log_from, path);
    if (is_renamed && (!options->gc_log || sm_proc_is_writing(path)))
        return OURS;
    if (!options->gc_log)
        return ABSENT;
    if (find_executor())
        return turn_on(jni, path, attaching) ? OURS : ABSENT;
    if (is_renamed)
        return OURS;
    return is_promised(attaching) ? PROMISED : ABSENT;
}

void sm_gc_log_start(JNIEnv *jni, const sm_log *log, const sm_agent_options *options,
                     bool attaching)
{
    latest.origin = ABSENT;
    if (sm_log_companion(log, SM_AGENT_GC_LOG, latest.path))
        latest.origin = make_log(jni, latest.path, options, attaching);
}

static log_origin origin_beside(const sm_log *log)
{
    char path[PATH_MAX];
    const bool is_latest =
        sm_log_companion(log, SM_AGENT_GC_LOG, path) && strcmp(path, latest.path) == 0;
    return is_latest ? latest.origin : ABSENT;
}

bool sm_gc_log_is_ours(const sm_log *log)
{
    return origin_beside(log) == OURS;
}

void sm_gc_log_write_fact(sm_log *log)
{
    const log_origin origin = origin_beside(log);
    char start[30] =
        ""; /* the first line's date; with more, the profile would look like a GC log */
    const int fd = origin == OURS ? open(latest.path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (fd >= 0) {
        (void)!read(fd, start, sizeof start - 1);
        close(fd);
    }
    start[strcspn(start, "]")] = '\0';
    if (origin != USERS)
        sm_record_fact(log, SM_HPL_KEY_GC_LOG, origin == ABSENT ? SM_HPL_NO_GC_LOG : start);
    sm_log_flush(log);
}

void sm_gc_log_stop(JNIEnv *jni)
{
    if (attached_fd >= 0 && configure(jni, attached_fd, "what=all=off"))
        close(attached_fd);
    attached_fd = -1;
}
