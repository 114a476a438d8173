#include "model/spans.h"

sm_span_label sm_number_label(sm_stacks *stacks, const char *key, int64_t number)
{
    return (sm_span_label){sm_stacks_string(stacks, sm_bytes_of(key)), 0, number};
}

void sm_spans_add(sm_spans *spans, uint32_t clock, sm_span span, const sm_span_label *labels,
                  size_t label_count)
{
    span.clock = clock;
    span.duration = span.duration > 0 ? span.duration : 0;
    span.first_label = (uint32_t)spans->labels.count;
    span.label_count = label_count < UINT16_MAX ? (uint16_t)label_count : UINT16_MAX;
    for (size_t i = 0; i < span.label_count; i++)
        SM_PUSH(&spans->labels, labels[i]);
    SM_PUSH(&spans->list, span);
}

const sm_span_label *sm_span_label_named(const sm_spans *spans, const sm_stacks *stacks,
                                         const sm_span *span, const char *key)
{
    for (size_t i = 0; i < span->label_count; i++) {
        const sm_span_label *label = &spans->labels.items[span->first_label + i];
        if (sm_bytes_is(sm_stacks_text(stacks, label->key), key))
            return label;
    }
    return NULL;
}

int64_t sm_span_number(const sm_spans *spans, const sm_stacks *stacks, const sm_span *span,
                       const char *key)
{
    const sm_span_label *label = sm_span_label_named(spans, stacks, span, key);
    return label ? label->number : SM_UNKNOWN;
}

const char *sm_span_kind_name(sm_span_kind kind)
{
    static const char *const names[SM_SPAN_KIND_COUNT] = {"user",   "lock",  "io",   "vm",
                                                          "pinned", "stall", "sleep"};
    return names[kind];
}

void sm_spans_free(sm_spans *spans)
{
    SM_RELEASE(&spans->list);
    SM_RELEASE(&spans->labels);
}
