/* JVMs: the processes that the inputs come from.
 *
 * A reader notes what its input tells of the JVM, in any order:
 *
 *     sm_sink_jvm(sink)->pid = pid;
 *     sm_jvm_set_main(profile, sm_sink_jvm(sink), command);
 *
 * Once all is read, the notes that several inputs made of one JVM become one entry. */
#ifndef SM_MODEL_INPUTS_JVMS_H
#define SM_MODEL_INPUTS_JVMS_H

#include "base/arena.h"
#include "base/memory.h"

/* What no input tells is SM_UNKNOWN or NULL. The texts last as long as the profile. */
typedef struct sm_jvm {
    int64_t pid;
    int64_t start;          /* in wall time; by default the `jvm_start` of its clock */
    int64_t uptime_start;   /* when its uptime was 0, if that is known to be before `start` */
    const char *main_class; /* or a jar's name, with no folder and no arguments */
    const char *version;    /* such as "21.0.2+13" */
    sm_texts flags;         /* tuning flags, in the order given */
    int64_t processors;     /* that the JVM sees */
    int64_t cpu_quota;      /* its container's, in thousandths of a processor */
    int64_t memory_limit;   /* its container's, in bytes */
    int64_t heap_limit;     /* in bytes */
    uint32_t source;        /* the first input that tells of it */
    bool is_left_out;       /* --jvm chose others */
} sm_jvm;

typedef SM_ARRAY(sm_jvm) sm_jvms;

struct sm_profile;

/* Adds an entry of which nothing is known yet. */
uint32_t sm_jvm_add(struct sm_profile *profile, uint32_t source);

/* These copy what is safe to show, so they may be given a text that holds secrets. */
void sm_jvm_set_version(struct sm_profile *profile, sm_jvm *jvm, sm_bytes version);
/* `command` is as in sun.java.command: a class or a jar, and then the program's arguments. */
void sm_jvm_set_main(struct sm_profile *profile, sm_jvm *jvm, sm_bytes command);
/* Of `arguments`, which white space separates, keeps the -X and -XX: flags that are switches or
 * have a number for a value. Any other value could be a path, a command or a password.
 * -Xmx gives the heap limit, unless that is known. */
void sm_jvm_add_flags(struct sm_profile *profile, sm_jvm *jvm, sm_bytes arguments);

/* Fills in what `jvm` lacks and `other` has. New texts go into `arena`. */
void sm_jvm_complete(sm_jvm *jvm, const sm_jvm *other, sm_arena *arena);

/* Whether any input says which JVM it is, and not only that there was one. */
bool sm_jvm_is_named(const sm_jvm *jvm);
/* The release, such as 8 or 21; 0 if unknown. */
int sm_jvm_release(const sm_jvm *jvm);
/* The last flag that starts with `prefix`, or NULL. */
const char *sm_jvm_flag(const sm_jvm *jvm, const char *prefix);

void sm_jvms_free(sm_jvms *jvms);

#endif
