#include "agent/counters/table.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "schema/counters.h"

enum { NAME_LIMIT = 1024 };

__attribute__((format(printf, 2, 3))) static void add(sm_log *file, const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    sm_log_bytes(file, text, strlen(text));
}

/* The size of the sequence at `at`, which may encode a surrogate; 0 if it is malformed. */
static size_t decode(const unsigned char *at, uint32_t *character)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const size_t size = *at >= 0xF5 ? 0 : *at >= 0xF0 ? 4 : *at >= 0xE0 ? 3 : *at >= 0xC0 ? 2 : 0;
    *character = *at & (0x7Fu >> size);
    for (size_t i = 1; i < size; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return 0;
        *character = *character << 6 | (at[i] & 0x3Fu);
    }
    return *character >= least[size] && *character <= 0x10FFFF ? size : 0;
}

/* Adds the character beyond ASCII that is at `at`. Returns the bytes taken, or 0 if none is. */
static size_t add_wide(sm_log *file, const unsigned char *at)
{
    uint32_t high, low;
    const size_t size = decode(at, &high);
    if (high >> 11 != 0xD800 >> 11) {
        sm_log_bytes(file, at, size);
        return size;
    }
    /* The JVM writes a character beyond 16 bits as two surrogates. */
    if (size != 3 || high >= 0xDC00 || decode(at + 3, &low) != 3 || low >> 10 != 0xDC00 >> 10)
        return 0;
    const uint32_t whole = 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF));
    sm_log_tag(file, (int)(0xF0 | whole >> 18));
    for (int shift = 12; shift >= 0; shift -= 6)
        sm_log_tag(file, (int)(0x80 | (whole >> shift & 0x3F)));
    return 6;
}

static bool needs_escape(const unsigned char *at, bool is_first)
{
    return *at < ' ' || *at >= 0x7F || *at == '%' || *at == '"' || (*at == ' ' && !at[1]) ||
           (is_first && strchr("=+-@'#. 0123456789", *at));
}

void sm_counter_table_name(sm_log *file, const char *name)
{
    const unsigned char *start = (const unsigned char *)name;
    for (const unsigned char *at = start; *at && at - start < NAME_LIMIT;) {
        const size_t wide = *at >= 0x80 ? add_wide(file, at) : 0;
        if (wide > 0)
            at += wide;
        else if (needs_escape(at, at == start))
            add(file, "%%%02X", *at++);
        else
            sm_log_tag(file, *at++);
    }
}

void sm_counter_table_head(sm_log *file, int64_t jvm_start_ns, const sm_counter *counters,
                           size_t count)
{
    char date[SM_DATE_SIZE];
    add(file, SM_COUNTERS_MAGIC "\t%d\n", SM_COUNTERS_VERSION);
    add(file, SM_COUNTERS_JVM_START "\t%sZ\n", sm_utc_date(jvm_start_ns, date));
    add(file, SM_COUNTERS_PID "\t%d\n", (int)getpid());
    for (const sm_counter *counter = counters; counter < counters + count; counter++) {
        add(file, SM_COUNTERS_COUNTER "\t");
        sm_counter_table_name(file, counter->name);
        add(file, "\t%s\t%s\t%s\n", counter->type.unit,
            counter->type.is_gauge ? SM_COUNTERS_GAUGE : SM_COUNTERS_DELTA,
            counter->per_thread ? SM_COUNTERS_THREAD : SM_COUNTERS_PROCESS);
    }
    add(file, SM_COUNTERS_UPTIME "\t" SM_COUNTERS_SPAN "\t" SM_COUNTERS_TID "\t");
    for (size_t i = 0; i < count; i++) {
        sm_counter_table_name(file, counters[i].name);
        add(file, "\t");
    }
    add(file, SM_COUNTERS_ROLE "\t" SM_COUNTERS_THREAD "\n");
}

void sm_counter_table_row(sm_log *file, const sm_counter_row *row, const sm_counter *counters,
                          size_t count)
{
    add(file, "%" PRId64 "\t%" PRId64 "\t", row->uptime_ms, row->span_ms);
    if (row->tid)
        add(file, "%d", row->tid);
    for (size_t i = 0; i < count; i++) {
        if (row->tid && !counters[i].per_thread)
            add(file, "\t");
        else if (row->values[i] < 0)
            add(file, "\t" SM_COUNTERS_MISSING);
        else
            add(file, "\t%" PRId64, row->values[i]);
    }
    add(file, "\t%s\t", row->role);
    sm_counter_table_name(file, row->thread);
    add(file, "\n");
}
