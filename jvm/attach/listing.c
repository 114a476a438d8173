#include "jvm/attach/listing.h"

#include "jvm/attach/attach.h"
#include "jvm/command_line.h"

#include <dirent.h>
#include <errno.h>

/* Another user's mappings are closed to us, so there the name has to do. */
static bool is_jvm(const sm_process *process, sm_buffer *scratch)
{
    return sm_process_find_mapping(process, SM_JVM_LIBRARY, scratch) ||
           (errno == EACCES && strcmp(process->name, "java") == 0);
}

static sm_listed_jvm describe(const sm_process *process, sm_buffer *scratch, sm_arena *texts)
{
    sm_buffer words = {0};
    sm_process_read(process, "cmdline", scratch);
    sm_buffer_add_replacing(&words, sm_java_program(sm_buffer_bytes(scratch)), '\0', ' ');
    const sm_listed_jvm jvm = {process->pid,
                               sm_arena_copy(texts, sm_bytes_of(sm_process_user(process))),
                               sm_arena_copy(texts, sm_bytes_trim(sm_buffer_bytes(&words)))};
    sm_buffer_free(&words);
    return jvm;
}

sm_listed_jvms sm_list_jvms(sm_arena *texts)
{
    DIR *all = opendir("/proc");
    sm_buffer scratch = {0};
    sm_listed_jvms jvms = {0};
    for (const struct dirent *entry; all && (entry = readdir(all));) {
        int64_t pid;
        sm_process process;
        if (!sm_parse_int(sm_bytes_of(entry->d_name), &pid) || !sm_process_open(&process, (int)pid))
            continue;
        if (is_jvm(&process, &scratch))
            SM_PUSH(&jvms, describe(&process, &scratch, texts));
        sm_process_close(&process);
    }
    if (all)
        closedir(all);
    sm_buffer_free(&scratch);
    return jvms;
}
