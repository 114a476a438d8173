/* Setting aside moves each recording one step along
 *
 *     FOLDER  ->  FOLDER/.previous  ->  FOLDER/.previous/.older
 *
 * Settling then drops the last, or moves both back. If we are killed in between, the earlier
 * recording is where the manual says, and the next setting aside drops the last. */
#include "jvm/folder/previous.h"

#include "jvm/folder/open_files.h"
#include "jvm/folder/profile_notes.h"
#include "schema/counters.h"
#include "schema/hpl.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define OLDER ".older"

typedef enum { ABSENT, OURS, UNKNOWN, FOREIGN } origin;

static bool starts_with(int folder_fd, sm_part part, uint32_t jvm, sm_bytes start)
{
    char head[256];
    const int fd = sm_part_open(folder_fd, part, jvm);
    const ssize_t size = fd >= 0 ? read(fd, head, sizeof head) : -1;
    if (fd >= 0)
        close(fd);
    return size >= 0 &&
           sm_bytes_equal(sm_bytes_head((sm_bytes){head, (size_t)size}, start.size), start);
}

static origin origin_of(int folder_fd, sm_part part, uint32_t jvm, const sm_profile_notes *profile)
{
    const int64_t size = sm_part_size(folder_fd, part, jvm);
    if (size < 0)
        return ABSENT;
    if (part == SM_PART_PROFILE)
        return profile->is_ours ? OURS : UNKNOWN;
    if (sm_part_size(folder_fd, SM_PART_PROFILE, jvm) < 0)
        return FOREIGN;
    if (!profile->is_ours || (part == SM_PART_GC_LOG && !profile->names_gc_log))
        return UNKNOWN;
    const sm_bytes start =
        part == SM_PART_GC_LOG ? sm_buffer_bytes(&profile->gc_log) : SM_BYTES(SM_COUNTERS_MAGIC);
    if (sm_bytes_is(start, SM_HPL_NO_GC_LOG))
        return FOREIGN;
    return size == 0 || starts_with(folder_fd, part, jvm, start) ? OURS : FOREIGN;
}

static void find_origins(int folder_fd, uint32_t jvm, origin origins[SM_PART_COUNT])
{
    sm_profile_notes profile =
        sm_profile_notes_read(sm_part_open(folder_fd, SM_PART_PROFILE, jvm), SM_PROFILE_HEAD);
    for (sm_part part = 0; part < SM_PART_COUNT; part++)
        origins[part] = origin_of(folder_fd, part, jvm, &profile);
    sm_profile_notes_free(&profile);
}

static sm_status check_movable(const sm_folder *folder, uint32_t jvm, const sm_open_files *in_use,
                               sm_error *err)
{
    if (sm_is_being_recorded(folder->fd, jvm))
        return sm_fail(err, SM_USAGE, SM_IN_FILE(folder->name),
                       "a JVM is still writing %s; end it, or name another folder with -o",
                       sm_part_name(SM_PART_PROFILE, jvm).text);
    origin origins[SM_PART_COUNT];
    find_origins(folder->fd, jvm, origins);
    for (sm_part part = 0; part < SM_PART_COUNT; part++) {
        const sm_short name = sm_part_name(part, jvm);
        const int writer = sm_writer_of(in_use, folder->fd, name.text);
        if (writer)
            return sm_fail(err, SM_USAGE, SM_IN_FILE(folder->name),
                           "process %d is still writing %s; name another folder with -o", writer,
                           name.text);
        if (origins[part] == FOREIGN)
            return sm_fail(err, SM_USAGE, SM_IN_FILE(folder->name),
                           "its %s is not part of a recording, and is in the way of one; move it, "
                           "or name another folder with -o",
                           name.text);
    }
    return SM_OK;
}

static sm_status check_folder(const sm_folder *folder, sm_error *err)
{
    sm_ids jvms = sm_folder_jvms(folder->fd);
    sm_open_files in_use = sm_find_open_files(sm_is_part_name);
    sm_status status = check_movable(folder, 1, &in_use, err);
    for (size_t i = 0; i < jvms.count && status == SM_OK; i++)
        status = check_movable(folder, jvms.items[i], &in_use, err);
    SM_RELEASE(&in_use);
    SM_RELEASE(&jvms);
    if (status == SM_OK && flock(folder->fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return sm_fail(err, SM_USAGE, SM_IN_FILE(folder->name),
                       "another recording into it is under way; name another folder with -o");
    return status;
}

/* Not every file system has RENAME_NOREPLACE, and the folder's lock keeps our other runs out. */
static bool move_file(int from, int to, sm_part part, uint32_t jvm)
{
    const sm_short name = sm_part_name(part, jvm);
    if (sm_part_size(from, part, jvm) < 0)
        return true;
    const bool is_taken = sm_part_size(to, part, jvm) >= 0;
    errno = EEXIST;
    return !is_taken && renameat(from, name.text, to, name.text) == 0;
}

/* Moves every file of a recording, or none. Returns false with errno set. */
static bool move_recording(int from, int to)
{
    sm_ids jvms = sm_folder_jvms(from), moved = {0};
    bool is_whole = true;
    for (uint32_t i = 0; i < jvms.count * SM_PART_COUNT && is_whole; i++) {
        const sm_part part = i % SM_PART_COUNT;
        if (sm_part_size(from, part, jvms.items[i / SM_PART_COUNT]) < 0)
            continue;
        is_whole = move_file(from, to, part, jvms.items[i / SM_PART_COUNT]);
        if (is_whole)
            SM_PUSH(&moved, i);
    }
    const int cause = errno;
    for (size_t i = 0; i < moved.count && !is_whole; i++)
        move_file(to, from, moved.items[i] % SM_PART_COUNT,
                  jvms.items[moved.items[i] / SM_PART_COUNT]);
    SM_RELEASE(&moved);
    SM_RELEASE(&jvms);
    errno = cause;
    return is_whole;
}

static int open_folder(int parent, const char *name)
{
    return openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static int make_folder(int parent, const char *name)
{
    return mkdirat(parent, name, 0777) == 0 || errno == EEXIST ? open_folder(parent, name) : -1;
}

static void remove_our_files(int folder_fd)
{
    sm_ids jvms = sm_folder_jvms(folder_fd);
    sm_open_files in_use = sm_find_open_files(sm_is_part_name);
    for (size_t i = 0; i < jvms.count; i++) {
        origin origins[SM_PART_COUNT];
        find_origins(folder_fd, jvms.items[i], origins);
        for (sm_part part = 0; part < SM_PART_COUNT; part++) {
            const sm_short name = sm_part_name(part, jvms.items[i]);
            if (origins[part] == OURS && !sm_writer_of(&in_use, folder_fd, name.text))
                unlinkat(folder_fd, name.text, 0);
        }
    }
    SM_RELEASE(&in_use);
    SM_RELEASE(&jvms);
}

static void drop_older(sm_previous *previous, int aside)
{
    const int older = open_folder(aside, OLDER);
    if (older < 0)
        return;
    remove_our_files(older);
    close(older);
    if (unlinkat(aside, OLDER, AT_REMOVEDIR) == 0)
        return;
    sm_short kept;
    int number = 1;
    do {
        kept = sm_format("kept-%d", number++);
    } while (faccessat(aside, kept.text, F_OK, 0) == 0);
    if (renameat(aside, OLDER, aside, kept.text) == 0)
        previous->kept = kept;
}

static void restore_older(int aside)
{
    const int older = open_folder(aside, OLDER);
    if (older < 0)
        return;
    move_recording(older, aside);
    close(older);
    unlinkat(aside, OLDER, AT_REMOVEDIR);
}

/* Returns 0, or an errno. */
static int step_along(sm_previous *previous, const sm_folder *folder, int aside)
{
    drop_older(previous, aside);
    const int older = make_folder(aside, OLDER);
    if (older < 0)
        return errno;
    const int cause = move_recording(aside, older) && move_recording(folder->fd, aside) ? 0 : errno;
    close(older);
    if (cause != 0)
        restore_older(aside);
    unlinkat(aside, OLDER, AT_REMOVEDIR); /* if it is empty */
    return cause;
}

/* A JVM that cannot start, or finds the disk full, leaves empty files. Returns whether there is
 * more than those. */
static bool holds_recording(const sm_folder *folder)
{
    sm_ids jvms = sm_folder_jvms(folder->fd);
    bool holds = false;
    for (size_t i = 0; i < jvms.count && !holds; i++)
        holds = sm_part_size(folder->fd, SM_PART_PROFILE, jvms.items[i]) > 0 ||
                sm_is_being_recorded(folder->fd, jvms.items[i]);
    for (size_t i = 0; i < jvms.count && !holds; i++) {
        for (sm_part part = 0; part < SM_PART_COUNT; part++) {
            if (sm_part_size(folder->fd, part, jvms.items[i]) == 0)
                unlinkat(folder->fd, sm_part_name(part, jvms.items[i]).text, 0);
        }
    }
    SM_RELEASE(&jvms);
    return holds;
}

sm_status sm_previous_set_aside(sm_previous *previous, const sm_folder *folder, sm_error *err)
{
    SM_TRY(check_folder(folder, err));
    if (!holds_recording(folder))
        return check_folder(folder, err); /* what lay beside an empty profile may be in the way */
    const int aside = make_folder(folder->fd, SM_PREVIOUS_FOLDER);
    const int cause = aside < 0 ? errno : step_along(previous, folder, aside);
    if (aside >= 0)
        close(aside);
    if (cause != 0)
        return sm_fail(err, SM_SYSTEM, SM_IN_FILE(folder->name),
                       "cannot move the earlier recording into " SM_PREVIOUS_FOLDER
                       ": %s; name another folder with -o",
                       strerror(cause));
    previous->place = SM_EARLIER_IS_ASIDE;
    return SM_OK;
}

bool sm_previous_settle(sm_previous *previous, const sm_folder *folder)
{
    const bool has_recording = holds_recording(folder);
    const bool is_aside = previous->place == SM_EARLIER_IS_ASIDE;
    const int aside = is_aside ? open_folder(folder->fd, SM_PREVIOUS_FOLDER) : -1;
    if (aside < 0) {
        previous->place = SM_NO_EARLIER_RECORDING;
        return has_recording;
    }
    if (has_recording) {
        drop_older(previous, aside);
    } else if (move_recording(aside, folder->fd)) {
        previous->place = SM_EARLIER_IS_BACK;
        restore_older(aside);
        unlinkat(folder->fd, SM_PREVIOUS_FOLDER, AT_REMOVEDIR); /* if it is empty */
    }
    close(aside);
    return has_recording;
}
