#include "analysis/incident/account.h"

/* Reports leave out a category that is under one unit, and show none that is empty. */
static int64_t committed_in(const sm_profile *profile, const sm_snapshot *report, uint32_t name)
{
    for (size_t i = report->first; i < report->end; i++) {
        if (profile->incident.native.items[i].name == name)
            return profile->incident.native.items[i].committed;
    }
    return 0;
}

static int by_committed(const void *left, const void *right, void *context)
{
    const sm_native_amount *a = left, *b = right;
    const int order = SM_ORDER(b->committed, a->committed);
    return order ? order
                 : sm_bytes_compare(sm_stacks_text(context, a->name),
                                    sm_stacks_text(context, b->name));
}

/* A reading of the living process is nearer in time to the report than a crash log's. */
static bool is_better_reading(const sm_profile *profile, uint32_t source, uint32_t best)
{
    const bool is_crash = strcmp(profile->sources.items[source].format, "hs-err") == 0;
    const bool best_is_crash = strcmp(profile->sources.items[best].format, "hs-err") == 0;
    return is_crash != best_is_crash ? best_is_crash : sm_sources_order(profile, source, best) >= 0;
}

static void offer_resident(const sm_profile *profile, sm_account *account, sm_resident reading)
{
    if (sm_sources_differ(profile, reading.source, account->total.source) ||
        (account->resident != SM_UNKNOWN &&
         !is_better_reading(profile, reading.source, account->resident_source)))
        return;
    account->resident = reading.bytes;
    account->resident_source = reading.source;
}

static void find_resident(const sm_profile *profile, sm_account *account)
{
    for (size_t i = 0; i < profile->incident.residents.count; i++)
        offer_resident(profile, account, profile->incident.residents.items[i]);
    const sm_counter *rss = sm_counter_named(&profile->counters, "rss");
    rss = rss ? rss : sm_counter_named(&profile->counters, "resident_size");
    if (account->resident != SM_UNKNOWN || !rss || strcmp(rss->unit, "bytes") != 0 ||
        rss->decimals != 0)
        return;
    for (size_t i = 0; i < rss->series.count; i++) {
        const sm_series *series = &profile->counters.series.items[rss->series.items[i]];
        if (series->thread == 0 && series->points.count > 0 && SM_LAST(&series->points).value > 0)
            offer_resident(profile, account,
                           (sm_resident){series->source, SM_LAST(&series->points).value});
    }
}

sm_account sm_account_of(const sm_profile *profile, const sm_snapshots *reports)
{
    sm_account account = {.resident = SM_UNKNOWN, .unexplained = SM_UNKNOWN};
    const sm_snapshot *last = &SM_LAST(reports);
    for (size_t i = last->first; i < last->end; i++) {
        sm_native_amount row = profile->incident.native.items[i];
        if (reports->count > 1)
            row.change =
                sm_add_clamped(row.committed, -committed_in(profile, reports->items, row.name));
        if (row.name == 0)
            account.total = row;
        else
            SM_PUSH(&account.categories, row);
    }
    sm_sort(account.categories.items, account.categories.count, sizeof(sm_native_amount),
            by_committed, (void *)&profile->stacks);
    find_resident(profile, &account);
    if (account.resident != SM_UNKNOWN && account.resident > account.total.committed)
        account.unexplained = sm_add_clamped(account.resident, -account.total.committed);
    return account;
}
