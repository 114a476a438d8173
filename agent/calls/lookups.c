#include "agent/calls/lookups.h"

#include <dlfcn.h>
#include <string.h>

#include "agent/calls/hooks.h"

static void (*listener)(void);

/* Not our own import, which a copy of this library may have redirected to itself. */
__attribute__((visibility("hidden"))) void *(*sm_real_dlsym)(void *library, const char *name);

__attribute__((visibility("hidden"))) uintptr_t sm_look_up_in_library(void *library,
                                                                      const char *name);

uintptr_t sm_look_up_in_library(void *library, const char *name)
{
    listener();
    return sm_hook_of((uintptr_t)sm_real_dlsym(library, name));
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
        "    jmp *sm_real_dlsym(%rip)\n"
#else
        "    hint 34\n" /* bti c */
        "    add x9, x0, 1\n"
        "    cmp x9, 1\n"
        "    b.hi sm_look_up_in_library\n"
        "    adrp x16, sm_real_dlsym\n"
        "    ldr x16, [x16, :lo12:sm_real_dlsym]\n"
        "    br x16\n"
#endif
        ".cfi_endproc\n"
        ".size sm_look_up, . - sm_look_up\n"
        ".popsection");

sm_redirect sm_lookups_redirect(void (*on_lookup)(void))
{
    listener = on_lookup;
    const void *original = dlsym(RTLD_DEFAULT, "dlsym");
    memcpy(&sm_real_dlsym, (const void *)&original, sizeof original);
    return (sm_redirect){.from = (uintptr_t)original, .to = (uintptr_t)sm_look_up, .name = "dlsym"};
}
