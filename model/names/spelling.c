#include "model/names/spelling.h"

#include "model/names/failed_walks.h"

typedef struct java_name {
    sm_bytes owner;
    sm_bytes method; /* with any parameters or line number that the text has */
    bool is_certain; /* no other language is spelled so */
} java_name;

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static bool is_identifier_byte(char c)
{
    return is_upper(c) || (c >= 'a' && c <= 'z') || sm_is_digit(c) || c == '_' || c == '$' ||
           (unsigned char)c >= 0x80;
}

/* Whether all of `text` is identifier bytes or bytes of `others`. */
static bool is_made_of(sm_bytes text, const char *others)
{
    for (size_t i = 0; i < text.size; i++) {
        if (!is_identifier_byte(text.data[i]) && !(text.data[i] && strchr(others, text.data[i])))
            return false;
    }
    return text.size > 0;
}

static bool is_one_of(sm_bytes word, const char *const *words)
{
    while (*words && !sm_bytes_is(word, *words))
        words++;
    return *words != NULL;
}

/* The JDK's perf map puts the return type first: "long demo.Shop.mix(long, int)". */
static sm_bytes without_return_type(sm_bytes name, sm_code hint)
{
    static const char *const primitives[] = {"void", "boolean", "byte",  "char",   "short",
                                             "int",  "long",    "float", "double", NULL};
    sm_bytes rest = name;
    sm_bytes type = sm_bytes_take_until(&rest, ' ');
    if (rest.size == 0)
        return name;
    while (sm_bytes_drop(&type, "[]")) {
    }
    const sm_bytes simple = sm_bytes_from(type, sm_bytes_find_last(type, '.') + 1);
    const bool has_package = simple.size < type.size;
    const bool is_class = is_made_of(type, ".") && simple.size > 0 &&
                          (is_upper(simple.data[0]) ? has_package || sm_bytes_ends(name, ")")
                                                    : has_package && hint == SM_CODE_JAVA);
    return is_class || is_one_of(type, primitives) ? rest : name;
}

/* JVMTI agents write "Lorg/x/Y;::wrap" or "Lorg/x/Y;.wrap", and folding turns ";" into ":". */
static bool split_java(sm_bytes name, java_name *java)
{
    size_t end = 0;
    while (end < name.size && name.data[end] != '(' && name.data[end] != ';' &&
           name.data[end] != ':')
        end++;
    *java = (java_name){sm_bytes_head(name, end), sm_bytes_from(name, end), true};
    if (sm_bytes_skip(&java->method, ";::") || sm_bytes_skip(&java->method, ";.") ||
        sm_bytes_skip(&java->method, ":::") || sm_bytes_skip(&java->method, ":.")) {
        /* Go has "type:.hash.T". */
        java->is_certain = sm_bytes_skip(&java->owner, "L") || sm_bytes_contains(java->owner, "/");
        return true;
    }
    java->is_certain = false;
    const size_t dot = sm_bytes_find_last(java->owner, '.');
    if (sm_bytes_skip(&java->method, "::")) /* C++ too, but that has no packages */
        return dot != SM_NOT_FOUND || sm_bytes_contains(java->owner, "/");
    java->owner = sm_bytes_head(name, dot);
    java->method = sm_bytes_from(name, dot + 1);
    return dot != SM_NOT_FOUND;
}

/* Go's "net/http.Serve" and "runtime.main" have a Java name's shape, but not its capitals. */
static bool looks_like_class(sm_bytes owner)
{
    static const char *const roots[] = {"java", "javax", "jdk",    "sun",     "com",
                                        "org",  "scala", "kotlin", "clojure", NULL};
    sm_bytes root = {owner.data, 0};
    sm_bytes simple = root;
    char separator = '\0';
    for (size_t start = 0, end = 0; start <= owner.size; start = ++end) {
        while (end < owner.size && owner.data[end] != '.' && owner.data[end] != '/')
            end++;
        const sm_bytes part = {owner.data + start, end - start};
        if (!is_made_of(part, "+") || (start == 0 && sm_is_digit(part.data[0])))
            return false;
        if (sm_is_digit(part.data[0])) /* a hidden class's address */
            continue;
        if (start > 0 && separator && separator != owner.data[start - 1])
            return false;
        if (start == 0)
            root = part;
        else
            separator = owner.data[start - 1];
        simple = part;
    }
    return is_upper(simple.data[0]) || sm_bytes_contains(simple, "$") ||
           (separator && is_one_of(root, roots));
}

static bool looks_like_method(sm_bytes method)
{
    static const char *const endings[] = {"so", "dll", "dylib", "exe", "cold", "c",   "cc", "cpp",
                                          "h",  "go",  "js",    "py",  "rb",   "php", "rs", NULL};
    method = sm_bytes_head(method, sm_bytes_find_char(method, '('));
    method = sm_bytes_head(method, sm_bytes_find_char(method, ':'));
    if (sm_bytes_is(method, "<init>") || sm_bytes_is(method, "<clinit>"))
        return true;
    return is_made_of(method, "-") && !sm_is_digit(method.data[0]) && !is_one_of(method, endings);
}

static bool is_library(sm_bytes name)
{
    return sm_bytes_ends(name, ".so") || sm_bytes_contains(name, ".so.") ||
           sm_bytes_ends(name, ".dylib") || sm_bytes_ends_nocase(name, ".dll");
}

static bool parse_java(sm_bytes name, sm_code hint, java_name *java)
{
    if (!split_java(without_return_type(name, hint), java) || java->method.size == 0)
        return false;
    if (sm_bytes_starts(java->owner, "/")) /* a script's path, from another runtime's JIT */
        return false;
    if (sm_bytes_starts(name, "lib") && is_library(name)) /* "libjvm.so.Parse::do_call" */
        return false;
    if (hint == SM_CODE_JAVA || java->is_certain)
        return is_made_of(java->owner, "./+-");
    return looks_like_class(java->owner) && looks_like_method(java->method);
}

bool sm_parse_thread_frame(sm_bytes text, sm_bytes *name, int64_t *id)
{
    if (!sm_bytes_skip(&text, "[") || !sm_bytes_drop(&text, "]"))
        return false;
    const size_t space = sm_bytes_find_last(text, ' ');
    sm_bytes number = sm_bytes_from(text, space + 1);
    *name = sm_bytes_head(text, space == SM_NOT_FOUND ? 0 : space);
    return sm_bytes_skip(&number, "tid=") && sm_parse_int(number, id);
}

/* What stackmill and its peers put in brackets. SM_CODE_OTHER if it is none of those. */
static sm_code bracketed_code(sm_bytes name)
{
    static const char *const markers[] = {"[truncated]", "[unknown]", "[partial: virtual thread]",
                                          NULL};
    sm_bytes thread;
    int64_t id;
    if (!sm_bytes_starts(name, "["))
        return SM_CODE_OTHER;
    if (is_one_of(name, markers))
        return SM_CODE_MARKER;
    if (sm_walk_meaning(name))
        return SM_CODE_FAILED;
    if (sm_bytes_starts(name, "[JVM].") || sm_bytes_starts(name, "[stackmill]."))
        return SM_CODE_VM;
    if (sm_bytes_starts(name, "[native]."))
        return SM_CODE_NATIVE;
    return sm_parse_thread_frame(name, &thread, &id) ? SM_CODE_THREAD : SM_CODE_OTHER;
}

/* The code of a name that is no Java method's. */
static sm_code guess_code(sm_bytes name, sm_code hint)
{
    static const char *const stubs[] = {"Interpreter", "call_stub", "itable stub", "vtable stub",
                                        NULL};
    if (hint == SM_CODE_JAVA) /* other runtimes' JITs name a source file */
        return sm_bytes_starts(name, ".")     ? SM_CODE_JAVA
               : sm_bytes_contains(name, ".") ? SM_CODE_OTHER
                                              : SM_CODE_VM;
    if (is_one_of(name, stubs) || sm_bytes_starts(name, "libjvm."))
        return SM_CODE_VM;
    if (sm_bytes_skip(&name, "[") && sm_bytes_drop(&name, "]"))
        return is_library(name) ? sm_module_code(name) : SM_CODE_OTHER;
    const bool is_c = sm_bytes_contains(name, "_") && is_made_of(name, "@");
    return is_c || sm_bytes_contains(name, "::") || is_library(name) ? SM_CODE_NATIVE
                                                                     : SM_CODE_OTHER;
}

sm_function sm_function_spelled(sm_stacks *stacks, sm_bytes name, sm_code hint)
{
    sm_code code = bracketed_code(name);
    if (code == SM_CODE_OTHER && hint != SM_CODE_OTHER && hint != SM_CODE_JAVA)
        code = hint;
    java_name java;
    if (code == SM_CODE_OTHER && parse_java(name, hint, &java)) {
        const sm_bytes none = SM_BYTES("");
        const uint32_t id = sm_stacks_java_function(stacks, java.owner, java.method, none, none);
        return stacks->functions.items[id];
    }
    return (sm_function){.name = sm_stacks_string(stacks, name),
                         .code = code != SM_CODE_OTHER ? code : guess_code(name, hint)};
}

size_t sm_length_before_parameters(sm_bytes name)
{
    for (size_t at = 1; at < name.size; at++) {
        if (name.data[at] != '(' || name.data[at - 1] == '.')
            continue;
        const sm_bytes rest = sm_bytes_from(name, at);
        if (!sm_bytes_starts(rest, "(anonymous namespace)") &&
            !(sm_bytes_starts(rest, "()") && sm_bytes_ends(sm_bytes_head(name, at), "operator")))
            return at;
    }
    return name.size;
}

static const char *const module_names[SM_CODE_COUNT] = {
    [SM_CODE_OTHER] = "",           [SM_CODE_JAVA] = "[java]",
    [SM_CODE_NATIVE] = "[native]",  [SM_CODE_KERNEL] = "[kernel.kallsyms]",
    [SM_CODE_VM] = "[jvm]",         [SM_CODE_MARKER] = "[marker]",
    [SM_CODE_FAILED] = "[failure]", [SM_CODE_THREAD] = "[thread]"};

const char *sm_module_name(sm_code code)
{
    return module_names[code];
}

static sm_bytes base_name(sm_bytes path)
{
    sm_bytes_drop(&path, " (deleted)");
    return sm_path_name(path);
}

sm_code sm_module_code(sm_bytes path)
{
    const sm_bytes name = base_name(path);
    for (int code = 0; code < SM_CODE_COUNT; code++) {
        if (sm_bytes_is(name, module_names[code]))
            return (sm_code)code;
    }
    if (sm_bytes_starts(name, "[kernel") || sm_bytes_starts(name, "[guest.kernel") ||
        sm_bytes_starts(name, "vmlinux") || sm_bytes_ends(name, ".ko") ||
        sm_bytes_contains(name, ".ko."))
        return SM_CODE_KERNEL;
    if ((sm_bytes_starts(name, "perf-") && sm_bytes_ends(name, ".map")) ||
        sm_bytes_starts(name, "jitted-") || sm_bytes_starts(name, "[JIT]"))
        return SM_CODE_JAVA;
    if (sm_bytes_starts(name, "libjvm.") || sm_bytes_is(name, "jvm.dll"))
        return SM_CODE_VM;
    return is_library(name) || sm_bytes_is(name, "[vdso]") ? SM_CODE_NATIVE : SM_CODE_OTHER;
}

uint32_t sm_module_frame(sm_stacks *stacks, sm_bytes path)
{
    sm_bytes name = base_name(path);
    if (sm_bytes_ends(name, "]") && sm_bytes_skip(&name, "["))
        name.size--;
    if (name.size == 0 || sm_bytes_is(name, "unknown"))
        return sm_stacks_plain_frame(stacks, SM_BYTES("[unknown]"), SM_CODE_MARKER);
    const sm_code code = sm_module_code(path);
    sm_buffer text = {0};
    sm_buffer_add_char(&text, '[');
    sm_buffer_add(&text, name);
    sm_buffer_add_char(&text, ']');
    const uint32_t frame =
        sm_stacks_plain_frame(stacks, sm_buffer_bytes(&text),
                              code == SM_CODE_KERNEL || code == SM_CODE_VM ? code : SM_CODE_NATIVE);
    sm_buffer_free(&text);
    return frame;
}

uint32_t sm_signature_after_name(sm_stacks *stacks, uint32_t name, uint32_t system_name)
{
    const sm_bytes plain = sm_stacks_text(stacks, name), full = sm_stacks_text(stacks, system_name);
    const sm_bytes rest = sm_bytes_from(full, plain.size);
    const bool is_signed = sm_bytes_starts(rest, "(") && !sm_bytes_ends(plain, ")") &&
                           sm_bytes_equal(sm_bytes_head(full, plain.size), plain);
    return is_signed ? sm_stacks_string(stacks, rest) : 0;
}
