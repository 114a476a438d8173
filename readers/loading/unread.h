/* Kinds of file that we know and do not read, so that each is refused by its name. */
#ifndef SM_READERS_LOADING_UNREAD_H
#define SM_READERS_LOADING_UNREAD_H

#include "base/text/bytes.h"

/* Why a file that starts so is not read, if its magic number tells; else NULL. A literal. */
const char *sm_unread_by_magic(sm_bytes head);
/* The same for a file in which no reader found anything. Never NULL. */
const char *sm_why_unread(sm_bytes head);

#endif
