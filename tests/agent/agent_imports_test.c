#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "agent/native/imports.h"

static _Atomic int writes;
static sm_redirect there, back;

static ssize_t counted_write(int fd, const void *data, size_t size)
{
    writes++;
    return write(fd, data, size);
}

static int set_up(void **state)
{
    (void)state;
    there = (sm_redirect){(uintptr_t)dlsym(RTLD_DEFAULT, "write"), (uintptr_t)counted_write,
                          "write", 0};
    back = (sm_redirect){.from = there.to, .to = there.from};
    return 0;
}

static void search_all(const sm_redirect *redirect)
{
    sm_imports_redirect(redirect, 1, &(uint64_t){0});
}

/* Has zlib write an empty file. Returns how many of its writes came through us. */
static int write_through(void *zlib)
{
    void *(*open_file)(const char *, const char *);
    int (*close_file)(void *);
    *(void **)&open_file = dlsym(zlib, "gzopen");
    *(void **)&close_file = dlsym(zlib, "gzclose");
    const int before = writes;
    close_file(open_file("/dev/null", "w"));
    return writes - before;
}

static int count_writable_pages(const char *library)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    int count = 0;
    for (char line[1024]; maps && fgets(line, sizeof line, maps);) {
        unsigned long begin = 0, end = 0;
        /* NOLINTNEXTLINE(cert-err34-c) */
        if (strstr(line, library) && strstr(line, " rw") && sscanf(line, "%lx-%lx", &begin, &end))
            count += (int)((end - begin) / (unsigned long)getpagesize());
    }
    if (maps)
        fclose(maps);
    return count;
}

static void calls_go_there_and_back_however_they_are_bound(void **state)
{
    (void)state;
    uint64_t loads = 0;
    sm_imports_redirect(&there, 1, &loads);
    for (int lazy = 0; lazy < 2; lazy++) {
        void *zlib = dlopen("libz.so.1", lazy ? RTLD_LAZY : RTLD_NOW);
        const int writable = count_writable_pages("libz.so");
        sm_imports_redirect(&there, 1, &loads);
        assert_true(write_through(zlib) > 0);
        assert_int_equal(count_writable_pages("libz.so"), writable);
        search_all(&back);
        assert_int_equal(write_through(zlib), 0);
        dlclose(zlib);
    }
}

static _Atomic bool is_loading;

/* libgcrypt's table is read-only once it is loaded; zlib's may not be. */
static void *load_and_unload(void *unused)
{
    for (int round = 0; round < 1000; round++) {
        void *zlib = dlopen("libz.so.1", round % 2 ? RTLD_LAZY : RTLD_NOW);
        void *other = dlopen("libgcrypt.so.20", RTLD_NOW);
        while (round == 0 && write_through(zlib) == 0)
            usleep(100);
        write_through(zlib);
        if (other)
            dlclose(other);
        dlclose(zlib);
    }
    is_loading = false;
    return unused;
}

static void a_library_that_is_half_loaded_is_not_harmed(void **state)
{
    (void)state;
    const int before = writes;
    is_loading = true;
    pthread_t loader;
    assert_int_equal(pthread_create(&loader, NULL, load_and_unload, NULL), 0);
    while (is_loading) {
        search_all(&there);
        usleep(1);
    }
    pthread_join(loader, NULL);
    assert_true(writes > before);
    search_all(&back);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_go_there_and_back_however_they_are_bound),
        cmocka_unit_test(a_library_that_is_half_loaded_is_not_harmed),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
