#include "model/view/omissions.h"

#include "model/view/filter_text.h"

static const char inherited[] = "in what it was made from, ";

typedef SM_ARRAY(sm_bytes) filter_list;

static void split_filters(filter_list *list, sm_bytes text)
{
    while (text.size > 0) {
        const sm_bytes one = sm_bytes_head(text, sm_bytes_find(text, SM_FILTERS_SEPARATOR "--"));
        SM_PUSH(list, one);
        text = sm_bytes_from(text, one.size + strlen(SM_FILTERS_SEPARATOR));
    }
}

static int compare_filters(const void *a, const void *b, void *unused)
{
    (void)unused;
    return sm_bytes_compare(*(const sm_bytes *)a, *(const sm_bytes *)b);
}

void sm_add_all_filters(sm_buffer *out, const sm_profile *profile, const sm_query *query)
{
    filter_list all = {0};
    sm_buffer own = {0};
    if (sm_add_filter_text(&own, query->filter, &profile->options))
        SM_PUSH(&all, sm_buffer_bytes(&own));
    if (query->naming.folds_libraries)
        SM_PUSH(&all, SM_BYTES(SM_FOLDED_FILTER));
    if (query->naming.simple)
        SM_PUSH(&all, SM_BYTES(SM_SIMPLE_FILTER));
    for (size_t i = 0; i < profile->sources.count; i++) {
        const char *fact = sm_source_fact_named(&profile->sources.items[i], SM_FACT_FILTERS);
        if (fact && !profile->sources.items[i].left_out)
            split_filters(&all, sm_bytes_of(fact));
    }
    sm_sort(all.items, all.count, sizeof *all.items, compare_filters, NULL);
    for (size_t i = 0; i < all.count; i++) {
        if (i > 0 && sm_bytes_equal(all.items[i - 1], all.items[i]))
            continue;
        sm_buffer_add_text(out, i > 0 ? SM_FILTERS_SEPARATOR : "");
        sm_buffer_add(out, all.items[i]);
    }
    sm_buffer_free(&own);
    SM_RELEASE(&all);
}

bool sm_picks_samples(const sm_profile *profile, const sm_query *query)
{
    return sm_filter_is_set(query->filter) ||
           (query->filter && query->filter->idle == SM_IDLE_HIDE) ||
           profile->options.spans.count > 0;
}

static unsigned subject_of(const sm_metric *metric)
{
    if (strcmp(metric->name, "gc_pause") == 0)
        return SM_LOST_PAUSES;
    return metric->origin == SM_FROM_COUNTER ? SM_LOST_COUNTERS : SM_LOST_STACKS;
}

bool sm_is_inherited_loss(const sm_loss *loss)
{
    return !loss->input && sm_bytes_starts(sm_bytes_of(loss->cause), inherited);
}

/* One loss makes a rule as inconclusive as many do. This gives the first in the alphabet. */
const char *sm_loss_of_metric(const sm_profile *profile, uint32_t metric)
{
    const unsigned subject = subject_of(&profile->metrics.items[metric]);
    const char *first = NULL;
    for (size_t i = 0; i < profile->sources.count; i++) {
        const sm_source *source = &profile->sources.items[i];
        for (size_t j = 0; j < source->losses.count; j++) {
            const sm_loss *loss = &source->losses.items[j];
            const char *cause = loss->cause + (sm_is_inherited_loss(loss) ? strlen(inherited) : 0);
            if (loss->subjects & subject && (!first || strcmp(cause, first) < 0))
                first = cause;
        }
    }
    return first;
}

void sm_inherit_loss(sm_profile *profile, uint32_t source, uint32_t metric, sm_bytes cause)
{
    unsigned subjects = subject_of(&profile->metrics.items[metric]);
    subjects |= subjects == SM_LOST_STACKS ? SM_LOST_STALLS : 0;
    sm_buffer text = {0};
    sm_buffer_add_text(&text, inherited);
    sm_buffer_add(&text, cause);
    sm_source_lose(profile, source,
                   (sm_loss){.subjects = subjects, .cause = sm_buffer_text(&text)});
    sm_buffer_free(&text);
}
