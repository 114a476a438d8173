#include "base/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

SM_PRINTF(2, 0) static void append(sm_error *err, const char *format, va_list arguments)
{
    const size_t used = strlen(err->message);
    vsnprintf(err->message + used, sizeof err->message - used, format, arguments);
}

void sm_error_append(sm_error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(err, format, arguments);
    va_end(arguments);
}

void sm_error_set(sm_error *err, sm_status status, sm_position where, const char *format, ...)
{
    err->status = status;
    err->message[0] = '\0';
    if (where.file)
        sm_error_append(err, "%.1000s: ", where.file);
    err->cause_at = strlen(err->message);
    if (where.line > 0)
        sm_error_append(err, "line %" PRId64 ": ", where.line);
    else if (where.offset >= 0)
        sm_error_append(err, "byte %" PRId64 ": ", where.offset);
    va_list arguments;
    va_start(arguments, format);
    append(err, format, arguments);
    va_end(arguments);
}
