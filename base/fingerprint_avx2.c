/* xxHash chooses its instructions when it is compiled, so this file has flags of its own. */
#include "base/fingerprint.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

sm_fingerprint sm_fingerprint_with_avx2(sm_bytes text)
{
    const XXH128_hash_t hash = XXH3_128bits(text.data, text.size);
    return (sm_fingerprint){hash.low64, hash.high64};
}
