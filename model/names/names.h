/* How a frame reads. */
#ifndef SM_MODEL_NAMES_NAMES_H
#define SM_MODEL_NAMES_NAMES_H

#include "model/names/categories.h"

/* All false gives `package.Class.method`. */
typedef struct sm_naming {
    bool lines;                  /* add ":line" */
    bool signatures;             /* add the parameter types */
    bool simple;                 /* drop packages */
    bool normalised;             /* drop what differs from run to run in generated classes' names */
    bool no_folders;             /* drop those of an absolute path, such as a native library's */
    bool folds_libraries;        /* in a view; see model/view/folding.h */
    const sm_texts *application; /* the packages that --app names; may be NULL */
} sm_naming;

void sm_add_frame_name(sm_buffer *out, const sm_stacks *stacks, const sm_frame *frame,
                       sm_naming naming);
/* The same for the leaf of a stack other than SM_ROOT. */
void sm_add_leaf_name(sm_buffer *out, const sm_stacks *stacks, uint32_t stack, sm_naming naming);

/* Adds a method's descriptor as the JVM spells it. Only `no_folders` applies. */
void sm_add_descriptor(sm_buffer *out, sm_bytes descriptor, sm_naming naming);
/* Adds the JVM's name of a class as Java spells it, "byte[]" for "[B", less a script's folders. */
void sm_add_class_name(sm_buffer *out, sm_bytes name);
/* Adds a dotted class name without the parts that differ from run to run. */
void sm_add_normalised_class(sm_buffer *out, sm_bytes name);

#endif
