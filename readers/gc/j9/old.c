/* The elements of IBM Java 5 and 6. */
#include "readers/gc/j9/j9.h"

static void on_old_stop(sm_j9_reader *reader, const sm_xml_tag *tag)
{
    /* Most <con> elements are only notices. */
    const bool is_notice = tag->name[0] == 'c' && !sm_j9_attribute_is(tag, "event", "collection");
    if (is_notice && reader->is_open)
        return;
    sm_j9_on_stop(reader, tag);
    reader->wants_sizes = true;
    (tag->name[0] == 'a'   ? sm_j9_on_allocation_failure
     : tag->name[0] == 's' ? sm_j9_on_request
                           : sm_j9_on_concurrent_end)(reader, tag);
    reader->is_open = !is_notice;
}

static void on_old_phases(sm_j9_reader *reader, const sm_xml_tag *tag)
{
    static const char *const names[] = {"mark", "sweep", "compact"};
    for (size_t i = 0; i < SM_COUNT_OF(names); i++)
        sm_j9_add_phase(reader, sm_bytes_of(names[i]),
                        sm_j9_number_of(tag, names[i], SM_MILLISECOND));
}

/* The old form gives the generations, and the heap is their sum. */
static void on_old_time(sm_j9_reader *reader, const sm_xml_tag *tag)
{
    const int64_t duration = sm_j9_number_of(tag, "totalms", SM_MILLISECOND);
    if (duration == SM_UNKNOWN)
        return;
    const sm_gc_details *details = sm_gc_draft_details(&reader->pause);
    sm_gc_space *heap = &reader->pause.event.heap;
    *heap = details->old;
    sm_gc_sum(&heap->before, details->young.before);
    sm_gc_sum(&heap->after, details->young.after);
    sm_gc_sum(&heap->capacity, details->young.capacity);
    reader->is_open = true;
    sm_j9_end_pause(reader, SM_UNKNOWN, duration);
    sm_j9_clear_pause(reader);
}

const sm_j9_element sm_j9_old_elements[] = {
    {"af", on_old_stop},
    {"sys", on_old_stop},
    {"con", on_old_stop},
    {"gc", sm_j9_on_collection},
    {"nursery", sm_j9_on_generation},
    {"tenured", sm_j9_on_generation},
    {"timesms", on_old_phases},
    {"time", on_old_time},
    {NULL, NULL},
};
