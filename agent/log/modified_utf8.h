/* The JVM's modified UTF-8, which spells a character past U+FFFF as two surrogates. */
#ifndef SM_AGENT_LOG_MODIFIED_UTF8_H
#define SM_AGENT_LOG_MODIFIED_UTF8_H

#include "agent/system.h"

enum { SM_CHARACTER_SIZE = 5 };

/* Sets `plain` to the character that starts the string `at`, in true UTF-8, and returns the bytes
 * that it takes there. Returns 0 for ASCII, and for a byte that starts no valid character. */
size_t sm_wide_character(const unsigned char *at, char plain[SM_CHARACTER_SIZE]);

#endif
