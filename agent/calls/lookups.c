#include "agent/calls/lookups.h"

#include <dlfcn.h>

#include "agent/calls/hooks.h"

static void (*listener)(void);

__attribute__((visibility("hidden"))) uintptr_t sm_look_up_in_library(void *library,
                                                                      const char *name);

uintptr_t sm_look_up_in_library(void *library, const char *name)
{
    listener();
    return sm_hook_of((uintptr_t)dlsym(library, name));
}

/* For RTLD_DEFAULT and RTLD_NEXT, which are 0 and -1, dlsym's answer depends on its return address.
 * Those must reach it by a jump, which C cannot promise. */
__attribute__((visibility("hidden"))) void *sm_look_up(void *library, const char *name);

__asm__(".pushsection .text\n"
        ".balign 16\n"
        ".globl sm_look_up\n"
        ".hidden sm_look_up\n"
        ".type sm_look_up, %function\n"
        "sm_look_up:\n"
        ".cfi_startproc\n"
#ifdef __x86_64__
        "    endbr64\n"
        "    lea 1(%rdi), %rax\n"
        "    cmp $1, %rax\n"
        "    ja sm_look_up_in_library\n"
        "    jmp dlsym@PLT\n"
#else
        "    hint 34\n" /* bti c */
        "    add x9, x0, 1\n"
        "    cmp x9, 1\n"
        "    b.hi sm_look_up_in_library\n"
        "    b dlsym\n"
#endif
        ".cfi_endproc\n"
        ".size sm_look_up, . - sm_look_up\n"
        ".popsection");

sm_redirect sm_lookups_redirect(void (*on_lookup)(void))
{
    listener = on_lookup;
    return (sm_redirect){(uintptr_t)dlsym(RTLD_DEFAULT, "dlsym"), (uintptr_t)sm_look_up, "dlsym"};
}
