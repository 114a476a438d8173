#include "jvm/folder/losses.h"

#include "jvm/folder/profile_notes.h"

#include <stdio.h>
#include <sys/statvfs.h>
#include <unistd.h>

bool sm_disk_is_full(int folder_fd)
{
    struct statvfs disk;
    return fstatvfs(folder_fd, &disk) == 0 && disk.f_blocks > 0 &&
           (geteuid() == 0 ? disk.f_bfree : disk.f_bavail) == 0;
}

/* The JVM goes on logging after a failed write, and tells no agent. But the write leaves part of a
 * line, which then ends the file, or is followed by the date that starts a later line. */
static const char *find_gc_log_loss(int fd)
{
    if (fd < 0)
        return NULL;
    FILE *in = sm_must(fdopen(fd, "r"));
    const char *loss = NULL;
    char *text = NULL, year[sizeof "[2026-"] = "";
    size_t capacity = 0;
    for (ssize_t size; !loss && (size = getline(&text, &capacity, in)) > 0;) {
        if (size >= (ssize_t)sizeof year && sm_bytes_starts(sm_bytes_of(text), "[20") &&
            text[sizeof year - 2] == '-')
            memcpy(year, text, sizeof year - 1);
        if (text[size - 1] != '\n')
            loss = "is cut off within a line";
        else if (*year && strstr(text + 1, year))
            loss = "lacks lines that could not be written";
    }
    free(text);
    fclose(in);
    return loss;
}

void sm_find_losses(int folder_fd, uint32_t jvm, sm_buffer losses[SM_PART_COUNT])
{
    sm_profile_notes notes =
        sm_profile_notes_read(sm_part_open(folder_fd, SM_PART_PROFILE, jvm), INT64_MAX);
    const bool is_full = sm_disk_is_full(folder_fd);
    sm_buffer *profile = &losses[SM_PART_PROFILE], *counters = &losses[SM_PART_COUNTERS];
    if (sm_part_size(folder_fd, SM_PART_PROFILE, jvm) == 0)
        sm_buffer_add_text(profile, "is empty: its JVM did not start, or could not write");
    else if (notes.has_end && notes.end_cause.size > 0)
        sm_buffer_printf(profile, "ends early: %s", sm_buffer_text(&notes.end_cause));
    else if (!notes.has_end && notes.is_ours)
        sm_buffer_printf(profile, "ends early: %s",
                         is_full ? "the disk is full" : "its JVM was killed, or could not write");

    if (notes.counters_lost.size > 0)
        sm_buffer_printf(counters, "is not whole: %s", sm_buffer_text(&notes.counters_lost));
    else if (profile->size > 0 && sm_part_size(folder_fd, SM_PART_COUNTERS, jvm) >= 0)
        sm_buffer_add_text(counters, "ends early, with the profile");

    const char *gc_loss = find_gc_log_loss(sm_part_open(folder_fd, SM_PART_GC_LOG, jvm));
    const bool is_in_doubt = is_full || profile->size > 0 || counters->size > 0;
    if (gc_loss)
        sm_buffer_add_text(&losses[SM_PART_GC_LOG], gc_loss);
    else if (is_in_doubt && sm_part_size(folder_fd, SM_PART_GC_LOG, jvm) >= 0)
        sm_buffer_add_text(&losses[SM_PART_GC_LOG], "may lack its last lines");
    if (is_full && losses[SM_PART_GC_LOG].size > 0)
        sm_buffer_add_text(&losses[SM_PART_GC_LOG], ": the disk is full");
    sm_profile_notes_free(&notes);
}
