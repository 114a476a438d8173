/* A profile's headlines: its own figures, and those of the reports among its inputs. */
#ifndef SM_ANALYSIS_COMPARE_HEADLINES_H
#define SM_ANALYSIS_COMPARE_HEADLINES_H

#include "model/profile.h"

/* The caller releases it. */
sm_headlines sm_headlines_of(const sm_profile *profile);

#endif
