#include "readers/table.h"

#include "readers/reader.h"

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
