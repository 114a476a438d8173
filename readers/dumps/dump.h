/* A thread dump as it is put together, whichever form it was written in. */
#ifndef SM_READERS_DUMPS_DUMP_H
#define SM_READERS_DUMPS_DUMP_H

#include "readers/dumps/deadlock_report.h"
#include "readers/dumps/frames.h"
#include "readers/reader.h"

typedef struct sm_dump_thread {
    int64_t id; /* SM_UNKNOWN if it has none */
    sm_sighting sighting;
    uint32_t name, state; /* strings of the model */
    uint32_t stack;
    uint32_t wanted;     /* the lock that it waits to take, as one of the dump's `locks`; else 0 */
    uint32_t released;   /* the monitor that it gave up in Object.wait */
    int64_t owner;       /* the id of the thread that has `wanted`, if the dump says so */
    uint32_t owner_name; /* its name, if the dump says only that */
    int64_t native_id;   /* the operating system's, or SM_UNKNOWN */
} sm_dump_thread;

/* Set it up with sm_dump_init. It holds one dump at a time. */
typedef struct sm_dump {
    sm_sink *out;
    sm_frame_parser frames;
    int64_t time; /* SM_UNKNOWN if it has none */
    bool is_zoned;
    int64_t given_time; /* on the sink's clock, in place of `time`; or SM_UNKNOWN */
    uint32_t process;   /* a string that tells its JVM from others, as far as the dump does */
    sm_deadlock_report report;

    SM_ARRAY(sm_dump_thread) threads;
    sm_map thread_ids; /* by `sighting.who` */
    bool is_in_thread; /* the last thread still takes frames */
    sm_strings locks;
    sm_map holders; /* from a lock to the thread that has it */

    int64_t count;                     /* of the dumps that have ended */
    size_t native_threads;             /* how many of the profile's, the last ones, are from here */
    uint32_t clocks[SM_CLOCK_OWN + 1]; /* by kind */
} sm_dump;

void sm_dump_init(sm_dump *dump, sm_sink *out);
/* Notes the number of dumps in the source's facts, and frees it. */
void sm_dump_close(sm_dump *dump);
/* Notes the JVM's version in the source's facts, unless it is empty. */
void sm_dump_note_version(sm_dump *dump, sm_bytes version);

/* `address` is whatever else tells the thread from those of other JVMs, or empty. A thread that
 * the dump already has starts the next dump. */
sm_status sm_dump_start_thread(sm_dump *dump, sm_bytes name, int64_t id, sm_bytes address,
                               sm_error *err);
/* Sets the last thread's state if `word` names one, and says whether it does. */
bool sm_dump_set_state(sm_dump *dump, sm_bytes word);
/* Puts the frames so far on the last thread's stack. Any that follow lie above them. */
void sm_dump_stack_frames(sm_dump *dump);
/* `is_cut` says that its outer frames may be missing. */
void sm_dump_end_thread(sm_dump *dump, bool is_cut);
/* Adds a sample for each thread that has frames, and any deadlocks, and empties the dump. */
sm_status sm_dump_end(sm_dump *dump, sm_error *err);
/* Adds a sample that belongs to no dump and has no time. */
sm_status sm_dump_add_untimed(sm_dump *dump, const sm_dump_thread *thread, sm_error *err);

#endif
