/* --fold-libraries: what the application calls counts as the application's own.
 *
 * Beyond a stack's first application frame, only the application's frames stay, and markers such
 * as [unknown]. Frames before it have no caller to fold into, so they stay too.
 * writers/web/flame/folding.js does the same on a page. */
#ifndef SM_MODEL_VIEW_FOLDING_H
#define SM_MODEL_VIEW_FOLDING_H

#include "model/names/names.h"

/* By stack: the longest stack that it starts with whose leaf is not folded, which may be itself.
 * The caller frees it. */
uint32_t *sm_fold_stacks(const sm_stacks *stacks, const sm_texts *application);

#endif
