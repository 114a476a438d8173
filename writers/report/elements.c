/* The small pieces of HTML that every part of the page uses. */
#include "writers/report/page.h"

#include <ctype.h>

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

void sm_page_close_line(sm_page *page)
{
    sm_markup_close(page->markup);
    sm_markup_newline(page->markup);
}

void sm_page_open_rest(sm_page *page, size_t count, const char *noun)
{
    sm_markup_open(page->markup, "details");
    sm_markup_element(page->markup, "summary", sm_format_counted((int64_t)count, noun).text);
}
