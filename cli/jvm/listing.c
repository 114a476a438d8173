#include "cli/jvm/listing.h"

#include "base/memory.h"
#include "base/utf8.h"
#include "cli/jvm/hotspot.h"

#include <dirent.h>
#include <errno.h>

enum { PROGRAM_WIDTH = 100 };

static bool takes_value(sm_bytes option)
{
    static const char *const options[] = {"-cp",
                                          "-classpath",
                                          "--class-path",
                                          "-p",
                                          "--module-path",
                                          "--add-opens",
                                          "--add-modules",
                                          "--add-exports",
                                          "--add-reads",
                                          "--source",
                                          "--patch-module",
                                          "--upgrade-module-path",
                                          "--limit-modules",
                                          "--enable-native-access"};
    for (size_t i = 0; i < SM_COUNT_OF(options); i++) {
        if (sm_bytes_is(option, options[i]))
            return true;
    }
    return false;
}

/* A `java` command line from its main class or jar on; any other whole. */
static sm_bytes program_of(sm_bytes command)
{
    sm_bytes rest = command;
    const sm_bytes launcher = sm_bytes_take_until(&rest, '\0');
    if (!sm_bytes_is(launcher, "java") && !sm_bytes_ends(launcher, "/java"))
        return command;
    while (sm_bytes_starts(rest, "-") && !sm_bytes_starts(rest, "--module=")) {
        if (takes_value(sm_bytes_take_until(&rest, '\0')))
            sm_bytes_take_until(&rest, '\0');
    }
    return rest.size > 0 ? rest : command;
}

/* Another user's mappings are closed to us, so there the name has to do. */
static bool is_jvm(const sm_process *process, sm_buffer *scratch)
{
    return sm_process_find_mapping(process, SM_JVM_LIBRARY, scratch) ||
           (errno == EACCES && strcmp(process->name, "java") == 0);
}

static void write_row(sm_output *out, const sm_process *process, sm_buffer *scratch)
{
    sm_buffer words = {0};
    sm_process_read(process, "cmdline", scratch);
    sm_buffer_add_replacing(&words, program_of(sm_buffer_bytes(scratch)), '\0', ' ');
    scratch->size = 0;
    sm_utf8_add_printable(scratch,
                          sm_utf8_head(sm_bytes_trim(sm_buffer_bytes(&words)), PROGRAM_WIDTH));
    sm_output_printf(out, "%-8d %-12s %s\n", process->pid, sm_process_user(process),
                     sm_buffer_text(scratch));
    sm_buffer_free(&words);
}

size_t sm_list_jvms(sm_output *out)
{
    DIR *all = opendir("/proc");
    sm_buffer scratch = {0};
    size_t count = 0;
    for (const struct dirent *entry; all && (entry = readdir(all));) {
        int64_t pid;
        sm_process process;
        if (!sm_parse_int(sm_bytes_of(entry->d_name), &pid) || !sm_process_open(&process, (int)pid))
            continue;
        if (is_jvm(&process, &scratch)) {
            if (count++ == 0)
                sm_output_printf(out, "%-8s %-12s %s\n", "PID", "USER", "PROGRAM");
            write_row(out, &process, &scratch);
        }
        sm_process_close(&process);
    }
    if (all)
        closedir(all);
    sm_buffer_free(&scratch);
    return count;
}
