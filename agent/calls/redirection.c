#include "agent/calls/redirection.h"

#include <pthread.h>

#include "agent/calls/hooks.h"
#include "agent/calls/lookups.h"
#include "agent/sampling/cpu_timer.h"

/* How often we look for new libraries, and through all for what a look has missed. Where libraries
 * are huge, the latter gets a thousandth of the time. */
#define LOOK_GAP (100 * SM_MILLISECOND)
#define SEARCH_GAP SM_SECOND
enum { SEARCH_SHARE = 1000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sm_redirect redirects[1 + SM_MOST_HOOKS]; /* of lookups, and then to the hooks */
static sm_redirect *const to_hooks = &redirects[1];
static size_t hook_count;
static bool has_sturdy_calls;

/* Apart, as a look may meet a library that is half loaded. */
static uint64_t loads_at_lookup, loads_at_look, loads_at_search;
static int64_t search_due_ns;

/* From JDK 21 it finds copy_file_range with RTLD_DEFAULT, and keeps the address. */
#define CHANNEL_LIBRARY "libnio.so"

static void redirect_since(uint64_t *loads)
{
    sm_imports_redirect(redirects, 1 + hook_count, loads);
    if (hook_count > 0)
        sm_variables_redirect(CHANNEL_LIBRARY, to_hooks, hook_count);
}

/* The caller may hold the loader's lock, for which the holder of ours waits. */
static void on_lookup(void)
{
    if (pthread_mutex_trylock(&lock) == 0) {
        redirect_since(&loads_at_lookup);
        pthread_mutex_unlock(&lock);
    }
}

void sm_redirection_prepare(void)
{
    sm_hooks_prepare();
    redirects[0] = sm_lookups_redirect(on_lookup);
    on_lookup();
}

static void search_all(int64_t now_ns)
{
    const int64_t before_ns = sm_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    loads_at_search = loads_at_look;
    loads_at_look = 0;
    redirect_since(&loads_at_look);
    const int64_t used_ns = sm_clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;
    search_due_ns = now_ns + sm_greater(SEARCH_GAP, used_ns * SEARCH_SHARE);
}

static void look(int64_t now_ns)
{
    /* Some sturdy calls can be redirected only once the loader has bound them. */
    const bool may_have_missed = has_sturdy_calls || loads_at_search != loads_at_look;
    pthread_mutex_lock(&lock);
    if (hook_count == 0 || has_sturdy_calls != sm_cpu_timers_have_ticks()) {
        has_sturdy_calls = sm_cpu_timers_have_ticks();
        hook_count = sm_hooks_list(has_sturdy_calls, to_hooks);
        loads_at_look = 0;
        search_all(now_ns);
    } else if (may_have_missed && now_ns >= search_due_ns) {
        search_all(now_ns);
    } else {
        redirect_since(&loads_at_look);
    }
    pthread_mutex_unlock(&lock);
}

void sm_redirection_start(const sm_agent_options *options)
{
    if (options->events.cpu || options->events.wall)
        look(sm_now_ns());
}

void sm_redirection_stop(void)
{
    if (hook_count == 0)
        return;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < hook_count; i++)
        to_hooks[i] = (sm_redirect){.from = to_hooks[i].to, .to = to_hooks[i].from};
    sm_imports_redirect(to_hooks, hook_count, &(uint64_t){0});
    sm_variables_redirect(CHANNEL_LIBRARY, to_hooks, hook_count);
    hook_count = 0;
    pthread_mutex_unlock(&lock);
}

static int64_t tick(const sm_session *session, int64_t now_ns)
{
    (void)session;
    look(now_ns);
    return now_ns + LOOK_GAP;
}

/* Only now is it known whether there are tick timers. */
static int64_t start(const sm_session *session)
{
    return hook_count > 0 ? tick(session, session->start_ns) : SM_NEVER;
}

const sm_session_task sm_redirection_task = {.start = start, .tick = tick};
