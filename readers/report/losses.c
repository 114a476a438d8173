/* What a report says that its inputs had lost. */
#include "readers/report/losses.h"

static const char *string_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static unsigned read_subjects(const json_t *names)
{
    unsigned subjects = 0;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        for (unsigned bit = 0; name && sm_loss_subject_names[bit]; bit++)
            subjects |= strcmp(name, sm_loss_subject_names[bit]) == 0 ? 1u << bit : 0;
    }
    return subjects;
}

static void read_losses(sm_sink *out, const json_t *losses)
{
    for (size_t i = 0; i < json_array_size(losses); i++) {
        const json_t *loss = json_array_get(losses, i);
        if (string_at(loss, "cause"))
            sm_source_lose(out->profile, out->source,
                           (sm_loss){read_subjects(json_object_get(loss, "bears_on")),
                                     string_at(loss, "cause"), string_at(loss, "counter"),
                                     string_at(loss, "input")});
    }
}

static bool tells_of_loss(const json_t *input)
{
    static const char *const signs[] = {"cut off",  "is missing", "never ends", "unfinished",
                                        "not read", "lost",       NULL};
    const json_t *warnings = json_object_get(input, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const char *warning = json_string_value(json_array_get(warnings, i));
        if (warning && sm_bytes_contains_any(sm_bytes_of(warning), signs))
            return true;
    }
    return json_integer_value(json_object_get(input, "unread_bytes")) > 0 ||
           json_integer_value(json_object_get(input, "unparsed_lines")) > 0;
}

/* The first release's summaries have no list of losses, but their inputs' warnings tell. */
static void infer_losses(sm_sink *out, const json_t *inputs)
{
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        const json_t *input = json_array_get(inputs, i);
        const char *format = string_at(input, "format");
        if (!format || !tells_of_loss(input))
            continue;
        const bool is_gc_log = sm_bytes_starts(sm_bytes_of(format), "gc");
        sm_source_lose(out->profile, out->source,
                       (sm_loss){.subjects = is_gc_log ? SM_LOST_PAUSES : SM_LOST_ANYTHING,
                                 .cause = "it was not read whole",
                                 .input = string_at(input, "path")});
    }
}

void sm_read_reported_losses(sm_sink *out, const json_t *summary)
{
    if (json_object_get(summary, "losses"))
        read_losses(out, json_object_get(summary, "losses"));
    else
        infer_losses(out, json_object_get(summary, "inputs"));
}
