#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#include "agent/native/libraries.h"
#include "agent/native/unwind.h"
#include "agent/system.h"

static volatile sig_atomic_t agreed, disagreed, lost;

/* The C library's unwinder gives this handler's frames too, so the two are compared from the root.
 */
static void compare_with_backtrace(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    static sm_native_stack ours;
    void *theirs[SM_NATIVE_DEPTH_LIMIT];
    sm_native_unwind(context, &ours);
    if (ours.end != SM_NATIVE_ROOT) {
        lost++;
        return;
    }
    const int skipped = backtrace(theirs, SM_NATIVE_DEPTH_LIMIT) - ours.depth;
    bool same = skipped > 0;
    for (int i = 0; same && i < ours.depth; i++)
        same = ours.addresses[i] + (i > 0) == (uintptr_t)theirs[skipped + i];
    if (same)
        agreed++;
    else
        disagreed++;
}

static int compare_as_text(const void *a, const void *b)
{
    char left[32], right[32];
    snprintf(left, sizeof left, "%g", *(const double *)a);
    snprintf(right, sizeof right, "%g", *(const double *)b);
    return strcmp(left, right);
}

static void stacks_agree_with_the_c_librarys(void **state)
{
    (void)state;
    void *first_use_allocates[1];
    backtrace(first_use_allocates, 1);
    sm_libraries_refresh();
    const struct sigaction action = {.sa_sigaction = compare_with_backtrace,
                                     .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(SIGALRM, &action, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
    while (agreed + disagreed + lost < 400) {
        double numbers[50];
        for (int i = 0; i < 50; i++)
            numbers[i] = i * 37 % 50 / 7.0;
        qsort(numbers, 50, sizeof numbers[0], compare_as_text);
    }
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    assert_int_equal(disagreed, 0);
    assert_in_range(agreed, 300, 500); /* On aarch64, nothing describes the PLT. */
    sm_libraries_forget();
}

static ucontext_t context_at(uintptr_t pc, uintptr_t sp, uintptr_t fp)
{
    ucontext_t context = {0};
#ifdef __x86_64__
    context.uc_mcontext.gregs[REG_RIP] = (greg_t)pc;
    context.uc_mcontext.gregs[REG_RSP] = (greg_t)sp;
    context.uc_mcontext.gregs[REG_RBP] = (greg_t)fp;
#else
    context.uc_mcontext.pc = pc;
    context.uc_mcontext.sp = sp;
    context.uc_mcontext.regs[SM_REGISTER_FP] = fp;
#endif
    return context;
}

static void wild_registers_cause_no_fault(void **state)
{
    (void)state;
    sm_libraries_refresh();
    const sm_library *libc = sm_libraries_find(sm_libraries_borrow(), (uintptr_t)getcontext);
    sm_libraries_return();
    assert_non_null(libc);
    static sm_native_stack stack;
    uint64_t seed = 1;
    const uintptr_t places[] = {0, 8, 4096, (uintptr_t)&seed, (uintptr_t)&stack, UINTPTR_MAX - 7};
    for (int round = 0; round < 5000; round++) {
        const int64_t pc =
            sm_random_between(&seed, (int64_t)libc->code_begin, (int64_t)libc->code_end - 1);
        const uintptr_t sp = places[sm_random_between(&seed, 0, SM_COUNT_OF(places) - 1)];
        const uintptr_t fp = places[sm_random_between(&seed, 0, SM_COUNT_OF(places) - 1)];
        const ucontext_t context = context_at((uintptr_t)pc, sp, fp);
        sm_native_unwind(&context, &stack);
        assert_int_equal(stack.addresses[0], pc);
    }
    sm_libraries_forget();
}

static unsigned char *copy_of(sm_dwarf_bytes *bytes)
{
    unsigned char *copy = memcpy(malloc(bytes->size), bytes->data, bytes->size);
    bytes->data = copy;
    return copy;
}

static bool read_nothing(void *memory, uintptr_t address, uintptr_t *value)
{
    (void)memory;
    *value = address;
    return true;
}

/* The sanitizers see any read outside the copies. */
static void damaged_tables_are_read_within_their_bounds(void **state)
{
    (void)state;
    sm_libraries_refresh();
    const sm_library *libc = sm_libraries_find(sm_libraries_borrow(), (uintptr_t)getcontext);
    sm_libraries_return();
    sm_eh_frame table = libc->eh_frame;
    unsigned char *index = copy_of(&table.index), *entries = copy_of(&table.entries);
    const sm_dwarf_machine machine = {.read = read_nothing};
    uint64_t seed = 2;
    int found = 0;
    for (int round = 0; round < 50000; round++) {
        entries[sm_random_between(&seed, 0, (int64_t)table.entries.size - 1)] = (uint8_t)round;
        if (round % 50 == 0)
            index[sm_random_between(&seed, 12, (int64_t)table.index.size - 1)] = (uint8_t)round;
        const int64_t pc =
            sm_random_between(&seed, (int64_t)libc->code_begin, (int64_t)libc->code_end - 1);
        sm_frame_rules rules;
        found += sm_eh_frame_rules(&table, (uintptr_t)pc, &rules);
        const sm_rule anywhere = {SM_RULE_IS_EXPRESSION, round};
        sm_dwarf_evaluate(sm_eh_frame_expression(&table, anywhere), &machine, &(uintptr_t){0});
    }
    assert_in_range(found, 10, 45000);
    free(index);
    free(entries);
    sm_libraries_forget();
}

static void names_follow_loading_and_unloading(void **state)
{
    (void)state;
    sm_libraries_refresh();
    const sm_native_name own = sm_libraries_name((uintptr_t)compare_as_text + 4, 0);
    assert_string_equal(own.library, "agent_native_test");
    assert_string_equal(own.function, "compare_as_text");
    for (int round = 0; round < 2; round++) {
        const int64_t before_ns = sm_clock_ns(CLOCK_REALTIME) - 1;
        void *zlib = dlopen("libz.so.1", RTLD_NOW);
        const uintptr_t address = (uintptr_t)dlsym(zlib, "deflate");
        sm_libraries_refresh();
        const sm_native_name name = sm_libraries_name(address, INT64_MAX);
        assert_string_equal(name.library, "libz.so.1");
        assert_string_equal(name.function, "deflate");
        /* In the second round another library has gone meanwhile, which may have lain there. */
        assert_string_equal(sm_libraries_name(address, before_ns).function, round ? "" : "deflate");
        dlclose(zlib);
        sm_libraries_refresh();
        assert_string_equal(sm_libraries_name(address, INT64_MAX).library, "");
        dlclose(dlopen("libz.so.1", RTLD_NOW));
    }
    sm_libraries_forget();
}

/* Two libraries that take turns at the same addresses. */
static const struct rival {
    const char *library, *function;
} rivals[] = {{"libz.so.1", "inflate"}, {"liblz4.so.1", "LZ4_compress_fast"}};

/* The last sample, until it has been named. */
static struct {
    _Atomic(const struct rival *) rival;
    uintptr_t address;
    int64_t time_ns;
} handed;

static _Atomic bool is_loading;

static void pause_briefly(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL);
}

/* By a path of its own in each round, as a library that is unpacked from a jar has. */
static void *load(const struct rival *rival, int round)
{
    Dl_info found;
    void *library = dlopen(rival->library, RTLD_NOW);
    dladdr(dlsym(library, rival->function), &found);
    char path[PATH_MAX];
    memset(path, '/', (size_t)round);
    snprintf(path + round, sizeof path - (size_t)round, "%s", found.dli_fname);
    dlclose(library);
    return dlopen(path, RTLD_NOW);
}

/* Most libraries are gone again before their sample is named. */
static void *load_sample_and_unload(void *unused)
{
    static sm_native_stack stack;
    for (int round = 0; round < 600; round++) {
        const struct rival *rival = &rivals[round % 2];
        void *library = load(rival, round);
        const uintptr_t address = (uintptr_t)dlsym(library, rival->function);
        const ucontext_t context = context_at(address, (uintptr_t)&library, 0);
        for (int i = 0; i < 20; i++)
            sm_native_unwind(&context, &stack);
        for (int wanted = round % 41 == 0 ? 3 : !handed.rival; wanted > 0; wanted--) {
            while (handed.rival)
                pause_briefly();
            handed.address = address;
            handed.time_ns = sm_clock_ns(CLOCK_REALTIME);
            handed.rival = rival;
        }
        while (round % 41 == 0 && handed.rival)
            pause_briefly();
        dlclose(library);
    }
    is_loading = false;
    return unused;
}

static void libraries_that_come_and_go_cause_no_fault_and_no_wrong_name(void **state)
{
    (void)state;
    int named = 0, wrong = 0;
    is_loading = true;
    pthread_t loader;
    assert_int_equal(pthread_create(&loader, NULL, load_sample_and_unload, NULL), 0);
    while (is_loading) {
        sm_libraries_refresh();
        pause_briefly();
        const struct rival *rival = handed.rival;
        if (!rival)
            continue;
        const sm_native_name name = sm_libraries_name(handed.address, handed.time_ns);
        named += strcmp(name.function, rival->function) == 0;
        wrong += *name.library && strcmp(name.library, rival->library) != 0;
        handed.rival = NULL;
    }
    pthread_join(loader, NULL);
    assert_int_equal(wrong, 0);
    assert_true(named >= 10);
    sm_libraries_forget();
}

static void a_sample_that_is_newer_than_the_list_gets_no_old_name(void **state)
{
    (void)state;
    void *zlib = dlopen("libz.so.1", RTLD_NOW);
    const uintptr_t address = (uintptr_t)dlsym(zlib, "deflate");
    sm_libraries_refresh();
    dlclose(zlib);
    assert_string_equal(sm_libraries_name(address, sm_clock_ns(CLOCK_REALTIME)).library, "");
    sm_libraries_forget();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stacks_agree_with_the_c_librarys),
        cmocka_unit_test(wild_registers_cause_no_fault),
        cmocka_unit_test(damaged_tables_are_read_within_their_bounds),
        cmocka_unit_test(names_follow_loading_and_unloading),
        cmocka_unit_test(libraries_that_come_and_go_cause_no_fault_and_no_wrong_name),
        cmocka_unit_test(a_sample_that_is_newer_than_the_list_gets_no_old_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
