/* libFuzzer's entry points. STACKMILL_FUZZ_TARGET names the target; without it they are listed. */
#include "tests/fuzz/targets.h"

#include "base/limit.h"

#include <stdio.h>

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *target;

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    (void)count, (void)arguments;
    /* A few bytes of zstd or xz may claim a window this large, and libFuzzer caps allocations. */
    sm_limits[SM_LIMIT_BLOCK].value = 128 << 20;
    target = getenv("STACKMILL_FUZZ_TARGET");
    if (target)
        return 0;
    sm_texts names = sm_fuzz_targets();
    for (size_t i = 0; i < names.count; i++)
        puts(names.items[i]);
    SM_RELEASE(&names);
    exit(0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    sm_fuzz(target, (sm_bytes){size > 0 ? (const char *)data : "", size});
    return 0;
}
