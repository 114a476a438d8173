#include "agent/watchdog/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/hotspot/methods.h"
#include "agent/log/modified_utf8.h"

/* A line break in a name must not start a line of the report. */
static void put_text(FILE *out, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        char plain[SM_CHARACTER_SIZE];
        const size_t wide = sm_wide_character(at, plain);
        if (wide > 0)
            fputs(plain, out);
        else
            fputc(*at < ' ' ? ' ' : *at, out);
        at += wide > 0 ? wide : 1;
    }
}

/* Calls a method without arguments, as `type_name` defines it: a subclass's could do anything. */
static jobject call(JNIEnv *jni, jobject object, const char *type_name, const char *name,
                    const char *signature)
{
    jclass type = (*jni)->FindClass(jni, type_name);
    jmethodID method = type ? (*jni)->GetMethodID(jni, type, name, signature) : NULL;
    jobject result = method ? (*jni)->CallNonvirtualObjectMethod(jni, object, type, method) : NULL;
    if ((*jni)->ExceptionCheck(jni))
        (*jni)->ExceptionClear(jni);
    (*jni)->DeleteLocalRef(jni, type);
    return result;
}

/* Java names the frames, because it alone can do so safely while classes are unloaded. */
static void put_stack(JNIEnv *jni, FILE *out, jthread thread)
{
    jobjectArray frames =
        call(jni, thread, "java/lang/Thread", "getStackTrace", "()[Ljava/lang/StackTraceElement;");
    const jsize count = frames ? (*jni)->GetArrayLength(jni, frames) : 0;
    for (jsize i = 0; i < count; i++) {
        jobject frame = (*jni)->GetObjectArrayElement(jni, frames, i);
        jstring string =
            call(jni, frame, "java/lang/StackTraceElement", "toString", "()Ljava/lang/String;");
        const char *text = string ? (*jni)->GetStringUTFChars(jni, string, NULL) : NULL;
        if (text) {
            fputc('\t', out);
            put_text(out, text);
            fputc('\n', out);
            (*jni)->ReleaseStringUTFChars(jni, string, text);
        }
        (*jni)->ExceptionClear(jni);
        (*jni)->DeleteLocalRef(jni, string);
        (*jni)->DeleteLocalRef(jni, frame);
    }
    (*jni)->DeleteLocalRef(jni, frames);
}

/* Writes "Ljava/util/List;" as "java.util.List". */
static void put_class(FILE *out, char *signature)
{
    signature[strcspn(signature, ";")] = '\0';
    for (char *slash = signature; (slash = strchr(slash, '/'));)
        *slash = '.';
    put_text(out, signature + (*signature == 'L'));
}

/* As Java would write it, but for the names of the loader and the module. */
static void put_frame(JNIEnv *jni, FILE *out, const jvmtiFrameInfo *frame)
{
    const sm_method *method = sm_methods_find(jni, frame->method, sm_now_ns());
    sm_method_names names;
    if (!method || !sm_methods_names(jni, frame->method, &names)) {
        fputs("\t[unknown](Unknown Source)\n", out);
        return;
    }
    fputc('\t', out);
    put_class(out, names.owner);
    fputc('.', out);
    put_text(out, names.name);
    fputc('(', out);
    if (frame->location < 0) {
        fputs("Native Method", out);
    } else if (!names.file) {
        fputs("Unknown Source", out);
    } else {
        put_text(out, names.file);
        const jint line = sm_method_line(method->lines, method->line_count, frame->location);
        if (line > 0 && frame->location != SM_LOCATION_UNKNOWN)
            fprintf(out, ":%d", line);
    }
    fputs(")\n", out);
    sm_method_names_free(&names);
}

void sm_watch_report(JNIEnv *jni, jthread thread, jint state, const sm_signal_stack *stack,
                     bool stuck, int64_t ns)
{
    char *report = NULL, seconds[32];
    size_t size = 0;
    FILE *out = open_memstream(&report, &size);
    if (!out)
        return;
    snprintf(seconds, sizeof seconds, "%" PRId64 ".%03d", ns / SM_SECOND,
             (int)(ns % SM_SECOND / SM_MILLISECOND));
    fputs("======================= WATCH DOG =======================\nstackmill: ", out);
    if (stuck)
        fprintf(out, "observed identical stack traces for %s seconds, indicating a stuck", seconds);
    else
        fputs("detected long running", out);
    char *name = sm_vm_thread_name(jni, thread);
    fputs(" thread \"", out);
    put_text(out, name ? name : "");
    sm_vm_free(name);
    fprintf(out, "\" %s", sm_vm_state_name(state));
    if (!stuck)
        fprintf(out, " [%s seconds]", seconds);
    fputc('\n', out);
    for (jint i = 0; stack && i < stack->depth; i++)
        put_frame(jni, out, &stack->frames[i]);
    if (!stack)
        put_stack(jni, out, thread);
    fputc('\n', out);
    /* One write, so that the program's own output does not land in the middle. */
    if (fclose(out) == 0)
        sm_write_all(STDERR_FILENO, report, size);
    free(report);
}
