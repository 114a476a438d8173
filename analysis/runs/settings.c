#include "analysis/runs/settings.h"

#include "model/gc/figures.h"

static int compare_texts(const void *a, const void *b, void *unused)
{
    (void)unused;
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* The distinct texts in order, or NULL if there are none. It releases them. */
static const char *join_texts(sm_history *history, sm_texts *texts, const char *separator)
{
    sm_sort((void *)texts->items, texts->count, sizeof *texts->items, compare_texts, NULL);
    sm_buffer joined = {0};
    for (size_t i = 0; i < texts->count; i++) {
        if (i == 0 || strcmp(texts->items[i - 1], texts->items[i]) != 0)
            sm_buffer_printf(&joined, "%s%s", i > 0 ? separator : "", texts->items[i]);
    }
    const char *kept = texts->count > 0 ? sm_history_text(history, sm_buffer_text(&joined)) : NULL;
    sm_buffer_free(&joined);
    SM_RELEASE(texts);
    return kept;
}

void sm_measure_settings(sm_history *history, const sm_profile *profile)
{
    sm_texts found[SM_SETTING_COUNT] = {0};
    bool tells_flags = false, tells_limits = false;
    for (size_t i = 0; i < profile->jvms.count; i++) {
        const sm_jvm *jvm = &profile->jvms.items[i];
        if (jvm->is_left_out)
            continue;
        /* An input that names the main class has seen the whole command line. */
        tells_flags |= jvm->main_class || profile->sources.items[jvm->source].benchmarks.count > 0;
        tells_limits |= jvm->main_class && jvm->processors != SM_UNKNOWN;
        for (size_t j = 0; j < jvm->flags.count; j++)
            SM_PUSH(&found[SM_SETTING_FLAGS], jvm->flags.items[j]);
        if (jvm->version)
            SM_PUSH(&found[SM_SETTING_JDK], jvm->version);
        if (jvm->processors != SM_UNKNOWN)
            SM_PUSH(&found[SM_SETTING_PROCESSORS],
                    sm_history_text(history, sm_format_count(jvm->processors).text));
        if (jvm->cpu_quota != SM_UNKNOWN)
            SM_PUSH(&found[SM_SETTING_CPU_QUOTA],
                    sm_history_text(history, sm_format_fixed(jvm->cpu_quota, 3).text));
    }
    if (tells_flags && found[SM_SETTING_FLAGS].count == 0)
        SM_PUSH(&found[SM_SETTING_FLAGS], "none");
    if (tells_limits && found[SM_SETTING_CPU_QUOTA].count == 0)
        SM_PUSH(&found[SM_SETTING_CPU_QUOTA], "none");
    if (profile->gc.figures && profile->gc.figures->collector)
        SM_PUSH(&found[SM_SETTING_COLLECTOR], profile->gc.figures->collector);
    for (sm_setting i = 0; i < SM_SETTING_COUNT; i++)
        SM_LAST(&history->builds).settings[i] =
            join_texts(history, &found[i], i == SM_SETTING_FLAGS ? " " : " and ");
}

/* One input says "21.0.2" where another says "21.0.2+13-LTS". */
static bool is_same_version(const char *a, const char *b)
{
    const size_t length = strcspn(a, "+- ");
    return !strstr(a, " and ") && !strstr(b, " and ") && length == strcspn(b, "+- ") &&
           strncmp(a, b, length) == 0;
}

bool sm_setting_differs(const sm_build *before, const sm_build *after, sm_setting setting)
{
    const char *was = before->settings[setting], *now = after->settings[setting];
    return was && now && strcmp(was, now) != 0 &&
           !(setting == SM_SETTING_JDK && is_same_version(was, now));
}

static bool has_word(const char *text, sm_bytes wanted)
{
    sm_bytes rest = sm_bytes_of(text), word;
    while ((word = sm_bytes_take_word(&rest)).size > 0 && !sm_bytes_equal(word, wanted)) {
    }
    return word.size > 0;
}

/* Only the flags that `other` lacks, as the whole list can be long. */
static void add_own_flags(sm_buffer *out, const char *flags, const char *other)
{
    const size_t start = out->size;
    sm_bytes rest = sm_bytes_of(flags);
    for (sm_bytes flag; (flag = sm_bytes_take_word(&rest)).size > 0;) {
        if (!has_word(other, flag))
            sm_buffer_printf(out, "%s%.*s", out->size > start ? " " : "", SM_SHOW(flag));
    }
    if (out->size == start)
        sm_buffer_add_text(out, "no others");
}

void sm_add_setting_changes(sm_buffer *out, const sm_build *before, const sm_build *after)
{
    static const char *const titles[] = {"JDK", "collector", "flags", "processor count",
                                         "CPU quota"};
    const size_t start = out->size;
    for (sm_setting i = 0; i < SM_SETTING_COUNT; i++) {
        if (!sm_setting_differs(before, after, i))
            continue;
        const char *const sides[] = {before->settings[i], after->settings[i]};
        sm_buffer_printf(out, "%sthe %s (", out->size > start ? "; " : "", titles[i]);
        for (size_t side = 0; side < 2; side++) {
            if (i == SM_SETTING_FLAGS)
                add_own_flags(out, sides[side], sides[1 - side]);
            else
                sm_buffer_add_text(out, sides[side]);
            sm_buffer_add_text(out, side == 0 ? ", then " : ")");
        }
    }
}
