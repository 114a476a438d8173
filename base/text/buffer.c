#include "base/text/buffer.h"

#include "base/memory.h"

#include <stdio.h>

void sm_buffer_grow(sm_buffer *buffer, size_t more)
{
    if (more > SIZE_MAX / 2)
        sm_out_of_memory();
    buffer->data = sm_grow(buffer->data, &buffer->capacity, buffer->size + more + 1, 1);
}

void sm_buffer_add_int(sm_buffer *buffer, int64_t value)
{
    char digits[20];
    size_t at = sizeof digits;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do {
        digits[--at] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    if (value < 0)
        digits[--at] = '-';
    sm_buffer_add(buffer, (sm_bytes){digits + at, sizeof digits - at});
}

void sm_buffer_add_replacing(sm_buffer *buffer, sm_bytes text, char from, char to)
{
    char *room = sm_buffer_room(buffer, text.size);
    for (size_t i = 0; i < text.size; i++)
        room[i] = text.data[i] == from ? to : text.data[i];
    buffer->size += text.size;
}

void sm_buffer_vprintf(sm_buffer *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char *room = sm_buffer_room(buffer, 64);
    const size_t space = buffer->capacity - buffer->size;
    const int needed = vsnprintf(room, space, format, arguments);
    if (needed < 0)
        sm_out_of_memory();
    if ((size_t)needed >= space)
        vsnprintf(sm_buffer_room(buffer, (size_t)needed), (size_t)needed + 1, format, again);
    va_end(again);
    buffer->size += (size_t)needed;
}

void sm_buffer_printf(sm_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sm_buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

void sm_buffer_free(sm_buffer *buffer)
{
    free(buffer->data);
    *buffer = (sm_buffer){0};
}
