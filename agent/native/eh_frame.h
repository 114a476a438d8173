/* Finds in a library's .eh_frame where, at one instruction, its caller's registers are. Safe in a
 * signal handler, whatever the bytes are. */
#ifndef SM_AGENT_NATIVE_EH_FRAME_H
#define SM_AGENT_NATIVE_EH_FRAME_H

#include "agent/native/dwarf.h"

typedef struct sm_eh_frame {
    sm_dwarf_bytes index;   /* .eh_frame_hdr, which lists the functions in order */
    sm_dwarf_bytes entries; /* .eh_frame */
} sm_eh_frame;

/* The CFA, or canonical frame address, is the caller's stack pointer. */
typedef enum sm_rule_kind {
    SM_RULE_SAME,
    SM_RULE_UNDEFINED,
    SM_RULE_AT_OFFSET,     /* saved at the CFA plus `value` */
    SM_RULE_IS_OFFSET,     /* the CFA plus `value` */
    SM_RULE_IN_REGISTER,   /* the register of number `value` */
    SM_RULE_AT_EXPRESSION, /* saved at what an expression gives: see sm_eh_frame_expression */
    SM_RULE_IS_EXPRESSION
} sm_rule_kind;

typedef struct sm_rule {
    sm_rule_kind kind;
    int32_t value;
} sm_rule;

typedef struct sm_frame_rules {
    sm_rule cfa;        /* SM_RULE_IN_REGISTER or SM_RULE_IS_EXPRESSION */
    int32_t cfa_offset; /* to add to that register */
    sm_rule registers[SM_REGISTER_COUNT];
    int return_register;
    bool is_signal_frame; /* the "caller" was interrupted, and is not in a call */
} sm_frame_rules;

/* From the index alone: where the first of the entries starts, and where the last one does. */
bool sm_eh_frame_locate(sm_dwarf_bytes index, uintptr_t *first, uintptr_t *last);

/* False if nothing describes the instruction at `pc`, or the description is not understood. */
bool sm_eh_frame_rules(const sm_eh_frame *table, uintptr_t pc, sm_frame_rules *rules);

sm_dwarf_cursor sm_eh_frame_expression(const sm_eh_frame *table, sm_rule rule);

#endif
