#include "model/labels.h"

#include "base/text/number.h"

void sm_labels_init(sm_labels *labels)
{
    *labels = (sm_labels){0};
    sm_labels_thread(labels, SM_UNKNOWN, 0);
    SM_PUSH(&labels->others, (sm_label){0});
    sm_labels_set(labels, (sm_label_set){0});
}

void sm_labels_free(sm_labels *labels)
{
    SM_RELEASE(&labels->threads);
    SM_RELEASE(&labels->others);
    SM_RELEASE(&labels->sets);
    sm_index_free(&labels->thread_index);
    sm_index_free(&labels->other_index);
    sm_index_free(&labels->set_index);
}

uint32_t sm_labels_thread(sm_labels *labels, int64_t id, uint32_t name)
{
    const sm_thread thread = {id, name};
    uint32_t found;
    SM_INTERN(found, &labels->threads, &labels->thread_index, thread,
              sizeof thread.id + sizeof thread.name);
    return found;
}

uint32_t sm_labels_unnamed_thread(sm_labels *labels, int64_t id)
{
    SM_PUSH(&labels->threads, (sm_thread){id, 0});
    return (uint32_t)labels->threads.count - 1;
}

uint32_t sm_labels_other(sm_labels *labels, sm_label label)
{
    uint32_t found;
    SM_INTERN(found, &labels->others, &labels->other_index, label, sizeof label);
    return found;
}

uint32_t sm_labels_set(sm_labels *labels, sm_label_set set)
{
    uint32_t found;
    SM_INTERN(found, &labels->sets, &labels->set_index, set, sizeof set);
    return found;
}

uint32_t sm_labels_text(const sm_labels *labels, uint32_t set, uint32_t key)
{
    uint32_t id = labels->sets.items[set].others;
    while (id != 0 && labels->others.items[id].key != key)
        id = labels->others.items[id].next;
    return labels->others.items[id].text;
}

void sm_add_thread_name(sm_buffer *out, const sm_stacks *stacks, const sm_thread *thread)
{
    if (thread->name != 0) {
        sm_buffer_add(out, sm_stacks_text(stacks, thread->name));
        return;
    }
    sm_buffer_add_text(out, "tid=");
    sm_buffer_add_int(out, thread->id);
}

void sm_add_thread_title(sm_buffer *out, const sm_stacks *stacks, const sm_thread *thread)
{
    /* honest-profiler writes 0, -1 or a negated address for a thread that it does not know. */
    if (thread->name == 0 && thread->id <= 0)
        sm_buffer_add_text(out, SM_UNNAMED_THREADS);
    else
        sm_add_thread_name(out, stacks, thread);
}
