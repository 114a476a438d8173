/* Inputs that hold the same data, which would otherwise double a total in silence. */
#ifndef SM_READERS_REPEATS_H
#define SM_READERS_REPEATS_H

#include "model/profile.h"

/* Warns of a file that was read twice, and of one that lay in a folder or archive beside the file
 * that it seems to be converted from. */
void sm_warn_of_repeats(sm_profile *profile);

#endif
