#include "agent/sampling/call_hooks.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#include "agent/native/imports.h"
#include "agent/sampling/bursts.h"
#include "agent/sampling/cpu_timer.h"

/* What a signal does to a call that sleeps is its sm_call_manner. A read or write breaks too: it
 * ends early if it is partly done, or if its socket has a timeout. */
/* clang-format off */
#define CALLS(X) \
    X(pthread_cond_wait, GOES_ON) X(pthread_cond_timedwait, GOES_ON) \
    X(pthread_cond_clockwait, GOES_ON) X(pthread_join, GOES_ON) \
    X(sem_wait, BREAKS) X(sem_timedwait, BREAKS) X(sem_clockwait, BREAKS) \
    X(sleep, BREAKS) X(usleep, BREAKS) X(nanosleep, BREAKS) X(clock_nanosleep, BREAKS) \
    X(poll, BREAKS) X(__poll_chk, BREAKS) X(epoll_wait, BREAKS) X(select, BREAKS) \
    X(ppoll, UNMASKS) X(epoll_pwait, UNMASKS) X(epoll_pwait2, UNMASKS) X(pselect, UNMASKS) \
    X(connect, BREAKS) X(accept, BREAKS) X(accept4, BREAKS) \
    X(read, BREAKS) X(__read_chk, BREAKS) X(readv, BREAKS) X(pread, BREAKS) X(pread64, BREAKS) \
    X(recv, BREAKS) X(__recv_chk, BREAKS) X(recvfrom, BREAKS) X(recvmsg, BREAKS) \
    X(write, BREAKS) X(writev, BREAKS) X(pwrite, BREAKS) X(pwrite64, BREAKS) \
    X(send, BREAKS) X(sendto, BREAKS) X(sendmsg, BREAKS) X(sendfile, BREAKS) X(sendfile64, BREAKS) \
    X(fsync, BREAKS) X(fdatasync, BREAKS) X(msync, BREAKS) X(waitpid, GOES_ON) X(waitid, GOES_ON)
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

#define HOOK(name, manner)                                                            \
    HOOK_CODE static long hook_##name(long a, long b, long c, long d, long e, long f) \
    {                                                                                 \
        const function original = originals[CALL_##name];                             \
        sm_call call = {.number = CALL_##name, .how = SM_CALL_##manner};              \
        sm_bursts_before_call(&call);                                                 \
        const long result = original(a, b, c, d, e, f);                               \
        sm_bursts_after_call(&call, (uintptr_t)original);                             \
        return result;                                                                \
    }
CALLS(HOOK)

#define ROW(name, manner) {#name, hook_##name},
static const struct {
    const char *name;
    function hook;
} calls[] = {CALLS(ROW)};

bool sm_is_call_hook(uintptr_t address)
{
    return address >= (uintptr_t)hooks_begin && address < (uintptr_t)hooks_end;
}

/* How often we look for new libraries, and through all for what has been loaded or bound since. */
#define LOOK_GAP (100 * SM_MILLISECOND)
#define SEARCH_GAP SM_SECOND

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sm_redirect to_hooks[CALL_COUNT];
static bool is_on;
static uint64_t loads_at_tick, loads_at_bind; /* apart, as a tick may meet a half-loaded library */
static int64_t search_due_ns;

static void find_originals(void)
{
    for (int i = 0; i < CALL_COUNT; i++) {
        if (!originals[i]) {
            const void *original = dlsym(RTLD_DEFAULT, calls[i].name);
            memcpy(&originals[i], (const void *)&original, sizeof original);
        }
        /* glibc has two functions of each of these names. Only an address tells which is meant. */
        const bool is_ambiguous = i == CALL_pthread_cond_wait || i == CALL_pthread_cond_timedwait;
        to_hooks[i] = (sm_redirect){(uintptr_t)originals[i], (uintptr_t)calls[i].hook,
                                    is_ambiguous ? NULL : calls[i].name};
    }
}

static void search_libraries(uint64_t *loads)
{
    pthread_mutex_lock(&lock);
    if (is_on)
        sm_imports_redirect(to_hooks, CALL_COUNT, loads);
    pthread_mutex_unlock(&lock);
}

void JNICALL sm_call_hooks_on_bind(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID method,
                                   void *address, void **new_address)
{
    (void)jvmti, (void)jni, (void)thread, (void)method, (void)address, (void)new_address;
    search_libraries(&loads_at_bind);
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
    if (now_ns >= search_due_ns) {
        loads_at_tick = 0;
        search_due_ns = now_ns + SEARCH_GAP;
    }
    search_libraries(&loads_at_tick);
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
