/* What the agent and the commands that load it agree on. docs/agent.md describes the options. */
#ifndef SM_SCHEMA_AGENT_H
#define SM_SCHEMA_AGENT_H

#include <stdbool.h>
#include <stddef.h>

#define SM_AGENT_NAME "stackmill-agent"
#define SM_AGENT_LIBRARY "lib" SM_AGENT_NAME ".so"

#define SM_AGENT_GC_LOG "gc.log"
/* What starts each line of a recording's GC log. */
#define SM_AGENT_GC_DECORATORS "time,uptime,level,tags"
/* The arguments with which jcmd's VM.log starts it. */
#define SM_AGENT_GC_LOG_ON "what=gc* output_options=filecount=0 decorators=" SM_AGENT_GC_DECORATORS

/* Any of these separates the names in `counters` and `event`. */
#define SM_AGENT_LIST_SEPARATORS "+,; "

/* Its texts last until the next call of the function that filled it in. */
typedef struct sm_agent_counter {
    const char *name, *unit, *description;
    bool is_default;
    bool needs_jvm; /* so it cannot be tried outside one */
    bool user_only; /* the kernel's part may not be counted */
} sm_agent_counter;

/* The library exports one of these for the stackmill program. A new layout takes a new name. */
#define SM_AGENT_SERVICES "stackmill_services_1"
typedef struct sm_agent_services {
    bool (*check_options)(const char *options, char *problem, size_t size);
    /* Returns false past the last counter. */
    bool (*describe_counter)(size_t index, sm_agent_counter *counter);
    /* Opens, reads and closes one. Returns NULL, or why it does not work. */
    const char *(*try_counter)(const char *name, sm_agent_counter *counter);
} sm_agent_services;

/* What Agent_OnAttach returns. The numbers keep clear of those that the JVM itself answers. */
typedef enum sm_agent_code {
    SM_AGENT_OK = 0,
    SM_AGENT_BAD_OPTION = 110,
    SM_AGENT_UNSUPPORTED_JVM = 111, /* not HotSpot, or a HotSpot that we cannot read */
    SM_AGENT_ALREADY_RECORDING = 112,
    SM_AGENT_NOT_RECORDING = 113, /* `stop` or `status` with no recording under way */
    SM_AGENT_LOG_NO_FOLDER = 114, /* as the JVM sees the file system */
    SM_AGENT_LOG_DENIED = 115,    /* to the JVM's user, or a read-only file system */
    SM_AGENT_LOG_IN_USE = 116,    /* another JVM is writing it */
    SM_AGENT_LOG_FAILED = 117,    /* any other cause; from `stop` and `status`, a write failed */
    SM_AGENT_PORT_FAILED = 118,
    SM_AGENT_NO_SIGNAL = 119,    /* other profilers own every signal that we could use */
    SM_AGENT_NO_RESOURCES = 120, /* memory, a thread or a timer */
    SM_AGENT_NO_ANSWER = 121     /* the agent's thread is held up, or the JVM is ending */
} sm_agent_code;

/* The status with which `watchdogExit` ends the JVM. */
enum { SM_AGENT_WATCHDOG_STATUS = 84 };

#endif
