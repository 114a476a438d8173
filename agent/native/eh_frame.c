/* Each function has an entry (FDE), which points to one that many share (CIE). Both hold a program
 * whose instructions either change a rule or move on through the function. Running the shared one,
 * and then the function's until it passes an address, leaves the rules that hold there. */
#include "agent/native/eh_frame.h"

#include <string.h>

/* DWARF's DW_CFA codes. The last three hold an operand in their low six bits. */
enum {
    CFA_NOP = 0x00,
    CFA_ADVANCE_LOC1 = 0x02,
    CFA_ADVANCE_LOC4 = 0x04,
    CFA_OFFSET_EXTENDED = 0x05,
    CFA_RESTORE_EXTENDED = 0x06,
    CFA_UNDEFINED = 0x07,
    CFA_SAME_VALUE = 0x08,
    CFA_REGISTER = 0x09,
    CFA_REMEMBER_STATE = 0x0A,
    CFA_RESTORE_STATE = 0x0B,
    CFA_DEF_CFA = 0x0C,
    CFA_DEF_CFA_REGISTER = 0x0D,
    CFA_DEF_CFA_OFFSET = 0x0E,
    CFA_DEF_CFA_EXPRESSION = 0x0F,
    CFA_EXPRESSION = 0x10,
    CFA_OFFSET_EXTENDED_SF = 0x11,
    CFA_DEF_CFA_SF = 0x12,
    CFA_DEF_CFA_OFFSET_SF = 0x13,
    CFA_VAL_OFFSET = 0x14,
    CFA_VAL_OFFSET_SF = 0x15,
    CFA_VAL_EXPRESSION = 0x16,
    CFA_AARCH64_NEGATE_RA_STATE = 0x2D,
    CFA_GNU_ARGS_SIZE = 0x2E,
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xC0
};

enum { LOW_SIX_BITS = 0x3F, MOST_REMEMBERED = 2 };

typedef struct program {
    uintptr_t entries_address;
    uint64_t code_factor, data_factor;
    unsigned pointer_encoding;
    bool has_augmentation_data;
    uintptr_t location;
    sm_frame_rules *rules, initial, remembered[MOST_REMEMBERED];
    int remembered_count;
} program;

/* A row of the index. Both count from the start of the index. */
typedef struct index_row {
    int32_t function, entry;
} index_row;

/* Returns the number of rows, which is 0 if they are not in the form that all linkers write. */
static size_t open_index(sm_dwarf_bytes index, uintptr_t *first_entry, const unsigned char **rows)
{
    enum { VERSION = 1, ROW_ENCODING = 0x3B };
    sm_dwarf_cursor in = {.rest = index};
    const uint64_t version = sm_dwarf_unsigned(&in, 1);
    const unsigned pointer_encoding = (unsigned)sm_dwarf_unsigned(&in, 1);
    const unsigned count_encoding = (unsigned)sm_dwarf_unsigned(&in, 1);
    const uint64_t row_encoding = sm_dwarf_unsigned(&in, 1);
    *first_entry = sm_dwarf_pointer(&in, pointer_encoding);
    const size_t count = sm_dwarf_pointer(&in, count_encoding);
    *rows = in.rest.data;
    const bool is_usual = version == VERSION && row_encoding == ROW_ENCODING;
    return is_usual && count <= in.rest.size / sizeof(index_row) ? count : 0;
}

static index_row row_at(const unsigned char *rows, size_t i)
{
    index_row row;
    memcpy(&row, rows + i * sizeof row, sizeof row);
    return row;
}

bool sm_eh_frame_locate(sm_dwarf_bytes index, uintptr_t *first, uintptr_t *last)
{
    const unsigned char *rows;
    const size_t count = open_index(index, first, &rows);
    *last = *first;
    for (size_t i = 0; i < count; i++) {
        const uintptr_t entry = index.address + (uintptr_t)row_at(rows, i).entry;
        if (entry > *last)
            *last = entry;
    }
    return count > 0;
}

/* The address of the entry of the last function that starts at or before `pc`, or 0. */
static uintptr_t search_index(sm_dwarf_bytes index, uintptr_t pc)
{
    uintptr_t first_entry;
    const unsigned char *rows;
    size_t low = 0, high = open_index(index, &first_entry, &rows);
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (index.address + (uintptr_t)row_at(rows, middle).function <= pc)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? index.address + (uintptr_t)row_at(rows, low - 1).entry : 0;
}

static sm_dwarf_cursor open_entry(const sm_eh_frame *table, uintptr_t address)
{
    sm_dwarf_cursor in = sm_dwarf_at(table->entries, address);
    return sm_dwarf_block(&in, sm_dwarf_unsigned(&in, 4));
}

/* A string of letters says which further fields a shared entry has. */
static bool read_augmentation(program *p, sm_dwarf_cursor letters, sm_dwarf_cursor *in)
{
    const uint64_t first = sm_dwarf_unsigned(&letters, 1);
    p->has_augmentation_data = first == 'z';
    if (!p->has_augmentation_data)
        return first == '\0';
    sm_dwarf_cursor data = sm_dwarf_block(in, sm_dwarf_uleb(in));
    for (uint64_t letter; (letter = sm_dwarf_unsigned(&letters, 1));) {
        if (letter == 'R')
            p->pointer_encoding = (unsigned)sm_dwarf_unsigned(&data, 1);
        else if (letter == 'P')
            sm_dwarf_pointer(&data, sm_dwarf_unsigned(&data, 1) & 0x0F);
        else if (letter == 'L')
            sm_dwarf_unsigned(&data, 1);
        else if (letter == 'S')
            p->rules->is_signal_frame = true;
    }
    return !data.failed;
}

/* Leaves `in` at the shared entry's program. */
static bool read_shared_entry(program *p, sm_dwarf_cursor *in)
{
    const uint64_t id = sm_dwarf_unsigned(in, 4), version = sm_dwarf_unsigned(in, 1);
    const sm_dwarf_cursor letters = *in;
    while (sm_dwarf_unsigned(in, 1) != '\0')
        continue;
    p->code_factor = sm_dwarf_uleb(in);
    p->data_factor = (uint64_t)sm_dwarf_sleb(in);
    const uint64_t return_register = version == 1 ? sm_dwarf_unsigned(in, 1) : sm_dwarf_uleb(in);
    p->rules->return_register = (int)return_register;
    return id == 0 && return_register < SM_REGISTER_COUNT && read_augmentation(p, letters, in);
}

/* Rules for vector registers are of no use in finding a caller. */
static void set_rule(program *p, uint64_t number, sm_rule_kind kind, uint64_t value)
{
    if (number < SM_REGISTER_COUNT)
        p->rules->registers[number] = (sm_rule){kind, (int32_t)value};
}

static void restore_rule(program *p, uint64_t number)
{
    if (number < SM_REGISTER_COUNT)
        p->rules->registers[number] = p->initial.registers[number];
}

/* Returns the expression's place among the entries. */
static uint64_t skip_expression(const program *p, sm_dwarf_cursor *in)
{
    const uint64_t place = in->rest.address - p->entries_address;
    sm_dwarf_block(in, sm_dwarf_uleb(in));
    return place;
}

/* For the instructions whose first operand is a register. */
static bool change_register(program *p, unsigned code, sm_dwarf_cursor *in)
{
    const uint64_t number = sm_dwarf_uleb(in);
    switch (code) {
    case CFA_OFFSET_EXTENDED:
        set_rule(p, number, SM_RULE_AT_OFFSET, sm_dwarf_uleb(in) * p->data_factor);
        return true;
    case CFA_OFFSET_EXTENDED_SF:
        set_rule(p, number, SM_RULE_AT_OFFSET, (uint64_t)sm_dwarf_sleb(in) * p->data_factor);
        return true;
    case CFA_VAL_OFFSET:
        set_rule(p, number, SM_RULE_IS_OFFSET, sm_dwarf_uleb(in) * p->data_factor);
        return true;
    case CFA_VAL_OFFSET_SF:
        set_rule(p, number, SM_RULE_IS_OFFSET, (uint64_t)sm_dwarf_sleb(in) * p->data_factor);
        return true;
    case CFA_RESTORE_EXTENDED:
        restore_rule(p, number);
        return true;
    case CFA_UNDEFINED:
        set_rule(p, number, SM_RULE_UNDEFINED, 0);
        return true;
    case CFA_SAME_VALUE:
        set_rule(p, number, SM_RULE_SAME, 0);
        return true;
    case CFA_REGISTER:
        set_rule(p, number, SM_RULE_IN_REGISTER, sm_dwarf_uleb(in));
        return true;
    case CFA_EXPRESSION:
        set_rule(p, number, SM_RULE_AT_EXPRESSION, skip_expression(p, in));
        return true;
    case CFA_VAL_EXPRESSION:
        set_rule(p, number, SM_RULE_IS_EXPRESSION, skip_expression(p, in));
        return true;
    default:
        return false;
    }
}

static bool change_rules(program *p, unsigned code, sm_dwarf_cursor *in)
{
    sm_frame_rules *rules = p->rules;
    if (code == CFA_DEF_CFA || code == CFA_DEF_CFA_SF || code == CFA_DEF_CFA_REGISTER)
        rules->cfa = (sm_rule){SM_RULE_IN_REGISTER, (int32_t)sm_dwarf_uleb(in)};
    switch (code) {
    case CFA_DEF_CFA:
    case CFA_DEF_CFA_OFFSET:
        rules->cfa_offset = (int32_t)sm_dwarf_uleb(in);
        return true;
    case CFA_DEF_CFA_SF:
    case CFA_DEF_CFA_OFFSET_SF:
        rules->cfa_offset = (int32_t)((uint64_t)sm_dwarf_sleb(in) * p->data_factor);
        return true;
    case CFA_DEF_CFA_EXPRESSION:
        rules->cfa = (sm_rule){SM_RULE_IS_EXPRESSION, (int32_t)skip_expression(p, in)};
        return true;
    case CFA_REMEMBER_STATE:
        if (p->remembered_count == MOST_REMEMBERED)
            return false;
        p->remembered[p->remembered_count++] = *rules;
        return true;
    case CFA_RESTORE_STATE:
        if (p->remembered_count == 0)
            return false;
        *rules = p->remembered[--p->remembered_count];
        return true;
    case CFA_GNU_ARGS_SIZE:
        sm_dwarf_uleb(in);
        return true;
    case CFA_NOP:
    case CFA_DEF_CFA_REGISTER:
    case CFA_AARCH64_NEGATE_RA_STATE: /* Signatures are stripped from every return address. */
        return true;
    default:
        return change_register(p, code, in);
    }
}

static bool run_until(program *p, sm_dwarf_cursor in, uintptr_t pc)
{
    while (in.rest.size > 0 && p->location <= pc) {
        const unsigned code = (unsigned)sm_dwarf_unsigned(&in, 1), operand = code & LOW_SIX_BITS;
        if (code - operand == CFA_ADVANCE_LOC)
            p->location += operand * p->code_factor;
        else if (code >= CFA_ADVANCE_LOC1 && code <= CFA_ADVANCE_LOC4)
            p->location +=
                sm_dwarf_unsigned(&in, (size_t)1 << (code - CFA_ADVANCE_LOC1)) * p->code_factor;
        else if (code - operand == CFA_OFFSET)
            set_rule(p, operand, SM_RULE_AT_OFFSET, sm_dwarf_uleb(&in) * p->data_factor);
        else if (code - operand == CFA_RESTORE)
            restore_rule(p, operand);
        else if (!change_rules(p, code, &in))
            return false;
    }
    return !in.failed;
}

bool sm_eh_frame_rules(const sm_eh_frame *table, uintptr_t pc, sm_frame_rules *rules)
{
    *rules = (sm_frame_rules){.cfa.kind = SM_RULE_UNDEFINED};
    program p = {.entries_address = table->entries.address, .rules = rules};
    sm_dwarf_cursor own = open_entry(table, search_index(table->index, pc));
    const uintptr_t link_address = own.rest.address;
    sm_dwarf_cursor shared = open_entry(table, link_address - sm_dwarf_unsigned(&own, 4));
    if (!read_shared_entry(&p, &shared))
        return false;
    p.location = sm_dwarf_pointer(&own, p.pointer_encoding);
    const uintptr_t length = sm_dwarf_pointer(&own, p.pointer_encoding & 0x0F);
    if (p.has_augmentation_data)
        sm_dwarf_block(&own, sm_dwarf_uleb(&own));
    if (pc - p.location >= length || !run_until(&p, shared, pc))
        return false;
    p.initial = *rules;
    return run_until(&p, own, pc);
}

sm_dwarf_cursor sm_eh_frame_expression(const sm_eh_frame *table, sm_rule rule)
{
    sm_dwarf_cursor in = sm_dwarf_at(table->entries, table->entries.address + (uint32_t)rule.value);
    return sm_dwarf_block(&in, sm_dwarf_uleb(&in));
}
