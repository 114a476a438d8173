/* Fuzz targets for what users write themselves. Each returns whether the input was taken. */
#ifndef SM_TESTS_FUZZ_SETTINGS_H
#define SM_TESTS_FUZZ_SETTINGS_H

#include "base/text/bytes.h"

/* A rules file of `check`, and through it the values of most options. */
bool sm_fuzz_rules(sm_bytes input);
bool sm_fuzz_agent_options(sm_bytes input);

#endif
