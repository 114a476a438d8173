/* One metric's stacks and time buckets, packed for the script. data.js describes and reads them. */
#include "base/text/utf8.h"
#include "writers/report/page.h"

enum { LONGEST_NAME = 1000 };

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

/* A method may lie wholly within [merged], and must be listed all the same. If not all fit, those
 * with a hundredth of the weight are. Returns whether all are. */
static bool choose_methods(packer *p)
{
    const sm_digest *digest = &p->offered->digest;
    bool has_all = true;
    for (size_t i = 0; i < digest->methods.count; i++) {
        const sm_method *method = &digest->methods.items[i];
        const bool is_heavy = llabs(method->total) > llabs(digest->view.total) / 100;
        *place_of(p, method->symbol) |= i < p->offered->reduced.method_count || is_heavy;
        has_all &= *place_of(p, method->symbol) != 0;
    }
    return has_all;
}

/* Symbols keep the view's order, by which the flame graph sorts its boxes. */
static void choose_symbols(packer *p)
{
    const sm_reduced *reduced = &p->offered->reduced;
    const size_t count = p->offered->digest.view.symbols.count;
    for (size_t i = 1; i < reduced->nodes.count; i++)
        *place_of(p, reduced->nodes.items[i].symbol) = 1;
    sm_json_set(p->table, "isMerged", json_boolean(*place_of(p, SM_MERGED)));
    sm_json_set(p->table, "hasAllMethods", json_boolean(choose_methods(p)));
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
        sm_pack(&p->text, id == SM_MERGED ? 0 : p->offered->reduced.losses[id]);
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

json_t *sm_page_pack_metric(const sm_page_metric *offered, size_t *size)
{
    const sm_digest *digest = &offered->digest;
    const sm_metric *metric = digest->view.metric;
    packer p = {offered, json_object(), .place = SM_NEW(uint32_t, digest->view.symbols.count + 1)};
    sm_json_set(p.table, "key", sm_json_text(metric->key));
    sm_json_set(p.table, "title", sm_json_text(sm_page_metric_title(metric)));
    sm_json_set(p.table, "unit", sm_json_text(metric->unit));
    sm_json_set(p.table, "decimals", json_integer(metric->decimals));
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
