#include "jvm/attach/stage.h"

#include "base/os/disk.h"
#include "schema/agent.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define TMP "/tmp/"

bool sm_jvm_can_use(const sm_hotspot *jvm, const char *path, int access_mode)
{
    struct stat ours, theirs;
    const int fd = sm_process_open_path(&jvm->process, path, O_PATH);
    if (fd < 0)
        return false;
    bool can = stat(path, &ours) == 0 && fstat(fd, &theirs) == 0 && ours.st_dev == theirs.st_dev &&
               ours.st_ino == theirs.st_ino && sm_process_become(&jvm->process);
    if (can) {
        /* Our path has the folders above it, and the JVM's has its mount's restrictions. */
        can = faccessat(AT_FDCWD, path, access_mode, AT_EACCESS) == 0 &&
              faccessat(AT_FDCWD, sm_format("/proc/self/fd/%d", fd).text, access_mode,
                        AT_EACCESS) == 0;
        sm_process_revert();
    }
    close(fd);
    return can;
}

sm_status sm_stage_create(sm_stage *stage, sm_error *err)
{
    const sm_hotspot *jvm = stage->jvm;
    if (*stage->path.text)
        return SM_OK;
    sm_short ours = sm_format("/proc/self/fd/%d/stackmill-XXXXXX", jvm->tmp_fd);
    stage->fd = -1;
    if (sm_process_become(&jvm->process)) {
        if (mkdtemp(ours.text))
            stage->fd = open(ours.text, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        sm_process_revert();
    }
    if (stage->fd < 0)
        return sm_fail(err, SM_SYSTEM, SM_AT_JVM(jvm),
                       "cannot create a folder in its /tmp as its user: %s; make room there",
                       strerror(errno));
    stage->path = sm_format(TMP "%s", strrchr(ours.text, '/') + 1);
    return SM_OK;
}

static int open_as_user(const sm_stage *stage, const char *name, int flags)
{
    if (!sm_process_become(&stage->jvm->process))
        return -1;
    const int fd = openat(stage->fd, name, flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0500);
    sm_process_revert();
    return fd;
}

/* A copy under another name would be a second agent. The JVM knows the first by its name, even
 * after the file has been removed. */
sm_status sm_stage_library(sm_stage *stage, const char *library, sm_buffer *path, sm_error *err)
{
    if (sm_process_find_mapping(&stage->jvm->process, "/" SM_AGENT_LIBRARY, path))
        return SM_OK;
    if (sm_jvm_can_use(stage->jvm, library, R_OK)) {
        sm_buffer_add_text(path, library);
        return SM_OK;
    }
    SM_TRY(sm_stage_create(stage, err));
    sm_buffer_printf(path, "%s/%s", stage->path.text, SM_AGENT_LIBRARY);
    const int from = open(library, O_RDONLY | O_CLOEXEC);
    const int to =
        from < 0 ? -1 : open_as_user(stage, SM_AGENT_LIBRARY, O_WRONLY | O_CREAT | O_EXCL);
    const int cause = to >= 0 && sm_copy_file(from, to) ? 0 : errno;
    if (from >= 0)
        close(from);
    if (to >= 0)
        close(to);
    if (cause != 0)
        return sm_fail(err, SM_SYSTEM, SM_AT_JVM(stage->jvm),
                       "cannot copy the agent into its /tmp: %s; make room there", strerror(cause));
    return SM_OK;
}

sm_status sm_stage_collect(const sm_stage *stage, const sm_folder *folder, sm_error *err)
{
    for (sm_part part = 0; part < SM_PART_COUNT; part++) {
        const sm_short name = sm_part_name(part, 1);
        const int from = open_as_user(stage, name.text, O_RDONLY);
        if (from < 0 && (errno != ENOENT || part == SM_PART_PROFILE))
            return sm_fail(err, SM_SYSTEM, SM_AT_JVM(stage->jvm), "cannot read its %s/%s: %s",
                           stage->path.text, name.text, strerror(errno));
        if (from >= 0 && sm_folder_receive(folder, part, from, err) != SM_OK) {
            sm_error_append(err, "; the recording is still in the JVM's %s", stage->path.text);
            return err->status;
        }
    }
    return SM_OK;
}

void sm_stage_remove(const sm_stage *stage)
{
    if (!*stage->path.text || !sm_process_become(&stage->jvm->process))
        return;
    for (sm_part part = 0; part < SM_PART_COUNT; part++)
        unlinkat(stage->fd, sm_part_name(part, 1).text, 0);
    unlinkat(stage->fd, SM_AGENT_LIBRARY, 0);
    unlinkat(stage->jvm->tmp_fd, stage->path.text + strlen(TMP), AT_REMOVEDIR);
    sm_process_revert();
}
