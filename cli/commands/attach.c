/* The agent is told the duration, and turns the GC log on and off itself, so a timed recording
 * ends in good order even if this program is killed. */
#include "base/text/utf8.h"
#include "cli/commands/command.h"
#include "cli/commands/recording.h"
#include "cli/messages.h"
#include "cli/output_files.h"
#include "jvm/attach/listing.h"
#include "jvm/attach/stage.h"
#include "jvm/interrupt.h"
#include "jvm/library.h"

#include <fcntl.h>
#include <unistd.h>

#define WATCH_STEP (50 * SM_MILLISECOND)

typedef struct attachment {
    const sm_recording_settings *settings;
    sm_library library;
    sm_hotspot jvm;
    sm_folder folder;
    sm_previous previous;
    sm_short usual_folder;
    sm_stage stage;
    sm_buffer agent_path; /* as the JVM knows it */
    sm_buffer options;
    bool is_staged;    /* the JVM writes into the stage, not into the folder */
    bool keeps_stage;  /* it may hold the only copy of a recording */
    sm_buffer gc_undo; /* the command that ends a GC log that the agent could not start */
} attachment;

static const char *explain(int code)
{
    switch (code) {
    case SM_AGENT_BAD_OPTION:
        return "the agent in it is of another version, and refuses an option; restart the JVM";
    case SM_AGENT_UNSUPPORTED_JVM:
        return "the agent cannot read this JVM; it needs HotSpot 8 or later";
    case SM_AGENT_ALREADY_RECORDING:
        return "it is already being recorded; wait, or end that with 'stackmill attach PID --stop'";
    case SM_AGENT_NOT_RECORDING:
        return "it is not being recorded, so there is nothing to stop";
    case SM_AGENT_LOG_NO_FOLDER:
    case SM_AGENT_LOG_DENIED:
        return "it may write neither to the folder nor to its /tmp; allow it one of them";
    case SM_AGENT_LOG_FAILED:
        return "it failed to write the profile, as on a full disk; its standard error says why";
    case SM_AGENT_PORT_FAILED:
        return "it cannot open the control port; choose another";
    case SM_AGENT_NO_SIGNAL:
        return "other profilers in it use every signal that the agent could; stop one";
    case SM_AGENT_NO_RESOURCES:
        return "it has no memory or thread left for the agent; raise its limits";
    case SM_AGENT_NO_ANSWER:
        return "the agent does not answer: the JVM is paused or ending, or its disk hangs; try "
               "again";
    default:
        return "the agent failed; the JVM's standard error says why";
    }
}

static sm_status check_code(const attachment *a, int code, sm_error *err)
{
    return code == SM_AGENT_OK ? SM_OK
                               : sm_fail(err, SM_SYSTEM, SM_AT_JVM(&a->jvm), "%s", explain(code));
}

static sm_status tell_agent(attachment *a, const char *options, int *code, sm_error *err)
{
    return sm_hotspot_load(&a->jvm, sm_buffer_text(&a->agent_path), options, code, err);
}

static const char *recording_path(const attachment *a)
{
    return a->is_staged ? a->stage.path.text : a->folder.path;
}

static int recording_fd(const attachment *a)
{
    return a->is_staged ? a->stage.fd : a->folder.fd;
}

static sm_status ask_to_start(attachment *a, int *code, sm_error *err)
{
    if (a->is_staged)
        SM_TRY(sm_stage_create(&a->stage, err));
    sm_buffer log = {0};
    sm_buffer_printf(&log, "%s/%s", recording_path(a), sm_part_name(SM_PART_PROFILE, 1).text);
    const size_t size = a->options.size;
    sm_add_agent_option(&a->options, "logPath", sm_buffer_text(&log));
    const sm_status status = tell_agent(a, sm_buffer_text(&a->options), code, err);
    a->options.size = size;
    sm_buffer_free(&log);
    return status;
}

/* A runtime without the module jdk.management gives the agent no way to turn the log on. */
static void ensure_gc_log(attachment *a)
{
    const sm_short name = sm_part_name(SM_PART_GC_LOG, 1);
    if (sm_gc_log_is(a->settings, "off") || faccessat(recording_fd(a), name.text, F_OK, 0) == 0)
        return;
    if (a->jvm.is_jdk8) {
        sm_note("there will be no gc.log: JDK 8 can open one only when it starts");
        return;
    }
    sm_buffer on = {0};
    sm_buffer_printf(&on, "VM.log output=\"%s/%s\" ", recording_path(a), name.text);
    sm_buffer_printf(&a->gc_undo, "%swhat=all=off", sm_buffer_text(&on));
    sm_buffer_add_text(&on, SM_AGENT_GC_LOG_ON);
    if (strpbrk(recording_path(a), "\"%\n") || !sm_hotspot_command(&a->jvm, sm_buffer_text(&on))) {
        sm_warn("there will be no gc.log: the JVM refused to turn it on");
        a->gc_undo.size = 0;
    }
    sm_buffer_free(&on);
}

/* A JVM listens a moment before it lets an agent look into it. */
static sm_status load_agent(attachment *a, sm_error *err)
{
    int code;
    for (;;) {
        const bool is_young = sm_process_age(&a->jvm.process) < SM_START_PATIENCE;
        SM_TRY(tell_agent(a, "start=0", &code, err));
        if (code != SM_AGENT_UNSUPPORTED_JVM || !is_young || !sm_nap(SM_SECOND / 2))
            return check_code(a, code, err);
    }
}

/* An earlier recording in the folder is moved aside only once the agent is in, and free. */
static sm_status prepare(attachment *a, sm_error *err)
{
    SM_TRY(sm_stage_library(&a->stage, a->library.path, &a->agent_path, err));
    SM_TRY(load_agent(a, err));
    a->usual_folder = sm_format("stackmill-%d", a->jvm.process.pid);
    const char *name = a->settings->folder ? a->settings->folder : a->usual_folder.text;
    SM_TRY(sm_folder_open(&a->folder, name, err));
    return sm_previous_set_aside(&a->previous, &a->folder, err);
}

static sm_status start(attachment *a, sm_error *err)
{
    int code;
    /* An agent that answers too late must not replace a recording that we have put back. */
    sm_add_agent_option(&a->options, "numbered", "1");
    enum { LONGEST_PATH = 250 }; /* escaped, it must leave room in the JVM's 1,024 bytes */
    a->is_staged = a->jvm.process.uid != geteuid() || strstr(a->folder.path, "%p") ||
                   strlen(a->folder.path) > LONGEST_PATH ||
                   !sm_jvm_can_use(&a->jvm, a->folder.path, W_OK | X_OK);
    SM_TRY(ask_to_start(a, &code, err));
    if (!a->is_staged && (code == SM_AGENT_LOG_DENIED || code == SM_AGENT_LOG_NO_FOLDER)) {
        a->is_staged = true; /* a security module has its own rules */
        SM_TRY(ask_to_start(a, &code, err));
    }
    SM_TRY(check_code(a, code, err));
    ensure_gc_log(a);
    return SM_OK;
}

/* The agent's lock on the profile shows that it records, without a word to the JVM. On a file
 * system without locks we count the time. */
static void wait_for_end(attachment *a)
{
    const int64_t duration = a->settings->duration;
    if (duration > 0)
        sm_note("recording %s for %s; Ctrl-C ends it early", a->jvm.title.text,
                sm_format_duration(duration).text);
    else
        sm_note("recording %s until Ctrl-C", a->jvm.title.text);
    const bool has_lock = sm_is_being_recorded(recording_fd(a), 1);
    for (int64_t waited = 0; duration == 0 || waited < duration; waited += WATCH_STEP) {
        if (!sm_nap(WATCH_STEP) || !sm_process_refresh(&a->jvm.process) ||
            (has_lock && !sm_is_being_recorded(recording_fd(a), 1)))
            return;
    }
}

/* A JVM stops listening a moment before it ends. */
static bool has_ended(attachment *a)
{
    for (int64_t waited = 0; waited < SM_SECOND && sm_process_refresh(&a->jvm.process);
         waited += WATCH_STEP)
        sm_nap(WATCH_STEP);
    return !sm_process_refresh(&a->jvm.process);
}

static sm_status stop(attachment *a, sm_error *err)
{
    int code = SM_AGENT_OK;
    const sm_status status = tell_agent(a, "stop", &code, err);
    if ((status != SM_OK || code == SM_AGENT_NO_ANSWER) && has_ended(a)) {
        sm_note("the JVM has ended, and the recording with it");
        return SM_OK;
    }
    if (status == SM_OK && a->gc_undo.size > 0 &&
        !sm_hotspot_command(&a->jvm, sm_buffer_text(&a->gc_undo)))
        sm_warn("the GC log is still on; end it with jcmd: %s", sm_buffer_text(&a->gc_undo));
    SM_TRY(status);
    return code == SM_AGENT_NOT_RECORDING ? SM_OK : check_code(a, code, err);
}

/* What was recorded is worth having even if the end went wrong. */
static sm_status record_into_folder(attachment *a, sm_error *err)
{
    SM_TRY(start(a, err));
    wait_for_end(a);
    const sm_status stopped = stop(a, err);
    if (a->is_staged && sm_stage_collect(&a->stage, &a->folder, err) != SM_OK) {
        a->keeps_stage = true;
        return err->status;
    }
    return stopped;
}

static sm_status record(attachment *a, int pid, sm_error *err)
{
    SM_TRY(sm_library_load(&a->library, err));
    SM_TRY(sm_add_agent_settings(&a->options, a->settings, &a->library, err));
    SM_TRY(sm_hotspot_open(&a->jvm, pid, err));
    /* The agent says so too, but on the JVM's standard error. */
    sm_warn_of_counters(a->settings, &a->library);
    SM_TRY(prepare(a, err));
    const sm_status status = record_into_folder(a, err);
    const bool has_recording = sm_previous_settle(&a->previous, &a->folder);
    sm_previous_announce(&a->previous, &a->folder);
    if (has_recording && !a->keeps_stage)
        sm_folder_announce(&a->folder, recording_fd(a));
    return status;
}

static sm_status stop_other(attachment *a, int pid, sm_error *err)
{
    int code = SM_AGENT_NOT_RECORDING;
    SM_TRY(sm_hotspot_open(&a->jvm, pid, err));
    if (sm_process_find_mapping(&a->jvm.process, "/" SM_AGENT_LIBRARY, &a->agent_path))
        SM_TRY(tell_agent(a, "stop", &code, err));
    return check_code(a, code, err);
}

static void write_row(sm_output *out, const sm_listed_jvm *jvm)
{
    enum { PROGRAM_WIDTH = 100 };
    sm_buffer program = {0};
    sm_utf8_add_printable(&program, sm_utf8_head(sm_bytes_of(jvm->program), PROGRAM_WIDTH));
    sm_output_printf(out, "%-8d %-12s %s\n", jvm->pid, jvm->user, sm_buffer_text(&program));
    sm_buffer_free(&program);
}

static sm_status list(sm_error *err)
{
    sm_output out;
    sm_files_guard_signals();
    SM_TRY(sm_file_open("-", &out, err));
    sm_arena texts = {0};
    sm_listed_jvms jvms = sm_list_jvms(&texts);
    if (jvms.count == 0)
        sm_note("no JVM is running");
    else
        sm_output_printf(&out, "%-8s %-12s %s\n", "PID", "USER", "PROGRAM");
    for (size_t i = 0; i < jvms.count; i++)
        write_row(&out, &jvms.items[i]);
    SM_RELEASE(&jvms);
    sm_arena_free(&texts);
    return sm_file_close("-", &out, err);
}

static sm_status dispatch(attachment *a, const sm_texts *arguments, sm_error *err)
{
    const sm_recording_settings *settings = a->settings;
    if (arguments->count == 0 && !settings->folder && !settings->duration && !settings->stop)
        return list(err);
    int64_t pid;
    if (arguments->count != 1 || !sm_parse_int(sm_bytes_of(arguments->items[0]), &pid) ||
        pid <= 0 || pid > INT_MAX)
        return sm_fail(err, SM_USAGE, SM_NOWHERE,
                       "attach needs one process id; 'stackmill attach' alone lists the JVMs");
    sm_hold_interrupts();
    return settings->stop ? stop_other(a, (int)pid, err) : record(a, (int)pid, err);
}

static int run(sm_options *options)
{
    attachment a = {.settings = &options->recording, .stage.jvm = &a.jvm};
    sm_error err;
    const sm_status status = dispatch(&a, &options->arguments, &err);
    if (!a.keeps_stage)
        sm_stage_remove(&a.stage);
    sm_buffer_free(&a.agent_path);
    sm_buffer_free(&a.options);
    sm_buffer_free(&a.gc_undo);
    return status == SM_OK ? SM_EXIT_DONE : sm_report_error(&err);
}

const sm_command sm_command_attach = {
    .name = "attach",
    .arguments = "[PID] [-o DIR] [--duration D] [OPTION]...",
    .purpose = "Record a JVM that is running; with no PID, list the JVMs",
    .examples = "# Half a minute of a server's life\n"
                "stackmill attach 4242 -o run --duration 30s\n"
                "# Until Ctrl-C, into the folder stackmill-4242\n"
                "stackmill attach 4242\n",
    .groups = SM_OPTIONS_RECORDING | SM_OPTIONS_ATTACH | SM_OPTIONS_GENERAL,
    .run = run};
