/* Lists of well-known methods, as tables of rules spell them. */
#ifndef SM_MODEL_NAMES_METHOD_LISTS_H
#define SM_MODEL_NAMES_METHOD_LISTS_H

#include "model/stacks.h"

/* Whether a Java method is in a list that NULL ends. An entry is "Class.method". The class may
 * have its package or not, and a method that ends in * is a prefix. "package.*" is all that lies
 * beneath that package. */
bool sm_method_is_listed(const sm_stacks *stacks, const sm_function *function,
                         const char *const *list);

#endif
