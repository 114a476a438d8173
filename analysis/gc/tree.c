/* The `gc_pause` call tree: collector;kind;cause;phase, in nanoseconds. */
#include "analysis/gc/finish.h"
#include "model/sink.h"

typedef struct builder {
    sm_profile *profile;
    uint32_t metric;
    sm_ids frames; /* for each name, its frame plus one */
    /* Without a window or time buckets, each stack is summed here and added once. */
    bool sums_first;
    SM_ARRAY(sm_sample) sums; /* by stack */
} builder;

static uint32_t child_named(builder *tree, uint32_t parent, uint32_t name)
{
    sm_stacks *stacks = &tree->profile->stacks;
    if (name >= tree->frames.count)
        SM_EXTEND(&tree->frames, (size_t)name + 1);
    if (tree->frames.items[name] == 0) {
        const sm_bytes text = name == 0 ? SM_BYTES("[no cause]") : sm_stacks_text(stacks, name);
        tree->frames.items[name] = sm_stacks_plain_frame(stacks, text, SM_CODE_OTHER) + 1;
    }
    return sm_stacks_child(stacks, parent, tree->frames.items[name] - 1);
}

static sm_status add_sample(builder *tree, sm_sink *sink, const sm_sample *sample, sm_error *err)
{
    if (tree->sums_first) {
        if (sample->stack >= tree->sums.count)
            SM_EXTEND(&tree->sums, (size_t)sample->stack + 1);
        sm_sample *sum = &tree->sums.items[sample->stack];
        if (sm_add_checked(&sum->value, sample->value)) {
            sum->events += sample->events;
            return SM_OK;
        }
    }
    return sm_sink_add(sink, sample, err);
}

static sm_status add_sums(builder *tree, sm_error *err)
{
    sm_sink sink = {.profile = tree->profile,
                    .source = tree->profile->gc.parts.items[0].source,
                    .clock = SM_NONE};
    for (uint32_t stack = 0; stack < tree->sums.count; stack++) {
        const sm_sample *sum = &tree->sums.items[stack];
        if (sum->value > 0 || sum->events > 0)
            SM_TRY(sm_sink_add(&sink,
                               &(sm_sample){stack, 0, tree->metric, sum->value, sum->events,
                                            SM_UNKNOWN, SM_UNKNOWN},
                               err));
    }
    return SM_OK;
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
    if (!tree->sums_first && pause->start != SM_UNKNOWN)
        sample.time = sm_add_clamped(pause->start, sm_gc_drift(tree->profile, pause));
    int64_t left = pause->duration;
    for (size_t i = 0; i < pause->phase_count; i++) {
        const sm_gc_phase *phase = &gc->phases.items[pause->first_phase + i];
        sample.value = phase->duration < left ? phase->duration : left;
        if (sample.value <= 0)
            continue;
        sample.stack = child_named(tree, stack, phase->name);
        SM_TRY(add_sample(tree, &sink, &sample, err));
        sample.events = 0;
        left -= sample.value;
    }
    sample.stack = stack;
    sample.value = left;
    return left > 0 || sample.events > 0 ? add_sample(tree, &sink, &sample, err) : SM_OK;
}

static sm_status add_life(builder *tree, const sm_gc_life *life, sm_error *err)
{
    const sm_gc_event *events = sm_gc_events_of(&tree->profile->gc, life);
    const char *collector = sm_gc_collector_name(life->collector);
    uint32_t root = SM_ROOT;
    for (size_t i = 0; i < life->event_count; i++) {
        if (events[i].type != SM_GC_PAUSE)
            continue;
        if (root == SM_ROOT) {
            const sm_bytes name = sm_bytes_of(collector ? collector : "[unknown collector]");
            root = child_named(tree, SM_ROOT, sm_gc_name(tree->profile, name));
            tree->metric = sm_profile_metric(tree->profile, "gc_pause", SM_UNIT_NANOSECONDS);
            tree->profile->metrics.items[tree->metric].origin = SM_FROM_GC;
        }
        SM_TRY(add_pause(tree, root, &events[i], err));
    }
    return SM_OK;
}

sm_status sm_gc_build_tree(sm_profile *profile, sm_error *err)
{
    const sm_profile_options *options = &profile->options;
    builder tree = {.profile = profile,
                    .sums_first = !sm_has_window(&options->time) && options->bucket_budget == 0 &&
                                  !options->orders_samples};
    sm_status status = SM_OK;
    for (size_t i = 0; i < profile->gc.lives.count && status == SM_OK; i++)
        status = add_life(&tree, &profile->gc.lives.items[i], err);
    status = status == SM_OK ? add_sums(&tree, err) : status;
    SM_RELEASE(&tree.sums);
    SM_RELEASE(&tree.frames);
    return status;
}
