#include "cli/commands/recording.h"

#include "base/text/format.h"
#include "cli/messages.h"
#include "jvm/folder/losses.h"
#include "jvm/launch.h"

#include <strings.h>

void sm_warn_of_counters(const sm_recording_settings *settings, const sm_library *library)
{
    char *list = sm_copy(sm_bytes_of(settings->counters ? settings->counters : "")), *rest;
    for (const char *name = strtok_r(list, SM_AGENT_LIST_SEPARATORS, &rest); name;
         name = strtok_r(NULL, SM_AGENT_LIST_SEPARATORS, &rest)) {
        if (strcasecmp(name, "default") == 0 || strcasecmp(name, "none") == 0)
            continue;
        sm_agent_counter counter;
        const char *problem = library->services->try_counter(name, &counter);
        if (problem && !counter.needs_jvm)
            sm_warn("the counter %s does not work here: %s", counter.name, problem);
    }
    free(list);
}

/* Returns whether the JVM's files are whole, or still being written. */
static bool warn_of_losses(const sm_folder *folder, int written_fd, uint32_t jvm)
{
    sm_buffer losses[SM_PART_COUNT] = {0};
    bool is_whole = true;
    if (!sm_is_being_recorded(written_fd, jvm))
        sm_find_losses(written_fd, jvm, losses);
    for (sm_part part = 0; part < SM_PART_COUNT; part++) {
        if (losses[part].size > 0)
            sm_warn("%s: %s %s", folder->name, sm_part_name(part, jvm).text,
                    sm_buffer_text(&losses[part]));
        is_whole &= losses[part].size == 0;
        sm_buffer_free(&losses[part]);
    }
    return is_whole;
}

static void add_file_names(sm_buffer *text, const sm_folder *folder, const sm_ids *jvms)
{
    const char *separator = "wrote ";
    for (sm_part part = 0; part < SM_PART_COUNT && jvms->count > 0; part++) {
        if (sm_part_size(folder->fd, part, jvms->items[0]) < 0)
            continue;
        sm_buffer_printf(text, "%s%s", separator, sm_part_name(part, jvms->items[0]).text);
        separator = ", ";
    }
    if (jvms->count > 1)
        sm_buffer_printf(text, ", and numbered files for %s",
                         sm_format_counted((int64_t)jvms->count - 1, "more JVM").text);
}

void sm_folder_announce(const sm_folder *folder, int written_fd)
{
    sm_ids jvms = sm_folder_jvms(folder->fd);
    bool is_whole = true;
    for (size_t i = 0; i < jvms.count; i++)
        is_whole &= warn_of_losses(folder, written_fd, jvms.items[i]);
    sm_buffer text = {0};
    if (is_whole)
        add_file_names(&text, folder, &jvms);
    else
        sm_buffer_add_text(&text, "the recording is incomplete, but can be read");
    sm_buffer_add_text(&text, "; next: stackmill summary ");
    sm_add_quoted(&text, folder->name);
    sm_note("%s", sm_buffer_text(&text));
    sm_buffer_free(&text);
    SM_RELEASE(&jvms);
}

void sm_previous_announce(const sm_previous *previous, const sm_folder *folder)
{
    if (previous->place == SM_EARLIER_IS_BACK)
        sm_note("%s holds the earlier recording, as it was", folder->name);
    else if (previous->place == SM_EARLIER_IS_ASIDE)
        sm_note("the earlier recording is in %s/" SM_PREVIOUS_FOLDER, folder->name);
    if (*previous->kept.text)
        sm_note("older files that may not be stackmill's are kept in %s/" SM_PREVIOUS_FOLDER "/%s",
                folder->name, previous->kept.text);
}
