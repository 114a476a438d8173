/* What the damage to each input may have cost. */
#ifndef SM_ANALYSIS_INPUTS_DAMAGE_H
#define SM_ANALYSIS_INPUTS_DAMAGE_H

#include "model/profile.h"

/* Gives each damaged source a loss, which bears on the kinds of data that the source holds. */
void sm_weigh_damage(sm_profile *profile);

#endif
