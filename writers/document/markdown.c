/* A document as GitHub-flavoured Markdown, for a job summary or a pull request's comment. */
#include "base/text/utf8.h"
#include "writers/document/document.h"

/* GitHub refuses a job summary over 1 MiB. */
enum { LONGEST_TEXT = 1000, BUDGET = 900 * 1024 };

static sm_bytes shorten(const char *text, const char **ellipsis)
{
    const sm_bytes shown = sm_utf8_head(sm_bytes_of(text), LONGEST_TEXT);
    *ellipsis = text[shown.size] ? "…" : "";
    return shown;
}

/* What could start a mention, an issue's number, an emoji or a bare link. A backslash does not
 * stop those, as they are found after parsing; an empty comment does. */
static bool starts_reference(sm_bytes text, size_t at)
{
    const char c = text.data[at];
    const char next = (char)(at + 1 < text.size ? text.data[at + 1] : ' ');
    if (c == '.')
        return sm_bytes_ends_nocase(sm_bytes_head(text, at), "www");
    return (c == '@' || c == '#' || c == ':') && next != ' ';
}

static void add_text(sm_buffer *out, const char *text)
{
    const char *ellipsis;
    const sm_bytes shown = shorten(text, &ellipsis);
    for (size_t i = 0; i < shown.size; i++) {
        const char c = shown.data[i];
        const bool starts_list =
            (i == 0 && strchr("-+=", c)) ||
            (i > 0 && i == strspn(text, "0123456789") && strchr(".)", c) && text[i + 1] == ' ');
        if (c == '<' || c == '>' || c == '&') {
            sm_buffer_add_text(out, c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;");
            continue;
        }
        if (strchr("\\`*_[]|~#$", c) || starts_list)
            sm_buffer_add_char(out, '\\');
        sm_buffer_add_char(out, c);
        if (starts_reference(shown, i))
            sm_buffer_add_text(out, "<!---->");
    }
    sm_buffer_add_text(out, ellipsis);
}

/* A name goes in a code span unless it holds what could end the span or its table cell, or what
 * a careless renderer would take for HTML. */
static void add_code(sm_buffer *out, const char *text)
{
    if (text[0] == '\0' || text[0] == ' ' || strpbrk(text, "`|\\<>")) {
        add_text(out, text);
        return;
    }
    const char *ellipsis;
    const sm_bytes shown = shorten(text, &ellipsis);
    sm_buffer_printf(out, "`%.*s%s`", SM_SHOW(shown), ellipsis);
}

static void add_table(sm_buffer *out, const sm_block *table)
{
    const size_t columns = table->columns.count;
    if (columns == 0)
        return;
    for (size_t i = 0; i < columns; i++) {
        sm_buffer_add_text(out, "| ");
        add_text(out, table->columns.items[i].title);
        sm_buffer_add_text(out, i + 1 < columns ? " " : " |\n");
    }
    for (size_t i = 0; i < columns; i++)
        sm_buffer_add_text(out, table->columns.items[i].kind == SM_COLUMN_NUMBER ? "|--:" : "|---");
    sm_buffer_add_text(out, "|\n");
    for (size_t i = 0; i < table->cells.count && (i % columns != 0 || out->size < BUDGET); i++) {
        sm_buffer_add_text(out, "| ");
        if (table->columns.items[i % columns].kind == SM_COLUMN_CODE)
            add_code(out, table->cells.items[i]);
        else
            add_text(out, table->cells.items[i]);
        sm_buffer_add_text(out, (i + 1) % columns != 0 ? " " : " |\n");
    }
}

static void add_between(sm_buffer *out, const char *before, const char *text, const char *after)
{
    if (text[0] == '\0')
        return;
    sm_buffer_add_text(out, before);
    add_text(out, text);
    sm_buffer_add_text(out, after);
}

static void add_block(sm_buffer *out, const sm_block *block)
{
    switch (block->kind) {
    case SM_BLOCK_HEADING:
        add_between(out, "## ", block->text, "\n");
        break;
    case SM_BLOCK_SUBHEADING:
        add_between(out, "### ", block->text, "\n");
        break;
    case SM_BLOCK_PARAGRAPH:
        add_between(out, "", block->text, "\n");
        break;
    case SM_BLOCK_FIGURE:
        add_between(out, "- **", block->text, ":** ");
        add_text(out, block->value);
        add_between(out, " (", block->note, ")");
        sm_buffer_add_char(out, '\n');
        break;
    case SM_BLOCK_FINDING:
        sm_buffer_printf(out, "- **%s:** ", sm_severity_name(block->finding.severity));
        add_between(out, "", block->finding.message, "\n");
        add_between(out, "  - Evidence: ", block->finding.evidence, "\n");
        add_between(out, "  - Next: ", block->finding.next_step, "\n");
        break;
    case SM_BLOCK_TABLE:
        add_between(out, "<details><summary>", block->text ? block->text : "", "</summary>\n\n");
        add_table(out, block);
        sm_buffer_add_text(out, block->text ? "\n</details>\n" : "");
        break;
    case SM_BLOCK_LINES:
        for (size_t i = 0; i < block->cells.count && out->size < BUDGET; i++) {
            sm_buffer_add_text(out, "> ");
            add_code(out, block->cells.items[i]);
            sm_buffer_add_text(out, i + 1 < block->cells.count ? "\\\n" : "\n");
        }
        break;
    }
}

void sm_document_write_markdown(const sm_document *document, sm_output *out)
{
    const sm_block *blocks = document->blocks.items;
    sm_buffer text = {0};
    for (size_t i = 0; i < document->blocks.count && text.size < BUDGET; i++) {
        const bool is_item =
            blocks[i].kind == SM_BLOCK_FIGURE || blocks[i].kind == SM_BLOCK_FINDING;
        if (i > 0 && !(is_item && blocks[i - 1].kind == blocks[i].kind))
            sm_buffer_add_char(&text, '\n');
        add_block(&text, &blocks[i]);
    }
    if (text.size >= BUDGET)
        sm_buffer_add_text(&text, "\nThe rest is left out to keep this under 1 MiB.\n");
    sm_output_write(out, sm_buffer_bytes(&text));
    sm_buffer_free(&text);
}
