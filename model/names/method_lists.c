#include "model/names/method_lists.h"

static bool matches(const char *entry, sm_bytes owner, sm_bytes type, sm_bytes method)
{
    const bool has_package = entry[0] >= 'a';
    const sm_bytes name = has_package ? owner : type;
    if (name.size == 0 || name.data[0] != entry[0])
        return false;
    const sm_bytes whole = sm_bytes_of(entry);
    const size_t dot = sm_bytes_find_last(whole, '.');
    sm_bytes wanted = sm_bytes_from(whole, dot + 1);
    if (sm_bytes_is(wanted, "*") &&
        sm_bytes_equal(sm_bytes_head(name, dot + 1), sm_bytes_head(whole, dot + 1)))
        return true;
    if (sm_bytes_drop(&wanted, "*"))
        method = sm_bytes_head(method, wanted.size);
    return sm_bytes_equal(name, sm_bytes_head(whole, dot)) && sm_bytes_equal(method, wanted);
}

bool sm_method_is_listed(const sm_stacks *stacks, const sm_function *function,
                         const char *const *list)
{
    if (function->code != SM_CODE_JAVA)
        return false;
    const sm_bytes owner = sm_stacks_text(stacks, function->owner);
    const sm_bytes type = sm_bytes_from(owner, sm_bytes_find_last(owner, '.') + 1);
    for (; *list; list++) {
        if (matches(*list, owner, type, sm_stacks_text(stacks, function->name)))
            return true;
    }
    return false;
}
