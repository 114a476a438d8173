#include "agent/hotspot/thread_roles.h"

#include <string.h>

enum { KERNEL_NAME_MAX = 15 };

static const struct {
    const char *prefix;
    sm_thread_role role;
} native_threads[] = {
    {"C1 Compiler", SM_ROLE_COMPILER},
    {"C2 Compiler", SM_ROLE_COMPILER},
    {"JVMCI", SM_ROLE_COMPILER},
    {"Sweeper thread", SM_ROLE_COMPILER},
    {"GC ", SM_ROLE_GC},
    {"G1 ", SM_ROLE_GC},
    {"Gang worker", SM_ROLE_GC},
    {"ParGC", SM_ROLE_GC},
    {"CMS ", SM_ROLE_GC},
    {"Concurrent Mark", SM_ROLE_GC},
    {"Shenandoah", SM_ROLE_GC},
    {"ZDirector", SM_ROLE_GC},
    {"ZDriver", SM_ROLE_GC},
    {"ZStat", SM_ROLE_GC},
    {"ZUn", SM_ROLE_GC},
    {"ZWorker", SM_ROLE_GC},
    {"XDirector", SM_ROLE_GC},
    {"XDriver", SM_ROLE_GC},
    {"XStat", SM_ROLE_GC},
    {"XUn", SM_ROLE_GC},
    {"XWorker", SM_ROLE_GC},
    {"RuntimeWorker", SM_ROLE_GC},
    {"StrDedup", SM_ROLE_GC},
    {"StringDedup", SM_ROLE_GC},
    {"VM Thread", SM_ROLE_VM_OPERATION},
    {"VM Periodic", SM_ROLE_SERVICE},
    {"Service Thread", SM_ROLE_SERVICE},
    {"Monitor Deflati", SM_ROLE_SERVICE},
    {"ArchiveWorker", SM_ROLE_SERVICE},
    {"AsyncLog", SM_ROLE_SERVICE},
    {"JFR ", SM_ROLE_SERVICE},
    {"stackmill-", SM_ROLE_AGENT},
};

/* Java threads that spend their lives in the JVM's C++. */
static const char *const java_services[] = {"Signal Dispatcher", "Attach Listener",
                                            "Notification Thread", "DestroyJavaVM",
                                            "Surrogate Locker Thread (Concurrent GC)"};

static const char *const long_names[] = {"C1 CompilerThread", "C2 CompilerThread",
                                         "VM Periodic Task Thread", "Monitor Deflation Thread",
                                         "Concurrent Mark-Sweep GC Thread"};

sm_thread_role sm_role_of(const char *name, bool is_java)
{
    for (size_t i = 0; i < SM_COUNT_OF(java_services); i++) {
        if (strcmp(name, java_services[i]) == 0)
            return SM_ROLE_SERVICE;
    }
    if (is_java)
        return strcmp(name, SM_AGENT_THREAD_NAME) == 0 ? SM_ROLE_AGENT : SM_ROLE_JAVA;
    for (size_t i = 0; i < SM_COUNT_OF(native_threads); i++) {
        if (strncmp(name, native_threads[i].prefix, strlen(native_threads[i].prefix)) == 0)
            return native_threads[i].role;
    }
    return SM_ROLE_NATIVE;
}

static void remove_cut_character(char *name)
{
    const size_t length = strlen(name);
    size_t last = length - 1;
    while (last > 0 && ((unsigned char)name[last] & 0xC0) == 0x80)
        last--;
    const unsigned char lead = (unsigned char)name[last];
    const size_t needed = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : lead >= 0xC0 ? 2 : 1;
    if (length - last < needed)
        name[last] = '\0';
}

const char *sm_complete_kernel_name(char *name)
{
    if (strlen(name) != KERNEL_NAME_MAX)
        return name;
    for (size_t i = 0; i < SM_COUNT_OF(long_names); i++) {
        if (strncmp(name, long_names[i], KERNEL_NAME_MAX) == 0)
            return long_names[i];
    }
    remove_cut_character(name);
    return name;
}
