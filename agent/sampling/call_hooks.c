#include "agent/sampling/call_hooks.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#include "agent/native/imports.h"
#include "agent/sampling/bursts.h"
#include "agent/sampling/cpu_timer.h"

/* What a signal does to a call that sleeps, and what else sets the function apart. */
typedef enum manner {
    GOES_ON,
    GOES_ON_VERSIONED, /* glibc has two of that name, so only an address tells which is meant */
    FAILS,             /* with EINTR, which not every caller expects */
    FAILS_TIMEOUT_3RD, /* the same; with 0 as that argument it returns 0 rather than sleep */
    FAILS_TIMEOUT_4TH
} manner;

/* clang-format off */
#define CALLS(X) \
    X(pthread_cond_wait, GOES_ON_VERSIONED) X(pthread_cond_timedwait, GOES_ON_VERSIONED) \
    X(pthread_cond_clockwait, GOES_ON) X(pthread_join, GOES_ON) \
    X(sem_wait, GOES_ON) X(sem_timedwait, FAILS) X(sem_clockwait, FAILS) \
    X(sleep, FAILS) X(usleep, FAILS) X(nanosleep, FAILS) X(clock_nanosleep, FAILS) \
    X(poll, FAILS_TIMEOUT_3RD) X(__poll_chk, FAILS_TIMEOUT_3RD) X(ppoll, FAILS) \
    X(epoll_wait, FAILS_TIMEOUT_4TH) X(epoll_pwait, FAILS_TIMEOUT_4TH) X(epoll_pwait2, FAILS) \
    X(select, FAILS) X(pselect, FAILS) X(connect, FAILS) X(accept, GOES_ON) X(accept4, GOES_ON) \
    X(read, GOES_ON) X(__read_chk, GOES_ON) X(readv, GOES_ON) X(pread, GOES_ON) \
    X(recv, GOES_ON) X(__recv_chk, GOES_ON) X(recvfrom, GOES_ON) X(recvmsg, GOES_ON) \
    X(write, GOES_ON) X(writev, GOES_ON) X(pwrite, GOES_ON) X(sendfile, GOES_ON) \
    X(send, GOES_ON) X(sendto, GOES_ON) X(sendmsg, GOES_ON) \
    X(pread64, GOES_ON) X(pwrite64, GOES_ON) X(sendfile64, GOES_ON) \
    X(fsync, GOES_ON) X(fdatasync, GOES_ON) X(msync, GOES_ON) X(waitpid, GOES_ON) X(waitid, GOES_ON)
/* clang-format on */

#define NUMBER(name, manner) CALL_##name,
enum { CALLS(NUMBER) CALL_COUNT };
_Static_assert((int)CALL_COUNT <= (int)SM_MOST_CALLS, "a timer has a bit for each");

/* Each of them takes at most six integers or pointers, and returns one. */
typedef long (*function)(long, long, long, long, long, long);

static function originals[CALL_COUNT];

/* The hooks have a section to themselves, whose bounds the linker marks. */
#define HOOK_CODE __attribute__((section("sm_hooks")))
extern const char hooks_begin[] __asm__("__start_sm_hooks") __attribute__((visibility("hidden")));
extern const char hooks_end[] __asm__("__stop_sm_hooks") __attribute__((visibility("hidden")));

HOOK_CODE static long call_original(int number, const long *a)
{
    return originals[number](a[0], a[1], a[2], a[3], a[4], a[5]);
}

HOOK_CODE static long pass_on(int number, manner how, long *arguments)
{
    /* A busy event loop need not sleep, and is then spared the cancelling of its alarm. */
    if (how == FAILS_TIMEOUT_3RD || how == FAILS_TIMEOUT_4TH) {
        long *timeout = &arguments[how == FAILS_TIMEOUT_3RD ? 2 : 3];
        const int asked = (int)*timeout;
        if (asked == 0 || sm_bursts_was_sleepless(number)) {
            *timeout = 0;
            const long ready = call_original(number, arguments);
            if (asked == 0 || (int)ready != 0)
                return ready;
            *timeout = asked;
        }
    }
    sm_call call = {.number = number,
                    .survives_signals = how == GOES_ON || how == GOES_ON_VERSIONED};
    sm_bursts_before_call(&call);
    const long result = call_original(number, arguments);
    sm_bursts_after_call(&call);
    return result;
}

#define HOOK(name, manner)                                                            \
    HOOK_CODE static long hook_##name(long a, long b, long c, long d, long e, long f) \
    {                                                                                 \
        return pass_on(CALL_##name, manner, (long[]){a, b, c, d, e, f});              \
    }
CALLS(HOOK)

#define ROW(name, manner) {#name, hook_##name, manner},
static const struct {
    const char *name;
    function hook;
    manner how;
} calls[] = {CALLS(ROW)};

bool sm_is_call_hook(uintptr_t address)
{
    return address >= (uintptr_t)hooks_begin && address < (uintptr_t)hooks_end;
}

/* How often we look for new libraries, and through all of them for what has been bound since. */
#define LOOK_GAP (100 * SM_MILLISECOND)
#define SEARCH_GAP SM_SECOND

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sm_redirect to_hooks[CALL_COUNT];
static bool is_on;
static uint64_t loads_searched;
static int64_t search_due_ns;

static void find_originals(void)
{
    for (int i = 0; i < CALL_COUNT; i++) {
        if (!originals[i]) {
            const void *original = dlsym(RTLD_DEFAULT, calls[i].name);
            memcpy(&originals[i], (const void *)&original, sizeof original);
        }
        to_hooks[i] = (sm_redirect){(uintptr_t)originals[i], (uintptr_t)calls[i].hook,
                                    calls[i].how == GOES_ON_VERSIONED ? NULL : calls[i].name};
    }
}

static void search_libraries(bool looks_again)
{
    pthread_mutex_lock(&lock);
    if (looks_again)
        loads_searched = 0;
    if (is_on)
        sm_imports_redirect(to_hooks, CALL_COUNT, &loads_searched);
    pthread_mutex_unlock(&lock);
}

void JNICALL sm_call_hooks_on_bind(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID method,
                                   void *address, void **new_address)
{
    (void)jvmti, (void)jni, (void)thread, (void)method, (void)address, (void)new_address;
    search_libraries(false);
}

static void turn_on(void)
{
    find_originals();
    pthread_mutex_lock(&lock);
    is_on = true;
    pthread_mutex_unlock(&lock);
    const jvmtiCapabilities wanted = {.can_generate_native_method_bind_events = 1};
    if ((*sm_vm.jvmti)->AddCapabilities(sm_vm.jvmti, &wanted) == JVMTI_ERROR_NONE)
        sm_vm_set_event(JVMTI_EVENT_NATIVE_METHOD_BIND, true);
    search_due_ns = 0;
}

static int64_t tick(const sm_session *session, int64_t now_ns)
{
    (void)session;
    if (!is_on && sm_cpu_timers_have_ticks())
        turn_on();
    if (is_on)
        search_libraries(now_ns >= search_due_ns);
    if (now_ns >= search_due_ns)
        search_due_ns = now_ns + SEARCH_GAP;
    return now_ns + LOOK_GAP;
}

static int64_t start(const sm_session *session)
{
    return tick(session, session->start_ns);
}

static void stop(const sm_session *session)
{
    (void)session;
    if (!is_on)
        return;
    sm_vm_set_event(JVMTI_EVENT_NATIVE_METHOD_BIND, false);
    sm_redirect back[CALL_COUNT];
    for (int i = 0; i < CALL_COUNT; i++)
        back[i] = (sm_redirect){to_hooks[i].to, to_hooks[i].from, NULL};
    pthread_mutex_lock(&lock);
    is_on = false;
    sm_imports_redirect(back, CALL_COUNT, &(uint64_t){0});
    pthread_mutex_unlock(&lock);
}

const sm_session_task sm_call_hooks_task = {.start = start, .tick = tick, .stop = stop};
