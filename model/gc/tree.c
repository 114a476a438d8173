/* The `gc_pause` call tree: collector;kind;cause;phase, in nanoseconds. */
#include "model/gc/finish.h"
#include "model/sink.h"

typedef struct builder {
    sm_profile *profile;
    uint32_t metric;
    sm_ids frames; /* for each name, its frame plus one */
} builder;

static uint32_t child_named(builder *tree, uint32_t parent, uint32_t name)
{
    sm_stacks *stacks = &tree->profile->stacks;
    SM_EXTEND(&tree->frames, (size_t)name + 1);
    if (tree->frames.items[name] == 0) {
        const sm_bytes text = name == 0 ? SM_BYTES("[no cause]") : sm_stacks_text(stacks, name);
        tree->frames.items[name] = sm_stacks_plain_frame(stacks, text, SM_CODE_OTHER) + 1;
    }
    return sm_stacks_child(stacks, parent, tree->frames.items[name] - 1);
}

/* Phases are rounded apart from their pause, so they get no more than is left of it. */
static sm_status add_pause(builder *tree, uint32_t root, const sm_gc_event *pause, sm_error *err)
{
    const sm_gc *gc = &tree->profile->gc;
    const sm_gc_part *part = &gc->parts.items[pause->part];
    sm_sink sink = {.profile = tree->profile, .source = part->source, .clock = part->clock};
    uint32_t stack = child_named(tree, root, pause->kind);
    if (pause->cause != 0 || pause->phase_count > 0)
        stack = child_named(tree, stack, pause->cause);
    sm_sample sample = {
        .metric = tree->metric, .events = 1, .nanos = SM_UNKNOWN, .time = pause->start};
    int64_t left = pause->duration;
    for (size_t i = 0; i < pause->phase_count; i++) {
        const sm_gc_phase *phase = &gc->phases.items[pause->first_phase + i];
        sample.value = phase->duration < left ? phase->duration : left;
        if (sample.value <= 0)
            continue;
        sample.stack = child_named(tree, stack, phase->name);
        SM_TRY(sm_sink_add(&sink, &sample, err));
        sample.events = 0;
        left -= sample.value;
    }
    sample.stack = stack;
    sample.value = left;
    return left > 0 || sample.events > 0 ? sm_sink_add(&sink, &sample, err) : SM_OK;
}

static sm_status add_run(builder *tree, const sm_gc_run *run, sm_error *err)
{
    const sm_gc_event *events = sm_gc_events_of(&tree->profile->gc, run);
    const char *collector = sm_gc_collector_name(run->collector);
    uint32_t root = SM_ROOT;
    for (size_t i = 0; i < run->event_count; i++) {
        if (events[i].type != SM_GC_PAUSE)
            continue;
        if (root == SM_ROOT) {
            const sm_bytes name = sm_bytes_of(collector ? collector : "[unknown collector]");
            root = child_named(tree, SM_ROOT, sm_gc_name(tree->profile, name));
            tree->metric = sm_profile_metric(tree->profile, "gc_pause", SM_UNIT_NANOSECONDS);
            tree->profile->metrics.items[tree->metric].is_derived = true;
        }
        SM_TRY(add_pause(tree, root, &events[i], err));
    }
    return SM_OK;
}

sm_status sm_gc_build_tree(sm_profile *profile, sm_error *err)
{
    builder tree = {.profile = profile};
    sm_status status = SM_OK;
    for (size_t i = 0; i < profile->gc.runs.count && status == SM_OK; i++)
        status = add_run(&tree, &profile->gc.runs.items[i], err);
    SM_RELEASE(&tree.frames);
    return status;
}
