/* The flat profile: each symbol's weight by itself and with its callees. */
#ifndef SM_MODEL_VIEW_METHODS_H
#define SM_MODEL_VIEW_METHODS_H

#include "model/view/view.h"

typedef struct sm_method {
    uint32_t symbol; /* of the view */
    int64_t self;
    int64_t total; /* a stack counts once, however often the method recurs in it */
} sm_method;

typedef SM_ARRAY(sm_method) sm_methods;

/* One entry per symbol, in the symbols' order. The caller releases it. */
sm_methods sm_methods_of(const sm_view *view);
/* Sorts by self, then total, both descending, then by name. */
void sm_methods_rank(sm_methods *methods);

#endif
