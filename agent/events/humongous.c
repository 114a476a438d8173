#include "agent/events/humongous.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

#include "agent/hotspot/vmstructs.h"

/* The low byte of a header holds the lock and the age. */
enum { LOCK_BITS = 3, UNLOCKED = 1, IDENTITY_SHIFT = 8 };

static struct {
    const char *const *regions; /* NULL unless the collector is G1 */
    size_t count, first;        /* `first` is the heap's address in regions */
    int shift, type_offset;
} g1;

/* The type of a region in which one starts. JDKs number it differently. */
static _Atomic int starting_type;

void sm_humongous_prepare(const char *heap)
{
    static const char table_type[] = "G1HeapRegionTable";
    const bool *is_g1 = sm_vmstructs_flag("UseG1GC");
    const int manager = sm_vmstructs_offset("G1CollectedHeap", "_hrm");
    const int table = sm_vmstructs_offset("HeapRegionManager G1HeapRegionManager", "_regions");
    const int base = sm_vmstructs_offset(table_type, "_base");
    const int length = sm_vmstructs_offset(table_type, "_length");
    const int bias = sm_vmstructs_offset(table_type, "_bias");
    const int shift = sm_vmstructs_offset(table_type, "_shift_by");
    g1.type_offset = sm_vmstructs_offset("HeapRegion G1HeapRegion", "_type");
    /* From JDK 12 to 15 the heap has a pointer to its manager, which gives no size here. */
    if (!is_g1 || !*is_g1 ||
        (manager | table | base | length | bias | shift | g1.type_offset) < 0 ||
        sm_vmstructs_field_size("G1CollectedHeap", "_hrm") <= (int)sizeof(void *))
        return;
    const char *at = heap + manager + table;
    g1.count = (size_t)sm_pointer_at(at, length);
    g1.first = (size_t)sm_pointer_at(at, bias);
    g1.shift = sm_int_at(at, shift);
    g1.regions = (const char *const *)(const void *)sm_pointer_at(at, base);
}

uintptr_t sm_humongous_identity(jobject object, int64_t size)
{
    jint hash;
    if (!g1.regions || size <= INT64_C(1) << (g1.shift - 1) ||
        (*sm_vm.jvmti)->GetObjectHashCode(sm_vm.jvmti, object, &hash) != JVMTI_ERROR_NONE)
        return 0;
    /* A local reference points at an object's address. */
    const char *address = sm_pointer_at(object, 0);
    const size_t index = ((uintptr_t)address >> g1.shift) - g1.first;
    if (index >= g1.count || !g1.regions[index])
        return 0;
    const uintptr_t header = (uintptr_t)sm_pointer_at(address, 0);
    if ((header & LOCK_BITS) != UNLOCKED) /* a full collection is at work on it */
        return 0;
    if (!starting_type)
        starting_type = sm_int_at(g1.regions[index], g1.type_offset);
    return header >> IDENTITY_SHIFT;
}

/* G1 may give a region back to the system at any time. A pipe then fails, where we would fault. */
static uintptr_t read_header(const int pipe_ends[2], size_t index)
{
    const uintptr_t address = (g1.first + index) << g1.shift;
    uintptr_t header = 0;
    if (write(pipe_ends[1], sm_pointer_at(&address, 0), sizeof header) == sizeof header)
        (void)!read(pipe_ends[0], &header, sizeof header);
    return header;
}

bool sm_humongous_list(sm_idmap *identities)
{
    int pipe_ends[2];
    if (pipe2(pipe_ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return false;
    bool is_whole = true;
    for (size_t i = 0; i < g1.count && is_whole; i++) {
        if (!g1.regions[i] || sm_int_at(g1.regions[i], g1.type_offset) != starting_type)
            continue;
        const uintptr_t identity = read_header(pipe_ends, i) >> IDENTITY_SHIFT;
        is_whole = identity == 0 || sm_idmap_put(identities, identity, identities);
    }
    close(pipe_ends[0]);
    close(pipe_ends[1]);
    return is_whole;
}
