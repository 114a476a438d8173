#include "model/view/filter_text.h"

#include <ctype.h>

enum { SECOND_DECIMALS = 9 };

typedef struct listing {
    sm_buffer *out;
    size_t count;
} listing;

static void add_option(listing *list, const char *name, const char *value)
{
    bool is_plain = *value != '\0';
    for (const char *at = value; *at; at++)
        is_plain &= isalnum((unsigned char)*at) || strchr("_.:-", *at);
    const char *quote = is_plain ? "" : "'";
    sm_buffer_printf(list->out, "%s--%s %s%s%s", list->count++ > 0 ? " " : "", name, quote, value,
                     quote);
}

static void add_patterns(listing *list, const char *name, const sm_patterns *patterns)
{
    for (size_t i = 0; i < patterns->count; i++)
        add_option(list, name, sm_pattern_text(patterns->items[i]));
}

static void add_texts(listing *list, const char *name, const sm_texts *texts)
{
    for (size_t i = 0; i < texts->count; i++)
        add_option(list, name, texts->items[i]);
}

static void add_bound(listing *list, const char *name, sm_bound bound)
{
    if (bound.kind == SM_BOUND_WALL)
        add_option(list, name, sm_format_date(bound.nanos).text);
    else if (bound.kind == SM_BOUND_AFTER_START)
        add_option(list, name,
                   sm_format("%ss", sm_format_fixed(bound.nanos, SECOND_DECIMALS).text).text);
}

bool sm_add_filter_text(sm_buffer *out, const sm_filter *filter, const sm_profile_options *options)
{
    listing list = {out, 0};
    if (filter) {
        add_patterns(&list, "include", &filter->include);
        add_patterns(&list, "exclude", &filter->exclude);
        add_patterns(&list, "thread", &filter->threads);
        add_texts(&list, "state", &filter->states);
        if (filter->idle == SM_IDLE_HIDE)
            add_option(&list, "idle", "hide");
    }
    add_texts(&list, "span", &options->spans);
    add_texts(&list, "jvm", &options->jvms);
    add_bound(&list, "from", options->time.from);
    add_bound(&list, "to", options->time.to);
    return list.count > 0;
}
