/* A thread dump's order, from the side of each thread's header on which its lines stand. */
#ifndef SM_READERS_DUMPS_ORDER_H
#define SM_READERS_DUMPS_ORDER_H

#include "base/text/bytes.h"

bool sm_dump_is_newest_first(sm_bytes head);

#endif
