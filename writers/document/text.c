/* A document for a terminal. Its width is fixed, so that it is the same everywhere. */
#include "base/text/format.h"
#include "base/text/utf8.h"
#include "writers/document/document.h"

enum { PAGE_WIDTH = 100, INDENT = 2, GAP = 2, WIDEST_PADDED_CELL = 60 };

static size_t width_of(const char *text)
{
    return sm_utf8_length(sm_bytes_of(text));
}

static void pad(sm_output *out, size_t width)
{
    sm_output_printf(out, "%*s", (int)width, "");
}

/* Writes words from `column` on, and goes on under that column when the page is full. */
static void write_wrapped(sm_output *out, const char *text, size_t column)
{
    sm_bytes rest = sm_bytes_of(text);
    size_t at = column;
    for (sm_bytes word; (word = sm_bytes_take_word(&rest)).size > 0;) {
        const size_t width = sm_utf8_length(word);
        if (at > column && at + 1 + width > PAGE_WIDTH && column < PAGE_WIDTH * 2 / 3) {
            sm_output_text(out, "\n");
            pad(out, at = column);
        } else if (at > column) {
            pad(out, 1);
            at++;
        }
        sm_output_write(out, word);
        at += width;
    }
    sm_output_text(out, "\n");
}

/* Writes the run of figures that starts at `first`, and returns how many there were. */
static size_t write_figures(sm_output *out, const sm_block *first, size_t most)
{
    size_t count = 0;
    size_t label_width = 0;
    for (; count < most && first[count].kind == SM_BLOCK_FIGURE; count++) {
        const size_t width = width_of(first[count].text);
        label_width = width > label_width ? width : label_width;
    }
    sm_buffer value = {0};
    for (const sm_block *figure = first; figure < first + count; figure++) {
        pad(out, INDENT);
        sm_output_text(out, figure->text);
        pad(out, label_width - width_of(figure->text) + GAP);
        value.size = 0;
        sm_buffer_add_text(&value, figure->value);
        if (figure->note[0])
            sm_buffer_printf(&value, " (%s)", figure->note);
        write_wrapped(out, sm_buffer_text(&value), INDENT + label_width + GAP);
    }
    sm_buffer_free(&value);
    return count;
}

static void write_finding(sm_output *out, const sm_finding *finding)
{
    enum { TEXT_COLUMN = 12 };
    sm_output_printf(out, "%*s%-*s", INDENT, "", TEXT_COLUMN - INDENT,
                     sm_severity_name(finding->severity));
    write_wrapped(out, finding->message, TEXT_COLUMN);
    const char *const labels[] = {"Evidence:", "Next:"};
    const char *const texts[] = {finding->evidence, finding->next_step};
    for (size_t i = 0; i < SM_COUNT_OF(texts); i++) {
        if (texts[i][0]) {
            sm_output_printf(out, "%*s%-10s", TEXT_COLUMN, "", labels[i]);
            write_wrapped(out, texts[i], TEXT_COLUMN + 10);
        }
    }
}

/* Row 0 is the titles. */
static const char *cell_at(const sm_block *table, size_t row, size_t column)
{
    if (row == 0)
        return table->columns.items[column].title;
    return table->cells.items[(row - 1) * table->columns.count + column];
}

static void write_row(sm_output *out, const sm_block *table, size_t row, const size_t *widths)
{
    size_t owed = INDENT; /* spaces, written only when text follows */
    size_t at = 0;
    for (size_t column = 0; column < table->columns.count; column++) {
        const char *text = cell_at(table, row, column);
        const sm_column_kind kind = table->columns.items[column].kind;
        const size_t width = width_of(text);
        const size_t slack = widths[column] > width ? widths[column] - width : 0;
        owed += kind == SM_COLUMN_NUMBER ? slack : 0;
        if (width > 0) {
            pad(out, owed);
            at += owed;
            if (kind == SM_COLUMN_TEXT && column + 1 == table->columns.count) {
                write_wrapped(out, text, at);
                return;
            }
            sm_output_text(out, text);
            at += width;
            owed = 0;
        }
        owed += GAP + (kind == SM_COLUMN_NUMBER ? 0 : slack);
    }
    sm_output_text(out, "\n");
}

static void write_table(sm_output *out, const sm_block *table)
{
    const size_t rows = 1 + table->cells.count / table->columns.count;
    size_t *widths = SM_NEW(size_t, table->columns.count);
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; column < table->columns.count; column++) {
            const size_t width = width_of(cell_at(table, row, column));
            if (width > widths[column] && width <= WIDEST_PADDED_CELL)
                widths[column] = width;
        }
    }
    for (size_t row = 0; row < rows; row++)
        write_row(out, table, row, widths);
    free(widths);
}

static void write_block(sm_output *out, const sm_block *block)
{
    if (block->kind == SM_BLOCK_HEADING) {
        sm_output_printf(out, "%s\n", block->text);
        for (size_t i = width_of(block->text); i > 0; i--)
            sm_output_text(out, "=");
        sm_output_text(out, "\n");
    } else if (block->kind == SM_BLOCK_SUBHEADING) {
        sm_output_printf(out, "%s\n", block->text);
    } else if (block->kind == SM_BLOCK_PARAGRAPH) {
        pad(out, INDENT);
        write_wrapped(out, block->text, INDENT);
    } else if (block->kind == SM_BLOCK_FINDING) {
        write_finding(out, &block->finding);
    } else if (block->kind == SM_BLOCK_TABLE && block->text) {
        sm_output_printf(out, "%*s%s; --top lists them.\n", INDENT, "", block->text);
    } else if (block->kind == SM_BLOCK_TABLE) {
        write_table(out, block);
    } else {
        for (size_t i = 0; i < block->cells.count; i++)
            sm_output_printf(out, "%*s%s\n", 2 * INDENT, "", block->cells.items[i]);
    }
    if (block->omitted_rows > 0)
        sm_output_printf(out, "%*s… and %s more\n", INDENT, "",
                         sm_format_count((int64_t)block->omitted_rows).text);
}

void sm_document_write_text(const sm_document *document, sm_output *out)
{
    const sm_block *blocks = document->blocks.items;
    for (size_t i = 0; i < document->blocks.count;) {
        const bool follows_heading = i > 0 && blocks[i - 1].kind <= SM_BLOCK_SUBHEADING;
        if (i > 0 && !follows_heading && blocks[i].kind != SM_BLOCK_LINES)
            sm_output_text(out, "\n");
        if (blocks[i].kind == SM_BLOCK_FIGURE)
            i += write_figures(out, &blocks[i], document->blocks.count - i);
        else
            write_block(out, &blocks[i++]);
    }
}
