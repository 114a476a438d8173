#include "model/incident/incident.h"

/* clang-format off */
#define EACH_TABLE(X) X(deaths) X(classes) X(native) X(residents) X(loads) X(native_threads) X(blocked)
/* clang-format on */

static void translate_deaths(sm_death *row, const sm_incident_ids *ids)
{
    row->reason = ids->strings[row->reason];
    row->thread_name = ids->strings[row->thread_name];
    row->stack = ids->stacks[row->stack];
    row->frame = ids->strings[row->frame];
}

static void translate_classes(sm_class_count *row, const sm_incident_ids *ids)
{
    row->name = ids->strings[row->name];
}

static void translate_native(sm_native_amount *row, const sm_incident_ids *ids)
{
    row->name = ids->strings[row->name];
}

static void translate_residents(sm_resident *row, const sm_incident_ids *ids)
{
    (void)row, (void)ids;
}

static void translate_loads(sm_thread_load *row, const sm_incident_ids *ids)
{
    row->name = ids->strings[row->name];
}

static void translate_native_threads(sm_native_thread *row, const sm_incident_ids *ids)
{
    row->thread = ids->threads[row->thread];
    row->stack = ids->stacks[row->stack];
}

static void translate_blocked(sm_blocked *row, const sm_incident_ids *ids)
{
    if (row->clock != SM_NONE)
        row->clock += ids->first_clock;
    row->lock_class = ids->strings[row->lock_class];
    row->thread = ids->threads[row->thread];
    row->stack = ids->stacks[row->stack];
    row->holder = ids->threads[row->holder];
    row->holder_stack = ids->stacks[row->holder_stack];
}

void sm_incident_merge(sm_incident *whole, const sm_incident *part, const sm_incident_ids *ids)
{
#define MERGE(table)                                        \
    for (size_t i = 0; i < part->table.count; i++) {        \
        SM_PUSH(&whole->table, part->table.items[i]);       \
        SM_LAST(&whole->table).source += ids->first_source; \
        translate_##table(&SM_LAST(&whole->table), ids);    \
    }
    EACH_TABLE(MERGE)
}

void sm_incident_remove(sm_incident *incident, const bool *is_removed)
{
#define REMOVE(table)                                                     \
    {                                                                     \
        size_t kept = 0;                                                  \
        for (size_t i = 0; i < incident->table.count; i++) {              \
            if (!is_removed[incident->table.items[i].source])             \
                incident->table.items[kept++] = incident->table.items[i]; \
        }                                                                 \
        incident->table.count = kept;                                     \
    }
    EACH_TABLE(REMOVE)
}

void sm_incident_free(sm_incident *incident)
{
#define FREE(table) SM_RELEASE(&incident->table);
    EACH_TABLE(FREE)
}
