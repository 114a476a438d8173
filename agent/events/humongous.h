/* Follows G1's humongous objects without a reference.
 *
 * G1 frees a dead one at the next young collection, unless even a weak reference leads to it. That
 * would make garbage look live, and fill the heap. But each starts a region of its own, and once it
 * has an identity hash, its header tells it from all others. */
#ifndef SM_AGENT_EVENTS_HUMONGOUS_H
#define SM_AGENT_EVENTS_HUMONGOUS_H

#include "agent/hotspot/vm.h"
#include "agent/id_map.h"

/* Call before the others. `heap` is HotSpot's CollectedHeap. */
void sm_humongous_prepare(const char *heap);

/* What tells a new object from all others; 0 unless it is humongous. For any thread. */
uintptr_t sm_humongous_identity(jobject object, int64_t size);

/* Adds the identities of those in the heap as keys. The result is good only if no collection has
 * run meanwhile. */
bool sm_humongous_list(sm_idmap *identities);

#endif
