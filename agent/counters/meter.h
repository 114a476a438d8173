/* A meter counts one event from the moment it is opened, through perf_event_open or PAPI. */
#ifndef SM_AGENT_COUNTERS_METER_H
#define SM_AGENT_COUNTERS_METER_H

#include "agent/counters/usage.h"

typedef struct sm_event {
    bool is_papi;
    uint32_t type;   /* perf's */
    uint64_t config; /* perf's, or PAPI's event code */
    bool user_only;  /* leave out what happens in the kernel */
} sm_event;

/* What a perf event gives. It ran for less time than it was enabled if it was multiplexed. */
typedef struct sm_meter_reading {
    uint64_t count, enabled_ns, running_ns;
} sm_meter_reading;

/* Closed when zeroed. */
typedef struct sm_meter {
    bool is_open, is_papi;
    int handle;
    sm_meter_reading last;
} sm_meter;

/* Counts the thread `tid`, and with `descendants` the threads that come from it later. A PAPI
 * event that belongs to no thread takes 0. Returns 0 or an errno, or a negative code of PAPI's.
 * EMFILE also says that meters hold their share of the program's descriptors. */
int sm_meter_open(sm_meter *meter, const sm_event *event, int tid, bool descendants);
/* The amount since the last call, or SM_NO_VALUE. It still works after the thread has ended. */
int64_t sm_meter_take(sm_meter *meter);
void sm_meter_close(sm_meter *meter);

/* After sm_meter_open has failed for `cause`: sets `user_only` if that is worth another try. */
bool sm_event_leave_out_kernel(sm_event *event, int cause);

/* The amount between two readings, scaled up to the time for which the event was enabled. */
int64_t sm_meter_scale(sm_meter_reading from, sm_meter_reading to);

/* Why sm_meter_open failed, and the cure. */
const char *sm_meter_explain(int cause);

#endif
