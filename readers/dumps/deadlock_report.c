#include "readers/dumps/deadlock_report.h"

#include "base/text/buffer.h"

/* From any of
 *   waiting to lock monitor 0x7f (object 0xfc, a java.lang.Object),
 *   waiting to lock Monitor@0x7f (Object@0xfc, a java/lang/Object),
 *   waiting for ownable synchronizer 0xfc, (a java.util.concurrent.locks.ReentrantLock$Sync), */
static const char *name_lock(sm_arena *texts, sm_bytes line)
{
    const size_t object = sm_bytes_find(line, "bject");
    sm_bytes rest = sm_bytes_from(line, object < sm_bytes_find_char(line, ',') ? object : 0);
    rest = sm_bytes_from(rest, sm_bytes_find(rest, "0x"));
    const sm_bytes address = sm_bytes_take_until(&rest, ',');
    rest = sm_bytes_trim(rest);
    sm_bytes_skip(&rest, "(");
    const sm_bytes type = sm_bytes_take_until(&rest, ')');
    if (address.size == 0)
        return "a lock";
    sm_buffer name = {0};
    sm_buffer_printf(&name, "<%.*s>%s", SM_SHOW(address), type.size > 0 ? " (" : "");
    sm_buffer_add_replacing(&name, type, '/', '.');
    sm_buffer_add_text(&name, type.size > 0 ? ")" : "");
    const char *kept = sm_arena_copy(texts, sm_buffer_bytes(&name));
    sm_buffer_free(&name);
    return kept;
}

void sm_deadlock_report_read(sm_deadlock_report *report, sm_bytes line)
{
    if (sm_bytes_starts(line, "Java stack information") || sm_bytes_starts(line, "Found ")) {
        report->is_open = sm_bytes_starts(line, "Found one Java-level deadlock");
        report->has_list = false;
    } else if (!report->is_open) {
        return;
    } else if (sm_bytes_ends(line, "\":") && line.size >= 3 && sm_bytes_skip(&line, "\"")) {
        line.size -= 2;
        SM_PUSH(&report->waits, (sm_reported_wait){sm_arena_copy(&report->texts, line), "a lock",
                                                   NULL, !report->has_list});
        report->has_list = true;
    } else if (report->has_list && sm_bytes_starts(line, "waiting ")) {
        SM_LAST(&report->waits).lock = name_lock(&report->texts, line);
    } else if (report->has_list && sm_bytes_contains(line, "which is held by \"") &&
               sm_bytes_drop(&line, "\"")) {
        sm_bytes_take_until(&line, '"');
        SM_LAST(&report->waits).holder = sm_arena_copy(&report->texts, line);
    }
}

void sm_deadlock_report_free(sm_deadlock_report *report)
{
    SM_RELEASE(&report->waits);
    sm_arena_free(&report->texts);
    *report = (sm_deadlock_report){0};
}
