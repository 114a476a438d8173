#include "writers/summary/gc/gc.h"

static bool is_present(const sm_job *job)
{
    return job->profile->gc.figures != NULL;
}

const sm_section sm_section_gc = {.is_present = is_present,
                                  .add_json = sm_gc_add_json,
                                  .describe = sm_gc_describe,
                                  .table = "gc",
                                  .write_table = sm_gc_write_table};
