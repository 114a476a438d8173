#include "agent/hotspot/methods.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "agent/hotspot/references.h"
#include "agent/id_map.h"

/* Redefining a class changes its line numbers, and JVMTI has no cheap event for that. */
#define LINES_LIFETIME (2 * SM_SECOND)
#define SWEEP_GAP (5 * SM_SECOND)
#define LONGEST_RELISTING_GAP (120 * SM_SECOND)

typedef struct class_entry {
    struct class_entry *next;
    jweak type;
    jint method_count;
    jmethodID *methods;
} class_entry;

static _Atomic(class_entry *) arrivals; /* pushed by any thread, not yet on file */

static struct {
    class_entry *classes;
    sm_idmap owners;  /* jmethodID to class_entry */
    sm_idmap sampled; /* jmethodID to sm_method */
    bool grown, met_unknown;
    int64_t swept_at_ns, listed_at_ns, relisting_gap_ns;
} file;

static void free_class(JNIEnv *jni, class_entry *entry)
{
    if (entry->type)
        (*jni)->DeleteWeakGlobalRef(jni, entry->type);
    sm_vm_free(entry->methods);
    free(entry);
}

/* GetClassMethods makes the ids without which AsyncGetCallTrace cannot name a frame. */
static void announce_class(JNIEnv *jni, jclass type)
{
    class_entry *entry = calloc(1, sizeof *entry);
    if (!entry)
        return;
    const jvmtiError error =
        (*sm_vm.jvmti)->GetClassMethods(sm_vm.jvmti, type, &entry->method_count, &entry->methods);
    if (error == JVMTI_ERROR_NONE && entry->method_count > 0)
        entry->type = sm_weak_reference(jni, type);
    if (!entry->type) {
        free_class(jni, entry);
        return;
    }
    entry->next = arrivals;
    while (!atomic_compare_exchange_weak(&arrivals, &entry->next, entry))
        continue;
}

void JNICALL sm_methods_on_class_prepare(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass type)
{
    (void)jvmti, (void)thread;
    announce_class(jni, type);
}

static void free_method(sm_method *method)
{
    if (method)
        sm_vm_free(method->lines);
    free(method);
}

static bool is_on_file(JNIEnv *jni, const class_entry *entry)
{
    const class_entry *checked = NULL;
    for (jint i = 0; i < entry->method_count; i++) {
        const class_entry *owner = sm_idmap_get(&file.owners, (uintptr_t)entry->methods[i]);
        if (!owner || (owner != checked && !(*jni)->IsSameObject(jni, owner->type, entry->type)))
            return false;
        checked = owner;
    }
    return true;
}

static void file_arrivals(JNIEnv *jni)
{
    for (class_entry *entry = atomic_exchange(&arrivals, NULL), *next; entry; entry = next) {
        next = entry->next;
        if (is_on_file(jni, entry)) {
            free_class(jni, entry);
            continue;
        }
        for (jint i = 0; i < entry->method_count; i++) {
            const uintptr_t id = (uintptr_t)entry->methods[i];
            if (id && sm_idmap_put(&file.owners, id, entry))
                free_method(sm_idmap_remove(&file.sampled, id));
        }
        entry->next = file.classes;
        file.classes = entry;
        file.grown = true;
    }
}

static void list_loaded_classes(JNIEnv *jni)
{
    jint count;
    jclass *types;
    if ((*sm_vm.jvmti)->GetLoadedClasses(sm_vm.jvmti, &count, &types) != JVMTI_ERROR_NONE)
        return;
    sm_vm_expect_references(jni, count);
    for (jint i = 0; i < count; i++) {
        announce_class(jni, types[i]);
        (*jni)->DeleteLocalRef(jni, types[i]);
    }
    sm_vm_free(types);
    file_arrivals(jni);
}

static void forget_unloaded_classes(JNIEnv *jni)
{
    for (class_entry **link = &file.classes; *link;) {
        class_entry *entry = *link;
        if (!(*jni)->IsSameObject(jni, entry->type, NULL)) {
            link = &entry->next;
            continue;
        }
        for (jint i = 0; i < entry->method_count; i++) {
            const uintptr_t id = (uintptr_t)entry->methods[i];
            if (sm_idmap_get(&file.owners, id) == entry) {
                sm_idmap_remove(&file.owners, id);
                free_method(sm_idmap_remove(&file.sampled, id));
            }
        }
        *link = entry->next;
        free_class(jni, entry);
    }
}

void sm_methods_start(JNIEnv *jni)
{
    /* AsyncGetCallTrace refuses to work unless someone listens for ClassLoad. */
    sm_vm_set_event(JVMTI_EVENT_CLASS_LOAD, true);
    sm_vm_set_event(JVMTI_EVENT_CLASS_PREPARE, true);
    list_loaded_classes(jni);
    file.swept_at_ns = file.listed_at_ns = sm_now_ns();
    file.relisting_gap_ns = SM_SECOND;
}

void sm_methods_stop(JNIEnv *jni)
{
    sm_vm_set_event(JVMTI_EVENT_CLASS_PREPARE, false);
    sm_vm_set_event(JVMTI_EVENT_CLASS_LOAD, false);
    file_arrivals(jni);
    for (class_entry *entry = file.classes, *next; entry; entry = next) {
        next = entry->next;
        free_class(jni, entry);
    }
    for (size_t i = 0; i < file.sampled.capacity; i++)
        free_method(file.sampled.entries[i].value);
    sm_idmap_free(&file.owners);
    sm_idmap_free(&file.sampled);
    memset(&file, 0, sizeof file);
}

void sm_methods_tick(JNIEnv *jni, int64_t now_ns)
{
    file_arrivals(jni);
    if (file.grown && now_ns - file.swept_at_ns >= SWEEP_GAP) {
        forget_unloaded_classes(jni);
        file.grown = false;
        file.swept_at_ns = now_ns;
    }
    /* A frame without an id is the sign of a redefinition. The replaced version of a method that
     * still runs never gets one, so the gaps grow. */
    if (file.met_unknown && now_ns - file.listed_at_ns >= file.relisting_gap_ns) {
        list_loaded_classes(jni);
        file.met_unknown = false;
        file.listed_at_ns = now_ns;
        if (file.relisting_gap_ns < LONGEST_RELISTING_GAP)
            file.relisting_gap_ns *= 2;
    }
}

/* A local reference that keeps the method's class loaded, or NULL. */
static jclass pin_class(JNIEnv *jni, jmethodID id)
{
    const class_entry *owner = sm_idmap_get(&file.owners, (uintptr_t)id);
    file.met_unknown |= !owner;
    return owner ? (*jni)->NewLocalRef(jni, owner->type) : NULL;
}

static bool read_lines(JNIEnv *jni, jmethodID id, sm_method *method)
{
    jclass type = pin_class(jni, id);
    if (!type)
        return false;
    sm_vm_free(method->lines);
    if ((*sm_vm.jvmti)->GetLineNumberTable(sm_vm.jvmti, id, &method->line_count, &method->lines) !=
        JVMTI_ERROR_NONE) {
        method->line_count = 0;
        method->lines = NULL;
    }
    (*jni)->DeleteLocalRef(jni, type);
    return true;
}

static sm_method *add_method(JNIEnv *jni, jmethodID id)
{
    file_arrivals(jni);
    sm_method *method = calloc(1, sizeof *method);
    if (method && read_lines(jni, id, method) && sm_idmap_put(&file.sampled, (uintptr_t)id, method))
        return method;
    free_method(method);
    return NULL;
}

sm_method *sm_methods_find(JNIEnv *jni, jmethodID id, int64_t now_ns)
{
    sm_method *method = sm_idmap_get(&file.sampled, (uintptr_t)id);
    if (method && now_ns - method->lines_read_at_ns < LINES_LIFETIME)
        return method;
    if (method)
        read_lines(jni, id, method);
    else
        method = add_method(jni, id);
    if (method)
        method->lines_read_at_ns = now_ns;
    return method;
}

static bool read_names(jclass type, jmethodID id, sm_method_names *names)
{
    jvmtiEnv *jvmti = sm_vm.jvmti;
    *names = (sm_method_names){0};
    (*jvmti)->GetSourceFileName(jvmti, type, &names->file);
    (*jvmti)->GetClassSignature(jvmti, type, &names->owner, &names->generic_owner);
    (*jvmti)->GetMethodName(jvmti, id, &names->name, &names->signature, &names->generic_signature);
    if (names->owner && names->name)
        return true;
    sm_method_names_free(names);
    return false;
}

bool sm_methods_names(JNIEnv *jni, jmethodID id, sm_method_names *names)
{
    jclass type = pin_class(jni, id);
    if (!type)
        return false;
    const bool found = read_names(type, id, names);
    names->is_of_thread = (*jni)->IsAssignableFrom(jni, type, sm_vm.thread_type);
    (*jni)->DeleteLocalRef(jni, type);
    return found;
}

void sm_method_names_free(sm_method_names *names)
{
    sm_vm_free(names->file);
    sm_vm_free(names->owner);
    sm_vm_free(names->generic_owner);
    sm_vm_free(names->name);
    sm_vm_free(names->signature);
    sm_vm_free(names->generic_signature);
}

jint sm_method_line(const jvmtiLineNumberEntry *lines, jint count, jlocation bci)
{
    /* The table need not be sorted. Index -1 is a compiled method's entry. */
    if (bci == -1)
        bci = 0;
    const jvmtiLineNumberEntry *best = NULL;
    for (jint i = 0; i < count; i++) {
        const jlocation start = lines[i].start_location;
        if (start <= bci && (!best || start > best->start_location))
            best = &lines[i];
    }
    return best ? best->line_number : 0;
}
