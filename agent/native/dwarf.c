#include "agent/native/dwarf.h"

#include <string.h>

sm_dwarf_cursor sm_dwarf_at(sm_dwarf_bytes bytes, uintptr_t address)
{
    sm_dwarf_cursor cursor = {.rest = bytes};
    sm_dwarf_block(&cursor, address - bytes.address);
    return cursor;
}

sm_dwarf_cursor sm_dwarf_block(sm_dwarf_cursor *cursor, uint64_t size)
{
    sm_dwarf_bytes *rest = &cursor->rest;
    if (cursor->failed || !rest->data || size > rest->size) {
        *cursor = (sm_dwarf_cursor){.failed = true};
        return *cursor;
    }
    const sm_dwarf_cursor block = {.rest = {rest->data, size, rest->address}};
    *rest = (sm_dwarf_bytes){rest->data + size, rest->size - size, rest->address + size};
    return block;
}

uint64_t sm_dwarf_unsigned(sm_dwarf_cursor *cursor, size_t size)
{
    const sm_dwarf_cursor block = sm_dwarf_block(cursor, size);
    uint64_t value = 0;
    if (!block.failed)
        memcpy(&value, block.rest.data, size); /* Both of our processors are little-endian. */
    return value;
}

static int64_t extend_sign(uint64_t value, size_t bits)
{
    const uint64_t sign = UINT64_C(1) << (bits - 1);
    return (int64_t)((value ^ sign) - sign);
}

int64_t sm_dwarf_signed(sm_dwarf_cursor *cursor, size_t size)
{
    return extend_sign(sm_dwarf_unsigned(cursor, size), 8 * size);
}

static uint64_t read_leb(sm_dwarf_cursor *cursor, size_t *bits)
{
    uint64_t value = 0, byte;
    *bits = 0;
    do {
        byte = sm_dwarf_unsigned(cursor, 1);
        value |= (byte & 0x7F) << *bits;
        *bits += 7;
    } while (byte & 0x80 && *bits < 64);
    return value;
}

uint64_t sm_dwarf_uleb(sm_dwarf_cursor *cursor)
{
    size_t bits;
    return read_leb(cursor, &bits);
}

int64_t sm_dwarf_sleb(sm_dwarf_cursor *cursor)
{
    size_t bits;
    const uint64_t value = read_leb(cursor, &bits);
    return bits < 64 ? extend_sign(value, bits) : (int64_t)value;
}

uintptr_t sm_dwarf_pointer(sm_dwarf_cursor *cursor, unsigned encoding)
{
    enum { SIZE = 0x07, LEB = 0x01, SIGNED = 0x08, BASE = 0x70, OWN_PLACE = 0x10 };
    static const size_t sizes[SIZE + 1] = {8, 0, 2, 4, 8};
    const uintptr_t base = (encoding & BASE) == OWN_PLACE ? cursor->rest.address : 0;
    const size_t size = sizes[encoding & SIZE];
    if ((encoding & BASE) > OWN_PLACE || (size == 0 && (encoding & SIZE) != LEB)) {
        *cursor = (sm_dwarf_cursor){.failed = true};
        return 0;
    }
    if (encoding & SIGNED)
        return base + (uintptr_t)(size ? sm_dwarf_signed(cursor, size) : sm_dwarf_sleb(cursor));
    return base + (size ? sm_dwarf_unsigned(cursor, size) : sm_dwarf_uleb(cursor));
}

/* DWARF's DW_OP codes. */
enum {
    OP_DEREF = 0x06,
    OP_CONST1U = 0x08, /* then 1s, 2u, 2s, 4u, 4s, 8u */
    OP_CONST8S = 0x0F,
    OP_CONSTU = 0x10,
    OP_CONSTS = 0x11,
    OP_DROP = 0x13,
    OP_AND = 0x1A,
    OP_MINUS = 0x1C,
    OP_MUL = 0x1E,
    OP_PLUS = 0x22,
    OP_PLUS_UCONST = 0x23,
    OP_SHL = 0x24,
    OP_GE = 0x2A,
    OP_LIT0 = 0x30,
    OP_LIT31 = 0x4F,
    OP_BREG0 = 0x70
};

/* If the operation only pushes a value, reads that. */
static bool read_operand(unsigned operation, sm_dwarf_cursor *code, const sm_dwarf_machine *machine,
                         uintptr_t *value)
{
    if (operation >= OP_LIT0 && operation <= OP_LIT31) {
        *value = operation - OP_LIT0;
    } else if (operation >= OP_BREG0 && operation < OP_BREG0 + SM_REGISTER_COUNT) {
        *value = machine->registers[operation - OP_BREG0] + (uintptr_t)sm_dwarf_sleb(code);
    } else if (operation >= OP_CONST1U && operation <= OP_CONST8S) {
        const size_t size = (size_t)1 << (operation - OP_CONST1U) / 2;
        *value =
            operation % 2 ? (uintptr_t)sm_dwarf_signed(code, size) : sm_dwarf_unsigned(code, size);
    } else if (operation == OP_CONSTU) {
        *value = sm_dwarf_uleb(code);
    } else if (operation == OP_CONSTS) {
        *value = (uintptr_t)sm_dwarf_sleb(code);
    } else {
        return false;
    }
    return true;
}

static bool combine(unsigned operation, uintptr_t *left, uintptr_t right)
{
    switch (operation) {
    case OP_DROP:
        return true;
    case OP_AND:
        *left &= right;
        return true;
    case OP_MINUS:
        *left -= right;
        return true;
    case OP_MUL:
        *left *= right;
        return true;
    case OP_PLUS:
        *left += right;
        return true;
    case OP_SHL:
        *left <<= right % 64;
        return true;
    case OP_GE:
        *left = (intptr_t)*left >= (intptr_t)right;
        return true;
    default:
        return false;
    }
}

bool sm_dwarf_evaluate(sm_dwarf_cursor code, const sm_dwarf_machine *machine, uintptr_t *value)
{
    enum { DEEPEST = 8 };
    uintptr_t stack[DEEPEST + 1] = {*value};
    int top = 0;
    while (code.rest.size > 0 && top < DEEPEST) {
        const unsigned operation = (unsigned)sm_dwarf_unsigned(&code, 1);
        if (read_operand(operation, &code, machine, &stack[top + 1])) {
            top++;
        } else if (operation == OP_PLUS_UCONST) {
            stack[top] += sm_dwarf_uleb(&code);
        } else if (operation == OP_DEREF) {
            if (!machine->read(machine->memory, stack[top], &stack[top]))
                return false;
        } else if (top > 0 && combine(operation, &stack[top - 1], stack[top])) {
            top--;
        } else {
            return false;
        }
    }
    *value = stack[top];
    return !code.failed && code.rest.size == 0;
}
