/* What the page says, and in which order. */
#include "base/intern.h"
#include "writers/comparison/comparison.h"
#include "writers/report/page.h"
#include "writers/summary/summary.h"

enum { METHOD_ROWS = 25 };

typedef SM_ARRAY(sm_block) block_list;

static sm_status describe(sm_page *page, const sm_section *section, sm_error *err)
{
    return section->is_present(page->job) ? section->describe(page->job, &page->document, err)
                                          : SM_OK;
}

static sm_status describe_overview(sm_page *page, sm_error *err)
{
    sm_document_heading(&page->document, "overview", "What matters");
    sm_page_describe_key_figures(page);
    size_t worse;
    SM_TRY(sm_describe_what_got_worse(page->job, &page->document, &worse, err));
    sm_describe_findings(page->job, &page->document, worse > 0);
    return SM_OK;
}

/* The summary gives each metric a heading. Here they are parts of one section, and the threads,
 * which are set aside in `threads`, are a section of their own. */
static sm_status describe_methods(sm_page *page, block_list *threads, sm_error *err)
{
    if (page->metrics.count == 0 ||
        sm_metric_is_derived(sm_page_metric_of(&page->metrics.items[0])))
        return SM_OK;
    sm_document *document = &page->document;
    sm_document_heading(document, "methods", "Methods");
    const size_t first = document->blocks.count;
    sm_job job = *page->job;
    job.top = sm_job_rows(page->job, METHOD_ROWS);
    job.query.metric =
        sm_profile_metric_id(page->profile, sm_page_metric_of(&page->metrics.items[0]));
    SM_TRY(sm_section_metrics.describe(&job, document, err));
    size_t kept = first;
    bool is_of_threads = false;
    const char *metric = "";
    for (size_t i = first; i < document->blocks.count; i++) {
        sm_block block = document->blocks.items[i];
        if (block.kind <= SM_BLOCK_SUBHEADING)
            is_of_threads = strcmp(block.id, "threads") == 0;
        if (block.kind == SM_BLOCK_HEADING) {
            block.kind = SM_BLOCK_SUBHEADING;
            block.id = "profile";
            metric = strchr(block.text, ' ') + 1;
        } else if (block.kind == SM_BLOCK_SUBHEADING && !is_of_threads && page->metrics.count > 1) {
            block.text = sm_arena_printf(&page->arena, "%s (%s)", block.text, metric);
        }
        if (!is_of_threads)
            document->blocks.items[kept++] = block;
        else
            SM_PUSH(threads, block);
    }
    document->blocks.count = kept;
    return SM_OK;
}

static void describe_threads(sm_page *page, block_list *threads)
{
    if (threads->count == 0)
        return;
    sm_document_heading(&page->document, "threads", "Threads");
    sm_bytes extent = sm_bytes_of(threads->items[0].text);
    if (sm_bytes_skip(&extent, "Threads: the "))
        sm_document_paragraph(&page->document, "The %.*s.", SM_SHOW(extent));
    for (size_t i = 1; i < threads->count; i++)
        SM_PUSH(&page->document.blocks, threads->items[i]);
    threads->count = 0;
}

static void make_ids_unique(sm_page *page)
{
    sm_strings ids = {0};
    sm_ids uses = {0};
    for (size_t i = 0; i < page->document.blocks.count; i++) {
        sm_block *block = &page->document.blocks.items[i];
        if (block->kind > SM_BLOCK_SUBHEADING)
            continue;
        block->id = block->id[0] ? block->id : "part";
        const uint32_t id = sm_intern(&ids, sm_bytes_of(block->id));
        SM_EXTEND(&uses, (size_t)id + 1);
        if (++uses.items[id] > 1)
            block->id = sm_arena_printf(&page->arena, "%s-%u", block->id, (unsigned)uses.items[id]);
    }
    sm_strings_free(&ids);
    SM_RELEASE(&uses);
}

static bool is_evidence(const sm_findings *findings, const char *id)
{
    for (size_t i = 0; i < findings->list.count; i++) {
        const char *section = findings->list.items[i].section;
        if (section && strcmp(section, id) == 0)
            return true;
    }
    return false;
}

/* After the overview, a section shows its first part and those that findings point to. */
static void fold_details(sm_page *page)
{
    bool is_past_overview = false;
    bool has_part = false;
    for (size_t i = 0; i < page->document.blocks.count; i++) {
        sm_block *block = &page->document.blocks.items[i];
        if (block->kind == SM_BLOCK_HEADING) {
            is_past_overview |= strcmp(block->id, "overview") == 0;
            has_part = false;
        } else if (block->kind == SM_BLOCK_SUBHEADING) {
            block->is_folded =
                is_past_overview && has_part && !is_evidence(&page->job->findings, block->id);
            has_part = true;
        }
        has_part |= block->kind == SM_BLOCK_TABLE;
    }
}

/* A tree of one box says nothing that its figure does not. */
static bool has_flame_graph(const sm_page *page)
{
    if (page->metrics.count == 0)
        return false;
    const sm_view *view = &page->metrics.items[0].digest.view;
    return view->nodes.count > (sm_metric_is_derived(view->metric) ? 2 : 1);
}

static sm_status describe_all(sm_page *page, block_list *threads, sm_error *err)
{
    /* Verdicts and comparisons, which the summary puts before the profile, lead the page. */
    const sm_section *const *section = sm_sections;
    for (; *section != &sm_section_metrics; section++) {
        if (*section != &sm_section_findings && *section != &sm_section_filters)
            SM_TRY(describe(page, *section, err));
    }
    if (sm_page_compares(page))
        sm_document_heading(&page->document, "difference", "Differential flame graph");
    SM_TRY(describe_overview(page, err));
    if (page->tracks.count > 0)
        sm_document_heading(&page->document, "timeline", "Timeline");
    if (has_flame_graph(page)) {
        sm_document_heading(&page->document, "flame-graph", "Flame graph");
        if (strcmp(sm_page_metric_of(&page->metrics.items[0])->key, "gc_pause") == 0)
            sm_document_paragraph(
                &page->document, "Where the pause time went: by collector, kind, cause and phase.");
        SM_TRY(describe_methods(page, threads, err));
    }
    for (section++; *section; section++) {
        if (*section == &sm_section_stalls)
            describe_threads(page, threads);
        SM_TRY(describe(page, *section, err));
        if (*section == &sm_section_inputs)
            sm_page_describe_totals(page);
    }
    return SM_OK;
}

sm_status sm_page_outline(sm_page *page, sm_error *err)
{
    block_list threads = {0};
    const sm_status status = describe_all(page, &threads, err);
    describe_threads(page, &threads); /* after a failure, so that the document frees them */
    SM_RELEASE(&threads);
    make_ids_unique(page);
    fold_details(page);
    return status;
}
