#include "agent/hotspot/counted_loops.h"

#include "agent/hotspot/vmstructs.h"
#include "agent/system.h"

enum { JNI_OF_JDK_21 = 0x150000 };

bool sm_loops_have_safepoints(void)
{
    const bool *polls = sm_vmstructs_flag("UseCountedLoopSafepoints");
    return polls && *polls;
}

void sm_loops_add_safepoints(void)
{
    /* The values that G1 sets. JDK 8 has only the first flag. */
    static const struct {
        const char *name;
        uint32_t value; /* for the low half of a flag that is zero */
    } strips[] = {{"LoopStripMiningIter", 1000}, {"LoopStripMiningIterShortLoop", 100}};
    bool *polls = sm_vmstructs_flag("UseCountedLoopSafepoints");
    if (!polls || *polls)
        return;
    *polls = true;
    for (size_t i = 0; i < SM_COUNT_OF(strips); i++) {
        void *flag = sm_vmstructs_flag(strips[i].name);
        if (flag)
            memcpy(flag, &strips[i].value, sizeof strips[i].value);
    }
}

/* These JDKs take one thread's stack by a handshake, which waits for that thread alone. */
static void ask_each_thread_for_its_stack(JNIEnv *jni)
{
    jclass type = (*jni)->FindClass(jni, "java/lang/Thread");
    if (!type)
        return;
    jmethodID list = (*jni)->GetStaticMethodID(jni, type, "getAllThreads", "()[Ljava/lang/Thread;");
    jmethodID ask =
        list ? (*jni)->GetMethodID(jni, type, "getStackTrace0", "()Ljava/lang/Object;") : NULL;
    jobjectArray threads = ask ? (*jni)->CallStaticObjectMethod(jni, type, list) : NULL;
    if ((*jni)->ExceptionCheck(jni) || !threads)
        return;
    for (jsize i = (*jni)->GetArrayLength(jni, threads) - 1; i >= 0; i--) {
        jobject thread = (*jni)->GetObjectArrayElement(jni, threads, i);
        jobject stack = (*jni)->CallObjectMethod(jni, thread, ask);
        (*jni)->ExceptionClear(jni);
        (*jni)->DeleteLocalRef(jni, stack);
        (*jni)->DeleteLocalRef(jni, thread);
    }
}

void sm_loops_await(JavaVM *java)
{
    JNIEnv *jni;
    if (sm_loops_have_safepoints() || (*java)->GetEnv(java, (void **)&jni, JNI_OF_JDK_21) != JNI_OK)
        return;
    ask_each_thread_for_its_stack(jni);
    (*jni)->ExceptionClear(jni);
}
