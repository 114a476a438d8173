/* Strings, functions, frames and the prefix tree of stacks, all interned to 32-bit ids. */
#ifndef SM_MODEL_STACKS_H
#define SM_MODEL_STACKS_H

#include "base/intern.h"
#include "base/text/buffer.h"

/* What a function is. */
typedef enum sm_code {
    SM_CODE_OTHER, /* of an unknown language, or no code at all, such as a GC phase */
    SM_CODE_JAVA,
    SM_CODE_NATIVE,
    SM_CODE_KERNEL,
    SM_CODE_VM,     /* the JVM's own code or threads */
    SM_CODE_MARKER, /* [truncated], [unknown] */
    SM_CODE_FAILED, /* stands for a failed stack walk; a stack that holds one is unattributed */
    SM_CODE_THREAD, /* a root that the input gave a stack, to name its thread */
    SM_CODE_COUNT
} sm_code;

/* How a frame was running. Frames that differ only in this are one box. */
typedef enum sm_kind {
    SM_KIND_UNKNOWN,
    SM_KIND_INTERPRETED,
    SM_KIND_C1,
    SM_KIND_COMPILED,
    SM_KIND_INLINED,
    SM_KIND_NATIVE, /* a Java method declared native */
} sm_kind;

/* It reads `owner.name`, or `name` without an owner. All but `code` are string ids. */
typedef struct sm_function {
    uint32_t owner; /* a dotted class name */
    uint32_t name;
    uint32_t signature; /* a JVM descriptor */
    uint32_t file;
    uint32_t code; /* an sm_code */
} sm_function;

typedef struct sm_frame {
    uint32_t function;
    int32_t line;  /* 0 if unknown */
    uint32_t kind; /* an sm_kind */
} sm_frame;

/* A stack is the id of its leaf's node. Parents come before their children. */
typedef struct sm_node {
    uint32_t parent;
    uint32_t frame;
    uint32_t first_child; /* most nodes have one, which then needs no hashing; 0 if none */
} sm_node;

/* The empty stack. It has no frame. */
#define SM_ROOT 0u

typedef struct sm_stacks {
    sm_strings strings;
    SM_ARRAY(sm_function) functions;
    SM_ARRAY(sm_frame) frames;
    SM_ARRAY(sm_node) nodes;
    bool overflowed; /* SM_LIMIT_NODES was reached, and later paths end in [truncated] */
    sm_index function_index, frame_index, node_index;
    sm_buffer scratch;
} sm_stacks;

void sm_stacks_init(sm_stacks *stacks);
void sm_stacks_free(sm_stacks *stacks);

/* Interns text from an input, made valid UTF-8. Every string of the model comes through here. */
uint32_t sm_stacks_string(sm_stacks *stacks, sm_bytes text);

static inline sm_bytes sm_stacks_text(const sm_stacks *stacks, uint32_t string)
{
    return sm_string(&stacks->strings, string);
}

uint32_t sm_stacks_function(sm_stacks *stacks, sm_function function);
/* A function with a name and nothing else. */
uint32_t sm_stacks_plain_function(sm_stacks *stacks, sm_bytes name, sm_code code);
/* Interns a class name that has dots or slashes, with dots. */
uint32_t sm_stacks_class(sm_stacks *stacks, sm_bytes name);
/* `owner` is a class name with dots or slashes. `signature` and `file` may be empty. */
uint32_t sm_stacks_java_function(sm_stacks *stacks, sm_bytes owner, sm_bytes name,
                                 sm_bytes signature, sm_bytes file);

/* A function of its own that reads [unknown] until, if ever, sm_stacks_define says what it is. */
uint32_t sm_stacks_undefined_function(sm_stacks *stacks);
void sm_stacks_define(sm_stacks *stacks, uint32_t undefined, uint32_t function);

/* A line of zero or less is unknown. */
uint32_t sm_stacks_frame(sm_stacks *stacks, uint32_t function, int64_t line, sm_kind kind);
/* The frame of sm_stacks_plain_function. */
uint32_t sm_stacks_plain_frame(sm_stacks *stacks, sm_bytes name, sm_code code);
/* The stack [unknown], for what came with none. */
uint32_t sm_stacks_unknown(sm_stacks *stacks);
/* The frame that marks the cut end of a stack. */
uint32_t sm_stacks_truncated_frame(sm_stacks *stacks);

/* The stack `parent` with `frame` called from its leaf. */
uint32_t sm_stacks_child(sm_stacks *stacks, uint32_t parent, uint32_t frame);

/* The leaf function of a stack other than SM_ROOT. */
static inline const sm_function *sm_stacks_leaf(const sm_stacks *stacks, uint32_t stack)
{
    const sm_frame *frame = &stacks->frames.items[stacks->nodes.items[stack].frame];
    return &stacks->functions.items[frame->function];
}

#endif
