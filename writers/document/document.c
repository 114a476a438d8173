#include "writers/document/document.h"

#include "base/text/utf8.h"

static const char *keep_bytes(sm_document *document, sm_bytes text)
{
    document->scratch.size = 0;
    sm_utf8_add_printable(&document->scratch, text);
    return sm_arena_copy(&document->arena, sm_buffer_bytes(&document->scratch));
}

static const char *keep(sm_document *document, const char *text)
{
    return text ? keep_bytes(document, sm_bytes_of(text)) : "";
}

SM_PRINTF(4, 0)
static void add_text(sm_document *document, sm_block_kind kind, const char *id, const char *format,
                     va_list arguments)
{
    sm_buffer text = {0};
    sm_buffer_vprintf(&text, format, arguments);
    sm_block block = {.kind = kind, .id = keep(document, id)};
    block.text = keep_bytes(document, sm_buffer_bytes(&text));
    SM_PUSH(&document->blocks, block);
    sm_buffer_free(&text);
}

void sm_document_heading(sm_document *document, const char *id, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_text(document, SM_BLOCK_HEADING, id, format, arguments);
    va_end(arguments);
}

void sm_document_subheading(sm_document *document, const char *id, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_text(document, SM_BLOCK_SUBHEADING, id, format, arguments);
    va_end(arguments);
}

void sm_document_paragraph(sm_document *document, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_text(document, SM_BLOCK_PARAGRAPH, NULL, format, arguments);
    va_end(arguments);
}

void sm_document_note_cut(sm_document *document, size_t shown, size_t count)
{
    if (count > shown)
        sm_document_paragraph(document, "The first %zu of %zu; --top all shows the rest.", shown,
                              count);
}

void sm_document_figure(sm_document *document, const char *label, const char *value,
                        const char *note)
{
    sm_block block = {.kind = SM_BLOCK_FIGURE, .text = keep(document, label)};
    block.value = keep(document, value);
    block.note = keep(document, note);
    SM_PUSH(&document->blocks, block);
}

void sm_document_finding(sm_document *document, const sm_finding *finding)
{
    sm_block block = {.kind = SM_BLOCK_FINDING, .finding = *finding};
    block.text = block.finding.message = keep(document, finding->message);
    block.finding.id = keep(document, finding->id);
    block.finding.evidence = keep(document, finding->evidence);
    block.finding.next_step = keep(document, finding->next_step);
    block.finding.method = keep(document, finding->method);
    block.finding.metric = keep(document, finding->metric);
    block.finding.thread = keep(document, finding->thread);
    block.finding.section = keep(document, finding->section);
    SM_PUSH(&document->blocks, block);
}

void sm_document_table(sm_document *document, const sm_table_column *columns, size_t count)
{
    sm_block block = {.kind = SM_BLOCK_TABLE};
    for (size_t i = 0; i < count; i++)
        SM_PUSH(&block.columns,
                (sm_table_column){keep(document, columns[i].title), columns[i].kind});
    SM_PUSH(&document->blocks, block);
}

void sm_document_folded_table(sm_document *document, const sm_table_column *columns, size_t count,
                              const char *title)
{
    sm_document_table(document, columns, count);
    SM_LAST(&document->blocks).text = keep(document, title);
}

void sm_document_lines(sm_document *document)
{
    SM_PUSH(&document->blocks, (sm_block){.kind = SM_BLOCK_LINES});
}

void sm_document_cell_bytes(sm_document *document, sm_bytes text)
{
    SM_PUSH(&SM_LAST(&document->blocks).cells, keep_bytes(document, text));
}

void sm_document_cell(sm_document *document, const char *text)
{
    sm_document_cell_bytes(document, sm_bytes_of(text));
}

void sm_document_free(sm_document *document)
{
    for (size_t i = 0; i < document->blocks.count; i++) {
        SM_RELEASE(&document->blocks.items[i].columns);
        SM_RELEASE(&document->blocks.items[i].cells);
    }
    SM_RELEASE(&document->blocks);
    sm_arena_free(&document->arena);
    sm_buffer_free(&document->scratch);
}
