#include "agent/calls/redirection.h"

#include <pthread.h>

#include "agent/calls/hooks.h"
#include "agent/calls/lookups.h"
#include "agent/sampling/cpu_timer.h"

/* How often we look for new libraries, and through all for what has been loaded or bound since.
 * Where libraries are huge, the latter gets a thousandth of the time. */
#define LOOK_GAP (100 * SM_MILLISECOND)
#define SEARCH_GAP SM_SECOND
enum { SEARCH_SHARE = 1000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sm_redirect redirects[1 + SM_MOST_HOOKS]; /* the lookups', and then the hooks' */
static size_t hook_count;
static uint64_t loads_at_tick, loads_at_bind; /* apart, as a tick may meet a half-loaded library */

static sm_hook_set hooks;
static int64_t search_due_ns;

static void search_libraries(uint64_t *loads)
{
    pthread_mutex_lock(&lock);
    sm_imports_redirect(redirects, 1 + hook_count, loads);
    pthread_mutex_unlock(&lock);
}

void JNICALL sm_redirection_on_bind(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID method,
                                    void *address, void **new_address)
{
    (void)jvmti, (void)jni, (void)thread, (void)method, (void)address, (void)new_address;
    search_libraries(&loads_at_bind);
}

void sm_redirection_start(void)
{
    sm_hooks_prepare();
    redirects[0] = sm_lookups_redirect();
    search_libraries(&loads_at_bind);
    const jvmtiCapabilities wanted = {.can_generate_native_method_bind_events = 1};
    if ((*sm_vm.jvmti)->AddCapabilities(sm_vm.jvmti, &wanted) == JVMTI_ERROR_NONE)
        sm_vm_set_event(JVMTI_EVENT_NATIVE_METHOD_BIND, true);
}

static int64_t tick(const sm_session *session, int64_t now_ns)
{
    (void)session;
    const sm_hook_set needed =
        sm_cpu_timers_have_ticks() ? SM_HOOKS_OF_ALL_CALLS : SM_HOOKS_OF_FRAGILE_CALLS;
    if (hooks < needed) {
        hooks = needed;
        pthread_mutex_lock(&lock);
        hook_count = sm_hooks_list(hooks, redirects + 1);
        pthread_mutex_unlock(&lock);
        search_due_ns = 0;
    }
    if (now_ns < search_due_ns) {
        search_libraries(&loads_at_tick);
        return now_ns + LOOK_GAP;
    }
    const int64_t before_ns = sm_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    loads_at_tick = 0;
    search_libraries(&loads_at_tick);
    const int64_t used_ns = sm_clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;
    search_due_ns = now_ns + sm_greater(SEARCH_GAP, used_ns * SEARCH_SHARE);
    return now_ns + LOOK_GAP;
}

static int64_t start(const sm_session *session)
{
    const sm_agent_events events = session->options.events;
    return events.cpu || events.wall ? tick(session, session->start_ns) : SM_NEVER;
}

static void stop(const sm_session *session)
{
    (void)session;
    if (hooks == SM_HOOKS_NONE)
        return;
    hooks = SM_HOOKS_NONE;
    pthread_mutex_lock(&lock);
    sm_redirect *back = redirects + 1;
    for (size_t i = 0; i < hook_count; i++)
        back[i] = (sm_redirect){back[i].to, back[i].from, NULL};
    sm_imports_redirect(back, hook_count, &(uint64_t){0});
    hook_count = 0;
    pthread_mutex_unlock(&lock);
}

const sm_session_task sm_redirection_task = {.start = start, .tick = tick, .stop = stop};
