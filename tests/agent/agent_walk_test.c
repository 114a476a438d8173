#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <signal.h>
#include <sys/mman.h>

#include "agent/hotspot/walk/fault_guard.h"
#include "agent/hotspot/walk/machine.h"

enum { PAGE = 65536, FRAME_WORDS = 6, AT_WHOLE_FRAME = -1 };

static char *page;
static volatile sig_atomic_t faults_passed_on, survived;

/* Stands for the JVM, which repairs its own faults. */
static void repair(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info, (void)context;
    faults_passed_on++;
    mprotect(page, PAGE, PROT_READ);
}

static void touch_page(void *unused)
{
    (void)unused;
    (void)*(volatile char *)page;
}

static void walk_in_handler(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info, (void)context;
    survived = sm_guard_run(SM_GUARD_COUNT - 1, touch_page, NULL);
}

static void the_guard_catches_only_its_own_faults(void **state)
{
    (void)state;
    page = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const struct sigaction jvm = {.sa_sigaction = repair, .sa_flags = SA_SIGINFO};
    const struct sigaction sampler = {.sa_sigaction = walk_in_handler, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &jvm, NULL);
    sigaction(SIGBUS, &jvm, NULL);
    sigaction(SIGPROF, &sampler, NULL);
    assert_true(sm_guard_install());
    for (int round = 0; round < 2; round++) {
        survived = true;
        raise(SIGPROF);
        assert_false(survived);
    }
    assert_int_equal(faults_passed_on, 0);
    touch_page(NULL);
    assert_int_equal(faults_passed_on, 1);
    raise(SIGPROF);
    assert_true(survived);
}

/* A compiled method with a frame of six words, and for each of its instructions, the words between
 * sp and the caller's sp. */
typedef struct place {
    int offset, words;
} place;

#ifdef __x86_64__
static const unsigned char method[] = {0x89, 0x84, 0x24, 0x00, 0xC0, 0xFE,
                                       0xFF,                         /* mov [rsp - 0x14000], eax */
                                       0x55,                         /* push rbp */
                                       0x48, 0x83, 0xEC, 0x20,       /* sub rsp, 32 */
                                       0x90,                         /* the entry barrier */
                                       0xE8, 0x00, 0x00, 0x00, 0x00, /* call */
                                       0x48, 0x83, 0xC4, 0x20,       /* add rsp, 32 */
                                       0x5D,                         /* pop rbp */
                                       0x49, 0x3B, 0x67, 0x28,       /* cmp rsp, [r15 + 40] */
                                       0x0F, 0x87, 0x01, 0x00, 0x00, 0x00, /* ja */
                                       0xC3,                               /* ret */
                                       0x90, 0xC3};                        /* code out of line */
enum { COMPLETE = 13, AFTER_CALL = 18 };
static const place places[] = {
    {0, 1},  {7, 1},  {8, 2},  {12, 6}, {13, AT_WHOLE_FRAME}, {18, AT_WHOLE_FRAME},
    {22, 2}, {23, 1}, {27, 1}, {33, 1}, {34, AT_WHOLE_FRAME}};
#else
static const uint32_t method[] = {0xD503201F,  /* nop */
                                  0xD100C3FF,  /* sub sp, sp, #48 */
                                  0xA9027BFD,  /* stp fp, lr, [sp, #32] */
                                  0x94000000,  /* bl */
                                  0xA9427BFD,  /* ldp fp, lr, [sp, #32] */
                                  0x9100C3FF,  /* add sp, sp, #48 */
                                  0xF941A388,  /* ldr x8, [x28, #832] */
                                  0xEB2863FF,  /* cmp sp, x8 */
                                  0x54000048,  /* b.hi */
                                  0xD65F03C0}; /* ret */
enum { COMPLETE = 12, AFTER_CALL = 16 };
static const place places[] = {{0, 0},
                               {4, 0},
                               {8, 6},
                               {12, AT_WHOLE_FRAME},
                               {16, AT_WHOLE_FRAME},
                               {20, AT_WHOLE_FRAME},
                               {24, 0},
                               {28, 0},
                               {32, 0},
                               {36, 0}};
#endif

static void the_caller_is_found_at_every_edge_of_a_method(void **state)
{
    (void)state;
    const sm_pc begin = (sm_pc)method;
    const sm_code code = {.kind = SM_CODE_COMPILED,
                          .begin = begin,
                          .end = begin + sizeof method,
                          .complete = begin + COMPLETE,
                          .frame_words = FRAME_WORDS};
    const void *words[16];
    for (size_t i = 0; i < SM_COUNT_OF(words); i++)
        words[i] = &words[i];
    const sm_stack stack = {words, words + SM_COUNT_OF(words)};
    for (size_t i = 0; i < SM_COUNT_OF(places); i++) {
        ucontext_t context = {0};
#ifdef __aarch64__
        context.uc_mcontext.regs[30] = (uintptr_t)begin;
#endif
        sm_machine_set_top_frame(&context,
                                 (sm_machine_frame){begin + places[i].offset, words, NULL});
        sm_guesses guesses = {.count = 0};
        const bool at_edge = sm_machine_guess_at_edge(&context, &code, &stack, &guesses);
        const ptrdiff_t found = at_edge ? guesses.frames[0].sp - words : AT_WHOLE_FRAME;
        if (found != places[i].words)
            fail_msg("at byte %d: %d words", places[i].offset, (int)found);
        assert_int_equal(sm_machine_follows_call(&code, begin + places[i].offset),
                         places[i].offset == AFTER_CALL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_guard_catches_only_its_own_faults),
        cmocka_unit_test(the_caller_is_found_at_every_edge_of_a_method),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
