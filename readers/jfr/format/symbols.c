#include "readers/jfr/format/symbols.h"

#include "base/limit.h"
#include "model/names/failed_walks.h"
#include "model/names/names.h"
#include "model/names/spelling.h"

enum {
    GENERATION_SIZE =
        1 << 18, /* keys remembered, so that memory does not follow the file's length */
    KNOWN_FRAMES = 1 << 16,
    KNOWN_TRACES_BUDGET = 48 << 20 /* past it they are forgotten, and the frequent ones return */
};

/* A cache in which each frame has one place. It is known by its bytes, which need no decoding. */
struct sm_jfr_known_frame {
    uint64_t bytes[2];
    uint32_t frame_after; /* the frame plus one; 0 in an empty place */
};

static const struct frame_kind {
    const char *name;
    sm_code code;
    sm_kind kind;
} frame_kinds[] = {
    {"", SM_CODE_JAVA, SM_KIND_UNKNOWN},
    {"Interpreted", SM_CODE_JAVA, SM_KIND_INTERPRETED},
    {"JIT compiled", SM_CODE_JAVA, SM_KIND_COMPILED},
    {"C1 compiled", SM_CODE_JAVA, SM_KIND_C1},
    {"Inlined", SM_CODE_JAVA, SM_KIND_INLINED},
    {"Native", SM_CODE_JAVA, SM_KIND_NATIVE},
    {"C++", SM_CODE_NATIVE, SM_KIND_UNKNOWN},
    {"Kernel", SM_CODE_KERNEL, SM_KIND_UNKNOWN},
};

static const struct frame_kind *kind_of(sm_jfr_symbols *symbols, uint64_t key)
{
    sm_jfr_entry *entry = sm_jfr_find(symbols->now.chunk, symbols->now.kinds, key);
    if (!entry)
        return &frame_kinds[0];
    if (entry->meaning >= SM_COUNT_OF(frame_kinds)) {
        const sm_bytes name =
            sm_stacks_text(&symbols->profile->stacks,
                           sm_jfr_entry_text(symbols->now.chunk, symbols->now.kinds, key));
        entry->meaning = SM_COUNT_OF(frame_kinds) - 1;
        while (entry->meaning > 0 && !sm_bytes_is(name, frame_kinds[entry->meaning].name))
            entry->meaning--;
    }
    return &frame_kinds[entry->meaning];
}

/* async-profiler gives a library as the class, and names a failed walk without brackets. */
static sm_function foreign_function(sm_jfr_symbols *symbols, sm_function read)
{
    sm_stacks *stacks = &symbols->profile->stacks;
    sm_bytes name = sm_stacks_text(stacks, read.name);
    const sm_short bracketed = sm_format("[%.*s]", SM_SHOW(sm_bytes_head(name, 40)));
    if (read.owner == 0 && sm_walk_meaning(sm_bytes_of(bracketed.text)))
        return sm_function_spelled(stacks, sm_bytes_of(bracketed.text), SM_CODE_FAILED);
    if (sm_bytes_drop(&name, "_[k]"))
        return sm_function_spelled(stacks, name, SM_CODE_KERNEL);
    read.signature = 0;
    if (read.code != SM_CODE_KERNEL) {
        const sm_bytes library = sm_stacks_text(stacks, read.owner != 0 ? read.owner : read.name);
        read.code = sm_module_code(sm_bytes_head(library, 4096)) == SM_CODE_VM ? SM_CODE_VM
                                                                               : SM_CODE_NATIVE;
    }
    return read;
}

/* Many methods share a class, whose name is converted once. */
static uint32_t dotted_owner(sm_jfr_symbols *symbols, uint32_t slashed)
{
    uint32_t *owner = sm_map_at(&symbols->owners, slashed);
    if (*owner == SM_NONE)
        *owner = sm_stacks_class(&symbols->profile->stacks,
                                 sm_stacks_text(&symbols->profile->stacks, slashed));
    return *owner;
}

static uint32_t read_method(sm_jfr_symbols *symbols, const sm_jfr_entry *entry)
{
    sm_jfr_chunk *chunk = symbols->now.chunk;
    sm_stacks *stacks = &symbols->profile->stacks;
    sm_jfr_record method;
    sm_jfr_open(chunk, symbols->now.methods, entry, &method);
    sm_function function = {.code = SM_CODE_JAVA};
    function.owner = sm_jfr_text_id(chunk, &method, SM_JFR_TYPE);
    function.name = sm_jfr_text_id(chunk, &method, SM_JFR_NAME);
    function.signature = sm_jfr_text_id(chunk, &method, SM_JFR_DESCRIPTOR);
    if (function.name == 0)
        return sm_stacks_plain_function(stacks, SM_BYTES("[unknown]"), SM_CODE_MARKER);
    /* What is no Java method has no class, or a descriptor that no method could have. */
    if (function.owner != 0 && !sm_bytes_ends(sm_stacks_text(stacks, function.signature), ")L;")) {
        function.owner = dotted_owner(symbols, function.owner);
        return sm_stacks_function(stacks, function);
    }
    uint32_t *known = sm_map_at(&symbols->functions, sm_pair(function.owner, function.name));
    if (*known == SM_NONE)
        *known = sm_stacks_function(stacks, foreign_function(symbols, function));
    return *known;
}

static uint32_t function_of(sm_jfr_symbols *symbols, sm_jfr_entry *method)
{
    if (method->meaning == SM_NONE)
        method->meaning = read_method(symbols, method);
    return method->meaning;
}

static uint32_t read_frame(sm_jfr_symbols *symbols, sm_jfr_cursor *cursor)
{
    sm_jfr_record read;
    sm_jfr_decode(&symbols->now.chunk->types, symbols->now.frame, cursor, &read);
    const int32_t line = (int32_t)sm_jfr_get(&read, SM_JFR_LINE);
    sm_stacks *stacks = &symbols->profile->stacks;
    const uint64_t key = sm_jfr_get(&read, SM_JFR_METHOD);
    sm_jfr_entry *method = sm_jfr_find(symbols->now.chunk, symbols->now.methods, key);
    symbols->lacks_method |= !method;
    if (!method)
        return sm_stacks_plain_frame(stacks, SM_BYTES("[unknown]"), SM_CODE_MARKER);
    const struct frame_kind *kind = kind_of(symbols, sm_jfr_get(&read, SM_JFR_TYPE));
    const uint32_t id = function_of(symbols, method);
    if (symbols->known_frames)
        *sm_map_at(&symbols->method_meanings, key) = id;
    sm_function function = stacks->functions.items[id];
    if (function.code == SM_CODE_JAVA && kind->code == SM_CODE_JAVA)
        return sm_stacks_frame(stacks, id, line, kind->kind);
    if (function.code == SM_CODE_JAVA || kind->code == SM_CODE_KERNEL)
        function = foreign_function(
            symbols,
            (sm_function){.owner = function.owner, .name = function.name, .code = kind->code});
    return sm_stacks_frame(stacks, sm_stacks_function(stacks, function), line, SM_KIND_UNKNOWN);
}

static uint32_t take_frame(sm_jfr_symbols *symbols, sm_jfr_cursor *cursor)
{
    const sm_jfr_type *type = symbols->now.frame;
    uint64_t bytes[2];
    const size_t size = type->is_all_varints && symbols->known_frames
                            ? sm_jfr_peek_varints(cursor, type->step_count, bytes)
                            : 0;
    if (size == 0)
        return read_frame(symbols, cursor);
    const uint64_t hash = sm_hash_word(bytes[0] + bytes[1] * UINT64_C(0x9E3779B97F4A7C15));
    struct sm_jfr_known_frame *known = &symbols->known_frames[hash % KNOWN_FRAMES];
    if (known->frame_after != 0 && known->bytes[0] == bytes[0] && known->bytes[1] == bytes[1])
        cursor->at += size;
    else
        *known = (struct sm_jfr_known_frame){{bytes[0], bytes[1]}, read_frame(symbols, cursor) + 1};
    return known->frame_after - 1;
}

static uint32_t read_stack(sm_jfr_symbols *symbols, const sm_jfr_entry *entry)
{
    sm_jfr_chunk *chunk = symbols->now.chunk;
    sm_stacks *stacks = &symbols->profile->stacks;
    sm_jfr_record trace;
    sm_jfr_open(chunk, chunk->types.by_role[SM_JFR_STACK_TRACE], entry, &trace);
    sm_jfr_cursor cursor = sm_jfr_cursor_at(&trace, SM_JFR_FRAMES);
    const size_t depth = sm_jfr_count(&cursor);
    if (sm_limit_check(SM_LIMIT_DEPTH, depth, sm_jfr_position(chunk, entry->start),
                       &chunk->fault) != SM_OK)
        return SM_ROOT;
    SM_RESERVE(&symbols->frames, depth);
    for (size_t i = 0; i < depth; i++)
        symbols->frames.items[i] = take_frame(symbols, &cursor);
    uint32_t stack = SM_ROOT;
    if (sm_jfr_get(&trace, SM_JFR_TRUNCATED))
        stack = sm_stacks_child(stacks, stack, sm_stacks_truncated_frame(stacks));
    for (size_t i = depth; i-- > 0;)
        stack = sm_stacks_child(stacks, stack, symbols->frames.items[i]);
    return stack;
}

static void forget_traces(sm_jfr_symbols *symbols)
{
    sm_strings_free(&symbols->known_traces);
    SM_RELEASE(&symbols->known_stacks);
}

static uint32_t recall_stack(sm_jfr_symbols *symbols, const sm_jfr_entry *entry)
{
    if (!symbols->now.frame)
        return SM_ROOT;
    if (!symbols->known_frames)
        symbols->known_frames = SM_NEW(struct sm_jfr_known_frame, KNOWN_FRAMES);
    const sm_bytes trace = {entry->start, (size_t)(entry->end - entry->start)};
    if (symbols->now.chunk->is_last) {
        const uint32_t id = sm_strings_find(&symbols->known_traces, trace);
        return id != SM_NONE ? symbols->known_stacks.items[id - 1] : read_stack(symbols, entry);
    }
    if (symbols->known_traces.arena.total > KNOWN_TRACES_BUDGET)
        forget_traces(symbols);
    const uint32_t id = sm_intern(&symbols->known_traces, trace);
    if (id > symbols->known_stacks.count)
        SM_PUSH(&symbols->known_stacks, read_stack(symbols, entry));
    return symbols->known_stacks.items[id - 1];
}

static uint32_t read_thread(sm_jfr_symbols *symbols, const sm_jfr_entry *entry)
{
    sm_jfr_chunk *chunk = symbols->now.chunk;
    sm_jfr_record thread;
    sm_jfr_open(chunk, chunk->types.by_role[SM_JFR_THREAD], entry, &thread);
    uint32_t name = sm_jfr_text_id(chunk, &thread, SM_JFR_JAVA_NAME);
    name = name != 0 ? name : sm_jfr_text_id(chunk, &thread, SM_JFR_OS_NAME);
    const int64_t id = sm_jfr_amount(&thread, SM_JFR_JAVA_ID);
    return sm_labels_thread(&symbols->profile->labels,
                            id > 0 ? id : sm_jfr_amount(&thread, SM_JFR_OS_ID), name);
}

static uint32_t meaning_of(sm_jfr_symbols *symbols, sm_jfr_role role, sm_jfr_entry *entry)
{
    if (entry->meaning == SM_NONE)
        entry->meaning =
            role == SM_JFR_STACK_TRACE ? recall_stack(symbols, entry) : read_thread(symbols, entry);
    return entry->meaning;
}

/* The caches hold for the keys of the chunk at hand only, so this goes without them. */
static uint32_t look_back(sm_jfr_symbols *symbols, uint64_t key)
{
    const sm_jfr_stack_types now = symbols->now;
    const sm_jfr_chunk *chunk = symbols->before.chunk;
    sm_jfr_entry *entry = sm_jfr_find(chunk, chunk->types.by_role[SM_JFR_STACK_TRACE], key);
    if (!entry || entry->meaning != SM_NONE)
        return entry ? entry->meaning : SM_NONE;
    struct sm_jfr_known_frame *known_frames = symbols->known_frames;
    symbols->known_frames = NULL;
    symbols->now = symbols->before;
    entry->meaning = symbols->now.frame ? read_stack(symbols, entry) : SM_ROOT;
    symbols->now = now;
    symbols->known_frames = known_frames;
    return entry->meaning;
}

/* SM_NONE if no chunk so far has the key. */
static uint32_t resolve(sm_jfr_symbols *symbols, sm_jfr_role role, uint64_t key)
{
    sm_jfr_entry *entry =
        sm_jfr_find(symbols->now.chunk, symbols->now.chunk->types.by_role[role], key);
    if (entry)
        return meaning_of(symbols, role, entry);
    const bool is_stack = role == SM_JFR_STACK_TRACE;
    const uint32_t recent = is_stack && symbols->before.chunk ? look_back(symbols, key) : SM_NONE;
    if (recent != SM_NONE)
        return recent;
    const sm_map *generations = (is_stack ? &symbols->stacks : &symbols->threads)->generations;
    const uint32_t newer = sm_map_get(&generations[0], key);
    return newer != SM_NONE ? newer : sm_map_get(&generations[1], key);
}

uint32_t sm_jfr_stack(sm_jfr_symbols *symbols, uint64_t key)
{
    const uint32_t stack = resolve(symbols, SM_JFR_STACK_TRACE, key);
    return stack == SM_NONE && key == 0 ? SM_ROOT : stack;
}

uint32_t sm_jfr_thread(sm_jfr_symbols *symbols, uint64_t key)
{
    const uint32_t thread = resolve(symbols, SM_JFR_THREAD, key);
    return thread != SM_NONE ? thread : 0;
}

uint32_t sm_jfr_method_name(sm_jfr_symbols *symbols, uint64_t key)
{
    sm_jfr_entry *method = sm_jfr_find(symbols->now.chunk, symbols->now.methods, key);
    if (!method)
        return 0;
    sm_stacks *stacks = &symbols->profile->stacks;
    const sm_frame frame = {.function = function_of(symbols, method)};
    sm_buffer *name = &symbols->now.chunk->scratch;
    name->size = 0;
    sm_add_frame_name(name, stacks, &frame, (sm_naming){.signatures = true});
    return sm_stacks_string(stacks, sm_buffer_bytes(name));
}

static void forget_meanings(sm_jfr_symbols *symbols)
{
    forget_traces(symbols);
    free(symbols->known_frames);
    symbols->known_frames = NULL;
    sm_map_free(&symbols->method_meanings);
    sm_map_free(&symbols->kind_meanings);
}

/* Whether the methods in the known frames and traces are still the same, if the chunk has them. */
static bool methods_agree(sm_jfr_symbols *symbols)
{
    const sm_map *meanings = &symbols->method_meanings;
    for (size_t i = 0; i < meanings->entries.count; i++) {
        const sm_map_entry *known = &meanings->entries.items[i];
        sm_jfr_entry *method = sm_jfr_find(symbols->now.chunk, symbols->now.methods, known->key);
        if (method && function_of(symbols, method) != known->value)
            return false;
    }
    return true;
}

/* Notes what each kind of frame means. False if one meant something else before. */
static bool note_kinds(sm_jfr_symbols *symbols)
{
    bool agrees = true;
    const sm_jfr_type *pool = symbols->now.kinds;
    const sm_map *keys = pool ? &sm_jfr_content_of(symbols->now.chunk, pool)->pool : NULL;
    for (size_t i = 0; keys && i < keys->entries.count; i++) {
        const uint64_t key = keys->entries.items[i].key;
        const uint32_t meaning = (uint32_t)(kind_of(symbols, key) - frame_kinds);
        uint32_t *known = sm_map_at(&symbols->kind_meanings, key);
        agrees &= *known == SM_NONE || *known == meaning;
        *known = meaning;
    }
    return agrees;
}

static void check_meanings(sm_jfr_symbols *symbols)
{
    if (symbols->types_serial != symbols->now.chunk->types_serial || symbols->lacks_method ||
        symbols->method_meanings.entries.count > GENERATION_SIZE || !methods_agree(symbols))
        forget_meanings(symbols);
    symbols->types_serial = symbols->now.chunk->types_serial;
    symbols->lacks_method = false;
    while (!note_kinds(symbols)) /* the second round notes them afresh */
        forget_meanings(symbols);
}

void sm_jfr_enter_chunk(sm_jfr_symbols *symbols, sm_jfr_chunk *chunk)
{
    const sm_jfr_type *traces = chunk->types.by_role[SM_JFR_STACK_TRACE];
    const sm_jfr_step *frames =
        traces ? sm_jfr_step_of(&chunk->types, traces, SM_JFR_FRAMES) : NULL;
    symbols->now.chunk = chunk;
    symbols->now.frame = symbols->now.methods = NULL;
    if (!frames || frames->form != SM_JFR_AS_ARRAY ||
        chunk->types.list.items[frames->type].step_count == 0)
        return;
    symbols->now.frame = &chunk->types.list.items[frames->type];
    symbols->now.methods = sm_jfr_pool_of(chunk, symbols->now.frame, SM_JFR_METHOD);
    symbols->now.kinds = sm_jfr_pool_of(chunk, symbols->now.frame, SM_JFR_TYPE);
    /* An entry has one meaning, so no pool may serve two purposes. */
    if (symbols->now.methods && symbols->now.methods->role != SM_JFR_UNWANTED)
        symbols->now.methods = NULL;
    if (symbols->now.kinds &&
        (symbols->now.kinds->role != SM_JFR_UNWANTED || symbols->now.kinds == symbols->now.methods))
        symbols->now.kinds = NULL;
    check_meanings(symbols);
}

/* With `is_lazy`, only the entries that have been read. */
static void remember(sm_jfr_symbols *symbols, sm_jfr_role role, sm_jfr_memory *memory, bool is_lazy)
{
    const sm_jfr_chunk *chunk = symbols->now.chunk;
    const sm_jfr_type *type = chunk->types.by_role[role];
    if (!type || chunk->is_last)
        return;
    if (memory->generations[0].entries.count > GENERATION_SIZE) {
        sm_map_free(&memory->generations[1]);
        *memory = (sm_jfr_memory){.generations[1] = memory->generations[0]};
    }
    const sm_map *keys = &sm_jfr_content_of(chunk, type)->pool;
    for (size_t i = 0; i < keys->entries.count; i++) {
        const sm_map_entry *keyed = &keys->entries.items[i];
        sm_jfr_entry *entry = &chunk->entries.items[keyed->value];
        if (is_lazy && entry->meaning == SM_NONE)
            continue;
        sm_index_prefetch(&memory->generations[0].index, sm_hash_word(keyed->key));
        const uint32_t meaning = meaning_of(symbols, role, entry);
        *sm_map_at(&memory->generations[0], keyed->key) = meaning;
    }
}

void sm_jfr_leave_chunk(sm_jfr_symbols *symbols)
{
    remember(symbols, SM_JFR_STACK_TRACE, &symbols->stacks, false);
    remember(symbols, SM_JFR_THREAD, &symbols->threads, false);
    symbols->before.chunk = NULL;
}

void sm_jfr_keep_chunk(sm_jfr_symbols *symbols, sm_jfr_chunk *kept)
{
    remember(symbols, SM_JFR_STACK_TRACE, &symbols->stacks, true);
    remember(symbols, SM_JFR_THREAD, &symbols->threads, false);
    symbols->before = symbols->now;
    symbols->before.chunk = kept;
}

void sm_jfr_forget_chunks(sm_jfr_symbols *symbols)
{
    symbols->before.chunk = NULL;
    for (size_t i = 0; i < SM_COUNT_OF(symbols->stacks.generations); i++) {
        sm_map_free(&symbols->stacks.generations[i]);
        sm_map_free(&symbols->threads.generations[i]);
    }
}

void sm_jfr_symbols_free(sm_jfr_symbols *symbols)
{
    sm_jfr_forget_chunks(symbols);
    sm_map_free(&symbols->functions);
    sm_map_free(&symbols->owners);
    forget_meanings(symbols);
    SM_RELEASE(&symbols->frames);
}
