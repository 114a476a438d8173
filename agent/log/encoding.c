#include "agent/log/encoding.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { NUMBER_SIZE = 10 };

static size_t encode(uint64_t value, unsigned char bytes[NUMBER_SIZE])
{
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[size++] = (unsigned char)(value | 0x80);
    bytes[size++] = (unsigned char)value;
    return size;
}

void sm_record_begin(sm_log *log, sm_hpl_record_tag tag)
{
    const unsigned char byte = (unsigned char)tag;
    sm_log_bytes(log, &byte, 1);
    log->fields_at = log->pending_size;
}

/* The length is known only now, so the fields move up to make room for it. */
void sm_record_end(sm_log *log)
{
    unsigned char length[NUMBER_SIZE];
    const size_t fields_size = log->pending_size - log->fields_at;
    const size_t length_size = encode(fields_size, length);
    sm_log_bytes(log, length, length_size);
    if (log->error)
        return;
    unsigned char *fields = log->pending + log->fields_at;
    memmove(fields + length_size, fields, fields_size);
    memcpy(fields, length, length_size);
}

void sm_record_number(sm_log *log, uint64_t value)
{
    unsigned char bytes[NUMBER_SIZE];
    sm_log_bytes(log, bytes, encode(value, bytes));
}

void sm_record_signed(sm_log *log, int64_t value)
{
    const uint64_t doubled = (uint64_t)value << 1;
    sm_record_number(log, value < 0 ? ~doubled : doubled);
}

void sm_record_time(sm_log *log, int64_t epoch_ns)
{
    const int64_t time_us = epoch_ns / SM_MICROSECOND;
    sm_record_signed(log, time_us - log->last_time_us);
    log->last_time_us = time_us;
}

void sm_record_string(sm_log *log, const char *text)
{
    size_t length = text ? strnlen(text, SM_HPL_STRING_MAX) : 0;
    while (length > 0 && ((unsigned char)text[length] & 0xC0) == 0x80)
        length--;
    sm_record_number(log, length);
    sm_log_bytes(log, text, length);
}

void sm_record_fact(sm_log *log, const char *key, const char *value)
{
    sm_record_begin(log, SM_HPL_TAG_FACT);
    sm_record_string(log, key);
    sm_record_string(log, value);
    sm_record_end(log);
}

void sm_record_numeric_fact(sm_log *log, const char *key, int64_t value)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, value);
    sm_record_fact(log, key, text);
}
