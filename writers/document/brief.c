/* A document cut down to about a screen.
 *
 * It knows nothing of the sections but that each puts what matters most first. Ever tighter limits
 * are tried until the text fits. If the tightest is too long, sections go from the end, but not
 * those that the leading findings point to. The last line names all that has gone. */
#include "base/text/utf8.h"
#include "writers/document/document.h"

enum { SCREEN_LINES = 56, TITLES_NAMED = 12, LONGEST_CELL = 200 };

/* How many of each a section keeps. */
typedef struct limits {
    size_t parts; /* a subheading starts the next */
    size_t tables, rows, figures;
    size_t findings, explained_findings; /* the latter keep their evidence and next step */
    bool has_repeats; /* sections with the id of an earlier one, such as further metrics */
} limits;

static const limits steps[] = {
    {3, 4, 12, 20, 10, 5, true}, {2, 3, 10, 12, 8, 3, true}, {1, 2, 10, 10, 8, 3, true},
    {1, 1, 6, 6, 6, 3, true},    {1, 1, 6, 6, 6, 3, false},  {1, 1, 5, 5, 5, 2, false},
};

static const limits last_resort = {1, 1, 3, 3, 3, 1, false};

typedef struct cutter {
    limits most;
    limits seen; /* in the current section */
    bool has_content, has_cut;
    /* Its blocks borrow their texts and columns from the whole document. */
    sm_document brief;
    sm_texts dropped; /* titles */
} cutter;

static void keep(cutter *c, sm_block block)
{
    SM_PUSH(&c->brief.blocks, block);
}

static void drop_title(cutter *c, const sm_block *heading)
{
    sm_bytes rest = sm_bytes_of(heading->text);
    const char *title = heading->text;
    if (heading->kind == SM_BLOCK_SUBHEADING)
        title = sm_arena_copy(&c->brief.arena, sm_bytes_take_until(&rest, ':'));
    for (size_t i = 0; i < c->dropped.count && i <= TITLES_NAMED; i++) {
        if (strcmp(c->dropped.items[i], title) == 0)
            return;
    }
    SM_PUSH(&c->dropped, title);
}

static sm_texts shorten_cells(cutter *c, const sm_texts *cells, size_t count)
{
    sm_texts kept = {0};
    for (size_t i = 0; i < count; i++) {
        const sm_bytes head = sm_utf8_head(sm_bytes_of(cells->items[i]), LONGEST_CELL);
        const bool is_whole = cells->items[i][head.size] == '\0';
        SM_PUSH(&kept, is_whole
                           ? cells->items[i]
                           : sm_arena_printf(&c->brief.arena, "%.*s…", (int)head.size, head.data));
    }
    return kept;
}

/* Keeps the first rows of a table or of a stack. */
static void cut_rows(cutter *c, sm_block block)
{
    const size_t width = block.kind == SM_BLOCK_TABLE ? block.columns.count : 1;
    const size_t rows = block.cells.count / width;
    c->has_cut = rows > c->most.rows + 1;
    block.omitted_rows = c->has_cut ? rows - c->most.rows : 0;
    block.cells = shorten_cells(c, &block.cells, (rows - block.omitted_rows) * width);
    keep(c, block);
}

static void cut_finding(cutter *c, sm_block block)
{
    if (++c->seen.findings > c->most.explained_findings)
        block.finding.evidence = block.finding.next_step = "";
    if (c->seen.findings <= c->most.findings)
        keep(c, block);
    else
        SM_LAST(&c->brief.blocks).omitted_rows++;
}

static void cut_block(cutter *c, const sm_block *block)
{
    if (block->kind == SM_BLOCK_FINDING) {
        cut_finding(c, *block);
    } else if (block->kind == SM_BLOCK_PARAGRAPH) {
        if (!c->has_cut) /* or it could speak of what has gone */
            keep(c, *block);
    } else if (block->kind == SM_BLOCK_TABLE && block->text) {
        keep(c, (sm_block){.kind = SM_BLOCK_TABLE, .text = block->text}); /* folded already */
    } else if (block->kind == SM_BLOCK_FIGURE) {
        c->has_cut = ++c->seen.figures > c->most.figures;
        if (!c->has_cut)
            keep(c, *block);
    } else if (++c->seen.tables <= c->most.tables) {
        cut_rows(c, *block);
    } else {
        sm_block *last = &SM_LAST(&c->brief.blocks);
        if (block->kind == SM_BLOCK_LINES && last->kind == SM_BLOCK_PARAGRAPH && !c->has_cut)
            last->text = "… and more"; /* it introduced the stack that goes */
        c->has_cut = true;
    }
}

static void cut_section(cutter *c, const sm_block *heading, const sm_block *end)
{
    c->seen = (limits){.parts = 1};
    c->has_content = c->has_cut = false;
    keep(c, *heading);
    for (const sm_block *block = heading + 1; block < end; block++) {
        if (block->kind == SM_BLOCK_SUBHEADING) {
            c->seen.parts += c->has_content;
            c->has_cut = false;
            if (c->seen.parts > c->most.parts)
                drop_title(c, block);
            else
                keep(c, *block);
        } else if (c->seen.parts <= c->most.parts) {
            c->has_content |= block->kind != SM_BLOCK_PARAGRAPH;
            cut_block(c, block);
        }
    }
}

static void name_dropped(cutter *c)
{
    sm_buffer text = {0};
    for (size_t i = 0; i < c->dropped.count && i < TITLES_NAMED; i++)
        sm_buffer_printf(&text, "%s%s", i == 0 ? ", with " : "; ", c->dropped.items[i]);
    sm_document_subheading(&c->brief, "", "Shortened to fit a screen");
    sm_document_paragraph(&c->brief, "--full shows all%s%s.", sm_buffer_text(&text),
                          c->dropped.count > TITLES_NAMED ? "; and more" : "");
    sm_buffer_free(&text);
}

/* Whether one of the leading findings points to a heading from `first` to `end`. */
static bool is_evidence(const sm_document *document, const sm_block *first, const sm_block *end)
{
    enum { LEADING = 3 };
    for (size_t i = 0, seen = 0; i < document->blocks.count && seen < LEADING; i++) {
        const sm_block *block = &document->blocks.items[i];
        if (block->kind != SM_BLOCK_FINDING)
            continue;
        seen++;
        for (const sm_block *at = first; at < end && block->finding.section[0]; at++) {
            if (at->kind <= SM_BLOCK_SUBHEADING && strcmp(at->id, block->finding.section) == 0)
                return true;
        }
    }
    return false;
}

/* Writes the first `sections` sections into `text`, and any later one that is evidence. Returns how
 * many of the first there were. */
static size_t write_cut(const sm_document *document, limits most, size_t sections, sm_output *text)
{
    cutter c = {.most = most};
    const sm_block *end = document->blocks.items + document->blocks.count;
    const char *last_id = "";
    size_t kept = 0;
    for (const sm_block *heading = document->blocks.items, *next; heading < end; heading = next) {
        for (next = heading + 1; next < end && next->kind != SM_BLOCK_HEADING;)
            next++;
        const char *id = heading->id ? heading->id : "";
        const bool is_wanted = kept < sections || is_evidence(document, heading, next);
        if (is_wanted && (most.has_repeats || strcmp(id, last_id) != 0)) {
            cut_section(&c, heading, next);
            kept += kept < sections;
        } else {
            drop_title(&c, heading);
        }
        last_id = id;
    }
    name_dropped(&c);
    text->pending.size = 0;
    sm_document_write_text(&c.brief, text);
    for (size_t i = 0; i < c.brief.blocks.count; i++)
        SM_RELEASE(&c.brief.blocks.items[i].cells);
    c.brief.blocks.count = 0;
    sm_document_free(&c.brief);
    SM_RELEASE(&c.dropped);
    return kept;
}

static bool fits(const sm_output *text)
{
    size_t lines = 0;
    for (size_t i = 0; i < text->pending.size; i++)
        lines += text->pending.data[i] == '\n';
    return lines <= SCREEN_LINES;
}

void sm_document_write_brief(const sm_document *document, sm_output *out)
{
    enum { FEWEST_SECTIONS = 2 };
    sm_output text = SM_OUTPUT_IN_MEMORY;
    sm_document_write_text(document, &text);
    size_t sections = SIZE_MAX;
    for (size_t i = 0; i < SM_COUNT_OF(steps) && !fits(&text); i++)
        sections = write_cut(document, steps[i], SIZE_MAX, &text);
    while (!fits(&text) && sections > FEWEST_SECTIONS)
        sections = write_cut(document, steps[SM_COUNT_OF(steps) - 1], sections - 1, &text);
    if (!fits(&text))
        write_cut(document, last_resort, sections, &text);
    sm_output_write(out, sm_buffer_bytes(&text.pending));
    sm_buffer_free(&text.pending);
}
