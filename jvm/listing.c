#include "jvm/listing.h"

#include "base/memory.h"
#include "base/utf8.h"
#include "jvm/attach.h"
#include "jvm/command_line.h"

#include <dirent.h>
#include <errno.h>

enum { PROGRAM_WIDTH = 100 };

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
    sm_buffer_add_replacing(&words, sm_java_program(sm_buffer_bytes(scratch)), '\0', ' ');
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
