/* Reads DWARF's numbers and expressions from a copy of a library's bytes. Nothing here reads
 * outside the copy, allocates or locks, so all of it is safe in a signal handler, whatever the
 * bytes are. */
#ifndef SM_AGENT_NATIVE_DWARF_H
#define SM_AGENT_NATIVE_DWARF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* DWARF's numbers for the general registers. */
#ifdef __x86_64__
enum { SM_REGISTER_FP = 6, SM_REGISTER_SP = 7, SM_REGISTER_PC = 16, SM_REGISTER_COUNT = 17 };
#else
enum { SM_REGISTER_FP = 29, SM_REGISTER_SP = 31, SM_REGISTER_PC = 32, SM_REGISTER_COUNT = 33 };
#endif

typedef struct sm_dwarf_bytes {
    const unsigned char *data;
    size_t size;
    uintptr_t address; /* where the library has the first of them */
} sm_dwarf_bytes;

/* A read that fails gives 0 and sets `failed`, as do all after it. */
typedef struct sm_dwarf_cursor {
    sm_dwarf_bytes rest;
    bool failed;
} sm_dwarf_cursor;

/* At the copy of what lies at `address`. */
sm_dwarf_cursor sm_dwarf_at(sm_dwarf_bytes bytes, uintptr_t address);

/* Skips `size` bytes, and returns a cursor over just those. */
sm_dwarf_cursor sm_dwarf_block(sm_dwarf_cursor *cursor, uint64_t size);

uint64_t sm_dwarf_unsigned(sm_dwarf_cursor *cursor, size_t size); /* of 1, 2, 4 or 8 bytes */
int64_t sm_dwarf_signed(sm_dwarf_cursor *cursor, size_t size);
uint64_t sm_dwarf_uleb(sm_dwarf_cursor *cursor);
int64_t sm_dwarf_sleb(sm_dwarf_cursor *cursor);

/* A pointer in a DW_EH_PE encoding: absolute, or relative to its own place. */
uintptr_t sm_dwarf_pointer(sm_dwarf_cursor *cursor, unsigned encoding);

/* What an expression may look at. `read` returns false if it cannot read the word. */
typedef struct sm_dwarf_machine {
    uintptr_t registers[SM_REGISTER_COUNT];
    bool (*read)(void *memory, uintptr_t address, uintptr_t *value);
    void *memory;
} sm_dwarf_machine;

/* Runs an expression on a stack that holds `*value`, and leaves the result there. It knows the
 * operations with which PLT entries, signal frames and realigned stacks are described. */
bool sm_dwarf_evaluate(sm_dwarf_cursor code, const sm_dwarf_machine *machine, uintptr_t *value);

#endif
