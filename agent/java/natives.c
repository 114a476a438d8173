#include "agent/java/natives.h"

#include <stdatomic.h>

#include "agent/control/commands.h"
#include "agent/counters/caller.h"
#include "agent/events/spans.h"

#define STEERING_PATIENCE (60 * SM_SECOND)

static _Atomic bool is_enabled;

void sm_natives_enable(void)
{
    sm_caller_counters_prepare();
    is_enabled = true;
}

jboolean Java_stackmill_Agent_isReady(JNIEnv *jni, jclass type)
{
    (void)jni, (void)type;
    return is_enabled;
}

jboolean Java_stackmill_Agent_steer(JNIEnv *jni, jclass type, jboolean records)
{
    (void)jni, (void)type;
    sm_request request = {.run = records ? sm_agent_program_starts : sm_agent_program_stops};
    if (sm_service_call(&request, STEERING_PATIENCE))
        return JNI_TRUE;
    if (request.error.code != SM_AGENT_NOT_RECORDING)
        sm_agent_say("Profiler.%s: %s", records ? "start" : "stop", request.error.text);
    return JNI_FALSE;
}

jint Java_stackmill_Agent_findCounter(JNIEnv *jni, jclass type, jstring name)
{
    (void)type;
    const char *text = (*jni)->GetStringUTFChars(jni, name, NULL);
    if (!text)
        return -1;
    const int counter = sm_caller_counter_named(text);
    (*jni)->ReleaseStringUTFChars(jni, name, text);
    return counter;
}

/* Returns how many of a span's values are in use. */
static jsize take_counters(JNIEnv *jni, jintArray array, sm_span_counters *counters)
{
    const jsize length = array ? (*jni)->GetArrayLength(jni, array) : 0;
    counters->count = length < SM_SPAN_COUNTERS_MAX ? length : SM_SPAN_COUNTERS_MAX;
    if (array)
        (*jni)->GetIntArrayRegion(jni, array, 0, counters->count, counters->numbers);
    return SM_SPAN_COUNTERS + counters->count;
}

void Java_stackmill_Agent_begin(JNIEnv *jni, jclass type, jthread thread, jintArray counters,
                                jlongArray values)
{
    (void)type;
    sm_span_counters chosen;
    int64_t readings[SM_SPAN_VALUES_MAX];
    const jsize count = take_counters(jni, counters, &chosen);
    sm_span_begin(jni, thread, &chosen, readings);
    (*jni)->SetLongArrayRegion(jni, values, 0, count, readings);
}

void Java_stackmill_Agent_end(JNIEnv *jni, jclass type, jstring name, jintArray counters,
                              jlongArray values)
{
    (void)type;
    sm_span_counters chosen;
    int64_t readings[SM_SPAN_VALUES_MAX];
    const jsize count = take_counters(jni, counters, &chosen);
    (*jni)->GetLongArrayRegion(jni, values, 0, count, readings);
    sm_span_finish(jni, name, &chosen, readings);
    (*jni)->SetLongArrayRegion(jni, values, 0, count, readings);
}
