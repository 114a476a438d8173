/* The two halves of the target for the small parsers around a running JVM. Each gives the input to
 * all of its parsers, touches no file or socket, and returns whether one of them took it. */
#ifndef SM_TESTS_FUZZ_TEXTS_H
#define SM_TESTS_FUZZ_TEXTS_H

#include "base/text/bytes.h"

bool sm_fuzz_agent_texts(sm_bytes input);
bool sm_fuzz_cli_texts(sm_bytes input);

#endif
