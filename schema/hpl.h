/* The .hpl log that our agent writes, version 2. docs/hpl.md describes it in full, and
 * schema/hpl1.h has version 1.
 *
 * A log is one or more recordings. Each is SM_HPL_MAGIC, a version byte, and records. A record is a
 * tag byte, the length of its fields as a number, and those fields:
 *
 *   number  7 bits a byte, lowest first; the top bit says that more follow
 *   signed  a number that holds 2n for n >= 0, and -2n - 1 otherwise
 *   string  a number, and that many bytes of modified UTF-8
 *   time    signed microseconds since the recording's previous time, or for its first since 1970
 *
 * A reader skips records and last fields that it does not know, so later ones hold no `time`.
 * Fields that are missing at the end of a record are 0. */
#ifndef SM_SCHEMA_HPL_H
#define SM_SCHEMA_HPL_H

#define SM_HPL_MAGIC "\x89HPL\r\n\x1a"

enum {
    SM_HPL_MAGIC_SIZE = sizeof SM_HPL_MAGIC - 1,
    SM_HPL_VERSION = 2,
    SM_HPL_LOWEST_TAG = 32,      /* those below are version 1's */
    SM_HPL_RECORD_MAX = 1 << 20, /* the length of a record's fields */
    SM_HPL_STRING_MAX = 65535,   /* the JVM's own limit on a name */
    SM_HPL_BCI_NATIVE = -3       /* the line of a native method; in version 1, its bytecode index */
};

/* Frames, texts and stacks are each numbered from 1 in the order of their definitions, which come
 * before their use. 0 is an unknown frame, no text, the empty stack, and an unknown thread. */
typedef enum sm_hpl_record_tag {
    SM_HPL_TAG_FACT = 'F',        /* string key, string value */
    SM_HPL_TAG_THREAD = 'T',      /* id, string name. It comes again when the name changes */
    SM_HPL_TAG_TEXT = 'X',        /* string: the name of a class, a span or a counter */
    SM_HPL_TAG_METHOD = 'M',      /* a frame: strings file, class signature, name, signature */
    SM_HPL_TAG_NAMED_FRAME = 'N', /* a frame: sm_hpl_frame_kind, strings owner and name */
    SM_HPL_TAG_FAILED_WALK = 'W', /* a frame: AsyncGetCallTrace's error code, without its sign */
    /* A stack, then pairs of a frame and a signed line. Each pair is a new stack, whose leaf is
     * called from the stack before it. */
    SM_HPL_TAG_STACKS = 'S',
    SM_HPL_TAG_FORGET_STACKS = 'R', /* stacks are numbered from 1 again */

    /* Samples: time, thread, stack, value, sm_hpl_state, the text of a class signature. */
    SM_HPL_TAG_CPU = 'c',   /* the value counts intervals */
    SM_HPL_TAG_WALL = 'w',  /* the same */
    SM_HPL_TAG_ALLOC = 'a', /* the value is the bytes that the sample stands for */
    SM_HPL_TAG_LIVE = 'l',  /* the same, at the time of the allocation */
    /* The time is the start of a wait, and the value its nanoseconds. Then the thread that held the
     * lock; the number of the open wait that this ends, or 0; and if the value stands for several
     * waits, of which this is a sample, its own nanoseconds. */
    SM_HPL_TAG_LOCK = 'k',
    /* The same for a wait that goes on, with no value. It replaces an open wait of its number. */
    SM_HPL_TAG_OPEN_WAIT = 'o',
    /* The live samples since the last such record replace all earlier ones of the recording. */
    SM_HPL_TAG_LIVE_SET = 'L',

    /* time, thread, the text of its name, nanoseconds; then pairs of a text and a number. */
    SM_HPL_TAG_SPAN = 's',
    /* time, the process's CPU nanoseconds since the recording began, and those of them whose
     * samples may be skewed. At its start, at its end, and about once a second. */
    SM_HPL_TAG_PROGRESS = 'P',
    SM_HPL_TAG_DROPPED = 'D', /* the tag of samples or spans that were lost, and how many */
    SM_HPL_TAG_END = 'E'      /* string: why the recording ended early; empty if it did not */
} sm_hpl_record_tag;

typedef enum sm_hpl_frame_kind {
    SM_HPL_FRAME_MARKER, /* such as [truncated] */
    SM_HPL_FRAME_VM,     /* a stub, or with an owner one of the JVM's threads */
    SM_HPL_FRAME_NATIVE, /* the owner is a library's file name; the name may be empty */
    SM_HPL_FRAME_KERNEL
} sm_hpl_frame_kind;

/* The texts of a span's pairs, besides the names of counters. */
#define SM_HPL_SPAN_CPU "cpu_ns"
#define SM_HPL_SPAN_ALLOCATED "alloc_bytes"

/* In place of a library, the owner of the frame that stands for a whole native thread. */
#define SM_HPL_NATIVE_THREAD "[native]"

/* java.lang.Thread.State. */
typedef enum sm_hpl_state {
    SM_HPL_NO_STATE,
    SM_HPL_RUNNABLE,
    SM_HPL_BLOCKED,
    SM_HPL_WAITING,
    SM_HPL_TIMED_WAITING,
    SM_HPL_STATE_COUNT
} sm_hpl_state;

/* Facts. Both versions have the first six, and in version 2 the interval comes before the events.
 */
#define SM_HPL_KEY_EVENT "event"               /* the events that are recorded, with commas */
#define SM_HPL_KEY_INTERVAL "interval_ns"      /* mean time that a cpu or wall sample stands for */
#define SM_HPL_KEY_JVM_START "jvm_start_ns"    /* epoch time at which the JVM's uptime was 0 */
#define SM_HPL_KEY_JVM_VERSION "jvm_version"   /* java.vm.version */
#define SM_HPL_KEY_PID "pid"                   /* the JVM's process id, in its own namespace */
#define SM_HPL_KEY_ATTACHED "attached"         /* "1" if the agent came into a running JVM */
#define SM_HPL_KEY_MAIN "main"                 /* the main class, or the file name of the jar */
#define SM_HPL_KEY_FLAGS "flags"               /* -X and -XX flags that hold no text, with spaces */
#define SM_HPL_KEY_MAX_HEAP "max_heap_bytes"   /* whether or not a flag set it */
#define SM_HPL_KEY_PROCESSORS "processors"     /* that the process may run on */
#define SM_HPL_KEY_MEMORY_LIMIT "memory_limit" /* the container's, in bytes */
#define SM_HPL_KEY_CPU_LIMIT "cpu_limit"       /* the container's, in thousandths of a processor */
#define SM_HPL_KEY_CPU_TIMER "cpu_timer"       /* "tick" once a thread is sampled only at ticks */
#define SM_HPL_KEY_MISSING "missing"           /* "EVENT: why it is not recorded"; one for each */
/* The EVENT of the `missing` fact of a wall-clock recording whose program has virtual threads. */
#define SM_HPL_WAITING_VIRTUAL_THREADS "wall, for virtual threads"
#define SM_HPL_KEY_COUNTERS_LOST "counters_lost" /* why counters.tsv ends early, or is missing */
/* The first bytes, perhaps none, of the GC log that belongs to this recording; or SM_HPL_NO_GC_LOG.
 */
#define SM_HPL_KEY_GC_LOG "gc_log"
#define SM_HPL_NO_GC_LOG "none"

#endif
