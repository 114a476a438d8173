#include "model/names/paths.h"

static bool is_separator(char c)
{
    return c == '/' || c == '\\';
}

static bool is_any_of(char c, const char *characters)
{
    return c != '\0' && strchr(characters, c);
}

static bool ends_with_http_method(sm_bytes text)
{
    static const char *const methods[] = {"GET ",    "POST ", "PUT ",    "PATCH ",
                                          "DELETE ", "HEAD ", "OPTIONS "};
    for (size_t i = 0; i < SM_COUNT_OF(methods); i++) {
        if (sm_bytes_ends(text, methods[i]))
            return true;
    }
    return false;
}

/* Whether "/a", "C:\a" or "\\a" starts a word at `at`, which has two more bytes after it. */
static bool starts_path(sm_bytes name, size_t at)
{
    const sm_bytes before = sm_bytes_head(name, at);
    const char *c = name.data + at;
    const bool is_root = c[0] == '/' && !is_any_of(c[1], " /=(");
    const bool is_drive = c[1] == ':' && is_separator(c[2]) && c[0] >= 'A';
    const bool is_share = c[0] == '\\' && c[1] == '\\';
    if (!is_root && !is_drive && !is_share)
        return false;
    const bool starts_word =
        at == 0 || is_any_of(c[-1], " ([{:=@,*~'\"`") || sm_bytes_ends(before, "file://");
    return starts_word && !ends_with_http_method(before);
}

/* A folder's name may hold spaces and brackets, so they run to the name's last separator. */
sm_bytes sm_absolute_folders(sm_bytes name)
{
    size_t end = name.size;
    while (end > 0 && (end == name.size || !is_separator(name.data[end - 1])))
        end--;
    for (size_t at = 0; at < end && at + 2 < name.size; at++) {
        if (starts_path(name, at))
            return (sm_bytes){name.data + at, end - at};
    }
    return sm_bytes_head(name, 0);
}
