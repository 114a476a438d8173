#include "agent/log/dictionary.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "agent/id_map.h"

enum { FEWEST_SLOTS = 1 << 12, MOST_SLOTS = 2 * SM_DICTIONARY_STACKS, NAMES_BUDGET = 2 << 20 };

/* The stacks are a prefix tree, whose nodes are found through a hash table of their numbers. That
 * grows with them, as a short recording would otherwise take a page fault for nearly each node. */
typedef struct stack_table {
    struct node {
        uint32_t parent;
        sm_log_frame leaf;
    } nodes[SM_DICTIONARY_STACKS + 1];
    uint32_t slots[MOST_SLOTS]; /* 0 is empty */
} stack_table;

/* A text, a named frame or a failed walk. */
typedef struct name_key {
    sm_hpl_record_tag tag;
    unsigned kind;
    const char *owner, *name;
} name_key;

typedef struct name_entry {
    name_key key; /* its strings follow the entry */
    uint32_t number;
} name_entry;

static sm_log *out;
static stack_table *stacks;
static uint32_t frame_count, text_count, stack_count;
static size_t slot_count; /* in use; a power of two */
static sm_idmap names;    /* from the hash of a key to its name_entry */
static size_t names_size;

static void forget_names(void)
{
    for (size_t i = 0; i < names.capacity; i++)
        free(names.entries[i].value);
    sm_idmap_free(&names);
    names_size = 0;
}

static void clear_slots(size_t count)
{
    slot_count = count;
    memset(stacks->slots, 0, count * sizeof *stacks->slots);
}

bool sm_dictionary_start(sm_log *log)
{
    out = log;
    frame_count = text_count = stack_count = 0;
    stacks = sm_map_memory(sizeof *stacks);
    if (stacks)
        clear_slots(FEWEST_SLOTS);
    return stacks != NULL;
}

void sm_dictionary_stop(void)
{
    forget_names();
    if (stacks)
        munmap(stacks, sizeof *stacks);
    stacks = NULL;
}

uint32_t sm_dictionary_method(const sm_method_names *method)
{
    sm_record_begin(out, SM_HPL_TAG_METHOD);
    sm_record_string(out, method->file);
    sm_record_string(out, method->owner);
    sm_record_string(out, method->name);
    sm_record_string(out, method->signature);
    sm_record_end(out);
    return ++frame_count;
}

/* FNV-1a. */
static uint64_t hash_text(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001B3);
    return hash;
}

static bool is_same_name(const name_key *a, const name_key *b)
{
    return a->tag == b->tag && a->kind == b->kind && strcmp(a->owner, b->owner) == 0 &&
           strcmp(a->name, b->name) == 0;
}

static void remember_name(uintptr_t hash, const name_key *key, uint32_t number)
{
    if (names_size > NAMES_BUDGET)
        forget_names();
    const size_t owner_size = strlen(key->owner) + 1, name_size = strlen(key->name) + 1;
    name_entry *entry = malloc(sizeof *entry + owner_size + name_size);
    if (!entry)
        return;
    char *strings = (char *)(entry + 1);
    *entry = (name_entry){*key, number};
    entry->key.owner = memcpy(strings, key->owner, owner_size);
    entry->key.name = memcpy(strings + owner_size, key->name, name_size);
    free(sm_idmap_remove(&names, hash));
    if (sm_idmap_put(&names, hash, entry))
        names_size += sizeof *entry + owner_size + name_size;
    else
        free(entry);
}

static uint32_t define_name(const name_key *key)
{
    sm_record_begin(out, key->tag);
    if (key->tag != SM_HPL_TAG_TEXT)
        sm_record_number(out, key->kind);
    if (key->tag == SM_HPL_TAG_NAMED_FRAME)
        sm_record_string(out, key->owner);
    if (key->tag != SM_HPL_TAG_FAILED_WALK)
        sm_record_string(out, key->name);
    sm_record_end(out);
    return key->tag == SM_HPL_TAG_TEXT ? ++text_count : ++frame_count;
}

static uint32_t number_of(name_key key)
{
    const uint64_t seed = (uint64_t)key.tag << 40 | (uint64_t)key.kind << 8;
    const uintptr_t hash = hash_text(hash_text(seed, key.owner), key.name) << 1 | 1;
    const name_entry *known = sm_idmap_get(&names, hash);
    if (known && is_same_name(&known->key, &key))
        return known->number;
    const uint32_t number = define_name(&key);
    remember_name(hash, &key, number);
    return number;
}

uint32_t sm_dictionary_named_frame(sm_hpl_frame_kind kind, const char *owner, const char *name)
{
    return number_of((name_key){SM_HPL_TAG_NAMED_FRAME, kind, owner, name});
}

uint32_t sm_dictionary_failed_walk(int code)
{
    return number_of((name_key){SM_HPL_TAG_FAILED_WALK, (unsigned)-code, "", ""});
}

uint32_t sm_dictionary_text(const char *text)
{
    return text ? number_of((name_key){SM_HPL_TAG_TEXT, 0, "", text}) : 0;
}

/* The slot that holds the stack, or the empty one where it would go. */
static uint32_t *find_slot(uint32_t parent, sm_log_frame leaf)
{
    const uint64_t key = ((uint64_t)leaf.frame << 32 | (uint32_t)leaf.line) * SM_SCRAMBLER + parent;
    for (size_t at = key * SM_SCRAMBLER >> 40;; at++) {
        uint32_t *slot = &stacks->slots[at & (slot_count - 1)];
        const struct node *node = &stacks->nodes[*slot];
        if (*slot == 0 || (node->parent == parent && node->leaf.frame == leaf.frame &&
                           node->leaf.line == leaf.line))
            return slot;
    }
}

static void grow_slots(void)
{
    clear_slots(2 * slot_count);
    for (uint32_t stack = 1; stack <= stack_count; stack++)
        *find_slot(stacks->nodes[stack].parent, stacks->nodes[stack].leaf) = stack;
}

static void forget_stacks(void)
{
    clear_slots(slot_count);
    stack_count = 0;
    sm_record_begin(out, SM_HPL_TAG_FORGET_STACKS);
    sm_record_end(out);
}

uint32_t sm_dictionary_stack(const sm_log_frame *frames, size_t count)
{
    if (stack_count + count > SM_DICTIONARY_STACKS)
        forget_stacks();
    while (2 * (stack_count + count) > slot_count)
        grow_slots();
    uint32_t stack = 0;
    for (uint32_t child; count > 0 && (child = *find_slot(stack, frames[count - 1])); count--)
        stack = child;
    if (count == 0)
        return stack;
    sm_record_begin(out, SM_HPL_TAG_STACKS);
    sm_record_number(out, stack);
    while (count-- > 0) {
        sm_record_number(out, frames[count].frame);
        sm_record_signed(out, frames[count].line);
        uint32_t *slot = find_slot(stack, frames[count]);
        stacks->nodes[++stack_count] = (struct node){stack, frames[count]};
        stack = *slot = stack_count;
    }
    sm_record_end(out);
    return stack;
}
