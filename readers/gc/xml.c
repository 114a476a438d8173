#include "readers/gc/xml.h"

#include "base/memory.h"
#include "base/text/utf8.h"

#include <libxml/parser.h>

/* A parser keeps every name that it meets, so it is replaced now and then. */
enum { TAG_MAX = 16 * 1024, PIECES_PER_PARSER = 10000, TEXT_PIECE = 64 * 1024 };

struct sm_xml_scanner {
    sm_xml_handlers handlers;
    xmlParserCtxtPtr parser;
    int pieces;
    bool is_tag, was_read; /* of the piece in hand */
    bool is_in_comment;
    bool is_double_spaced; /* every second line so far is blank */
    int tag_lines;         /* that `pending` spans */
    sm_buffer piece, decoded, pending;
};

static void on_element(void *context, const xmlChar *name, const xmlChar *prefix,
                       const xmlChar *uri, int namespace_count, const xmlChar **namespaces,
                       int attribute_count, int defaulted_count, const xmlChar **attributes)
{
    (void)prefix, (void)uri, (void)namespace_count, (void)namespaces, (void)defaulted_count;
    sm_xml_scanner *scan = context;
    const sm_xml_tag tag = {(const char *)name, attributes, attribute_count};
    if (scan->is_tag)
        scan->handlers.open(scan->handlers.context, &tag);
    scan->was_read = true;
}

static void on_characters(void *context, const xmlChar *text, int size)
{
    sm_xml_scanner *scan = context;
    sm_buffer_add(&scan->decoded, (sm_bytes){(const char *)text, (size_t)size});
}

static void stay_silent(void *context, const char *format, ...)
{
    (void)context, (void)format;
}

static void drop_parser(sm_xml_scanner *scan)
{
    xmlFreeParserCtxt(scan->parser);
    scan->parser = NULL;
}

static void start_parser(sm_xml_scanner *scan)
{
    static const char root[] = "<log>";
    xmlSAXHandler sax = {.initialized = XML_SAX2_MAGIC,
                         .startElementNs = on_element,
                         .characters = on_characters,
                         .ignorableWhitespace = on_characters,
                         .warning = stay_silent,
                         .error = stay_silent,
                         .fatalError = stay_silent};
    scan->is_tag = false;
    scan->pieces = 0;
    scan->parser = sm_must(xmlCreatePushParserCtxt(&sax, scan, NULL, 0, NULL));
    xmlCtxtUseOptions(scan->parser, XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    xmlParseChunk(scan->parser, root, sizeof root - 1, 0);
}

static bool parse_piece(sm_xml_scanner *scan, bool is_tag)
{
    if (!scan->parser)
        start_parser(scan);
    scan->is_tag = is_tag;
    scan->was_read = false;
    scan->decoded.size = 0;
    xmlParseChunk(scan->parser, scan->piece.data, (int)scan->piece.size, 0);
    const bool is_read = scan->was_read && scan->parser->wellFormed;
    if (!is_read || ++scan->pieces == PIECES_PER_PARSER)
        drop_parser(scan);
    return is_read;
}

static void add_printable(sm_buffer *piece, sm_bytes text)
{
    for (size_t tab; (tab = sm_bytes_find_char(text, '\t')) != SM_NOT_FOUND;) {
        sm_utf8_add_printable(piece, sm_bytes_head(text, tab));
        sm_buffer_add_char(piece, '\t');
        text = sm_bytes_from(text, tab + 1);
    }
    sm_utf8_add_printable(piece, text);
}

static void read_text(sm_xml_scanner *scan, sm_bytes text, bool ends_line)
{
    const sm_xml_handlers *handlers = &scan->handlers;
    if (!handlers->text)
        return;
    if (text.size <= TEXT_PIECE && sm_bytes_find_char(text, '&') != SM_NOT_FOUND) {
        scan->piece.size = 0;
        sm_buffer_add_text(&scan->piece, "<t>");
        add_printable(&scan->piece, text);
        sm_buffer_add_text(&scan->piece, "</t>");
        if (parse_piece(scan, false))
            text = sm_buffer_bytes(&scan->decoded);
        else
            handlers->refuse(handlers->context, text);
    }
    handlers->text(handlers->context, text, ends_line);
}

/* `inside` is what stands between the angle brackets. */
static void read_tag(sm_xml_scanner *scan, sm_bytes inside)
{
    const sm_xml_handlers *handlers = &scan->handlers;
    if (sm_bytes_skip(&inside, "/")) {
        handlers->close(handlers->context, sm_bytes_trim(inside));
    } else if (!sm_bytes_starts(inside, "?") && !sm_bytes_starts(inside, "!")) {
        sm_bytes_drop(&inside, "/");
        scan->piece.size = 0;
        sm_buffer_add_char(&scan->piece, '<');
        add_printable(&scan->piece, inside);
        sm_buffer_add_text(&scan->piece, "/>");
        if (!parse_piece(scan, true))
            handlers->refuse(handlers->context, inside);
    }
}

/* Where the tag that `text` starts with ends: at its '>', or at a '<' that shows it is broken. */
static size_t find_tag_end(sm_bytes text)
{
    char quote = 0;
    for (size_t at = 1; at < text.size; at++) {
        const char c = text.data[at];
        if (c == '<' || (c == '>' && !quote))
            return at;
        if (c == quote)
            quote = 0;
        else if (!quote && (c == '"' || c == '\''))
            quote = c;
    }
    return SM_NOT_FOUND;
}

/* Returns a tag that the line leaves open, or else nothing. */
static sm_bytes read_line(sm_xml_scanner *scan, sm_bytes line)
{
    if (line.size == 0)
        read_text(scan, line, true);
    /* An application's stray "<!--" must not swallow the rest of the log. */
    const bool may_span_lines =
        scan->is_in_comment || sm_bytes_starts(sm_bytes_trim_start(line), "<!--");
    while (line.size > 0) {
        if (scan->is_in_comment || sm_bytes_skip(&line, "<!--")) {
            const size_t end = sm_bytes_find(line, "-->");
            scan->is_in_comment = end == SM_NOT_FOUND && may_span_lines;
            line = sm_bytes_from(sm_bytes_from(line, end), 3);
        } else if (line.data[0] != '<') {
            const sm_bytes text = sm_bytes_head(line, sm_bytes_find_char(line, '<'));
            line = sm_bytes_from(line, text.size);
            read_text(scan, text, line.size == 0);
        } else {
            const size_t end = find_tag_end(line);
            if (end == SM_NOT_FOUND)
                return line;
            const bool is_whole = line.data[end] == '>' && end <= TAG_MAX;
            if (is_whole)
                read_tag(scan, (sm_bytes){line.data + 1, end - 1});
            else
                scan->handlers.refuse(scan->handlers.context, (sm_bytes){line.data + 1, end - 1});
            line = sm_bytes_from(line, end + is_whole);
        }
    }
    return line;
}

sm_xml_scanner *sm_xml_open(sm_xml_handlers handlers)
{
    sm_xml_scanner *scan = SM_NEW(sm_xml_scanner, 1);
    scan->handlers = handlers;
    scan->is_double_spaced = true;
    return scan;
}

bool sm_xml_read(sm_xml_scanner *scan, sm_bytes line, int64_t number)
{
    enum { TAG_LINES_MAX = 32 };
    /* A blank line after a tag ends a line of text, unless every second line is blank. */
    if (number % 2 == 0 && (scan->is_double_spaced &= line.size == 0))
        return false;
    const bool is_markup =
        sm_bytes_starts(sm_bytes_trim_start(line), "</") ||
        (sm_bytes_contains(line, "=\"") &&
         (scan->pending.size > 0 || sm_bytes_starts(sm_bytes_trim_start(line), "<")));
    if (scan->pending.size > 0) {
        sm_buffer_add_char(&scan->pending, ' ');
        sm_buffer_add(&scan->pending, line);
        line = sm_buffer_bytes(&scan->pending);
    }
    const sm_bytes open = read_line(scan, line);
    scan->tag_lines = open.size > 0 ? scan->tag_lines + 1 : 0;
    const bool is_kept = open.size <= TAG_MAX && scan->tag_lines <= TAG_LINES_MAX;
    if (!is_kept)
        scan->handlers.refuse(scan->handlers.context, sm_bytes_from(open, 1));
    scan->piece.size = scan->pending.size = 0;
    sm_buffer_add(&scan->piece, sm_bytes_head(open, is_kept ? open.size : 0));
    sm_buffer_add(&scan->pending, sm_buffer_bytes(&scan->piece));
    return is_markup;
}

void sm_xml_close(sm_xml_scanner *scan)
{
    const sm_xml_handlers *handlers = &scan->handlers;
    if (scan->pending.size > 0)
        handlers->refuse(handlers->context, sm_bytes_from(sm_buffer_bytes(&scan->pending), 1));
    if (scan->is_in_comment)
        handlers->refuse(handlers->context, SM_BYTES("!--"));
    if (scan->parser)
        drop_parser(scan);
    sm_buffer_free(&scan->piece);
    sm_buffer_free(&scan->decoded);
    sm_buffer_free(&scan->pending);
    free(scan);
}

sm_bytes sm_xml_attribute(const sm_xml_tag *tag, const char *name)
{
    enum { NAME, VALUE = 3, VALUE_END, POINTERS };
    for (int i = 0; i < tag->attribute_count; i++) {
        const unsigned char **attribute = tag->attributes + (ptrdiff_t)i * POINTERS;
        if (strcmp((const char *)attribute[NAME], name) == 0)
            return (sm_bytes){(const char *)attribute[VALUE],
                              (size_t)(attribute[VALUE_END] - attribute[VALUE])};
    }
    return SM_BYTES("");
}
