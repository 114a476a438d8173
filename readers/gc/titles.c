#include "readers/gc/titles.h"

#include "readers/gc/fields.h"

/* Groups that belong to the kind. Any other is the cause, so new causes need no row. */
static const char *const qualifiers[] = {
    "Normal", "Mixed",  "Prepare Mixed", "Concurrent Start", "Concurrent End", "Young",
    "Old",    "Global", "Major",         "Bootstrap",        "Promote All",    "Collect Roots"};

/* Groups that say neither what was done nor why. */
static const char *const asides[] = {"process weakrefs", "unload classes", "update refs",
                                     "process refs", "ref process"};

static const char *const openers[] = {"Young",      "Full",           "Init Mark", "Initial Mark",
                                      "Mark Start", "Incremental GC", "Full GC"};

static const struct {
    const char *words;
    sm_gc_collector collector;
} signs[] = {
    {"(Ergonomics)", SM_GC_PARALLEL},
    {"(CMS ", SM_GC_CMS},
    {"Concurrent Sweep", SM_GC_CMS},
    {"Abortable Preclean", SM_GC_CMS},
    {"(G1 ", SM_GC_G1},
    {"(Normal)", SM_GC_G1},
    {"(Concurrent Start)", SM_GC_G1},
    {"Mixed", SM_GC_G1},
    {"Mark Cycle", SM_GC_G1},
    {"Concurrent Cycle", SM_GC_G1},
    {"Init Mark", SM_GC_SHENANDOAH},
    {"Final Mark", SM_GC_SHENANDOAH},
    {"Final Roots", SM_GC_SHENANDOAH},
    {"Update Refs", SM_GC_SHENANDOAH},
    {"Degenerated", SM_GC_SHENANDOAH},
    {"Concurrent marking", SM_GC_SHENANDOAH},
    {"Concurrent cleanup", SM_GC_SHENANDOAH},
    {"(Young)", SM_GC_SHENANDOAH_GENERATIONAL},
    {"(Old)", SM_GC_SHENANDOAH_GENERATIONAL},
    {"Mark Start", SM_GC_ZGC},
    {"Mark End", SM_GC_ZGC},
    {"Relocate Start", SM_GC_ZGC},
    {"Garbage Collection", SM_GC_ZGC},
    {"Minor Collection", SM_GC_ZGC_GENERATIONAL},
    {"Major Collection", SM_GC_ZGC_GENERATIONAL},
    {"Incremental GC (", SM_GC_NATIVE_IMAGE},
    {"Full GC (", SM_GC_NATIVE_IMAGE},
};

static bool is_among(sm_bytes text, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (sm_bytes_is_nocase(text, words[i]))
            return true;
    }
    return false;
}

static void read_group(sm_gc_title *title, sm_buffer *kind, sm_gc_log *log, sm_bytes group)
{
    if (sm_bytes_starts(group, "Evacuation Failure"))
        title->flags |= SM_GC_EVACUATION_FAILURE;
    else if (sm_bytes_contains(group, "Worker") || sm_bytes_is(group, "VM Thread"))
        title->is_subphase = true;
    else if (sm_bytes_starts(sm_buffer_bytes(kind), "Degenerated") ||
             is_among(group, qualifiers, SM_COUNT_OF(qualifiers)))
        sm_buffer_printf(kind, " (%.*s)", SM_SHOW(group));
    else if (title->cause == 0 && !is_among(group, asides, SM_COUNT_OF(asides)))
        title->cause = sm_gc_name(log->profile, group);
}

static sm_gc_title interpret(sm_gc_log *log, sm_bytes text, char generation)
{
    sm_gc_title title = {0};
    for (size_t i = 0; i < SM_COUNT_OF(signs); i++)
        title.collector =
            sm_bytes_contains(text, signs[i].words) ? signs[i].collector : title.collector;
    const sm_bytes name = sm_bytes_trim(sm_bytes_head(text, sm_bytes_find_char(text, '(')));
    title.opens_collection = is_among(name, openers, SM_COUNT_OF(openers));
    sm_buffer kind = {0};
    sm_buffer_add(&kind, name);
    sm_bytes rest = sm_bytes_from(text, sm_bytes_find_char(text, '(')), group;
    for (; sm_gc_take_group(&rest, &group); rest = sm_bytes_trim_start(rest))
        read_group(&title, &kind, log, group);
    if (generation) {
        title.collector = SM_GC_ZGC_GENERATIONAL;
        if (kind.size == name.size)
            sm_buffer_add_text(&kind, generation == 'O' ? " (Old)" : " (Young)");
    }
    if (sm_bytes_is(name, "Mixed") || sm_bytes_is(name, "Garbage Collection") ||
        sm_bytes_is(name, "Major Collection") ||
        (sm_bytes_starts(name, "Degenerated") && !sm_bytes_contains(text, "Young")))
        title.flags |= SM_GC_OLD;
    /* G1's young pause that starts a cycle, on JDK 9 and 10. CMS's has no cause. */
    if (sm_bytes_is(name, "Initial Mark") && title.cause != 0)
        title.flags |= SM_GC_YOUNG;
    title.kind = sm_gc_name(log->profile, sm_buffer_bytes(&kind));
    sm_buffer_free(&kind);
    return title;
}

sm_gc_title sm_gc_read_title(sm_gc_titles *titles, sm_gc_log *log, sm_bytes text, char generation)
{
    enum { LONGEST = 200 };
    text = sm_bytes_head(text, LONGEST);
    titles->scratch.size = 0;
    sm_buffer_add_char(&titles->scratch, generation);
    sm_buffer_add(&titles->scratch, text);
    const uint32_t id = sm_intern(&titles->texts, sm_buffer_bytes(&titles->scratch));
    if (id >= titles->meanings.count) {
        SM_EXTEND(&titles->meanings, (size_t)id + 1);
        titles->meanings.items[id] = interpret(log, text, generation);
    }
    return titles->meanings.items[id];
}

void sm_gc_titles_free(sm_gc_titles *titles)
{
    sm_strings_free(&titles->texts);
    SM_RELEASE(&titles->meanings);
    sm_buffer_free(&titles->scratch);
}

uint32_t sm_gc_cause_of_trigger(sm_gc_log *log, sm_bytes text)
{
    static const char *const causes[][2] = {{"Allocation Failure", "Allocation Failure"},
                                            {"allocation rate", "Allocation Rate"},
                                            {"Learning", "Learning"},
                                            {"below minimum threshold", "Low Free Heap"},
                                            {"Time since last GC", "Timer"}};
    for (size_t i = 0; i < SM_COUNT_OF(causes); i++) {
        if (sm_bytes_contains(text, causes[i][0]))
            return sm_gc_log_name(log, sm_bytes_of(causes[i][1]));
    }
    size_t size = 0;
    while (size < text.size && text.data[size] != '(' && !sm_is_digit(text.data[size]))
        size++;
    sm_bytes words = sm_bytes_trim(sm_bytes_head(text, size)), rest = sm_bytes_from(text, size);
    if (sm_bytes_ends_nocase(words, "request"))
        sm_gc_take_group(&rest, &words);
    return sm_gc_log_name(log, words);
}
