#include "agent/log/jvm_facts.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/hotspot/vm.h"
#include "agent/hotspot/vmstructs.h"
#include "agent/proc.h"

#define DIGITS "0123456789"
#define WORD "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_" DIGITS

enum { FLAGS_SIZE = 8192, LIMIT_TEXT_SIZE = 64 };

static bool is_word(const char *text)
{
    return *text && text[strspn(text, WORD)] == '\0';
}

/* Such as 200, 75.0 or 2g. */
static bool is_amount(const char *text)
{
    const size_t digits = strspn(text, "-." DIGITS);
    return digits > 0 && strlen(text + digits) <= 1 && strchr("kKmMgGtT", text[digits]);
}

bool sm_is_plain_flag(const char *argument)
{
    /* These are followed by a switch's name, or by one of a few words. */
    static const char *const before_word[] = {"-XX:+",
                                              "-XX:-",
                                              "-XX:NativeMemoryTracking=",
                                              "-XX:ShenandoahGCHeuristics=",
                                              "-XX:ShenandoahGCMode=",
                                              "-Xcheck:",
                                              "-Xshare:",
                                              "-Xverify:",
                                              "-X"};
    for (size_t i = 0; i < SM_COUNT_OF(before_word); i++) {
        sm_bytes rest = sm_bytes_of(argument);
        if (sm_bytes_skip(&rest, before_word[i]) && is_word(rest.data))
            return true;
    }
    sm_bytes name = sm_bytes_of(argument);
    if (!sm_bytes_skip(&name, "-XX:"))
        return false;
    const char *end = name.data + strspn(name.data, WORD);
    return *end == '=' && is_amount(end + 1);
}

static void write_flags(sm_log *log)
{
    char **const *arguments = sm_vmstructs_static("Arguments", "_jvm_args_array");
    const int *count = sm_vmstructs_static("Arguments", "_num_jvm_args");
    if (!arguments || !count)
        return;
    char flags[FLAGS_SIZE] = "";
    size_t used = 0;
    for (int i = 0; i < *count; i++) {
        const char *flag = (*arguments)[i];
        if (sm_is_plain_flag(flag) && used + strlen(flag) + 2 <= sizeof flags)
            used += (size_t)sprintf(flags + used, "%s%s", used ? " " : "", flag);
    }
    sm_record_fact(log, SM_HPL_KEY_FLAGS, flags);
}

sm_bytes sm_main_of(const char *command, const char *class_path)
{
    /* With -jar the class path is the jar, whose path may hold spaces. */
    size_t end = strlen(class_path);
    if (end == 0 || strncmp(command, class_path, end) != 0 || !strchr(" ", command[end]))
        end = strcspn(command, " ");
    /* A slash also follows the name of a module. */
    size_t start = end;
    while (start > 0 && command[start - 1] != '/')
        start--;
    return (sm_bytes){command + start, end - start};
}

static void write_main(sm_log *log)
{
    char *command = NULL, *class_path = NULL;
    (*sm_vm.jvmti)->GetSystemProperty(sm_vm.jvmti, "sun.java.command", &command);
    (*sm_vm.jvmti)->GetSystemProperty(sm_vm.jvmti, "java.class.path", &class_path);
    if (command && *command) {
        char name[1024];
        const sm_bytes found = sm_main_of(command, class_path ? class_path : "");
        snprintf(name, sizeof name, "%.*s", SM_SHOW(found));
        sm_record_fact(log, SM_HPL_KEY_MAIN, name);
    }
    sm_vm_free(command);
    sm_vm_free(class_path);
}

/* The number that is word `index` of a file. Each way to say "no limit" gives SM_NO_VALUE. */
static int64_t read_limit(const char *folder, const char *name, int index)
{
    char path[PATH_MAX + 32], text[LIMIT_TEXT_SIZE] = "";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return SM_NO_VALUE;
    const bool is_read = read(fd, text, sizeof text - 1) > 0;
    close(fd);
    const char *word = index == 0 ? text : text + strcspn(text, " ");
    const int64_t limit = is_read ? strtoll(word, NULL, 10) : 0;
    return limit > 0 && limit < INT64_MAX / 2048 ? limit : SM_NO_VALUE;
}

static int64_t memory_in(const char *folder)
{
    const int64_t limit = read_limit(folder, "memory.max", 0);
    return limit > 0 ? limit : read_limit(folder, "memory.limit_in_bytes", 0);
}

static int64_t millicores_in(const char *folder)
{
    int64_t quota = read_limit(folder, "cpu.max", 0), period = read_limit(folder, "cpu.max", 1);
    if (quota < 0) {
        quota = read_limit(folder, "cpu.cfs_quota_us", 0);
        period = read_limit(folder, "cpu.cfs_period_us", 0);
    }
    return quota > 0 && period > 0 ? quota * 1000 / period : SM_NO_VALUE;
}

/* A line is "ID:CONTROLLERS:PATH". Version 1 of control groups mounts each controller in a folder
 * of its name; version 2 has one line, which names none. */
static void find_group(const char *root, const char *groups, const char *controller,
                       char folder[PATH_MAX])
{
    char wanted[32], listed[256];
    snprintf(wanted, sizeof wanted, ",%s,", controller);
    snprintf(folder, PATH_MAX, "%s", root);
    for (const char *at = groups; (at = strchr(at, ':')); at += strcspn(at, "\n")) {
        const int length = (int)strcspn(++at, ":\n");
        const char *path = at + length + (at[length] == ':');
        const int path_length = (int)strcspn(path, "\n");
        snprintf(listed, sizeof listed, ",%.*s,", length, at);
        if (length == 0)
            snprintf(folder, PATH_MAX, "%s%.*s", root, path_length, path);
        if (strstr(listed, wanted)) {
            snprintf(folder, PATH_MAX, "%s/%s%.*s", root, controller, path_length, path);
            return;
        }
    }
}

/* A container may see its own group at the root, and none of the folders that its path names. */
static int64_t least_limit(const char *root, const char *groups, const char *controller,
                           int64_t (*limit_in)(const char *folder))
{
    char folder[PATH_MAX];
    find_group(root, groups, controller, folder);
    for (int64_t least = SM_NO_VALUE;;) {
        const int64_t limit = limit_in(folder);
        if (limit > 0 && (least < 0 || limit < least))
            least = limit;
        char *slash = strrchr(folder + strlen(root), '/');
        if (!slash)
            return least;
        *slash = '\0';
    }
}

int64_t sm_container_memory(const char *root, const char *groups)
{
    return least_limit(root, groups, "memory", memory_in);
}

int64_t sm_container_millicores(const char *root, const char *groups)
{
    return least_limit(root, groups, "cpu", millicores_in);
}

static void write_if_known(sm_log *log, const char *key, int64_t value)
{
    if (value > 0)
        sm_record_numeric_fact(log, key, value);
}

static void write_limits(sm_log *log)
{
    static const char root[] = "/sys/fs/cgroup";
    const size_t *max_heap = sm_vmstructs_flag("MaxHeapSize");
    if (max_heap)
        write_if_known(log, SM_HPL_KEY_MAX_HEAP, (int64_t)*max_heap);
    cpu_set_t allowed;
    if (sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0)
        write_if_known(log, SM_HPL_KEY_PROCESSORS, CPU_COUNT(&allowed));
    char groups[8192];
    if (sm_proc_read(0, "cgroup", groups, sizeof groups)) {
        write_if_known(log, SM_HPL_KEY_MEMORY_LIMIT, sm_container_memory(root, groups));
        write_if_known(log, SM_HPL_KEY_CPU_LIMIT, sm_container_millicores(root, groups));
    }
}

void sm_jvm_facts_write(sm_log *log)
{
    /* This comes first, as it tells a reader of joined logs that another JVM begins. */
    write_if_known(log, SM_HPL_KEY_JVM_START, sm_vm.start_ns);
    write_if_known(log, SM_HPL_KEY_PID, getpid());
    sm_record_fact(log, SM_HPL_KEY_JVM_VERSION, sm_vm.version);
    write_if_known(log, SM_HPL_KEY_ATTACHED, sm_vm.attached);
    write_main(log);
    write_flags(log);
    write_limits(log);
}
