#include "model/names/patterns.h"

#include "base/limit.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

struct sm_pattern {
    char *text;
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *context;
};

sm_status sm_patterns_add(sm_patterns *patterns, const char *pattern, sm_error *err)
{
    int problem;
    PCRE2_SIZE offset;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, PCRE2_UTF,
                                     &problem, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR cause[256];
        pcre2_get_error_message(problem, cause, sizeof cause);
        return sm_fail(err, SM_USAGE, SM_NOWHERE, "character %zu: %s", (size_t)offset,
                       (const char *)cause);
    }
    struct sm_pattern *added = SM_NEW(struct sm_pattern, 1);
    added->text = sm_copy(sm_bytes_of(pattern));
    added->code = code;
    added->match = sm_must(pcre2_match_data_create(1, NULL));
    added->context = sm_must(pcre2_match_context_create(NULL));
    SM_PUSH(patterns, added);
    return SM_OK;
}

static sm_status refuse(const struct sm_pattern *pattern, int problem, sm_bytes text, sm_error *err)
{
    if (problem == PCRE2_ERROR_NOMEMORY)
        sm_out_of_memory();
    sm_error cause;
    if (problem == PCRE2_ERROR_MATCHLIMIT)
        sm_limit_error(&cause, SM_LIMIT_MATCH, SM_NOWHERE);
    else
        pcre2_get_error_message(problem, (PCRE2_UCHAR *)cause.message, sizeof cause.message);
    return sm_fail(err, SM_LIMIT, SM_NOWHERE, "pattern '%s' on '%.*s': %s", pattern->text,
                   SM_SHOW(sm_bytes_head(text, 100)), cause.message);
}

sm_status sm_patterns_match(const sm_patterns *patterns, sm_bytes text, bool *matches,
                            sm_error *err)
{
    const int64_t steps = sm_limit_value(SM_LIMIT_MATCH);
    *matches = false;
    for (size_t i = 0; i < patterns->count && !*matches; i++) {
        const struct sm_pattern *pattern = patterns->items[i];
        pcre2_set_match_limit(pattern->context, steps < UINT32_MAX ? (uint32_t)steps : UINT32_MAX);
        const int result = pcre2_match(pattern->code, (PCRE2_SPTR)text.data, text.size, 0, 0,
                                       pattern->match, pattern->context);
        if (result < 0 && result != PCRE2_ERROR_NOMATCH)
            return refuse(pattern, result, text, err);
        *matches = result >= 0;
    }
    return SM_OK;
}

const char *sm_pattern_text(const struct sm_pattern *pattern)
{
    return pattern->text;
}

void sm_patterns_free(sm_patterns *patterns)
{
    for (size_t i = 0; i < patterns->count; i++) {
        struct sm_pattern *pattern = patterns->items[i];
        pcre2_match_context_free(pattern->context);
        pcre2_match_data_free(pattern->match);
        pcre2_code_free(pattern->code);
        free(pattern->text);
        free(pattern);
    }
    SM_RELEASE(patterns);
}
