#include "writers/timed/common.h"

sm_status sm_order_for(const sm_job *job, const char *format, bool prefers_time,
                       sm_time_order *order, sm_error *err)
{
    *order = (sm_time_order){0};
    if (job->baseline.profile)
        return sm_fail(err, SM_USAGE, SM_NOWHERE,
                       "%s cannot hold a difference; leave out --baseline, or write .svg or .pb.gz",
                       format);
    return sm_time_order_build(order, job->profile, &job->query, prefers_time, err);
}

sm_buffer sm_timed_thread_name(const sm_profile *profile, uint32_t thread)
{
    sm_buffer name = {0};
    if (thread != 0)
        sm_add_thread_name(&name, &profile->stacks, &profile->labels.threads.items[thread]);
    else
        sm_buffer_add_text(&name, "All threads");
    return name;
}

const char *sm_timed_jvm_name(const sm_profile *profile, uint32_t jvm)
{
    const char *name = jvm != SM_NONE ? profile->jvms.items[jvm].main_class : NULL;
    return name ? name : "JVM";
}

void sm_write_json_value(sm_output *out, json_t *taken)
{
    sm_json_write(sm_must(taken), JSON_COMPACT, out);
    json_decref(taken);
}

void sm_write_json_number(sm_output *out, int64_t value, int decimals, bool is_first)
{
    if (!is_first)
        sm_output_write(out, SM_BYTES(","));
    sm_output_text(out, sm_format_fixed(value, decimals).text);
}

void sm_write_json_start(sm_output *out, json_t *taken)
{
    sm_output_text(out, "{");
    sm_json_write(sm_must(taken), JSON_COMPACT | JSON_EMBED, out);
    json_decref(taken);
}

void sm_write_json_column(sm_output *out, const char *name, const char *value, size_t count)
{
    sm_output_printf(out, ",\"%s\":[", name);
    for (size_t i = 0; i < count; i++) {
        sm_output_text(out, i > 0 ? "," : "");
        sm_output_text(out, value);
    }
    sm_output_text(out, "]");
}
