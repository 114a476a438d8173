/* The data from which the script redraws the page. data.js describes and reads it. */
#include "base/text/utf8.h"
#include "writers/report/page.h"

enum {
    BYTE_BUDGET = 6500000, /* which leaves 3.5 MB of 10 to pictures, pauses and tables */
    PATH_BUDGET = 150000,  /* what a script redraws within 100 ms */
    PATHS_KEPT = 50000,    /* of a larger tree, whose leaves and cells cost more besides */
    FEWEST_PATHS = 200,
    NAMED_THREADS = 200,
    METRICS_OFFERED = 12,
    LONGEST_NAME = 1000
};

/* A table being made. */
typedef struct packer {
    const sm_page_metric *offered;
    json_t *table;
    size_t size;     /* about how many bytes it takes */
    sm_ids used;     /* the view's symbols that it holds, or SM_MERGED */
    uint32_t *place; /* by symbol, with SM_MERGED last: its index in `used` plus one */
    sm_buffer text;
} packer;

void sm_pack(sm_buffer *out, uint64_t value)
{
    char digits[16];
    size_t at = sizeof digits;
    digits[--at] = (char)('a' + value % 26);
    for (value /= 26; value > 0; value /= 26)
        digits[--at] = (char)('A' + value % 26);
    sm_buffer_add(out, (sm_bytes){digits + at, sizeof digits - at});
}

static void pack_signed(sm_buffer *out, int64_t value)
{
    sm_pack(out, value < 0 ? 2 * (uint64_t)-value - 1 : 2 * (uint64_t)value);
}

static void set_packed(packer *p, const char *key)
{
    sm_json_set(p->table, key, sm_json_bytes(sm_buffer_bytes(&p->text)));
    p->size += p->text.size;
    p->text.size = 0;
}

/* In a page, a character that could be markup takes six bytes. */
static void push_name(packer *p, json_t *list, sm_bytes name)
{
    const sm_bytes head = sm_utf8_head(name, LONGEST_NAME);
    sm_buffer shown = {0};
    sm_utf8_add_printable(&shown, head);
    sm_buffer_add_text(&shown, head.size < name.size ? "…" : "");
    sm_json_push(list, sm_json_bytes(sm_buffer_bytes(&shown)));
    p->size += shown.size + 3;
    for (size_t i = 0; i < shown.size; i++)
        p->size += strchr("<>&\"\\", shown.data[i]) ? 5 : 0;
    sm_buffer_free(&shown);
}

static uint32_t *place_of(packer *p, uint32_t symbol)
{
    return &p->place[symbol == SM_MERGED ? p->offered->digest.view.symbols.count : symbol];
}

/* Symbols keep the view's order, by which the flame graph sorts its boxes. */
static void choose_symbols(packer *p)
{
    const sm_reduced *reduced = &p->offered->reduced;
    const size_t count = p->offered->digest.view.symbols.count;
    for (size_t i = 1; i < reduced->nodes.count; i++)
        *place_of(p, reduced->nodes.items[i].symbol) = 1;
    for (uint32_t i = 0; i <= count; i++) {
        if (p->place[i] == 0)
            continue;
        SM_PUSH(&p->used, i < count ? i : SM_MERGED);
        p->place[i] = (uint32_t)p->used.count;
    }
}

/* Without its folders, which may be those of the machine that built the program. */
static sm_bytes file_of(const sm_stacks *stacks, const sm_symbol *symbol)
{
    const sm_function *function =
        &stacks->functions.items[stacks->frames.items[symbol->frame].function];
    const sm_bytes file = sm_path_name(sm_stacks_text(stacks, function->file));
    return sm_bytes_from(file, sm_bytes_find_last(file, '\\') + 1);
}

static void pack_symbols(packer *p)
{
    const sm_digest *digest = &p->offered->digest;
    int64_t *totals = SM_NEW(int64_t, digest->view.symbols.count);
    for (size_t i = 0; i < digest->methods.count; i++)
        totals[digest->methods.items[i].symbol] = digest->methods.items[i].total;
    json_t *names = sm_json_set(p->table, "names", json_array());
    json_t *files = sm_json_set(p->table, "files", json_array());
    sm_strings file_ids = {0};
    push_name(p, files, SM_BYTES(""));
    for (size_t i = 0; i < p->used.count; i++) {
        static const sm_symbol merged = {{"[merged]", 8}, SM_CATEGORY_MARKER, SM_NONE};
        const uint32_t id = p->used.items[i];
        const sm_symbol *symbol = id == SM_MERGED ? &merged : &digest->view.symbols.items[id];
        const sm_bytes file =
            id == SM_MERGED ? SM_BYTES("") : file_of(&digest->view.profile->stacks, symbol);
        const uint32_t file_id = sm_intern(&file_ids, file);
        if (file_id == json_array_size(files))
            push_name(p, files, file);
        push_name(p, names, symbol->text);
        sm_pack(&p->text, symbol->category);
        sm_pack(&p->text, file_id);
        pack_signed(&p->text, id == SM_MERGED ? p->offered->reduced.merged : totals[id]);
    }
    set_packed(p, "symbols");
    sm_strings_free(&file_ids);
    free(totals);
}

static void pack_tree(packer *p)
{
    const sm_reduced *reduced = &p->offered->reduced;
    for (size_t i = 1; i < reduced->nodes.count; i++) {
        const sm_reduced_node *node = &reduced->nodes.items[i];
        sm_pack(&p->text, i - node->parent);
        sm_pack(&p->text, *place_of(p, node->symbol) - 1);
        sm_pack(&p->text, node->kinds);
    }
    set_packed(p, "nodes");
    for (size_t i = 0; i < reduced->sites.count; i++) {
        const sm_site *site = &reduced->sites.items[i];
        sm_pack(&p->text, site->node - (i > 0 ? site[-1].node : 0));
        sm_pack(&p->text, site->thread);
        sm_pack(&p->text, site->line);
    }
    set_packed(p, "sites");
}

static void pack_cells(packer *p)
{
    const sm_reduced *reduced = &p->offered->reduced;
    const sm_site_cell *cells = reduced->cells.items;
    for (size_t first = 0, end = 0; first < reduced->cells.count; first = end) {
        while (end < reduced->cells.count && cells[end].timeline == cells[first].timeline &&
               cells[end].bucket == cells[first].bucket)
            end++;
        sm_pack(&p->text, cells[first].timeline == SM_NONE ? 0 : cells[first].timeline + 1);
        sm_pack(&p->text, cells[first].bucket);
        sm_pack(&p->text, end - first);
        for (size_t i = first; i < end; i++) {
            sm_pack(&p->text, cells[i].site - (i > first ? cells[i - 1].site : 0));
            pack_signed(&p->text, cells[i].value);
        }
    }
    set_packed(p, "cells");
}

static json_t *make_table(const sm_page_metric *offered, size_t *size)
{
    const sm_digest *digest = &offered->digest;
    const sm_metric *metric = digest->view.metric;
    packer p = {offered, json_object(), .place = SM_NEW(uint32_t, digest->view.symbols.count + 1)};
    sm_json_set(p.table, "key", sm_json_text(metric->key));
    sm_json_set(p.table, "title", sm_json_text(sm_page_metric_title(metric)));
    sm_json_set(p.table, "unit", sm_json_text(metric->unit));
    sm_json_set(p.table, "decimals", json_integer(metric->decimals));
    sm_json_set(p.table, "isMerged", json_boolean(offered->reduced.merged != 0));
    json_t *threads = sm_json_set(p.table, "threads", json_array());
    for (size_t i = 0; i < offered->reduced.named_threads; i++)
        push_name(&p, threads, digest->threads.items[i].name);
    choose_symbols(&p);
    pack_symbols(&p);
    pack_tree(&p);
    pack_cells(&p);
    free(p.place);
    SM_RELEASE(&p.used);
    sm_buffer_free(&p.text);
    *size = p.size;
    return p.table;
}

/* Takes the table's size off `*budget`. */
static json_t *fit_table(sm_page_metric *offered, size_t *budget, size_t share)
{
    const bool fits = offered->digest.view.nodes.count <= PATH_BUDGET;
    for (size_t paths = fits ? PATH_BUDGET : PATHS_KEPT;; paths = paths * 2 / 3) {
        size_t size;
        sm_reduce(&offered->reduced, &offered->digest, paths, NAMED_THREADS);
        json_t *table = make_table(offered, &size);
        if ((size <= share && offered->reduced.nodes.count <= PATH_BUDGET) ||
            paths < FEWEST_PATHS) {
            *budget -= size < *budget ? size : *budget;
            return table;
        }
        json_decref(table);
        sm_reduced_free(&offered->reduced);
    }
}

/* A counter's tree only repeats its table, unless it was asked for. */
static bool is_offered(const sm_page *page, uint32_t id)
{
    const sm_metric *metric = &page->profile->metrics.items[id];
    if (page->job->metric_is_named)
        return id == page->job->query.metric;
    return !sm_metric_is_derived(metric) || strcmp(metric->name, "gc_pause") == 0;
}

static sm_status digest_metric(sm_page *page, uint32_t id, sm_page_metric *offered, sm_error *err)
{
    sm_query query = page->job->query;
    SM_TRY(sm_digest_build(&offered->digest, page->profile, &query, id, err));
    offered->steps = sm_page_find_steps(page->profile, id);
    if (offered->digest.view.idle == 0)
        return SM_OK;
    sm_filter filter = *query.filter;
    filter.idle = SM_IDLE_SHOW;
    query.filter = &filter;
    offered->with_idle = SM_NEW(sm_page_metric, 1);
    return sm_digest_build(&offered->with_idle->digest, page->profile, &query, id, err);
}

static void free_digest(sm_page_metric *offered)
{
    sm_digest_free(&offered->digest);
    sm_reduced_free(&offered->reduced);
}

void sm_page_metric_free(sm_page_metric *offered)
{
    if (offered->with_idle)
        free_digest(offered->with_idle);
    free(offered->with_idle);
    free_digest(offered);
    SM_RELEASE(&offered->steps);
}

/* So the page opens on something, when a filter leaves nothing of the default metric. */
static void put_empty_metrics_last(sm_page *page)
{
    sm_page_metric *metrics = page->metrics.items;
    for (size_t i = 0, filled = 0; i < page->metrics.count; i++) {
        const sm_page_metric moved = metrics[i];
        if (sm_page_metric_is_empty(&moved))
            continue;
        memmove(metrics + filled + 1, metrics + filled, (i - filled) * sizeof *metrics);
        metrics[filled++] = moved;
    }
}

static sm_status digest_metrics(sm_page *page, sm_error *err)
{
    sm_ids ids = sm_profile_ordered_metrics(page->profile);
    sm_status status = SM_OK;
    for (size_t i = 0; i < ids.count && status == SM_OK; i++) {
        if (!is_offered(page, ids.items[i]))
            continue;
        if (page->metrics.count == METRICS_OFFERED) {
            page->unoffered_metrics++;
            continue;
        }
        SM_EXTEND(&page->metrics, page->metrics.count + 1);
        status = digest_metric(page, ids.items[i], &SM_LAST(&page->metrics), err);
    }
    put_empty_metrics_last(page);
    SM_RELEASE(&ids);
    return status;
}

static json_t *list_timelines(const sm_profile *profile)
{
    json_t *list = json_array();
    for (size_t i = 0; i < profile->timelines.count; i++) {
        const sm_timeline *timeline = &profile->timelines.items[i];
        json_t *entry = sm_json_push(list, json_object());
        sm_json_set(entry, "inputs", json_array());
        sm_json_set(entry, "width", sm_json_int(profile->cells.widths.items[i] / SM_MILLISECOND));
        sm_json_set(entry, "from",
                    sm_json_scaled(timeline->from > 0 ? timeline->from : 0, SM_MILLISECOND));
        sm_json_set(
            entry, "to",
            sm_json_scaled(timeline->to < INT64_MAX ? timeline->to : SM_UNKNOWN, SM_MILLISECOND));
    }
    for (size_t i = 0; i < profile->clocks.count; i++) {
        const sm_clock *clock = &profile->clocks.items[i];
        if (clock->timeline != SM_NONE)
            sm_json_push(json_object_get(json_array_get(list, clock->timeline), "inputs"),
                         sm_json_text(profile->sources.items[clock->source].name));
    }
    return list;
}

static json_t *make_entry(sm_page_metric *offered, size_t *budget, size_t share)
{
    const size_t before = *budget;
    json_t *with_idle =
        offered->with_idle ? fit_table(offered->with_idle, budget, share / 2) : NULL;
    const size_t taken = before - *budget;
    json_t *table = fit_table(offered, budget, taken < share / 2 ? share - taken : share / 2);
    sm_json_set(table, "withIdle", with_idle ? with_idle : json_null());
    json_t *steps = sm_json_set(table, "steps", json_array());
    for (size_t i = 0; i < offered->steps.count; i++) {
        const sm_page_step *step = &offered->steps.items[i];
        sm_json_push(steps, json_pack("{sIsIsI}", "timeline", (json_int_t)step->timeline, "first",
                                      (json_int_t)step->first, "end", (json_int_t)step->end));
    }
    return table;
}

sm_status sm_page_gather(sm_page *page, sm_error *err)
{
    SM_TRY(digest_metrics(page, err));
    page->data = json_object();
    sm_json_set(page->data, "isFolded", json_boolean(page->job->query.naming.folds_libraries));
    sm_json_set(page->data, "reverse", json_boolean(page->job->query.reverse));
    const sm_job *job = page->job;
    sm_json_set(page->data, "top",
                json_integer(job->top < INT32_MAX ? (json_int_t)job->top : INT32_MAX));
    sm_json_set(page->data, "defaultMetric",
                sm_json_text(job->query.metric == SM_NONE
                                 ? NULL
                                 : page->profile->metrics.items[job->query.metric].key));
    sm_json_set(page->data, "timelines", list_timelines(page->profile));
    sm_json_set(page->data, "gc", sm_page_pauses(page));
    json_t *tables = sm_json_set(page->data, "metrics", json_array());
    /* The default metric comes last, and has what the others leave of the budget. */
    size_t budget = sm_page_compares(page) ? BYTE_BUDGET / 2 : BYTE_BUDGET;
    for (size_t i = page->metrics.count; i-- > 0;) {
        if (i == 0 || !sm_page_metric_is_empty(&page->metrics.items[i]))
            json_array_insert_new(tables, 0,
                                  make_entry(&page->metrics.items[i], &budget, budget / (i + 1)));
    }
    return SM_OK;
}
