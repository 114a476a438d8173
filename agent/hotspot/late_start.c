/* No event tells an -Xrun library that the JVM is up. But a launcher must look up a static method
 * to run one. So the thread that creates the JVM gets a copy of its table of JNI functions, in
 * which that function is ours, until a call finds JVMTI ready. */
#include "agent/hotspot/late_start.h"

#include <jvmti.h>
#include <string.h>

/* A later JVM's table is longer than the one in our jni.h. Past a shorter one lies other data of
 * libjvm's, which is copied and never used. */
enum { LATER_FUNCTIONS = 16 };

static struct {
    struct JNINativeInterface_ known;
    void *later[LATER_FUNCTIONS];
} copy;

static JNIEnv original;
static JavaVM *jvm;
static void (*start_agent)(JavaVM *java, JNIEnv *jni);

static jmethodID JNICALL get_static_method(JNIEnv *jni, jclass type, const char *name,
                                           const char *signature)
{
    jvmtiEnv *jvmti;
    if ((*jvm)->GetEnv(jvm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK) {
        (*jvmti)->DisposeEnvironment(jvmti);
        *jni = original;
        start_agent(jvm, jni);
    }
    return original->GetStaticMethodID(jni, type, name, signature);
}

void sm_start_when_live(JavaVM *java, void (*start)(JavaVM *java, JNIEnv *jni))
{
    JNIEnv *jni;
    if ((*java)->GetEnv(java, (void **)&jni, JNI_VERSION_1_6) != JNI_OK)
        return;
    jvm = java;
    start_agent = start;
    original = *jni;
    memcpy(&copy, original, sizeof copy);
    copy.known.GetStaticMethodID = get_static_method;
    *jni = &copy.known;
}
