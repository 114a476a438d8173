/* counters.tsv, which the agent writes beside its log.
 *
 * UTF-8 lines of cells with a TAB between them, shown here as spaces:
 *
 *   #stackmill-counters  1
 *   #jvm_start  2026-03-01T12:00:00.123Z
 *   #pid        4242
 *   #counter    cpu-time  ns     delta  thread
 *   #counter    rss       bytes  gauge  process
 *   uptime_ms  span_ms  tid   cpu-time    rss       role      thread
 *   1040       1040           1630412007  88342528  process
 *   1040       1040     4243  981002113             java      main
 *   1040       1040     4255  601377420             compiler  C2 CompilerThread0
 *   2040       1000           1000731002  -         process
 *
 * Head. The version line comes first, then facts, then the names of the columns. Skip a fact that
 * you do not know, and cells after those that you know. The version changes only when an old
 * reader would get wrong numbers. A recording that is resumed appends a whole new head.
 *
 * Columns. Find them by name. One that no #counter line declares is not a counter.
 *
 * Rows. A row covers the `span_ms` that end at `uptime_ms`, which counts from #jvm_start. Each
 * interval is one row for the whole process, then one for each thread that did anything in it. So
 * a thread without a row counted zero, and idle threads take no room. A process's cell includes
 * its threads' cells: never add the two. It may be above their sum, by the work of threads that
 * ended before they were read, and a little below it, as they are not read at one instant.
 *
 * Values are decimal integers, never negative. They are amounts within the row rather than running
 * totals, which also keeps them within the digits that a spreadsheet preserves. A cell is empty
 * where the counter does not apply, and SM_COUNTERS_MISSING where it could not be read. Neither is
 * zero. A multiplexed count is already scaled.
 *
 * Names of threads and counters have %XX for a byte that is a control character, `%`, `"` or not
 * UTF-8, and for a first or last byte that a spreadsheet would act on. Nothing is quoted.
 *
 * Damage. An interval is written at once, so a killed JVM leaves whole rows. The text columns come
 * last: a row without its role was cut short. A spreadsheet may change the separator, pad lines
 * with empty cells or drop those at the end, and quote cells; none of that changes the meaning. */
#ifndef SM_SCHEMA_COUNTERS_H
#define SM_SCHEMA_COUNTERS_H

#define SM_COUNTERS_FILE "counters.tsv"

#define SM_COUNTERS_MAGIC "#stackmill-counters" /* then the version */
enum { SM_COUNTERS_VERSION = 1 };

/* Facts. */
#define SM_COUNTERS_JVM_START "#jvm_start" /* the wall time of uptime 0: ISO 8601, in UTC */
#define SM_COUNTERS_PID "#pid"             /* in the JVM's own namespace */
#define SM_COUNTERS_COUNTER "#counter"     /* name, unit, kind, scope */

/* Units. A later version may add others. */
#define SM_COUNTERS_NANOSECONDS "ns"
#define SM_COUNTERS_BYTES "bytes"
#define SM_COUNTERS_COUNT "count"

/* Kinds. */
#define SM_COUNTERS_DELTA "delta" /* the amount within the row's span */
#define SM_COUNTERS_GAUGE "gauge" /* the level at its end; in process rows only */

/* Scopes. A counter of either has a value in the process's rows. */
#define SM_COUNTERS_PROCESS "process" /* also the role of those rows */
#define SM_COUNTERS_THREAD "thread"   /* in the threads' rows too; also the column of their names */

/* The other columns. */
#define SM_COUNTERS_UPTIME "uptime_ms"
#define SM_COUNTERS_SPAN "span_ms" /* may be 0 in a recording's last interval */
#define SM_COUNTERS_TID "tid"      /* the kernel's id, which a later thread may get again */
#define SM_COUNTERS_ROLE "role"    /* process, or java, compiler, gc, vm, service, agent, native */

#define SM_COUNTERS_MISSING "-"

#endif
