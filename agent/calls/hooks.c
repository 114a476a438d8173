#include "agent/calls/hooks.h"

#include <dlfcn.h>
#include <string.h>

#include "agent/calls/shield.h"
#include "agent/calls/thread_starts.h"

#define NUMBER(name, kind, key) CALL_##name,
enum { SM_HOOKED_FUNCTIONS(NUMBER) CALL_COUNT };
_Static_assert((int)CALL_COUNT < (int)SM_MOST_HOOKS, "a list has room for each, and one more");

static sm_hooked_function originals[CALL_COUNT];
static sm_redirect thread_starts;

/* The linker marks the bounds of the hooks' section. */
extern const char hooks_begin[] __asm__("__start_sm_hooks") __attribute__((visibility("hidden")));
extern const char hooks_end[] __asm__("__stop_sm_hooks") __attribute__((visibility("hidden")));

#define HOOK(name, kind, key)                                                                   \
    SM_HOOK_CODE static long hook_##name(sm_word a, sm_word b, sm_word c, sm_word d, sm_word e, \
                                         sm_word f, sm_word g)                                  \
    {                                                                                           \
        sm_hooked_call call = {                                                                 \
            originals[CALL_##name], CALL_##name, SM_CALL_##kind, key, {a, b, c, d, e, f, g}};   \
        return sm_shield_call(&call);                                                           \
    }
SM_HOOKED_FUNCTIONS(HOOK)

#define ROW(name, kind, key) {#name, SM_CALL_##kind, hook_##name},
static const struct {
    const char *name;
    sm_call_kind kind;
    sm_hooked_function hook;
} calls[] = {SM_HOOKED_FUNCTIONS(ROW)};

void sm_hooks_prepare(void)
{
    for (int i = 0; i < CALL_COUNT; i++) {
        const void *original = dlsym(RTLD_DEFAULT, calls[i].name);
        memcpy(&originals[i], (const void *)&original, sizeof original);
    }
    thread_starts = sm_thread_starts_redirect();
}

size_t sm_hooks_list(bool with_sturdy_calls, sm_redirect redirects[SM_MOST_HOOKS])
{
    size_t count = 0;
    for (int i = 0; i < CALL_COUNT; i++) {
        const bool is_sturdy = calls[i].kind == SM_CALL_STURDY || calls[i].kind == SM_CALL_LOCK;
        /* glibc has two functions of each of these names. Only an address tells which is meant. */
        const bool is_ambiguous = i == CALL_pthread_cond_wait || i == CALL_pthread_cond_timedwait;
        if (originals[i] && (with_sturdy_calls || !is_sturdy))
            redirects[count++] = (sm_redirect){.from = (uintptr_t)originals[i],
                                               .to = (uintptr_t)calls[i].hook,
                                               .name = is_ambiguous ? NULL : calls[i].name};
    }
    if (thread_starts.from)
        redirects[count++] = thread_starts;
    return count;
}

uintptr_t sm_hook_of(uintptr_t address)
{
    for (int i = 0; address && i < CALL_COUNT; i++) {
        if ((uintptr_t)originals[i] == address)
            return (uintptr_t)calls[i].hook;
    }
    return address;
}

bool sm_is_hook(uintptr_t address)
{
    return address >= (uintptr_t)hooks_begin && address < (uintptr_t)hooks_end;
}
