#include "jvm/archives.h"

#include "base/os/disk.h"
#include "jvm/launch.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SMALL_FILE = 256 * 1024 };

static bool names_archive_option(sm_bytes text)
{
    static const char *const options[] = {"ArchiveClassesAtExit=", "+AutoCreateSharedArchive",
                                          "+RecordDynamicDumpInfo", "-Xshare:dump", NULL};
    return sm_bytes_contains_any(text, options);
}

static bool file_names_archive_option(const char *path)
{
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode) || about.st_size == 0 ||
        about.st_size > SMALL_FILE)
        return false;
    sm_buffer text = {0};
    sm_read_and_close(open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), &text);
    const sm_bytes bytes = sm_buffer_bytes(&text);
    const bool is_text = sm_bytes_find_char(bytes, '\0') == SM_NOT_FOUND;
    const bool names = is_text && names_archive_option(bytes);
    sm_buffer_free(&text);
    return names;
}

bool sm_command_writes_archive(const sm_texts *command)
{
    for (size_t i = 0; i < command->count; i++) {
        sm_bytes word = sm_bytes_of(command->items[i]);
        if (!sm_bytes_skip(&word, "@") && !sm_bytes_skip(&word, "-XX:Flags="))
            sm_bytes_skip(&word, "-XX:VMOptionsFile=");
        if (names_archive_option(word) || file_names_archive_option(word.data))
            return true;
    }
    for (char **entry = environ; *entry; entry++) {
        sm_bytes value = sm_bytes_of(*entry);
        if (sm_bytes_contains(sm_bytes_take_until(&value, '='), "OPT") &&
            names_archive_option(value))
            return true;
    }
    char program[PATH_MAX];
    return sm_find_program(command->items[0], program) && file_names_archive_option(program);
}
