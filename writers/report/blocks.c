/* A document as HTML. */
#include "writers/report/page.h"

#include <ctype.h>
#include <math.h>

enum {
    BAR_WIDTH = 56,
    BAR_HEIGHT = 8,
    ROWS_UNFOLDED = 40,
    LINES_UNFOLDED = 12,
    FINDINGS_UNFOLDED = 4
};

void sm_page_open(sm_page *page, const char *element, const char *class_name)
{
    sm_markup_open(page->markup, element);
    sm_markup_set(page->markup, "class", class_name);
}

static bool is_flag(const char *text, const char *at)
{
    return at[0] == '-' && (at == text || strchr(" (", at[-1])) &&
           isalpha((unsigned char)at[1 + (at[1] == '-')]);
}

void sm_page_write_text(sm_page *page, const char *text)
{
    const char *written = text;
    for (const char *at = text; *at; at++) {
        if (at < written || !is_flag(text, at))
            continue;
        const int size = (int)strcspn(at, " ");
        sm_markup_textf(page->markup, "%.*s", (int)(at - written), written);
        sm_page_open(page, "span", "flag");
        sm_markup_textf(page->markup, "%.*s", size, at);
        sm_markup_close(page->markup);
        written = at + size;
    }
    sm_markup_text(page->markup, written);
}

void sm_page_element(sm_page *page, const char *element, const char *class_name, const char *text)
{
    sm_page_open(page, element, class_name);
    sm_page_write_text(page, text);
    sm_markup_close(page->markup);
}

void sm_page_link(sm_page *page, const char *id, const char *text)
{
    sm_markup_open(page->markup, "a");
    sm_markup_setf(page->markup, "href", "#%s", id);
    sm_markup_text(page->markup, text);
    sm_markup_close(page->markup);
}

void sm_page_write_json(sm_page *page, const char *id, sm_bytes json)
{
    sm_markup_open(page->markup, "script");
    sm_markup_set(page->markup, "type", "application/json");
    sm_markup_set(page->markup, "id", id);
    sm_markup_json(page->markup, json);
    sm_markup_close(page->markup);
}

static void close_line(sm_page *page)
{
    sm_markup_close(page->markup);
    sm_markup_newline(page->markup);
}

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
        close_line(page);
    }
    close_line(page);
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
    close_line(page);
}

static void open_rest(sm_page *page, size_t count, const char *noun)
{
    sm_markup_open(page->markup, "details");
    sm_markup_element(page->markup, "summary", sm_format_counted((int64_t)count, noun).text);
}

static void write_finding_list(sm_page *page, const sm_block *first, size_t count)
{
    sm_page_open(page, "ol", "findings");
    for (size_t i = 0; i < count; i++)
        write_finding(page, &first[i].finding);
    close_line(page);
}

static const sm_block *write_findings(sm_page *page, const sm_block *block, const sm_block *end)
{
    size_t count = 0;
    while (block + count < end && block[count].kind == SM_BLOCK_FINDING)
        count++;
    const size_t shown = count > FINDINGS_UNFOLDED + 1 ? FINDINGS_UNFOLDED : count;
    write_finding_list(page, block, shown);
    if (shown < count) {
        open_rest(page, count - shown, "more finding");
        write_finding_list(page, block + shown, count - shown);
        close_line(page);
    }
    return block + count;
}

static bool shows_shares(const sm_table_column *column)
{
    const sm_bytes title = sm_bytes_of(column->title);
    return column->kind == SM_COLUMN_NUMBER &&
           (sm_bytes_is(title, "Share") || sm_bytes_ends(title, " %"));
}

/* A picture, as Jenkins allows no `style` that could give a box its width. */
static void write_bar(sm_page *page, const char *share)
{
    sm_bytes text = sm_bytes_of(share);
    double percent = 0;
    sm_bytes_skip(&text, ">");
    if (!sm_bytes_drop(&text, "%") || !sm_parse_double(text, &percent))
        percent = 0;
    sm_page_open(page, "svg", "bar");
    sm_markup_setf(page->markup, "width", "%d", BAR_WIDTH);
    sm_markup_setf(page->markup, "height", "%d", BAR_HEIGHT);
    sm_markup_set(page->markup, "aria-hidden", "true");
    sm_markup_open(page->markup, "rect");
    sm_markup_setf(page->markup, "width", "%.1f%%", fmin(fmax(percent, 0), 100));
    sm_markup_set(page->markup, "height", "100%");
    sm_markup_setf(page->markup, "fill", "#%06x", SM_BLUE);
    sm_markup_close(page->markup);
    sm_markup_close(page->markup);
}

static void open_cell(sm_page *page, const char *element, const sm_table_column *column)
{
    static const char *const classes[] = {"text", "number", "name"};
    sm_page_open(page, element, shows_shares(column) ? "number share" : classes[column->kind]);
}

static const char *class_of_verdict(const char *text)
{
    return strcmp(text, "PASS") == 0   ? "verdict"
           : strcmp(text, "FAIL") == 0 ? "verdict fail"
                                       : "verdict inconclusive";
}

static void write_cell(sm_page *page, const sm_table_column *column, const char *text)
{
    open_cell(page, "td", column);
    if (column->kind == SM_COLUMN_CODE)
        sm_page_element(page, "code", NULL, text);
    else if (strcmp(column->title, "Verdict") == 0)
        sm_page_element(page, "strong", class_of_verdict(text), text);
    else
        sm_page_write_text(page, text);
    if (shows_shares(column))
        write_bar(page, text);
    sm_markup_close(page->markup);
}

/* A terminal needs names last, where their length spoils nothing. On a page they are easier to
 * find first, unless the table is a ranking by share. */
static size_t first_column(const sm_block *table)
{
    const size_t last = table->columns.count - 1;
    for (size_t i = 0; i < last; i++) {
        if (table->columns.items[i].kind != SM_COLUMN_NUMBER ||
            shows_shares(&table->columns.items[i]))
            return 0;
    }
    return table->columns.items[last].kind == SM_COLUMN_CODE ? last : 0;
}

static void write_rows(sm_page *page, const sm_block *table, size_t first, size_t end)
{
    const size_t width = table->columns.count;
    const size_t turn = first_column(table);
    const sm_table_column *columns = table->columns.items;
    sm_page_open(page, "div",
                 columns[(turn > 0 ? turn : width) - 1].kind == SM_COLUMN_NUMBER ? "table numbers"
                                                                                 : "table");
    sm_markup_open(page->markup, "table");
    /* Rules keep the cells apart where there is no style sheet. */
    sm_markup_set(page->markup, "border", "1");
    sm_markup_open(page->markup, "thead");
    sm_markup_open(page->markup, "tr");
    for (size_t i = 0; i < width; i++) {
        const sm_table_column *column = &columns[(turn + i) % width];
        open_cell(page, "th", column);
        sm_markup_set(page->markup, "scope", "col");
        sm_markup_text(page->markup, column->title);
        sm_markup_close(page->markup);
    }
    sm_markup_close(page->markup);
    close_line(page);
    sm_markup_open(page->markup, "tbody");
    for (size_t row = first; row < end; row++) {
        sm_markup_open(page->markup, "tr");
        for (size_t i = turn; i < turn + width; i++)
            write_cell(page, &columns[i % width], table->cells.items[row * width + i % width]);
        close_line(page);
    }
    sm_markup_close(page->markup);
    sm_markup_close(page->markup);
    close_line(page);
}

static void write_table(sm_page *page, const sm_block *table)
{
    const size_t rows = table->columns.count > 0 ? table->cells.count / table->columns.count : 0;
    if (table->text && rows > 0) {
        sm_markup_open(page->markup, "details");
        sm_markup_element(page->markup, "summary", table->text);
        write_rows(page, table, 0, rows);
        close_line(page);
        return;
    }
    const size_t shown = rows > ROWS_UNFOLDED ? ROWS_UNFOLDED / 2 : rows;
    if (rows > 0)
        write_rows(page, table, 0, shown);
    if (shown < rows) {
        open_rest(page, rows - shown, "more row");
        write_rows(page, table, shown, rows);
        close_line(page);
    }
}

static void write_pre(sm_page *page, const sm_texts *lines, size_t first, size_t end)
{
    sm_markup_open(page->markup, "pre");
    for (size_t i = first; i < end; i++) {
        sm_markup_text(page->markup, lines->items[i]);
        sm_markup_newline(page->markup);
    }
    close_line(page);
}

static void write_lines(sm_page *page, const sm_texts *lines)
{
    const size_t shown = lines->count > 2 * LINES_UNFOLDED ? LINES_UNFOLDED : lines->count;
    write_pre(page, lines, 0, shown);
    if (shown < lines->count) {
        open_rest(page, lines->count - shown, "more line");
        write_pre(page, lines, shown, lines->count);
        close_line(page);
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
            write_table(page, block++);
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
            close_line(page);
        if (is_part)
            close_line(page);
        if (block == end || block->kind == SM_BLOCK_HEADING)
            close_line(page);
    }
}
