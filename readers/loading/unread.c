#include "readers/loading/unread.h"

#define NOT_READ(kind, remedy) "it is " kind ", which is not read; " remedy

static const char old_jfr[] = NOT_READ("a recording in JFR format 0.9, of Oracle's JDK 7 or 8",
                                       "record with OpenJDK 8u272 or later");
static const char heap_dump[] =
    NOT_READ("a heap dump", "open it in a heap analyser, such as Eclipse MAT");
static const char old_pprof[] =
    NOT_READ("a profile in one of pprof's old formats", "convert it with 'pprof -proto'");
static const char jrockit[] =
    NOT_READ("JRockit's output", "only that of HotSpot, OpenJ9 and GraalVM is");

/* clang-format off */
#define MAGIC(literal, reason) {{literal, sizeof(literal) - 1}, reason}
/* clang-format on */

static const struct {
    sm_bytes start;
    const char *reason;
} kinds[] = {
    MAGIC("FLR\0\0\0\0\x09", old_jfr),
    MAGIC("JAVA PROFILE 1.0.1, ", NOT_READ("the HPROF agent's text", "use 'stackmill record'")),
    MAGIC("JAVA PROFILE 1.0.", heap_dump),
    MAGIC("\0\x12portable heap dump", heap_dump),
    MAGIC("heap profile: ", old_pprof),
    MAGIC("goroutine profile: total ", old_pprof),
    MAGIC("threadcreate profile: total ", old_pprof),
    MAGIC("--- heapz ", old_pprof),
    MAGIC("--- contention", old_pprof),
    MAGIC("--- mutex:", old_pprof),
    MAGIC("--- threadz ", old_pprof),
    MAGIC("--- symbol\n", old_pprof),
    /* gperftools' CPU profile starts with the words 0, 3 and 0, in the machine's size and order. */
    MAGIC("\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0\0\0\0\0", old_pprof),
    MAGIC("\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\3\0\0\0\0", old_pprof),
    MAGIC("\0\0\0\0\3\0\0\0\0\0\0\0", old_pprof),
    MAGIC("\0\0\0\0\0\0\0\3\0\0\0\0", old_pprof),
    MAGIC("PERFILE2", NOT_READ("perf's binary recording", "give the output of 'perf script'")),
    MAGIC("nBpRoFiLeR", NOT_READ("a snapshot of VisualVM or NetBeans", "record with JFR")),
    MAGIC("7z\xBC\xAF\x27\x1C", NOT_READ("a 7z archive", "unpack it first")),
    MAGIC("Rar!\x1A\x07", NOT_READ("a RAR archive", "unpack it first")),
};

const char *sm_unread_by_magic(sm_bytes head)
{
    for (size_t i = 0; i < SM_COUNT_OF(kinds); i++) {
        if (sm_bytes_equal(sm_bytes_head(head, kinds[i].start.size), kinds[i].start))
            return kinds[i].reason;
    }
    return NULL;
}

const char *sm_why_unread(sm_bytes head)
{
    enum { FIRST_LINES = 512 };
    static const char *const signs_of_jrockit[] = {"[memory ]", " JRockit(R) ", NULL};
    if (head.size == 0)
        return "the file is empty";
    if (sm_bytes_contains_any(head, signs_of_jrockit))
        return jrockit;
    if (sm_bytes_find_char(sm_bytes_head(head, 2), '\0') != SM_NOT_FOUND ||
        sm_bytes_contains(sm_bytes_head(head, FIRST_LINES), "\n\xFF\xFE"))
        return "its format is not one that is known (UTF-16 needs a byte order mark, at the start)";
    return "its format is not one that is known";
}
