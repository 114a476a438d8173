#include "model/names/failed_walks.h"

#include <inttypes.h>

static const struct {
    const char *name;
    const char *meaning;
} walks[] = {
    {"[no_Java_frame]", "The thread had no Java frame: it was starting, ending or the JVM's own"},
    {"[no_class_load]", "The recorder had not turned class-load events on"},
    {"[GC_active]", "The garbage collector was running"},
    {"[unknown_not_Java]", "Outside Java code with no frame to start from, often a compiler or GC "
                           "thread"},
    {"[not_walkable_not_Java]", "In the JVM or native code, with the last Java frame not walkable"},
    {"[unknown_Java]", "In Java code at a spot with no frame, such as a stub or a method's entry"},
    {"[not_walkable_Java]", "In Java code whose top frame was not walkable"},
    {"[unknown_state]", "The thread was in a state that the JVM does not walk"},
    {"[thread_exit]", "The thread was ending"},
    {"[deopt]", "Compiled code was being deoptimised"},
    {"[safepoint]", "The JVM was at a safepoint"},
};

sm_short sm_walk_name(int64_t code)
{
    if (code >= 0 && (size_t)code < SM_COUNT_OF(walks))
        return sm_format("%s", walks[code].name);
    return sm_format("[error_%" PRId64 "]", code);
}

const char *sm_walk_meaning(sm_bytes name)
{
    for (size_t i = 0; i < SM_COUNT_OF(walks); i++) {
        if (sm_bytes_is(name, walks[i].name))
            return walks[i].meaning;
    }
    if (sm_bytes_is(name, SM_FAILED_WALK))
        return "The recorder could not walk the stack, and does not say why";
    int64_t code;
    if (sm_bytes_skip(&name, "[error_") && sm_take_int(&name, &code) && sm_bytes_is(name, "]"))
        return "The JVM gave an error code that has no name";
    return NULL;
}

bool *sm_failed_stacks(const sm_stacks *stacks)
{
    bool *fails = SM_NEW(bool, stacks->nodes.count);
    for (uint32_t i = 1; i < stacks->nodes.count; i++)
        fails[i] = fails[stacks->nodes.items[i].parent] ||
                   sm_stacks_leaf(stacks, i)->code == SM_CODE_FAILED;
    return fails;
}
