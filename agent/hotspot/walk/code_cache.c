#include "agent/hotspot/walk/code_cache.h"

#include "agent/hotspot/vmstructs.h"

enum { HEAP_LIMIT = 4, FREE_SEGMENT = 0xFF, NEVER_COMPLETE = -1 };

/* The call stub lies within this many bytes of the address that calls from it return to. */
enum { CALL_STUB_REACH = 320 };

/* Offsets of fields. Of code_begin and code_offset, a JVM has one. */
static struct {
    int memory, segment_map, segment_shift, low, high, block_used;
    int name, frame_size, frame_complete, code_begin, code_offset, data_offset, state, method;
    int const_method, constants, holder, method_number, method_ids;
} at;

static const char *heaps[HEAP_LIMIT];
static int heap_count, block_header_size, frame_complete_size, first_dead_state;
static sm_pc entry_return;

static bool find_offsets(void)
{
    const struct {
        int *offset;
        const char *types, *field;
    } wanted[] = {
        {&at.memory, "CodeHeap", "_memory"},
        {&at.segment_map, "CodeHeap", "_segmap"},
        {&at.segment_shift, "CodeHeap", "_log2_segment_size"},
        {&at.low, "VirtualSpace", "_low"},
        {&at.high, "VirtualSpace", "_high"},
        {&at.block_used, "HeapBlock::Header", "_used"},
        {&at.name, "CodeBlob", "_name"},
        {&at.frame_size, "CodeBlob", "_frame_size"},
        {&at.frame_complete, "CodeBlob", "_frame_complete_offset"},
        {&at.data_offset, "CodeBlob", "_data_offset"},
        {&at.state, "nmethod", "_state"},
        {&at.method, "nmethod CompiledMethod", "_method"},
        {&at.const_method, "Method", "_constMethod"},
        {&at.constants, "ConstMethod", "_constants"},
        {&at.method_number, "ConstMethod", "_method_idnum"},
        {&at.holder, "ConstantPool", "_pool_holder"},
        {&at.method_ids, "InstanceKlass", "_methods_jmethod_ids"},
    };
    for (size_t i = 0; i < SM_COUNT_OF(wanted); i++) {
        *wanted[i].offset = sm_vmstructs_offset(wanted[i].types, wanted[i].field);
        if (*wanted[i].offset < 0)
            return false;
    }
    at.code_begin = sm_vmstructs_offset("CodeBlob", "_code_begin");
    at.code_offset = sm_vmstructs_offset("CodeBlob", "_code_offset");
    return at.code_begin >= 0 || at.code_offset >= 0;
}

static void find_heaps(void)
{
    const void *only = sm_vmstructs_static("CodeCache", "_heap");
    const void *several = sm_vmstructs_static("CodeCache", "_heaps");
    const int length = sm_vmstructs_offset("GrowableArrayBase GenericGrowableArray", "_len");
    const int data = sm_vmstructs_offset("GrowableArray<int>", "_data");
    heap_count = 0;
    if (only) {
        heaps[heap_count++] = sm_pointer_at(only, 0);
    } else if (several && length >= 0 && data >= 0) {
        const char *array = sm_pointer_at(several, 0);
        for (; heap_count < sm_int_at(array, length) && heap_count < HEAP_LIMIT; heap_count++)
            heaps[heap_count] =
                sm_pointer_at(sm_pointer_at(array, data), heap_count * (int)sizeof(void *));
    }
}

bool sm_codecache_prepare(void)
{
    const void *entry = sm_vmstructs_static("StubRoutines", "_call_stub_return_address");
    block_header_size = sm_vmstructs_size("HeapBlock");
    frame_complete_size = sm_vmstructs_field_size("CodeBlob", "_frame_complete_offset");
    if (!entry || !block_header_size || !find_offsets() ||
        (frame_complete_size != 2 && frame_complete_size != 4))
        return false;
    entry_return = (sm_pc)sm_pointer_at(entry, 0);
    /* "Zombie" follows "not entrant", which is 1 in JDK 8 and 2 where there is also "not used". */
    first_dead_state = sm_vmstructs_static("CodeCache", "_heap") ? 2 : 3;
    find_heaps();
    return heap_count > 0;
}

/* Each byte of the segment map says how far to go back towards the start of the block. */
static char *find_blob(const char *heap, char *low, sm_pc pc)
{
    const int shift = sm_int_at(heap, at.segment_shift);
    const unsigned char *map = (sm_pc)sm_pointer_at(heap, at.segment_map + at.low);
    const unsigned char *map_end = (sm_pc)sm_pointer_at(heap, at.segment_map + at.high);
    ptrdiff_t segment = (pc - (sm_pc)low) >> shift;
    if (segment >= map_end - map)
        return NULL;
    for (int step; (step = map[segment]) != 0; segment -= step) {
        if (step == FREE_SEGMENT || step > segment)
            return NULL;
    }
    char *block = low + (segment << shift);
    return block[at.block_used] ? block + block_header_size : NULL;
}

static int frame_complete_offset(const char *blob)
{
    int16_t narrow;
    memcpy(&narrow, blob + at.frame_complete, sizeof narrow);
    return frame_complete_size == 2 ? narrow : sm_int_at(blob, at.frame_complete);
}

static sm_code_kind kind_of(const sm_code *code, sm_pc pc)
{
    const char *name = sm_pointer_at(code->blob, at.name);
    if (!name || pc < code->begin || pc >= code->end)
        return SM_CODE_DEAD;
    if (pc == entry_return)
        return SM_CODE_ENTRY;
    if (strcmp(name, "nmethod") != 0 && strcmp(name, "native nmethod") != 0)
        return strcmp(name, "Interpreter") == 0 ? SM_CODE_INTERPRETER : SM_CODE_STUB;
    /* HotSpot aborts if it is asked to walk from a zombie. */
    if ((signed char)code->blob[at.state] >= first_dead_state)
        return SM_CODE_DEAD;
    return code->frame_words > 0 ? SM_CODE_COMPILED : SM_CODE_STUB;
}

static sm_code describe(char *blob, sm_pc pc)
{
    sm_code code = {.kind = SM_CODE_DEAD, .blob = blob};
    if (!blob)
        return code;
    code.begin = (sm_pc)(at.code_begin >= 0 ? sm_pointer_at(blob, at.code_begin)
                                            : blob + sm_int_at(blob, at.code_offset));
    code.end = (sm_pc)blob + sm_int_at(blob, at.data_offset);
    const int complete = frame_complete_offset(blob), words = sm_int_at(blob, at.frame_size);
    code.complete = complete == NEVER_COMPLETE ? NULL : code.begin + complete;
    code.frame_words = words > 0 ? words : 0;
    code.kind = kind_of(&code, pc);
    return code;
}

sm_code sm_codecache_find(sm_pc pc)
{
    for (int i = 0; i < heap_count; i++) {
        char *low = sm_pointer_at(heaps[i], at.memory + at.low);
        const char *high = sm_pointer_at(heaps[i], at.memory + at.high);
        if ((uintptr_t)pc >= (uintptr_t)low && (uintptr_t)pc < (uintptr_t)high)
            return describe(find_blob(heaps[i], low, pc), pc);
    }
    return (sm_code){.kind = SM_CODE_NATIVE};
}

bool sm_codecache_in_call_stub(sm_pc pc)
{
    return (uintptr_t)pc - (uintptr_t)entry_return + CALL_STUB_REACH <
           (uintptr_t)2 * CALL_STUB_REACH;
}

jmethodID sm_codecache_method(const sm_code *code)
{
    const char *method = sm_pointer_at(code->blob, at.method);
    if (!method)
        return NULL;
    const char *constant_part = sm_pointer_at(method, at.const_method);
    const char *holder = sm_pointer_at(sm_pointer_at(constant_part, at.constants), at.holder);
    uint16_t number;
    memcpy(&number, constant_part + at.method_number, sizeof number);
    /* The first element is the length. */
    const jmethodID *ids = (const jmethodID *)sm_pointer_at(holder, at.method_ids);
    return ids && number < (uintptr_t)ids[0] ? ids[number + 1] : NULL;
}

void sm_codecache_mark_complete(const sm_code *code, sm_pc pc)
{
    const ptrdiff_t offset = pc - code->begin;
    if (frame_complete_size == 4)
        *(volatile int32_t *)(code->blob + at.frame_complete) = (int32_t)offset;
    else if (offset <= INT16_MAX)
        *(volatile int16_t *)(code->blob + at.frame_complete) = (int16_t)offset;
}
