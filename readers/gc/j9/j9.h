/* What the files that read OpenJ9's elements share. */
#ifndef SM_READERS_GC_J9_J9_H
#define SM_READERS_GC_J9_J9_H

#include "readers/gc/log.h"
#include "readers/gc/xml.h"
#include "readers/reader.h"

typedef struct sm_j9_reader {
    sm_gc_log log;
    sm_xml_scanner *scanner;
    sm_bid best_sign; /* of the dialect */
    sm_gc_draft pause;
    bool is_open;
    bool is_after;      /* the sizes that come next are those after the collection */
    bool wants_sizes;   /* they are a collection's, and the first before it or the last after it */
    bool is_concurrent; /* the pause only finishes a concurrent collection */
    bool has_nursery;
    int collections;  /* within the pause */
    int64_t reaching; /* how long the threads took to halt */
    int64_t concurrent_start;
    bool is_in_concurrent_end; /* whose operations are no pause's */
    /* For the metronome policy: */
    int64_t heap_size;
    sm_range heartbeat;
    bool is_synchronous; /* the pause is a <gc-op> by itself */
} sm_j9_reader;

typedef struct sm_j9_element {
    const char *name;
    void (*read)(sm_j9_reader *reader, const sm_xml_tag *tag);
} sm_j9_element;

/* Each is ended by a row without a name. */
extern const sm_j9_element sm_j9_present_elements[];
extern const sm_j9_element sm_j9_metronome_elements[];
extern const sm_j9_element sm_j9_old_elements[];

/* An attribute times `unit`, or SM_UNKNOWN. */
int64_t sm_j9_number_of(const sm_xml_tag *tag, const char *name, int64_t unit);
bool sm_j9_attribute_is(const sm_xml_tag *tag, const char *name, const char *value);
/* Moves the log on to the tag's timestamp, and gives that or SM_UNKNOWN. */
int64_t sm_j9_advance(sm_j9_reader *reader, const sm_xml_tag *tag);

void sm_j9_clear_pause(sm_j9_reader *reader);
/* The first cause counts. */
void sm_j9_set_cause(sm_j9_reader *reader, sm_bytes cause);
void sm_j9_add_phase(sm_j9_reader *reader, sm_bytes name, int64_t duration);
void sm_j9_end_pause(sm_j9_reader *reader, int64_t end, int64_t duration);
/* Reports a pause that is still open. */
void sm_j9_abandon(sm_j9_reader *reader);

/* Elements that more than one form has. */
void sm_j9_on_stop(sm_j9_reader *reader, const sm_xml_tag *tag);
void sm_j9_on_allocation_failure(sm_j9_reader *reader, const sm_xml_tag *tag);
void sm_j9_on_request(sm_j9_reader *reader, const sm_xml_tag *tag);
void sm_j9_on_concurrent_end(sm_j9_reader *reader, const sm_xml_tag *tag);
void sm_j9_on_collection(sm_j9_reader *reader, const sm_xml_tag *tag);
void sm_j9_on_generation(sm_j9_reader *reader, const sm_xml_tag *tag);
void sm_j9_start_synchronous(sm_j9_reader *reader, const sm_xml_tag *tag);

#endif
