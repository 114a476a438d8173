#include "writers/writer.h"

#include "writers/table.h"

#define DECLARE(name) extern const sm_writer sm_writer_##name;
#define LIST(name) &sm_writer_##name,
SM_WRITER_TABLE(DECLARE)
const sm_writer *const sm_writers[] = {SM_WRITER_TABLE(LIST) NULL};

const sm_writer *sm_writer_named(const char *name)
{
    for (const sm_writer *const *writer = sm_writers; *writer; writer++) {
        if (strcmp((*writer)->name, name) == 0)
            return *writer;
    }
    return NULL;
}

const sm_writer *sm_writer_for_path(const char *path)
{
    for (const sm_writer *const *writer = sm_writers; *writer; writer++) {
        for (const char *const *ending = (*writer)->endings; *ending; ending++) {
            if (sm_bytes_ends_nocase(sm_bytes_of(path), *ending))
                return *writer;
        }
    }
    return NULL;
}
