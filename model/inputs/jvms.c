#include "model/inputs/jvms.h"

#include "model/profile.h"

#include <ctype.h>

enum { LONGEST_TEXT = 200, FLAGS_KEPT = 256 };

uint32_t sm_jvm_add(sm_profile *profile, uint32_t source)
{
    SM_PUSH(&profile->jvms, (sm_jvm){.pid = SM_UNKNOWN,
                                     .start = SM_UNKNOWN,
                                     .uptime_start = SM_UNKNOWN,
                                     .processors = SM_UNKNOWN,
                                     .cpu_quota = SM_UNKNOWN,
                                     .memory_limit = SM_UNKNOWN,
                                     .heap_limit = SM_UNKNOWN,
                                     .source = source});
    return (uint32_t)profile->jvms.count - 1;
}

static const char *keep(sm_profile *profile, sm_bytes text)
{
    sm_stacks *stacks = &profile->stacks;
    return sm_stacks_text(stacks, sm_stacks_string(stacks, sm_bytes_head(text, LONGEST_TEXT))).data;
}

void sm_jvm_set_version(sm_profile *profile, sm_jvm *jvm, sm_bytes version)
{
    if (version.size > 0)
        jvm->version = keep(profile, version);
}

void sm_jvm_set_main(sm_profile *profile, sm_jvm *jvm, sm_bytes command)
{
    sm_bytes name = sm_bytes_take_word(&command);
    /* A folder, or the module of "app/shop.Main", ends in a slash; on Windows in a backslash. */
    for (const char *separator = "/\\"; *separator; separator++)
        name = sm_bytes_from(name, sm_bytes_find_last(name, *separator) + 1);
    if (name.size > 0)
        jvm->main_class = keep(profile, name);
}

static bool has_only(sm_bytes text, const char *punctuation)
{
    for (size_t i = 0; i < text.size; i++) {
        const unsigned char c = (unsigned char)text.data[i];
        if (!isalnum(c) && (c == '\0' || !strchr(punctuation, c)))
            return false;
    }
    return text.size > 0;
}

static bool is_number(sm_bytes value)
{
    int64_t size;
    double real;
    return sm_parse_size(value, &size) || sm_parse_double(value, &real);
}

static bool is_tuning_flag(sm_bytes flag)
{
    if (sm_bytes_skip(&flag, "-XX:+") || sm_bytes_skip(&flag, "-XX:-"))
        return has_only(flag, "_");
    if (sm_bytes_skip(&flag, "-XX:")) {
        const sm_bytes name = sm_bytes_take_until(&flag, '=');
        /* These choose among a few words. */
        const bool takes_word = sm_bytes_is(name, "NativeMemoryTracking") ||
                                sm_bytes_is(name, "ShenandoahGCMode") ||
                                sm_bytes_is(name, "ShenandoahGCHeuristics");
        return has_only(name, "_") && (is_number(flag) || (takes_word && has_only(flag, "")));
    }
    if (sm_bytes_skip(&flag, "-Xshare:") || sm_bytes_skip(&flag, "-Xgcpolicy:"))
        return has_only(flag, "");
    return sm_bytes_skip(&flag, "-X") && has_only(flag, ".");
}

static void add_flag(sm_jvm *jvm, const char *flag)
{
    for (size_t i = 0; i < jvm->flags.count; i++) {
        if (strcmp(jvm->flags.items[i], flag) == 0)
            return;
    }
    if (jvm->flags.count < FLAGS_KEPT)
        SM_PUSH(&jvm->flags, flag);
}

void sm_jvm_add_flags(sm_profile *profile, sm_jvm *jvm, sm_bytes arguments)
{
    int64_t asked_heap = 0;
    for (sm_bytes word; (word = sm_bytes_take_word(&arguments)).size > 0;) {
        if (word.size <= LONGEST_TEXT && is_tuning_flag(word))
            add_flag(jvm, keep(profile, word));
        if (sm_bytes_skip(&word, "-Xmx") || sm_bytes_skip(&word, "-XX:MaxHeapSize="))
            sm_parse_size(word, &asked_heap);
    }
    if (jvm->heap_limit == SM_UNKNOWN && asked_heap > 0)
        jvm->heap_limit = asked_heap;
}

static void complete_number(int64_t *number, int64_t other)
{
    if (*number == SM_UNKNOWN)
        *number = other;
}

static void complete_text(const char **text, const char *other, sm_arena *arena)
{
    if (!*text && other)
        *text = sm_arena_copy(arena, sm_bytes_of(other));
}

void sm_jvm_complete(sm_jvm *jvm, const sm_jvm *other, sm_arena *arena)
{
    complete_number(&jvm->pid, other->pid);
    complete_number(&jvm->start, other->start);
    complete_number(&jvm->uptime_start, other->uptime_start);
    complete_number(&jvm->processors, other->processors);
    complete_number(&jvm->cpu_quota, other->cpu_quota);
    complete_number(&jvm->memory_limit, other->memory_limit);
    complete_number(&jvm->heap_limit, other->heap_limit);
    complete_text(&jvm->main_class, other->main_class, arena);
    complete_text(&jvm->version, other->version, arena);
    /* Inputs spell one setting in several ways, so their lists are not mixed. */
    if (jvm->flags.count > 0)
        return;
    for (size_t i = 0; i < other->flags.count; i++)
        SM_PUSH(&jvm->flags, sm_arena_copy(arena, sm_bytes_of(other->flags.items[i])));
}

bool sm_jvm_is_named(const sm_jvm *jvm)
{
    return jvm->pid != SM_UNKNOWN || jvm->main_class || jvm->version || jvm->flags.count > 0;
}

int sm_jvm_release(const sm_jvm *jvm)
{
    sm_bytes version = sm_bytes_of(jvm->version ? jvm->version : "");
    /* HotSpot 8 numbers itself "25.402-b06", where JDK 25 has "25.0.3+9". */
    if (sm_bytes_starts(version, "25.") && sm_bytes_contains(version, "-b"))
        return 8;
    sm_bytes_skip(&version, "1.");
    int64_t release;
    return sm_take_int(&version, &release) && release > 0 && release < 1000 ? (int)release : 0;
}

const char *sm_jvm_flag(const sm_jvm *jvm, const char *prefix)
{
    for (size_t i = jvm->flags.count; i-- > 0;) {
        if (sm_bytes_starts(sm_bytes_of(jvm->flags.items[i]), prefix))
            return jvm->flags.items[i];
    }
    return NULL;
}

void sm_jvms_free(sm_jvms *jvms)
{
    for (size_t i = 0; i < jvms->count; i++)
        SM_RELEASE(&jvms->items[i].flags);
    SM_RELEASE(jvms);
}
