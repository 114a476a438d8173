/* Runs every fuzz target on every fixture, and on each input that a fuzzer once broke it with. */
#include "tests/support/support.h"

#include "tests/fuzz/targets.h"

#include <ftw.h>
#include <stdio.h>

static const char *target;
static int files_taken;

static int replay_file(const char *path, const struct stat *about, int kind, struct FTW *place)
{
    (void)place;
    if (kind != FTW_F)
        return 0;
    const size_t size = (size_t)about->st_size;
    char *bytes = sm_alloc(size, 1);
    FILE *file = sm_must(fopen(path, "rb"));
    assert_int_equal(fread(bytes, 1, size, file), size);
    fclose(file);
    files_taken += sm_fuzz(target, (sm_bytes){bytes, size});
    free(bytes);
    return 0;
}

static void every_target_survives_every_file(void **state)
{
    (void)state;
    sm_texts targets = sm_fuzz_targets();
    for (size_t i = 0; i < targets.count; i++) {
        target = targets.items[i];
        files_taken = 0;
        assert_int_equal(nftw(SM_TEST_DATA, replay_file, 16, 0), 0);
        if (files_taken == 0)
            fail_msg("no file in tests/data seeds the target %s", target);
    }
    SM_RELEASE(&targets);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_target_survives_every_file)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
