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

static bool starts_with_any(sm_bytes text, const char *const *starts)
{
    for (; *starts; starts++) {
        if (sm_bytes_starts(text, *starts))
            return true;
    }
    return false;
}

/* Where the last `count` words before `end` start. Underscores part them. */
static size_t start_of_words(sm_bytes name, size_t end, int count)
{
    for (; count > 0 && end > 0; count--) {
        while (end > 0 && name.data[end - 1] == '_')
            end--;
        while (end > 0 && name.data[end - 1] != '_')
            end--;
    }
    return end;
}

/* A separator cannot be told from an underscore in a name, so only the word before the ending is
 * surely of the file. Rhino adds a number. */
static size_t start_of_file(sm_bytes name)
{
    static const char *const endings[] = {"_js_", "_gsp", "_lua", "_groovy"};
    name = sm_bytes_take_until(&name, '$');
    if (name.size == 0)
        return 0;
    for (size_t at = name.size; at-- > 0;) {
        for (size_t i = 0; i < SM_COUNT_OF(endings); i++) {
            if (sm_bytes_starts(sm_bytes_from(name, at), endings[i]))
                return start_of_words(name, at, 1);
        }
    }
    return start_of_words(name, name.size, sm_is_digit(name.data[name.size - 1]) ? 2 : 1);
}

sm_bytes sm_mangled_folders(sm_bytes name)
{
    static const char *const roots[] = {"file__", "jar_file__", "_home_", "_Users_", "_root_",
                                        "_opt_",  "_srv_",      "_var_",  "_usr_",   "_tmp_",
                                        "_mnt_",  "_private_",  NULL};
    size_t start = 0;
    for (size_t at = 0; at + 1 < name.size; at++) {
        if ((name.data[at] == '.' || name.data[at] == '/') && !sm_is_digit(name.data[at + 1]))
            start = at + 1;
    }
    const sm_bytes package = sm_bytes_head(name, start), simple = sm_bytes_from(name, start);
    const bool is_rhino =
        sm_bytes_ends(package, "javascript.gen.") || sm_bytes_ends(package, "javascript/gen/");
    const bool has_drive = simple.size > 3 && simple.data[0] >= 'A' && simple.data[0] <= 'Z' &&
                           sm_bytes_starts(sm_bytes_from(simple, 1), "__");
    /* Another engine's classes have no package, as a JSP's or a written one has. */
    const bool is_path =
        (is_rhino || package.size == 0) &&
        (has_drive || starts_with_any(simple, roots) ||
         (is_rhino && (sm_bytes_starts(simple, "_") || sm_bytes_contains(simple, "file__"))));
    return sm_bytes_head(simple, is_path ? start_of_file(simple) : 0);
}

sm_bytes sm_ruby_folders(sm_bytes name)
{
    static const char *const calls[] = {"invokeOther", "invokeSelf", "invokeSuper", NULL};
    const size_t dot = sm_bytes_find_last(name, '.');
    if (dot == SM_NOT_FOUND)
        return sm_bytes_head(name, 0);
    const sm_bytes method = sm_bytes_from(name, dot + 1);
    const bool is_script = sm_bytes_starts(method, "RUBY$") ||
                           (starts_with_any(method, calls) && sm_bytes_contains(method, ":"));
    const size_t end = sm_bytes_find_last(sm_bytes_head(name, dot), '.');
    return sm_bytes_head(name, is_script && end != SM_NOT_FOUND ? end + 1 : 0);
}
