#include "agent/events/holders.h"

#include "agent/hotspot/vmstructs.h"

#define LOCKS "java/util/concurrent/locks/"

/* A monitor's owner when it has none, when only its own lock stack tells, and when the monitor is
 * being removed. */
enum { NO_OWNER, ANONYMOUS_OWNER, DEFLATING };
enum { LOCK_STACK_CAPACITY = 8 };

static struct {
    int pending_monitor, owner, object, stack_locker, lock_stack_top, lock_stack_base;
} offsets;
static bool owners_are_ids;

static jfieldID park_blocker, exclusive_owner;
static jclass ownable, reentrant_sync, read_write_sync, stamped_lock;

void sm_holders_prepare(JNIEnv *jni)
{
    if (park_blocker)
        return;
    offsets.pending_monitor = sm_vmstructs_offset("JavaThread Thread", "_current_pending_monitor");
    offsets.owner = sm_vmstructs_offset("ObjectMonitor", "_owner");
    offsets.object = sm_vmstructs_offset("ObjectMonitor", "_object");
    offsets.stack_locker = sm_vmstructs_offset("ObjectMonitor", "_stack_locker");
    const int lock_stack = sm_vmstructs_offset("JavaThread", "_lock_stack");
    const int top = sm_vmstructs_offset("LockStack", "_top");
    const int base = sm_vmstructs_offset("LockStack", "_base[0]");
    offsets.lock_stack_top = lock_stack < 0 || top < 0 || base < 0 ? -1 : lock_stack + top;
    offsets.lock_stack_base = lock_stack + base;
    owners_are_ids = sm_vmstructs_offset("JavaThread", "_monitor_owner_id") >= 0;

    ownable = sm_vm_boot_class(jni, LOCKS "AbstractOwnableSynchronizer");
    reentrant_sync = sm_vm_boot_class(jni, LOCKS "ReentrantLock$Sync");
    read_write_sync = sm_vm_boot_class(jni, LOCKS "ReentrantReadWriteLock$Sync");
    stamped_lock = sm_vm_boot_class(jni, LOCKS "StampedLock");
    if (ownable && reentrant_sync && read_write_sync && stamped_lock)
        exclusive_owner =
            (*jni)->GetFieldID(jni, ownable, "exclusiveOwnerThread", "Ljava/lang/Thread;");
    (*jni)->ExceptionClear(jni);
    if (exclusive_owner)
        park_blocker =
            (*jni)->GetFieldID(jni, sm_vm.thread_type, "parkBlocker", "Ljava/lang/Object;");
    (*jni)->ExceptionClear(jni);
}

const sm_monitor *sm_pending_monitor(sm_vm_thread *thread)
{
    if (offsets.pending_monitor < 0)
        return NULL;
    return (const sm_monitor *)sm_pointer_at(thread, offsets.pending_monitor);
}

bool sm_monitors_know_virtual_threads(void)
{
    return owners_are_ids;
}

/* The top of a lock stack is an offset within its thread. */
static bool has_on_lock_stack(const sm_thread *thread, const void *object)
{
    if (!thread->live || !thread->vm_thread)
        return false;
    const int top = sm_int_at(thread->vm_thread, offsets.lock_stack_top);
    for (int i = 0; i < LOCK_STACK_CAPACITY; i++) {
        const int at = offsets.lock_stack_base + i * (int)sizeof object;
        if (at < top && sm_pointer_at(thread->vm_thread, at) == object)
            return true;
    }
    return false;
}

/* A local reference points at an object's address. So does a monitor's handle, except under ZGC. */
static sm_holder search_lock_stacks(const sm_monitor *monitor, jobject object)
{
    if (offsets.lock_stack_top < 0 || offsets.object < 0)
        return (sm_holder){0};
    const void *handle = object ? (const void *)object : sm_pointer_at(monitor, offsets.object);
    const sm_thread *thread =
        handle ? sm_threads_search(has_on_lock_stack, sm_pointer_at(handle, 0)) : NULL;
    return (sm_holder){.java_id = thread ? thread->java_id : 0};
}

sm_holder sm_monitor_holder(const sm_monitor *monitor, jobject object, bool searches)
{
    if (!monitor || offsets.owner < 0)
        return (sm_holder){0};
    const uintptr_t owner = (uintptr_t)sm_pointer_at(monitor, offsets.owner);
    if (owner > DEFLATING && owners_are_ids)
        return (sm_holder){.java_id = (int64_t)owner};
    if (owner > DEFLATING)
        return (sm_holder){.address = owner};
    if (owner != ANONYMOUS_OWNER)
        return (sm_holder){0};
    if (offsets.stack_locker >= 0 && sm_pointer_at(monitor, offsets.stack_locker))
        return (sm_holder){.address = (uintptr_t)sm_pointer_at(monitor, offsets.stack_locker)};
    return searches ? search_lock_stacks(monitor, object) : (sm_holder){0};
}

jobject sm_blocker_of(JNIEnv *jni, jthread thread)
{
    return park_blocker ? (*jni)->GetObjectField(jni, thread, park_blocker) : NULL;
}

/* Latches, semaphores and conditions have no owner. A lock of the program's own making has one. */
bool sm_blocker_is_lock(JNIEnv *jni, jobject blocker, sm_holder *holder)
{
    *holder = (sm_holder){0};
    if (!(*jni)->IsInstanceOf(jni, blocker, ownable))
        return (*jni)->IsInstanceOf(jni, blocker, stamped_lock);
    jthread owner = (*jni)->GetObjectField(jni, blocker, exclusive_owner);
    if (!owner)
        return (*jni)->IsInstanceOf(jni, blocker, reentrant_sync) ||
               (*jni)->IsInstanceOf(jni, blocker, read_write_sync);
    holder->java_id = sm_vm_java_id(jni, owner);
    (*jni)->DeleteLocalRef(jni, owner);
    return true;
}

typedef struct holder_query {
    sm_holder holder;
    int64_t time_ns;
} holder_query;

/* Later threads reuse the addresses of those that have ended. */
static bool is_holder(const sm_thread *thread, const void *argument)
{
    const holder_query *query = argument;
    if (query->holder.java_id)
        return thread->java_id == query->holder.java_id;
    const uintptr_t address = query->holder.address;
    return thread->added_at_ns <= query->time_ns &&
           (address == (uintptr_t)thread->vm_thread ||
            (address >= thread->stack.low && address < thread->stack.high));
}

sm_thread *sm_holder_thread(sm_holder holder, int64_t time_ns)
{
    if (!holder.java_id && !holder.address)
        return NULL;
    return sm_threads_search(is_holder, &(holder_query){holder, time_ns});
}
