#include "agent/counters/meter.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/counters/papi.h"

/* Each meter takes a descriptor that the program might have needed. */
enum { DESCRIPTOR_SHARE = 8, METER_LIMIT = 8192 };

/* Bit 35 of the attribute's flags, which older headers lack: inherit to threads, not processes. */
#define INHERIT_THREAD (UINT64_C(1) << 35)

static _Atomic long open_count;

static int call_perf(const struct perf_event_attr *attributes, int tid)
{
    return (int)syscall(SYS_perf_event_open, attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static int open_perf(const sm_event *event, int tid, bool descendants, int *fd)
{
    const struct perf_event_attr attributes = {.size = sizeof attributes,
                                               .type = event->type,
                                               .config = event->config,
                                               .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                              PERF_FORMAT_TOTAL_TIME_RUNNING,
                                               .inherit = descendants,
                                               .exclude_kernel = event->user_only,
                                               .exclude_hv = event->user_only};
    struct perf_event_attr threads_only = attributes;
    char *flags_at = (char *)&threads_only + offsetof(struct perf_event_attr, read_format) +
                     sizeof attributes.read_format;
    uint64_t flags;
    memcpy(&flags, flags_at, sizeof flags);
    flags |= descendants ? INHERIT_THREAD : 0;
    memcpy(flags_at, &flags, sizeof flags);
    *fd = call_perf(&threads_only, tid);
    if (*fd < 0 && errno == EINVAL && descendants) /* before Linux 5.13 */
        *fd = call_perf(&attributes, tid);
    return *fd < 0 ? errno : 0;
}

int sm_meter_open(sm_meter *meter, const sm_event *event, int tid, bool descendants)
{
    *meter = (sm_meter){.is_papi = event->is_papi};
    if (open_count >= METER_LIMIT || open_count >= sysconf(_SC_OPEN_MAX) / DESCRIPTOR_SHARE)
        return EMFILE;
    const int cause = event->is_papi
                          ? sm_papi_open((int)event->config, tid, descendants, &meter->handle)
                          : open_perf(event, tid, descendants, &meter->handle);
    meter->is_open = cause == 0;
    open_count += meter->is_open;
    return cause;
}

bool sm_event_leave_out_kernel(sm_event *event, int cause)
{
    /* These two happen only in the kernel, and would read 0 without it. */
    const bool needs_kernel =
        event->type == PERF_TYPE_SOFTWARE && (event->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                              event->config == PERF_COUNT_SW_CPU_MIGRATIONS);
    if (cause != EACCES || needs_kernel)
        return false;
    event->user_only = true;
    return true;
}

int64_t sm_meter_scale(sm_meter_reading from, sm_meter_reading to)
{
    if (to.count < from.count || to.enabled_ns < from.enabled_ns || to.running_ns < from.running_ns)
        return SM_NO_VALUE;
    const uint64_t count = to.count - from.count, enabled_ns = to.enabled_ns - from.enabled_ns,
                   running_ns = to.running_ns - from.running_ns;
    if (running_ns >= enabled_ns)
        return count <= INT64_MAX ? (int64_t)count : SM_NO_VALUE;
    if (running_ns == 0)
        return SM_NO_VALUE; /* it never had its turn, which is not a count of zero */
    const double scaled = (double)count * (double)enabled_ns / (double)running_ns + 0.5;
    return scaled < 0x1p63 ? (int64_t)scaled : SM_NO_VALUE;
}

int64_t sm_meter_take(sm_meter *meter)
{
    sm_meter_reading now = {0};
    if (!meter->is_open || (meter->is_papi ? !sm_papi_read(meter->handle, &now.count)
                                           : read(meter->handle, &now, sizeof now) != sizeof now))
        return SM_NO_VALUE;
    const int64_t amount = sm_meter_scale(meter->last, now);
    meter->last = now;
    return amount;
}

void sm_meter_close(sm_meter *meter)
{
    if (!meter->is_open)
        return;
    if (meter->is_papi)
        sm_papi_close(meter->handle);
    else
        close(meter->handle);
    meter->is_open = false;
    open_count--;
}

const char *sm_meter_explain(int cause)
{
    switch (cause) {
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
    case EINVAL:
        return "this processor, or this virtual machine, does not count it";
    case EACCES:
    case EPERM:
        return "perf_event_open is forbidden; lower kernel.perf_event_paranoid, or grant "
               "CAP_PERFMON";
    case ENOSYS:
        return "this kernel, or this sandbox, has no perf_event_open";
    case EMFILE:
        return "it needs too many descriptors; raise 'ulimit -n', or ask for fewer counters";
    default:
        return cause < 0 ? sm_papi_explain(cause) : strerror(cause);
    }
}
