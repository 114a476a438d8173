/* --norm: generated classes get a number, an address or a random tag in each run. */
#include "model/names/names.h"

/* Whatever follows one of these in a class's name is particular to the run. */
static const char *const marks[] = {
    "$$Lambda",
    "GeneratedMethodAccessor",
    "GeneratedConstructorAccessor",
    "GeneratedSerializationConstructorAccessor",
    "CGLIB",
    "$$EnhancerByGuice",
    "$$FastClassByGuice",
    "$ByteBuddy",
    "$MockitoMock",
    "$HibernateProxy",
};

static size_t length_through_mark(sm_bytes name)
{
    for (size_t i = 0; i < SM_COUNT_OF(marks); i++) {
        const size_t at = sm_bytes_find(name, marks[i]);
        const size_t end = at == SM_NOT_FOUND ? name.size : at + strlen(marks[i]);
        if (end == name.size)
            continue;
        /* A letter would make it part of a longer, written name. */
        const char next = name.data[end];
        if (sm_is_digit(next) || next == '$' || next == '.' || next == '+' || next == '_')
            return end;
    }
    return name.size;
}

/* A hidden class ends in ".0x7f00…" or "+0x7f00…", an anonymous one of JDK 8 and 11 in ".123". */
static sm_bytes without_address(sm_bytes name)
{
    for (size_t at = 1; at + 1 < name.size; at++) {
        if ((name.data[at] == '.' || name.data[at] == '+') && sm_is_digit(name.data[at + 1]))
            return sm_bytes_head(name, at);
    }
    return name;
}

static sm_bytes without_number(sm_bytes name)
{
    while (name.size > 0 && sm_is_digit(name.data[name.size - 1]))
        name.size--;
    return name;
}

void sm_add_normalised_class(sm_buffer *out, sm_bytes name)
{
    name = without_address(sm_bytes_head(name, length_through_mark(name)));
    const sm_bytes unnumbered = without_number(name);
    const bool is_proxy = sm_bytes_ends(unnumbered, "$Proxy");
    /* The package of a public interface's proxy differs by JDK and by class loader. */
    if (is_proxy && (sm_bytes_starts(name, "jdk.proxy") || sm_bytes_starts(name, "com.sun.proxy.")))
        sm_buffer_add_text(out, "jdk.proxy.$Proxy");
    else if (is_proxy || sm_bytes_starts(name, "java.lang.invoke.LambdaForm$"))
        sm_buffer_add(out, unnumbered);
    else
        sm_buffer_add(out, name);
}
