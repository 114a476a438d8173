/* A document's table as HTML. */
#include "writers/report/page.h"

#include <math.h>

enum { BAR_WIDTH = 56, BAR_HEIGHT = 8, ROWS_UNFOLDED = 40 };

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
    sm_page_close_line(page);
    sm_markup_open(page->markup, "tbody");
    for (size_t row = first; row < end; row++) {
        sm_markup_open(page->markup, "tr");
        for (size_t i = turn; i < turn + width; i++)
            write_cell(page, &columns[i % width], table->cells.items[row * width + i % width]);
        sm_page_close_line(page);
    }
    sm_markup_close(page->markup);
    sm_markup_close(page->markup);
    sm_page_close_line(page);
}

void sm_page_write_table(sm_page *page, const sm_block *table)
{
    const size_t rows = table->columns.count > 0 ? table->cells.count / table->columns.count : 0;
    if (table->text && rows > 0) {
        sm_markup_open(page->markup, "details");
        sm_markup_element(page->markup, "summary", table->text);
        write_rows(page, table, 0, rows);
        sm_page_close_line(page);
        return;
    }
    const size_t shown = rows > ROWS_UNFOLDED ? ROWS_UNFOLDED / 2 : rows;
    if (rows > 0)
        write_rows(page, table, 0, shown);
    if (shown < rows) {
        sm_page_open_rest(page, rows - shown, "more row");
        write_rows(page, table, shown, rows);
        sm_page_close_line(page);
    }
}
