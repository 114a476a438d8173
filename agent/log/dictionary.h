/* Numbers a recording's frames, texts and stacks, and defines each in the log when it is new.
 *
 * Memory is bounded: a table that is full is emptied, and what comes again is defined again. The
 * numbers of frames and texts stay good for the whole recording, so a caller may keep them. That of
 * a stack is good until the next stack is asked for. For the agent's own thread. */
#ifndef SM_AGENT_LOG_DICTIONARY_H
#define SM_AGENT_LOG_DICTIONARY_H

#include "agent/hotspot/methods.h"
#include "agent/log/encoding.h"

enum { SM_DICTIONARY_STACKS = 1 << 18 };

typedef struct sm_log_frame {
    uint32_t frame; /* 0 if unknown */
    int32_t line;   /* 0 if unknown, or SM_HPL_BCI_NATIVE */
} sm_log_frame;

/* False if there is no memory. `log` must outlast it. */
bool sm_dictionary_start(sm_log *log);
void sm_dictionary_stop(void);

/* Always a new frame: the caller remembers it with the method. */
uint32_t sm_dictionary_method(const sm_method_names *method);

/* A frame that is no Java method. schema/hpl.h says what `owner` is for each kind. */
uint32_t sm_dictionary_named_frame(sm_hpl_frame_kind kind, const char *owner, const char *name);

/* `code` is zero or less, as AsyncGetCallTrace gives it. */
uint32_t sm_dictionary_failed_walk(int code);

/* 0 for NULL. */
uint32_t sm_dictionary_text(const char *text);

/* `frames` are leaf first, and fewer than SM_DICTIONARY_STACKS. */
uint32_t sm_dictionary_stack(const sm_log_frame *frames, size_t count);

#endif
