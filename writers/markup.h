/* XML and HTML, streamed through libxml2.
 *
 * Texts and attribute values may be any bytes: they come out as valid, escaped characters, with
 * control characters as their Unicode pictures. Names of elements and attributes are the caller's
 * own literals. A failure to write is kept in the sm_output. */
#ifndef SM_WRITERS_MARKUP_H
#define SM_WRITERS_MARKUP_H

#include "base/os/output.h"

typedef struct sm_markup sm_markup;

/* These write the XML declaration, or HTML's doctype. */
sm_markup *sm_markup_xml(sm_output *out);
sm_markup *sm_markup_html(sm_output *out);
/* Closes the elements that are still open, and frees the writer. */
void sm_markup_finish(sm_markup *markup);

void sm_markup_open(sm_markup *markup, const char *name);
/* Void elements of HTML, such as <meta>, are closed like any other. */
void sm_markup_close(sm_markup *markup);
/* A whole element that holds only text. */
void sm_markup_element(sm_markup *markup, const char *name, const char *text);

/* Attributes of the element just opened. A NULL `value` writes none. */
void sm_markup_set(sm_markup *markup, const char *name, const char *value);
void sm_markup_set_bytes(sm_markup *markup, const char *name, sm_bytes value);
void sm_markup_setf(sm_markup *markup, const char *name, const char *format, ...) SM_PRINTF(3, 4);

void sm_markup_text(sm_markup *markup, const char *text);
void sm_markup_bytes(sm_markup *markup, sm_bytes text);
void sm_markup_textf(sm_markup *markup, const char *format, ...) SM_PRINTF(2, 3);
/* A real line break, in a text or between elements. */
void sm_markup_newline(sm_markup *markup);

/* The content of a <script> or <style>: code of our own, never text from an input. It
 * is not escaped, so it must not hold "</script", "</style", "<!--" or "]]>". */
void sm_markup_code(sm_markup *markup, const char *code);
/* Valid JSON as the content of a <script> or any other element. Whatever its strings hold, it
 * cannot end the element, and JSON.parse(element.textContent) gives it back. */
void sm_markup_json(sm_markup *markup, sm_bytes json);

#endif
