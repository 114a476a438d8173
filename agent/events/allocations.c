/* The JVM announces an object after a random gap of bytes, and only some of those are then given a
 * stack. Short gaps make the weights more exact, so they are as short as a budget allows. */
#include "agent/events/allocations.h"

#include <pthread.h>
#include <stdlib.h>

#include "agent/events/live.h"
#include "agent/events/thinning.h"
#include "agent/hotspot/references.h"

enum { SHORTEST_GAP = 64 * 1024, USUAL_GAP = 512 * 1024 };

/* A gap is longer than the usual one only while a stack stands for this many of them. Thinning then
 * errs more than the gaps do. */
enum { GAPS_IN_A_STEP = 16, LONGEST_GAP = 64 * 1024 * 1024 };

/* Before JDK 25 the JVM misplaces about one gap for each object that does not fit a thread's
 * buffer. While large objects are common, short gaps are therefore worth 16 times as much. */
enum { LARGE_OBJECT = 16 * 1024, COST_OF_A_CALLBACK = 8, LARGE_DISCOUNT = 16, COMMON_PERCENT = 5 };

/* A thread's weights are corrected once they stray from its own count by this many gaps, and then
 * by this part of the rest at each sample. */
enum { TOLERATED_GAPS = 4, CORRECTION_SPREAD = 16 };

#define TICK_GAP (45 * SM_MILLISECOND)

typedef struct thread_state {
    int64_t mean_gap;   /* with which the JVM drew the gap that is under way */
    uint32_t recording; /* in which `counted` was set */
    int64_t counted;    /* the thread's own count of bytes, were its weights exact */
} thread_state;

static const jvmtiCapabilities capability = {.can_generate_sampled_object_alloc_events = 1};
static pthread_key_t
    state_key; /* a variable of the thread's could make a signal handler allocate */
static sm_budget gaps;
static _Atomic int64_t callbacks, large_bytes; /* since the last tick */
static sm_thinning thinning;
static _Atomic bool is_on, follows_objects;

/* The budgets' clock stands still while the process gets no processor, so that the cost is the same
 * share of its work on a crowded machine. */
static struct {
    int64_t now_ns, read_at_ns, process_cpu_ns;
} work_clock;

/* 1 - exp(-x), without the maths library: the series for a small part of x, then doubling. */
static double chance_within(double x)
{
    int doublings = 0;
    for (; x > 0.001; doublings++)
        x /= 2;
    double chance = x * (1 - x / 2 * (1 - x / 3));
    while (doublings-- > 0)
        chance *= 2 - chance;
    return chance;
}

int64_t sm_allocation_weight(int64_t size, int64_t mean_gap)
{
    return (int64_t)((double)size / chance_within((double)size / (double)mean_gap) + 0.5);
}

static thread_state *state_of_caller(int64_t first_gap)
{
    thread_state *state = pthread_getspecific(state_key);
    if (state || !(state = malloc(sizeof *state)))
        return state;
    *state = (thread_state){.mean_gap = first_gap};
    if (pthread_setspecific(state_key, state) == 0)
        return state;
    free(state);
    return NULL;
}

void sm_allocations_on_thread_start(void)
{
    if (is_on)
        state_of_caller(gaps.step);
}

/* JDK 11 samples objects of about a gap's size a fifth too often, and after one that did not fit a
 * buffer it samples none in the rest of that. The object's own bytes are sure, so only the rest of
 * its weight is corrected. */
static int64_t correction(int64_t error, int64_t unsure, int64_t mean_gap)
{
    const int64_t excess = llabs(error) - TOLERATED_GAPS * mean_gap;
    if (excess <= 0)
        return 0;
    const double part = (double)excess / CORRECTION_SPREAD / (double)mean_gap;
    if (error < 0)
        return part < 1 ? -(int64_t)((double)unsure * part) : -unsure;
    return (int64_t)((double)unsure * part);
}

static int64_t weigh(JNIEnv *jni, thread_state *state, int64_t size, uint32_t recording)
{
    int64_t weight = sm_allocation_weight(size, state->mean_gap);
    const int64_t allocated = sm_vm_allocated_bytes(jni);
    if (state->recording == recording && allocated != SM_NO_VALUE) {
        weight += correction(allocated - state->counted - weight, weight - size, state->mean_gap);
        state->counted += weight;
    } else {
        state->recording = recording;
        state->counted = allocated;
    }
    state->mean_gap = gaps.step;
    return weight;
}

void JNICALL sm_allocations_on_sample(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object,
                                      jclass type, jlong size)
{
    (void)jvmti, (void)thread;
    const uint32_t recording = sm_inbox_recording();
    thread_state *state = recording && size > 0 ? state_of_caller(USUAL_GAP) : NULL;
    if (!state)
        return;
    callbacks++;
    if (size >= LARGE_OBJECT)
        large_bytes += size > state->mean_gap ? size : state->mean_gap;
    const int tid = sm_vm_thread_tid(sm_vm_current_thread());
    /* Small objects and large ones each keep their own total, however they are mixed. */
    const int64_t line = (int64_t)tid * 29 + __builtin_clzll((uint64_t)size);
    const int64_t value = sm_thinning_offer(&thinning, line, weigh(jni, state, size, recording));
    if (value == 0)
        return;
    sm_sample_message sample = {{SM_HPL_TAG_ALLOC, recording, tid, sm_now_ns()},
                                .value = value,
                                .type = sm_global_reference(jni, type)};
    if (follows_objects)
        sample.object = sm_live_object_of(jni, object, size);
    sm_thinning_pay(&thinning, sm_inbox_post_sample(jni, &sample));
}

const char *sm_allocations_start(bool follows)
{
    static bool has_key;
    if (sm_vm_release() < 11)
        return "the JVM samples allocations only from JDK 11";
    if (!has_key && !(has_key = pthread_key_create(&state_key, free) == 0))
        return "the process has too many thread-specific keys";
    if ((*sm_vm.jvmti)->AddCapabilities(sm_vm.jvmti, &capability) != JVMTI_ERROR_NONE)
        return "another agent has the JVM's allocation sampler";
    follows_objects = follows;
    work_clock.now_ns = work_clock.read_at_ns = sm_now_ns();
    work_clock.process_cpu_ns = sm_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    sm_budget_start(&gaps, SHORTEST_GAP, USUAL_GAP, work_clock.now_ns);
    sm_thinning_start(&thinning, USUAL_GAP, work_clock.now_ns);
    (*sm_vm.jvmti)->SetHeapSamplingInterval(sm_vm.jvmti, SHORTEST_GAP);
    is_on = true;
    sm_vm_set_event(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, true);
    return NULL;
}

static void advance_work_clock(int64_t now_ns)
{
    const int64_t cpu_ns = sm_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    const int64_t used_ns = cpu_ns - work_clock.process_cpu_ns;
    const int64_t passed_ns = now_ns - work_clock.read_at_ns;
    work_clock.now_ns += used_ns < passed_ns ? used_ns : passed_ns;
    work_clock.read_at_ns = now_ns;
    work_clock.process_cpu_ns = cpu_ns;
}

void sm_allocations_tick(int64_t now_ns)
{
    if (now_ns - work_clock.read_at_ns < TICK_GAP)
        return;
    advance_work_clock(now_ns);
    const int64_t earlier = gaps.step;
    const int64_t count = atomic_exchange(&callbacks, 0), large = atomic_exchange(&large_bytes, 0);
    const bool misplaces = sm_vm_release() < 25 && large * 100 > count * earlier * COMMON_PERCENT;
    gaps.spent += count * COST_OF_A_CALLBACK / (misplaces ? LARGE_DISCOUNT : 1);
    sm_budget_adjust(&thinning.budget, work_clock.now_ns);
    const int64_t harmless_gap = misplaces ? 0 : thinning.budget.step / GAPS_IN_A_STEP;
    gaps.largest_step = sm_greater(USUAL_GAP, sm_lesser(harmless_gap, LONGEST_GAP));
    sm_budget_adjust(&gaps, work_clock.now_ns);
    if (gaps.step != earlier)
        (*sm_vm.jvmti)->SetHeapSamplingInterval(sm_vm.jvmti, (jint)gaps.step);
}

/* Only one agent can have the capability. */
void sm_allocations_stop(void)
{
    sm_vm_set_event(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, false);
    is_on = false;
    (*sm_vm.jvmti)->SetHeapSamplingInterval(sm_vm.jvmti, USUAL_GAP);
    (*sm_vm.jvmti)->RelinquishCapabilities(sm_vm.jvmti, &capability);
}
