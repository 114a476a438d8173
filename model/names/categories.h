/* Whose code a frame is: the application's, a library's, the JDK's, or no Java at all. */
#ifndef SM_MODEL_NAMES_CATEGORIES_H
#define SM_MODEL_NAMES_CATEGORIES_H

#include "model/stacks.h"

/* What a flame graph's colours tell apart. writers/web/flame/frames.js has the same numbers. */
typedef enum sm_category {
    SM_CATEGORY_OTHER,
    SM_CATEGORY_APPLICATION,
    SM_CATEGORY_LIBRARY,
    SM_CATEGORY_JDK,
    SM_CATEGORY_NATIVE,
    SM_CATEGORY_KERNEL,
    SM_CATEGORY_VM,
    SM_CATEGORY_MARKER,
    SM_CATEGORY_FAILED,
    SM_CATEGORY_THREAD,
    SM_CATEGORY_COUNT
} sm_category;

/* A Java method is the application's unless its package is the JDK's or a well-known library's.
 * A native method counts as native code. */
sm_category sm_frame_category(const sm_stacks *stacks, const sm_frame *frame);

/* The same where the user may have named the application's `packages`. If there are any, they are
 * the application, whoever wrote them, and nothing else is. `packages` may be NULL. */
sm_category sm_frame_category_in(const sm_stacks *stacks, const sm_frame *frame,
                                 const sm_texts *packages);

/* The same for a dotted class name. */
sm_category sm_class_category(sm_bytes name, const sm_texts *packages);

/* Whether this is code that the user can change. A view's symbols say it by their category. */
static inline bool sm_frame_is_application(const sm_stacks *stacks, const sm_frame *frame,
                                           const sm_texts *packages)
{
    return sm_frame_category_in(stacks, frame, packages) == SM_CATEGORY_APPLICATION;
}

static inline bool sm_category_is_java(sm_category category)
{
    return category == SM_CATEGORY_APPLICATION || category == SM_CATEGORY_LIBRARY ||
           category == SM_CATEGORY_JDK;
}

#endif
