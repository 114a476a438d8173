/* Glue: JDK and lambda frames that only one side has, and that only pass a call on to code of
 * the application that both have. JDK 21 puts Thread.runWith under every thread, and JFR hides
 * frames that other recorders show. Left in, they would make all that is beneath them new. */
#ifndef SM_ANALYSIS_COMPARE_GLUE_FRAMES_H
#define SM_ANALYSIS_COMPARE_GLUE_FRAMES_H

#include "analysis/compare/diff.h"

/* Whether the JVM made this method only to pass a call on. */
bool sm_is_lambda_glue(const sm_symbol *symbol);
/* For each symbol of a diff that is not reversed, whether it is glue. The caller frees it. */
bool *sm_find_glue(const sm_diff *diff);

#endif
