#include "readers/reader.h"

#include "readers/table.h"

#define DECLARE(name) extern const sm_reader sm_reader_##name;
#define LIST(name) &sm_reader_##name,
SM_READER_TABLE(DECLARE)
const sm_reader *const sm_readers[] = {SM_READER_TABLE(LIST) NULL};

const sm_reader *sm_reader_named(const char *name)
{
    for (const sm_reader *const *reader = sm_readers; *reader; reader++) {
        if (strcmp((*reader)->name, name) == 0)
            return *reader;
    }
    return NULL;
}

bool sm_may_be_log(sm_bytes head)
{
    if (sm_bytes_find_char(sm_bytes_head(head, 16), '\0') != SM_NOT_FOUND)
        return false;
    return !(sm_bytes_starts(head, "# ") || sm_bytes_starts(head, "## ")) ||
           !sm_bytes_contains(head, "\n```");
}
