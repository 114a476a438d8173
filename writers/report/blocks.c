/* A document as HTML. */
#include "writers/report/page.h"

enum { LINES_UNFOLDED = 12, FINDINGS_UNFOLDED = 4 };

static const sm_block *write_figures(sm_page *page, const sm_block *block, const sm_block *end)
{
    if (block == end || block->kind != SM_BLOCK_FIGURE)
        return block;
    sm_page_open(page, "dl", "figures");
    for (; block < end && block->kind == SM_BLOCK_FIGURE; block++) {
        sm_page_open(page, "div", strlen(block->value) > 16 ? "wordy" : NULL);
        sm_markup_element(page->markup, "dt", block->text);
        sm_markup_open(page->markup, "dd");
        sm_markup_element(page->markup, "b", block->value);
        sm_markup_text(page->markup, " ");
        if (block->note[0])
            sm_page_element(page, "small", NULL, block->note);
        sm_markup_close(page->markup);
        sm_page_close_line(page);
    }
    sm_page_close_line(page);
    return block;
}

static const sm_block *find_heading(const sm_document *document, const char *id)
{
    for (size_t i = 0; i < document->blocks.count && id[0]; i++) {
        const sm_block *block = &document->blocks.items[i];
        if (block->kind <= SM_BLOCK_SUBHEADING && strcmp(block->id, id) == 0)
            return block;
    }
    return NULL;
}

/* Without a script it leads to the graph as it is. With one, it sets the page's state. */
static void write_view_link(sm_page *page, const sm_finding *finding)
{
    sm_buffer view = {0};
    sm_add_finding_view(&view, finding);
    sm_markup_open(page->markup, "a");
    sm_markup_set(page->markup, "href", "#flame-graph");
    sm_markup_set(page->markup, "data-view", sm_buffer_text(&view));
    sm_markup_textf(page->markup, "Flame graph of %s →", finding->metric);
    sm_markup_close(page->markup);
    sm_buffer_free(&view);
}

static void write_finding(sm_page *page, const sm_finding *finding)
{
    static const char *const labels[] = {"Critical", "Warning", "Note"};
    sm_page_open(page, "li", sm_severity_name(finding->severity));
    sm_page_element(page, "strong", "severity", labels[finding->severity]);
    sm_markup_open(page->markup, "div");
    sm_page_element(page, "p", "message", finding->message);
    if (finding->next_step[0])
        sm_page_element(page, "p", NULL, finding->next_step);
    const sm_block *heading = find_heading(&page->document, finding->section);
    heading = heading ? heading : find_heading(&page->document, "inputs");
    sm_page_open(page, "p", "evidence");
    if (finding->evidence[0])
        sm_page_write_text(page, sm_arena_printf(&page->arena, "Evidence: %s ", finding->evidence));
    if (finding->metric[0] && find_heading(&page->document, "flame-graph"))
        write_view_link(page, finding);
    else if (heading)
        sm_page_link(page, heading->id, sm_arena_printf(&page->arena, "%s →", heading->text));
    sm_markup_close(page->markup);
    sm_markup_close(page->markup);
    sm_page_close_line(page);
}

static void write_finding_list(sm_page *page, const sm_block *first, size_t count)
{
    sm_page_open(page, "ol", "findings");
    for (size_t i = 0; i < count; i++)
        write_finding(page, &first[i].finding);
    sm_page_close_line(page);
}

static const sm_block *write_findings(sm_page *page, const sm_block *block, const sm_block *end)
{
    size_t count = 0;
    while (block + count < end && block[count].kind == SM_BLOCK_FINDING)
        count++;
    const size_t shown = count > FINDINGS_UNFOLDED + 1 ? FINDINGS_UNFOLDED : count;
    write_finding_list(page, block, shown);
    if (shown < count) {
        sm_page_open_rest(page, count - shown, "more finding");
        write_finding_list(page, block + shown, count - shown);
        sm_page_close_line(page);
    }
    return block + count;
}

static void write_pre(sm_page *page, const sm_texts *lines, size_t first, size_t end)
{
    sm_markup_open(page->markup, "pre");
    for (size_t i = first; i < end; i++) {
        sm_markup_text(page->markup, lines->items[i]);
        sm_markup_newline(page->markup);
    }
    sm_page_close_line(page);
}

static void write_lines(sm_page *page, const sm_texts *lines)
{
    const size_t shown = lines->count > 2 * LINES_UNFOLDED ? LINES_UNFOLDED : lines->count;
    write_pre(page, lines, 0, shown);
    if (shown < lines->count) {
        sm_page_open_rest(page, lines->count - shown, "more line");
        write_pre(page, lines, shown, lines->count);
        sm_page_close_line(page);
    }
}

/* Writes blocks up to the next heading of either rank, and returns that. */
static const sm_block *write_content(sm_page *page, const sm_block *block, const sm_block *end)
{
    while (block < end && block->kind > SM_BLOCK_SUBHEADING) {
        if (block->kind == SM_BLOCK_FIGURE)
            block = write_figures(page, block, end);
        else if (block->kind == SM_BLOCK_FINDING)
            block = write_findings(page, block, end);
        else if (block->kind == SM_BLOCK_TABLE)
            sm_page_write_table(page, block++);
        else if (block->kind == SM_BLOCK_LINES)
            write_lines(page, &block++->cells);
        else
            sm_page_element(page, "p", NULL, block++->text);
    }
    return block;
}

void sm_page_write_document(sm_page *page, void (*illustrate)(sm_page *page, const char *id))
{
    const sm_block *block = page->document.blocks.items;
    const sm_block *end = block + page->document.blocks.count;
    for (block = write_content(page, block, end); block < end;) {
        const sm_block *heading = block;
        const bool is_part = heading->kind == SM_BLOCK_SUBHEADING;
        sm_page_open(page, "section", is_part ? "part" : NULL);
        sm_markup_set(page->markup, "id", heading->id);
        if (heading->is_folded) {
            sm_page_open(page, "details", "folded");
            sm_markup_open(page->markup, "summary");
        }
        sm_markup_element(page->markup, is_part ? "h3" : "h2", heading->text);
        if (heading->is_folded)
            sm_markup_close(page->markup);
        block = write_figures(page, block + 1, end);
        for (; block < end && block->kind == SM_BLOCK_PARAGRAPH; block++)
            sm_page_element(page, "p", NULL, block->text);
        illustrate(page, heading->id);
        block = write_content(page, block, end);
        if (heading->is_folded)
            sm_page_close_line(page);
        if (is_part)
            sm_page_close_line(page);
        if (block == end || block->kind == SM_BLOCK_HEADING)
            sm_page_close_line(page);
    }
}
