#include "agent/events/parks.h"

#include <string.h>

#include "agent/events/waits.h"

typedef void(JNICALL *park_function)(JNIEnv *jni, jobject unsafe, jboolean is_absolute, jlong time);

static park_function jvm_park;
static jclass unsafe_type;
static jmethodID nest_method;
static bool is_bound;

static void JNICALL timed_park(JNIEnv *jni, jobject unsafe, jboolean is_absolute, jlong time)
{
    const int64_t waiter = sm_waits_begin_park(jni, is_absolute || time != 0);
    jvm_park(jni, unsafe, is_absolute, time);
    if (waiter)
        sm_waits_end(jni, waiter);
}

static jint JNICALL note_park(JNIEnv *jni, jclass type, const JNINativeMethod *methods, jint count)
{
    (void)jni, (void)type;
    for (jint i = 0; i < count; i++) {
        if (strcmp(methods[i].name, "park") == 0 && strcmp(methods[i].signature, "(ZJ)V") == 0)
            memcpy(&jvm_park, &methods[i].fnPtr, sizeof jvm_park);
    }
    return JNI_OK;
}

/* The JVM does not export its function, but hands it to RegisterNatives whenever Unsafe asks. For
 * that one call, this thread gets a JNI table whose RegisterNatives only takes note. */
static void find_jvm_park(JNIEnv *jni)
{
    jmethodID ask = (*jni)->GetStaticMethodID(jni, unsafe_type, "registerNatives", "()V");
    if (!ask)
        return;
    const struct JNINativeInterface_ *usual = *jni;
    struct JNINativeInterface_ noting = *usual;
    noting.RegisterNatives = note_park;
    *jni = &noting;
    usual->CallStaticVoidMethod(jni, unsafe_type, ask);
    *jni = usual;
}

static bool bind_native(JNIEnv *jni, jclass type, const char *name, const char *signature,
                        void (*function)(void))
{
    JNINativeMethod method = {(char *)name, (char *)signature, NULL};
    memcpy(&method.fnPtr, &function, sizeof function);
    return (*jni)->RegisterNatives(jni, type, &method, 1) == JNI_OK;
}

/* From JDK 14 the JVM prints a warning when one of its own natives is bound, unless the caller's
 * caller is a class of the boot loader. So this method of such a class first calls itself. */
static void JNICALL nest(JNIEnv *jni, jclass type, jboolean is_inner)
{
    if (is_inner)
        is_bound = bind_native(jni, unsafe_type, "park", "(ZJ)V", (void (*)(void))timed_park);
    else
        (*jni)->CallStaticVoidMethod(jni, type, nest_method, JNI_TRUE);
}

static void bind_park(JNIEnv *jni)
{
    /* final class StackmillParks { static native void nest(boolean isInner); } */
    static const char class_file[] = "\xCA\xFE\xBA\xBE\0\0\0\64"     /* version 52 */
                                     "\0\7"                          /* six constants */
                                     "\1\0\16StackmillParks\7\0\1"   /* 1, 2 */
                                     "\1\0\20java/lang/Object\7\0\3" /* 3, 4 */
                                     "\1\0\4nest\1\0\4(Z)V"          /* 5, 6 */
                                     "\0\60\0\2\0\4\0\0\0\0"         /* final, name, parent */
                                     "\0\1\1\10\0\5\0\6\0\0"         /* one method */
                                     "\0\0";                         /* no attributes */
    jclass type =
        (*jni)->DefineClass(jni, NULL, NULL, (const jbyte *)class_file, sizeof class_file - 1);
    if (type && bind_native(jni, type, "nest", "(Z)V", (void (*)(void))nest) &&
        (nest_method = (*jni)->GetStaticMethodID(jni, type, "nest", "(Z)V")))
        (*jni)->CallStaticVoidMethod(jni, type, nest_method, JNI_FALSE);
}

bool sm_parks_intercept(JNIEnv *jni)
{
    if (unsafe_type)
        return is_bound;
    unsafe_type =
        sm_vm_boot_class(jni, sm_vm_release() > 8 ? "jdk/internal/misc/Unsafe" : "sun/misc/Unsafe");
    if (unsafe_type)
        find_jvm_park(jni);
    (*jni)->ExceptionClear(jni);
    if (jvm_park)
        bind_park(jni);
    (*jni)->ExceptionClear(jni);
    return is_bound;
}
