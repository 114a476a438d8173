#include "readers/report/json.h"

#include <math.h>

sm_status sm_json_read(sm_input *in, sm_status status, const char *lost, json_t **root,
                       sm_error *err)
{
    sm_bytes text;
    SM_TRY(sm_input_take_rest(in, &text, err));
    json_error_t problem;
    *root = json_loadb(text.data, text.size, JSON_ALLOW_NUL, &problem);
    if (*root)
        return SM_OK;
    const bool is_cut = json_error_code(&problem) == json_error_premature_end_of_input;
    return sm_fail(err, status, ((sm_position){in->path, -1, problem.line}),
                   "it is not JSON%s, so %s are lost", is_cut ? " to its end" : "", lost);
}

double sm_json_number(const json_t *value)
{
    return json_is_number(value) ? json_number_value(value) : NAN;
}

double sm_json_number_at(const json_t *object, const char *key)
{
    return sm_json_number(json_object_get(object, key));
}

const char *sm_json_text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

const char *sm_json_keep_at(sm_profile *profile, const json_t *object, const char *key)
{
    return sm_arena_copy(&profile->arena, sm_bytes_of(sm_json_text_at(object, key)));
}

int64_t sm_json_whole_at(const json_t *object, const char *key, double scale)
{
    const double value = sm_json_number_at(object, key) * scale;
    return value >= 0 && value < 0x1p62 ? llround(value) : SM_UNKNOWN;
}

static int compare_parameters(const void *a, const void *b, void *unused)
{
    (void)unused;
    return strcmp(((const sm_parameter *)a)->name, ((const sm_parameter *)b)->name);
}

void sm_read_parameters(sm_profile *profile, json_t *object, sm_benchmark *benchmark)
{
    sm_parameter *all =
        sm_arena_alloc(&profile->arena, (json_object_size(object) + 1) * sizeof *all);
    size_t count = 0;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *name = json_object_iter_key(at);
        all[count++] = (sm_parameter){sm_arena_copy(&profile->arena, sm_bytes_of(name)),
                                      sm_json_keep_at(profile, object, name)};
    }
    sm_sort(all, count, sizeof *all, compare_parameters, NULL);
    benchmark->parameters = all;
    benchmark->parameter_count = count;
}

sm_history *sm_open_history(sm_sink *out)
{
    return out->profile->sources.items[out->source].history = SM_NEW(sm_history, 1);
}
