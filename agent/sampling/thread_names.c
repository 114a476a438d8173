/* The names and roles of the threads in threads.h. */
#include <stdlib.h>
#include <string.h>

#include "agent/proc.h"
#include "agent/sampling/threads.h"

static void rename_thread(sm_thread *thread, const char *name)
{
    char *copy = thread->name && strcmp(thread->name, name) == 0 ? NULL : strdup(name);
    if (!copy)
        return;
    free(thread->name);
    thread->name = copy;
    thread->name_logged = false;
}

static void read_kernel_name(sm_thread *thread)
{
    char name[SM_KERNEL_NAME_SIZE] = "";
    const bool is_read = thread->live && sm_proc_read(thread->tid, "comm", name, sizeof name);
    if (!is_read && !thread->live)
        memcpy(name, thread->last_name, sizeof name);
    name[strcspn(name, "\n")] = '\0';
    if (*name)
        rename_thread(thread, sm_complete_kernel_name(name));
}

const char *sm_thread_name(JNIEnv *jni, sm_thread *thread)
{
    const int64_t now_ns = sm_now_ns();
    if (thread->named_at_ns == 0 || now_ns - thread->named_at_ns >= SM_SECOND) {
        thread->named_at_ns = now_ns;
        char *name = thread->java ? sm_vm_thread_name(jni, thread->java) : NULL;
        if (name)
            rename_thread(thread, name);
        else if (!thread->java)
            read_kernel_name(thread);
        sm_vm_free(name);
        thread->role = sm_role_of(thread->name ? thread->name : "", thread->java != NULL);
    }
    return thread->name ? thread->name : "";
}
