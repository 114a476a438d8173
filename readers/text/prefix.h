/* Matching a log collector's prefix. In a pattern, these stand for:
 *
 *   %d  an ISO 8601 time with a zone     %w  a name: letters, digits and _-./@
 *   %z  the same, in zone Z              %f  a name with a slash, or an EC2 instance's
 *   %t  a time of day                    %k  the name of a Kubernetes pod, before its container's
 *   %n  a number                         %c  any text but a tab
 *   %s  one or more spaces               %p  a container's stream, and F or P for full or partial
 *
 * A space at the pattern's end also matches the end of the line. */
#ifndef SM_READERS_TEXT_PREFIX_H
#define SM_READERS_TEXT_PREFIX_H

#include "readers/text/wrappings.h"

/* Takes the prefix off the entry's text, and adds what it tells. False, with no change, if the text
 * does not start so. */
bool sm_take_prefix(const char *pattern, sm_entry *entry);

/* False if the text cannot start with any prefix. It is far quicker than trying each. */
bool sm_may_have_prefix(sm_bytes text);

#endif
