/* Growable text or bytes. Empty when zeroed; set `size` to 0 to use it again. */
#ifndef SM_BASE_TEXT_BUFFER_H
#define SM_BASE_TEXT_BUFFER_H

#include "base/text/bytes.h"

#include <stdarg.h>

typedef struct sm_buffer {
    char *data;
    size_t size;
    size_t capacity;
} sm_buffer;

void sm_buffer_grow(sm_buffer *buffer, size_t more);

/* Makes room for `more` bytes and a NUL, and returns where they go. The caller adds to `size`. */
static inline char *sm_buffer_room(sm_buffer *buffer, size_t more)
{
    if (!buffer->data || more >= buffer->capacity - buffer->size)
        sm_buffer_grow(buffer, more);
    return buffer->data + buffer->size;
}

static inline void sm_buffer_add(sm_buffer *buffer, sm_bytes text)
{
    if (text.size > 0)
        memcpy(sm_buffer_room(buffer, text.size), text.data, text.size);
    buffer->size += text.size;
}

static inline void sm_buffer_add_text(sm_buffer *buffer, const char *text)
{
    sm_buffer_add(buffer, sm_bytes_of(text));
}

static inline void sm_buffer_add_char(sm_buffer *buffer, char c)
{
    *sm_buffer_room(buffer, 1) = c;
    buffer->size++;
}

/* These last until the buffer next changes. */
static inline sm_bytes sm_buffer_bytes(const sm_buffer *buffer)
{
    return (sm_bytes){buffer->data ? buffer->data : "", buffer->size};
}

static inline const char *sm_buffer_text(sm_buffer *buffer)
{
    *sm_buffer_room(buffer, 0) = '\0';
    return buffer->data;
}

void sm_buffer_add_int(sm_buffer *buffer, int64_t value);
/* Adds `text` with each `from` turned into `to`. */
void sm_buffer_add_replacing(sm_buffer *buffer, sm_bytes text, char from, char to);
void sm_buffer_printf(sm_buffer *buffer, const char *format, ...) SM_PRINTF(2, 3);
void sm_buffer_vprintf(sm_buffer *buffer, const char *format, va_list arguments) SM_PRINTF(2, 0);
void sm_buffer_free(sm_buffer *buffer);

#endif
