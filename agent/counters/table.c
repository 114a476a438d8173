#include "agent/counters/table.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "agent/log/modified_utf8.h"
#include "schema/counters.h"

enum { NAME_LIMIT = 1024 };

SM_PRINTF(2, 3) static void add(sm_log *file, const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    sm_log_bytes(file, text, strlen(text));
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
        char plain[SM_CHARACTER_SIZE];
        const size_t wide = sm_wide_character(at, plain);
        if (wide > 0)
            sm_log_bytes(file, plain, strlen(plain));
        else if (needs_escape(at, at == start))
            add(file, "%%%02X", *at);
        else
            sm_log_bytes(file, at, 1);
        at += wide > 0 ? wide : 1;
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
