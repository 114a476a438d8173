/* Shapes are compared SM_VECTOR_SIZE bytes a step, and the last step overlaps the one before. */
#include "base/vector.h"

#include "base/text/words.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { WINDOW = 64 };

static sm_fingerprint fingerprint_portably(sm_bytes text)
{
    const XXH128_hash_t hash = XXH3_128bits(text.data, text.size);
    return (sm_fingerprint){hash.low64, hash.high64};
}

/* Without a branch, so that the compiler can use whatever vectors every processor has. */
static inline unsigned char compare_bytes(const char *text, const char *shape)
{
    unsigned char differences = 0;
    for (size_t i = 0; i < SM_VECTOR_SIZE; i++)
        differences |= (unsigned char)(sm_shape_of(text[i]) ^ shape[i]);
    return differences;
}

static bool has_shape_portably(sm_bytes text, const char *shape)
{
    const size_t last = text.size - SM_VECTOR_SIZE;
    unsigned char differences = compare_bytes(text.data + last, shape + last);
    for (size_t at = 0; at < last; at += SM_VECTOR_SIZE)
        differences |= compare_bytes(text.data + at, shape + at);
    return differences == 0;
}

/* `top_bits` gives those of a window. */
__attribute__((always_inline)) static inline size_t
skip_varints(sm_bytes bytes, uint64_t *count, uint64_t (*top_bits)(const char *at))
{
    size_t at = 0;
    uint64_t left = *count, ends;
    while (left > 0 && bytes.size - at >= WINDOW &&
           (ends = sm_varint_ends(top_bits(bytes.data + at))) != 0) {
        const uint64_t found = (uint64_t)__builtin_popcountll(ends);
        if (found <= left) {
            at += WINDOW - (size_t)__builtin_clzll(ends);
            left -= found;
            continue;
        }
        while (--left > 0)
            ends &= ends - 1;
        at += (size_t)__builtin_ctzll(ends) + 1;
    }
    *count = left;
    return at;
}

static inline uint64_t top_bits_portably(const char *at)
{
    uint64_t bits = 0;
    for (int i = 0; i < WINDOW; i += SM_WORD_SIZE)
        bits |= (uint64_t)sm_top_bits(sm_load_word(at + i)) << i;
    return bits;
}

static size_t skip_varints_portably(sm_bytes bytes, uint64_t *count)
{
    return skip_varints(bytes, count, top_bits_portably);
}

const sm_vector_loops sm_portable_loops = {fingerprint_portably, has_shape_portably,
                                           skip_varints_portably};

#ifdef __x86_64__
#define AVX2 __attribute__((target("avx2,popcnt")))

AVX2 static inline __m256i load(const char *at)
{
    return _mm256_loadu_si256((const void *)at);
}

/* A byte may be up to 9 above a 0 of the shape, and must equal any other. */
AVX2 static inline __m256i compare_vector(const char *text, const char *shape)
{
    const __m256i wanted = load(shape);
    const __m256i leeway =
        _mm256_and_si256(_mm256_cmpeq_epi8(wanted, _mm256_set1_epi8('0')), _mm256_set1_epi8(9));
    return _mm256_subs_epu8(_mm256_sub_epi8(load(text), wanted), leeway);
}

AVX2 static bool has_shape_with_avx2(sm_bytes text, const char *shape)
{
    const size_t last = text.size - SM_VECTOR_SIZE;
    __m256i differences = compare_vector(text.data + last, shape + last);
    for (size_t at = 0; at < last; at += SM_VECTOR_SIZE)
        differences = _mm256_or_si256(differences, compare_vector(text.data + at, shape + at));
    return _mm256_testz_si256(differences, differences);
}

AVX2 static inline uint64_t top_bits_with_avx2(const char *at)
{
    return (uint32_t)_mm256_movemask_epi8(load(at)) |
           (uint64_t)_mm256_movemask_epi8(load(at + SM_VECTOR_SIZE)) << 32;
}

AVX2 static size_t skip_varints_with_avx2(sm_bytes bytes, uint64_t *count)
{
    return skip_varints(bytes, count, top_bits_with_avx2);
}
#endif

const sm_vector_loops *sm_fastest_loops(void)
{
#ifdef __x86_64__
    static const sm_vector_loops with_avx2 = {sm_fingerprint_with_avx2, has_shape_with_avx2,
                                              skip_varints_with_avx2};
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("popcnt"))
        return &with_avx2;
#endif
    return &sm_portable_loops;
}
