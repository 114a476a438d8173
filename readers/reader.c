#include "readers/reader.h"

bool sm_may_be_log(sm_bytes head)
{
    if (sm_bytes_find_char(sm_bytes_head(head, 16), '\0') != SM_NOT_FOUND)
        return false;
    return !(sm_bytes_starts(head, "# ") || sm_bytes_starts(head, "## ")) ||
           !sm_bytes_contains(head, "\n```");
}
