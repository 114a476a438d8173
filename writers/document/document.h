/* A document: headings, paragraphs, figures and tables, with no markup.
 *
 * The summary's sections describe themselves once in this form, and it is then written for a
 * terminal, as Markdown or as HTML. Texts are plain, and are copied and made printable here, so
 * text from an input may be passed as it is. */
#ifndef SM_WRITERS_DOCUMENT_DOCUMENT_H
#define SM_WRITERS_DOCUMENT_DOCUMENT_H

#include "base/arena.h"
#include "base/os/output.h"
#include "model/findings.h"

typedef enum sm_block_kind {
    SM_BLOCK_HEADING,
    SM_BLOCK_SUBHEADING,
    SM_BLOCK_PARAGRAPH,
    SM_BLOCK_FIGURE, /* neighbouring figures are laid out together */
    SM_BLOCK_FINDING,
    SM_BLOCK_TABLE,
    SM_BLOCK_LINES /* code or a stack, a line per cell */
} sm_block_kind;

typedef enum sm_column_kind {
    SM_COLUMN_TEXT,
    SM_COLUMN_NUMBER,
    SM_COLUMN_CODE /* names from an input */
} sm_column_kind;

typedef struct sm_table_column {
    const char *title;
    sm_column_kind kind;
} sm_table_column;

typedef struct sm_block {
    sm_block_kind kind;
    const char *id;   /* of a heading: lower case and hyphens, for links */
    const char *text; /* a heading, a paragraph, a figure's label, a finding's message; a folded
                         table's title */
    const char *value, *note; /* of a figure; `note` may be empty */
    sm_finding finding;       /* with printable texts, empty where absent */
    SM_ARRAY(sm_table_column) columns;
    sm_texts cells;      /* row by row */
    bool is_folded;      /* a subheading whose part a page shows on request */
    size_t omitted_rows; /* or findings: those that brief.c cut off after this block */
} sm_block;

/* Empty when zeroed. */
typedef struct sm_document {
    SM_ARRAY(sm_block) blocks;
    sm_arena arena;
    sm_buffer scratch;
} sm_document;

void sm_document_heading(sm_document *document, const char *id, const char *format, ...)
    SM_PRINTF(3, 4);
void sm_document_subheading(sm_document *document, const char *id, const char *format, ...)
    SM_PRINTF(3, 4);
void sm_document_paragraph(sm_document *document, const char *format, ...) SM_PRINTF(2, 3);
/* Says that only the first `shown` of `count` are there, unless that is all of them. */
void sm_document_note_cut(sm_document *document, size_t shown, size_t count);
/* `note` may be NULL. */
void sm_document_figure(sm_document *document, const char *label, const char *value,
                        const char *note);
void sm_document_finding(sm_document *document, const sm_finding *finding);

/* These start a block that the cells after them fill. */
void sm_document_table(sm_document *document, const sm_table_column *columns, size_t count);
/* A table that a page shows on request, under `title`. A terminal shows only the title. */
void sm_document_folded_table(sm_document *document, const sm_table_column *columns, size_t count,
                              const char *title);
void sm_document_lines(sm_document *document);
void sm_document_cell(sm_document *document, const char *text);
void sm_document_cell_bytes(sm_document *document, sm_bytes text);

/* brief.c: as text, cut down to about a screen if it is longer. */
void sm_document_write_brief(const sm_document *document, sm_output *out);

void sm_document_free(sm_document *document);

/* text.c and markdown.c */
void sm_document_write_text(const sm_document *document, sm_output *out);
void sm_document_write_markdown(const sm_document *document, sm_output *out);

#endif
