#include "cli/commands/recording.h"

#include "base/format.h"
#include "cli/messages.h"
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

void sm_folder_announce(const sm_folder *folder)
{
    sm_ids jvms = sm_folder_jvms(folder);
    sm_buffer files = {0};
    for (sm_part part = 0; part < SM_PART_COUNT; part++) {
        if (sm_folder_size(folder, part, 1) >= 0)
            sm_buffer_printf(&files, "%s%s", files.size ? ", " : "", sm_part_name(part, 1).text);
    }
    if (jvms.count > 1)
        sm_buffer_printf(&files, ", and numbered files for %s",
                         sm_format_counted((int64_t)jvms.count - 1, "more JVM").text);
    sm_buffer_add_text(&files, "; next: stackmill summary ");
    sm_add_quoted(&files, folder->name);
    sm_note("wrote %s", sm_buffer_text(&files));
    sm_buffer_free(&files);
    SM_RELEASE(&jvms);
}
