/* The keys of the OTLP attributes that are written and read. */
#ifndef SM_SCHEMA_OTLP_H
#define SM_SCHEMA_OTLP_H

/* Of a resource: */
#define SM_OTLP_SERVICE "service.name"
#define SM_OTLP_PID "process.pid"
#define SM_OTLP_VERSION "process.runtime.version"
/* Of a scope, about its one profile. See model/view/omissions.h. */
#define SM_OTLP_FILTERS "stackmill.filters"
#define SM_OTLP_LOST "stackmill.lost"
#define SM_OTLP_DROPPED "stackmill.dropped"     /* on only the first profile of a metric */
#define SM_OTLP_UNSAMPLED "stackmill.unsampled" /* the same */
#define SM_OTLP_SKEWED "stackmill.skewed"       /* the same */
/* On only the first profile: "RECORDING:FROM:TO:FILTERED " for each sm_origin_mark. */
#define SM_OTLP_MADE_FROM "stackmill.made_from"
/* Of a sample: */
#define SM_OTLP_THREAD_NAME "thread.name"
#define SM_OTLP_THREAD_ID "thread.id"
#define SM_OTLP_THREAD_STATE "jvm.thread.state"
/* Of a location: "jvm", "native" or "kernel". */
#define SM_OTLP_FRAME_TYPE "profile.frame.type"

/* The name of a resource that is no known JVM, as the specification has it. */
#define SM_OTLP_UNKNOWN_SERVICE "unknown_service"

#endif
