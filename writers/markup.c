#include "writers/markup.h"

#include "base/memory.h"
#include "base/text/utf8.h"

#include <libxml/xmlwriter.h>

struct sm_markup {
    xmlTextWriterPtr writer;
    sm_output *out;
    bool is_html;
    sm_texts open; /* the names of the open elements */
    sm_buffer clean, formatted;
};

/* The output keeps its own failures, so libxml2 can only run out of memory. */
static void check(int result)
{
    if (result < 0)
        sm_out_of_memory();
}

static int pass_on(void *out, const char *data, int size)
{
    sm_output_write(out, (sm_bytes){data, (size_t)size});
    return size;
}

static void write_raw(sm_markup *markup, const char *text)
{
    check(xmlTextWriterWriteRaw(markup->writer, BAD_CAST text));
}

static sm_markup *start(sm_output *out, const char *prologue)
{
    sm_markup *markup = SM_NEW(sm_markup, 1);
    markup->out = out;
    sm_output_text(out, prologue);
    xmlOutputBufferPtr buffer = sm_must(xmlOutputBufferCreateIO(pass_on, NULL, out, NULL));
    markup->writer = sm_must(xmlNewTextWriter(buffer));
    return markup;
}

sm_markup *sm_markup_xml(sm_output *out)
{
    return start(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
}

sm_markup *sm_markup_html(sm_output *out)
{
    sm_markup *markup = start(out, "<!DOCTYPE html>\n");
    markup->is_html = true;
    return markup;
}

void sm_markup_finish(sm_markup *markup)
{
    while (markup->open.count > 0)
        sm_markup_close(markup);
    sm_markup_newline(markup);
    xmlFreeTextWriter(markup->writer);
    SM_RELEASE(&markup->open);
    sm_buffer_free(&markup->clean);
    sm_buffer_free(&markup->formatted);
    free(markup);
}

void sm_markup_open(sm_markup *markup, const char *name)
{
    SM_PUSH(&markup->open, name);
    check(xmlTextWriterStartElement(markup->writer, BAD_CAST name));
}

/* HTML reads <div/> as a start tag. Only its void elements, and SVG's, may close themselves. */
static bool may_close_itself(const char *name)
{
    static const char *const names[] = {"rect", "path",  "br",   "col",  "hr",
                                        "img",  "input", "link", "meta", "wbr"};
    for (size_t i = 0; i < SM_COUNT_OF(names); i++) {
        if (strcmp(name, names[i]) == 0)
            return true;
    }
    return false;
}

void sm_markup_close(sm_markup *markup)
{
    const char *name = markup->open.items[--markup->open.count];
    check(!markup->is_html || may_close_itself(name) ? xmlTextWriterEndElement(markup->writer)
                                                     : xmlTextWriterFullEndElement(markup->writer));
}

void sm_markup_element(sm_markup *markup, const char *name, const char *text)
{
    sm_markup_open(markup, name);
    sm_markup_text(markup, text);
    sm_markup_close(markup);
}

static const xmlChar *clean(sm_markup *markup, sm_bytes text)
{
    markup->clean.size = 0;
    if (sm_is_printable_ascii(text))
        sm_buffer_add(&markup->clean, text);
    else
        sm_utf8_add_printable(&markup->clean, text);
    return BAD_CAST sm_buffer_text(&markup->clean);
}

void sm_markup_set_bytes(sm_markup *markup, const char *name, sm_bytes value)
{
    check(xmlTextWriterWriteAttribute(markup->writer, BAD_CAST name, clean(markup, value)));
}

void sm_markup_set(sm_markup *markup, const char *name, const char *value)
{
    if (value)
        sm_markup_set_bytes(markup, name, sm_bytes_of(value));
}

SM_PRINTF(2, 0)
static sm_bytes formatted(sm_markup *markup, const char *format, va_list arguments)
{
    markup->formatted.size = 0;
    sm_buffer_vprintf(&markup->formatted, format, arguments);
    return sm_buffer_bytes(&markup->formatted);
}

void sm_markup_setf(sm_markup *markup, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sm_markup_set_bytes(markup, name, formatted(markup, format, arguments));
    va_end(arguments);
}

void sm_markup_bytes(sm_markup *markup, sm_bytes text)
{
    check(xmlTextWriterWriteString(markup->writer, clean(markup, text)));
}

void sm_markup_text(sm_markup *markup, const char *text)
{
    sm_markup_bytes(markup, sm_bytes_of(text));
}

void sm_markup_textf(sm_markup *markup, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sm_markup_bytes(markup, formatted(markup, format, arguments));
    va_end(arguments);
}

void sm_markup_newline(sm_markup *markup)
{
    write_raw(markup, "\n");
}

void sm_markup_code(sm_markup *markup, const char *code)
{
    if (markup->is_html)
        write_raw(markup, code);
    else
        check(xmlTextWriterWriteCDATA(markup->writer, BAD_CAST code));
}

/* In JSON these can stand only inside strings, where an escape means the same. */
static inline bool is_special(char c)
{
    return ((unsigned char)c >= 0x80) | (c == '<') | (c == '>') | (c == '&');
}

static size_t plain_length(sm_bytes json)
{
    enum { STEP = 64 };
    size_t size = 0;
    /* Without a branch for each byte, the compiler can take many at once. */
    for (unsigned char met = 0; json.size - size >= STEP; size += STEP) {
        for (size_t i = 0; i < STEP; i++)
            met |= is_special(json.data[size + i]);
        if (met)
            break;
    }
    while (size < json.size && !is_special(json.data[size]))
        size++;
    return size;
}

void sm_markup_json(sm_markup *markup, sm_bytes json)
{
    /* It can be long, so it goes past libxml2's buffers. */
    write_raw(markup, "");
    check(xmlTextWriterFlush(markup->writer));
    for (;;) {
        const size_t plain = plain_length(json);
        sm_output_write(markup->out, sm_bytes_head(json, plain));
        json = sm_bytes_from(json, plain);
        if (json.size == 0)
            return;
        const uint32_t character = sm_utf8_take(&json);
        markup->clean.size = 0;
        if (character < 0x80 || character == 0xFFFE || character == 0xFFFF)
            sm_buffer_printf(&markup->clean, "\\u%04x", (unsigned)character);
        else
            sm_utf8_add(&markup->clean, character);
        sm_output_write(markup->out, sm_buffer_bytes(&markup->clean));
    }
}
