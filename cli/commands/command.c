#include "cli/commands/command.h"

#include "cli/options/suggest.h"

#define LIST(name) &sm_command_##name,
const sm_command *const sm_commands[] = {SM_COMMAND_TABLE(LIST) NULL};

sm_status sm_find_command(const char *name, const sm_command **found, sm_error *err)
{
    const char *names[SM_COUNT_OF(sm_commands)];
    size_t count = 0;
    for (; (*found = sm_commands[count]) != NULL; count++) {
        names[count] = (*found)->name;
        if (strcmp(names[count], name) == 0)
            return SM_OK;
    }
    sm_error cause;
    sm_refuse_choice(sm_bytes_of(name), names, count, &cause);
    return sm_fail(err, SM_USAGE, SM_NOWHERE, "unknown command '%s'; %s", name, cause.message);
}
