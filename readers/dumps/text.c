/* Thread dumps and watchdog reports as text, alone or amid a program's output.
 * docs/thread-dumps.md lists the forms. */
#include "readers/dumps/text.h"

#include "readers/dumps/lines.h"
#include "readers/dumps/locks.h"
#include "readers/dumps/order.h"
#include "readers/dumps/watchdog.h"
#include "readers/text/line_reader.h"

typedef enum place {
    OUTSIDE,
    IN_JSTACK, /* among the threads of jstack, kill -3, a JMX tool or the serviceability agent */
    IN_PLAIN,  /* among those of Thread.dump_to_file */
    AFTER_WATCH_BANNER,
    IN_WATCH_REPORT
} place;

typedef struct text {
    const sm_position *at;
    sm_dump dump;
    sm_watch_log watch;
    place place;
    size_t prefix;     /* words that an application's logger puts before each line */
    int64_t banner_at; /* the line of a banner whose dump has not reached its last line; else 0 */
    bool is_after_blank;
    bool awaits_threads; /* the serviceability agent has begun a dump, with its deadlocks */
    /* What may turn out to be the head of a dump. Ages count lines that are not blank. */
    int64_t lines, date_at, zoned_at;
    int64_t date, zoned_date;
    sm_buffer before_zoned, after_zoned; /* a process id and a version */
    sm_buffer open_header;               /* the start of a thread's name that holds a line break */
} text;

/* Lines of a thread that say nothing of where it is. */
static const char *const remarks[] = {"Locked ownable synchronizers:",
                                      "Carrying virtual thread",
                                      "No compile task",
                                      "Compiling:",
                                      "JavaThread state:",
                                      "Thread: 0x",
                                      "No locked ownable synchronizers",
                                      "Number of locked synchronizers",
                                      "Locked synchronizers:",
                                      "(in native)",
                                      "(running in native)",
                                      "(suspended)",
                                      "owned by ",
                                      "blocks ",
                                      "Error occurred during stack walking"};

static void keep(sm_buffer *buffer, sm_bytes line)
{
    buffer->size = 0;
    sm_buffer_add(buffer, sm_bytes_head(line, 64));
}

static sm_status end_dump(text *t, sm_error *err)
{
    if (t->banner_at > 0) {
        sm_sink_damage(t->dump.out, (sm_position){NULL, -1, t->banner_at},
                       "this dump is cut off; its threads up to there are kept");
        sm_dump_end_thread(&t->dump, !t->is_after_blank);
    }
    t->banner_at = 0;
    t->place = OUTSIDE;
    return sm_dump_end(&t->dump, err);
}

static sm_status start_jstack(text *t, sm_bytes prefix, sm_bytes version, sm_error *err)
{
    SM_TRY(end_dump(t, err));
    t->place = IN_JSTACK;
    t->prefix = sm_count_words(prefix);
    t->banner_at = t->at->line;
    t->dump.time = t->date_at == t->lines - 1 ? t->date : SM_UNKNOWN;
    t->dump.is_zoned = false;
    t->dump.process = 0;
    sm_sink_sees(t->dump.out, SM_SEES_DEADLOCKS);
    sm_dump_note_version(&t->dump, version);
    return SM_OK;
}

static sm_status start_plain(text *t, sm_error *err)
{
    SM_TRY(end_dump(t, err));
    t->place = IN_PLAIN;
    t->dump.time = t->zoned_date;
    t->dump.is_zoned = true;
    t->dump.process = sm_stacks_string(t->dump.frames.stacks, sm_buffer_bytes(&t->before_zoned));
    sm_dump_note_version(&t->dump, sm_buffer_bytes(&t->after_zoned));
    return SM_OK;
}

static sm_status start_thread(text *t, const sm_thread_header *header, sm_error *err)
{
    SM_TRY(sm_dump_start_thread(&t->dump, header->name, header->id, header->address, err));
    SM_LAST(&t->dump.threads).sighting.cpu = header->cpu;
    SM_LAST(&t->dump.threads).native_id = header->native_id;
    sm_dump_set_state(&t->dump, header->state);
    sm_dump_read_awaited(&t->dump, header->awaited);
    if (!header->has_end_mark)
        t->banner_at = 0;
    t->open_header.size = 0;
    return SM_OK;
}

static bool parse_header(const text *t, sm_bytes line, sm_thread_header *header)
{
    return t->place == IN_PLAIN ? sm_parse_plain_header(line, header)
                                : sm_parse_thread_header(line, header);
}

/* Joins the lines of a header whose name holds line breaks. */
static sm_status read_broken_header(text *t, sm_bytes line, sm_error *err)
{
    enum { LONGEST = 4096 };
    const bool opens = t->place == IN_PLAIN ? line.data[0] == '#' : line.data[0] == '"';
    if (t->open_header.size + line.size > LONGEST || (opens && t->is_after_blank))
        t->open_header.size = 0;
    if ((t->open_header.size == 0 && !opens) || line.size > LONGEST)
        return SM_OK;
    if (t->open_header.size > 0)
        sm_buffer_add_char(&t->open_header, '\n');
    sm_buffer_add(&t->open_header, line);
    sm_thread_header header;
    return sm_bytes_find_char(line, '"') != SM_NOT_FOUND &&
                   parse_header(t, sm_buffer_bytes(&t->open_header), &header)
               ? start_thread(t, &header, err)
               : SM_OK;
}

/* Sets `*is_taken` if the line belongs to the thread that is being read. */
static sm_status read_thread_line(text *t, sm_bytes line, bool *is_taken, sm_error *err)
{
    sm_dump *dump = &t->dump;
    *is_taken = true;
    if (sm_bytes_skip(&line, "- ")) {
        if (sm_bytes_contains(line, ") @bci="))
            return sm_frame_parser_add(&dump->frames, line, *t->at, is_taken, err);
        sm_dump_read_lock(dump, line);
        return SM_OK;
    }
    if (sm_bytes_skip(&line, "at ") || t->place == IN_PLAIN)
        return sm_frame_parser_add(&dump->frames, line, *t->at, is_taken, err);
    if (sm_bytes_skip(&line, "java.lang.Thread.State:")) {
        sm_dump_set_state(dump, sm_bytes_take_word(&line));
    } else if (sm_bytes_starts(line, "Mounted virtual thread")) {
        sm_dump_stack_frames(dump);
    } else if (sm_bytes_starts(line, "on ") && sm_bytes_contains(line, "@")) {
        sm_dump_read_awaited(dump, line);
    } else if (sm_bytes_starts(line, "waiting for ") &&
               sm_bytes_contains(line, " to release lock on <")) {
        sm_dump_add_lock(dump, SM_LOCK_WANTED, sm_bytes_from(line, sm_bytes_find_last(line, '<')));
    } else if (sm_bytes_is(line, "...")) { /* ThreadInfo.toString() stops after eight frames */
        SM_PUSH(&dump->frames.pending, sm_stacks_truncated_frame(dump->frames.stacks));
    } else {
        *is_taken = false;
        for (size_t i = 0; i < SM_COUNT_OF(remarks); i++)
            *is_taken |= sm_bytes_starts(line, remarks[i]);
    }
    return SM_OK;
}

/* After a blank line, other text ends a thread, lest an exception's frames be taken for its own. */
static sm_status read_other_text(text *t, sm_bytes line, sm_error *err)
{
    if (t->is_after_blank)
        sm_dump_end_thread(&t->dump, false);
    if (t->dump.is_in_thread || (t->banner_at > 0 && sm_bytes_starts(line, "at "))) {
        sm_sink_unparsed(t->dump.out, *t->at, line);
        return SM_OK;
    }
    return read_broken_header(t, line, err);
}

static void note_dates(text *t, sm_bytes line)
{
    if (t->zoned_at == t->lines - 1)
        keep(&t->after_zoned, line);
    else if (sm_parse_zoned_date(line, &t->zoned_date))
        t->zoned_at = t->lines;
    else if (sm_parse_jstack_date(line, &t->date))
        t->date_at = t->lines;
    else if (t->zoned_at < t->lines - 2 && sm_is_digit(line.data[0]))
        keep(&t->before_zoned, line);
}

/* Sets `*is_taken` if the line belongs to a watchdog's report. */
static sm_status read_watch_line(text *t, sm_bytes whole, sm_bytes line, bool *is_taken,
                                 sm_error *err)
{
    sm_watch_title title;
    if (t->place == AFTER_WATCH_BANNER) {
        *is_taken = sm_parse_watch_title(whole, &title);
        t->place = *is_taken ? IN_WATCH_REPORT : OUTSIDE;
        if (*is_taken)
            sm_watch_start_report(&t->watch, &t->dump, &title, t->at->line);
        else
            sm_sink_unparsed(t->dump.out, *t->at, whole);
        return SM_OK;
    }
    sm_bytes_skip(&line, "at ");
    SM_TRY(sm_frame_parser_add(&t->dump.frames, line, *t->at, is_taken, err));
    if (*is_taken)
        return SM_OK;
    t->place = OUTSIDE;
    return sm_watch_end_report(&t->watch, &t->dump, err);
}

static sm_status read_header(text *t, sm_bytes line, bool *is_taken, sm_error *err)
{
    sm_thread_header header;
    if (t->zoned_at == t->lines - 2 && sm_parse_plain_header(line, &header)) {
        SM_TRY(start_plain(t, err));
    } else if (!parse_header(t, line, &header)) {
        *is_taken = false;
        return SM_OK;
    } else if (t->place == OUTSIDE) { /* it has no banner, or the log starts within the dump */
        if (!t->awaits_threads)
            SM_TRY(end_dump(t, err));
        t->awaits_threads = false;
        t->place = IN_JSTACK;
        if (t->date_at == t->lines - 1) {
            t->dump.time = t->date;
            t->dump.is_zoned = false;
        }
    }
    *is_taken = true;
    return start_thread(t, &header, err);
}

static sm_status read_landmark(text *t, sm_bytes whole, sm_bytes line, sm_error *err)
{
    sm_bytes prefix, version;
    if (sm_parse_dump_banner(whole, &prefix, &version))
        return start_jstack(t, prefix, version, err);
    sm_bytes attached = line;
    if (sm_bytes_skip(&attached, "JVM version is ")) {
        SM_TRY(end_dump(t, err));
        sm_dump_note_version(&t->dump, sm_bytes_take_word(&attached));
        sm_sink_sees(t->dump.out, SM_SEES_DEADLOCKS);
        t->awaits_threads = true;
        return SM_OK;
    }
    if (sm_is_watch_banner(whole)) {
        SM_TRY(end_dump(t, err));
        t->place = AFTER_WATCH_BANNER;
        t->prefix = sm_count_words(sm_bytes_head(whole, sm_bytes_find(whole, "=====")));
        return SM_OK;
    }
    note_dates(t, whole);
    if (t->place == IN_JSTACK && (sm_bytes_starts(line, "JNI global ref") ||
                                  sm_bytes_starts(line, "Found one Java-level deadlock"))) {
        sm_dump_end_thread(&t->dump, false);
        t->banner_at = 0;
        t->place = OUTSIDE;
    }
    if (t->place == OUTSIDE)
        sm_deadlock_report_read(&t->dump.report, line);
    /* The head of the next dump may follow the last frame at once. */
    int64_t process;
    if (t->place == OUTSIDE || t->zoned_at >= t->lines - 1 || t->date_at == t->lines ||
        sm_parse_int(line, &process))
        return SM_OK;
    return read_other_text(t, line, err);
}

/* `whole` is a trimmed line, and `line` the same without a logger's prefix. */
static sm_status read_line(text *t, sm_bytes whole, sm_bytes line, bool *is_taken, sm_error *err)
{
    if (line.data[0] == '"' || line.data[0] == '#' || sm_bytes_starts(line, "Thread ")) {
        if (t->place == IN_WATCH_REPORT)
            SM_TRY(read_watch_line(t, whole, SM_BYTES(""), is_taken, err));
        SM_TRY(read_header(t, line, is_taken, err));
    }
    if (!*is_taken && (t->place == AFTER_WATCH_BANNER || t->place == IN_WATCH_REPORT))
        SM_TRY(read_watch_line(t, whole, line, is_taken, err));
    else if (!*is_taken && t->dump.is_in_thread)
        SM_TRY(read_thread_line(t, line, is_taken, err));
    return *is_taken ? SM_OK : read_landmark(t, whole, line, err);
}

static sm_status text_read(void *state, sm_line *offered, sm_error *err)
{
    text *t = state;
    const sm_bytes whole = sm_bytes_trim(offered->text);
    sm_bytes line = t->prefix > 0 ? sm_without_words(whole, t->prefix) : whole;
    /* Between dumps, a short line may be the date or the banner of one without a prefix. */
    if (line.size == 0 && t->place == OUTSIDE && !t->dump.report.is_open)
        line = whole;
    if (line.size > 0) {
        t->lines++;
        SM_TRY(read_line(t, whole, line, &offered->is_taken, err));
    }
    t->is_after_blank = line.size == 0;
    return SM_OK;
}

static void *text_open(const sm_position *at, sm_sink *out)
{
    text *t = SM_NEW(text, 1);
    *t = (text){.at = at, .date_at = INT64_MIN, .zoned_at = INT64_MIN};
    sm_dump_init(&t->dump, out);
    return t;
}

static sm_status end_text(text *t, sm_error *err)
{
    if (t->place == IN_WATCH_REPORT)
        SM_TRY(sm_watch_end_report(&t->watch, &t->dump, err));
    SM_TRY(end_dump(t, err));
    if (t->dump.count == 0 && t->watch.subjects.count == 0)
        return sm_fail(err, SM_MALFORMED, SM_IN_FILE(t->at->file),
                       "it holds no thread dump and no watchdog report");
    return SM_OK;
}

static sm_status text_close(void *state, sm_error *err)
{
    text *t = state;
    const sm_status status = end_text(t, err);
    sm_watch_close(&t->watch, t->dump.out);
    sm_dump_close(&t->dump);
    sm_buffer_free(&t->before_zoned);
    sm_buffer_free(&t->after_zoned);
    sm_buffer_free(&t->open_header);
    free(t);
    return status;
}

sm_status sm_read_dump_text(sm_sink *out, sm_bytes dump, int64_t time, sm_position where,
                            sm_error *err)
{
    text *t = text_open(&where, out);
    t->dump.given_time = time;
    sm_status status = SM_OK;
    for (sm_line line = {0}; status == SM_OK && sm_bytes_take_line(&dump, &line.text);) {
        where.line++;
        line.is_taken = false;
        status = text_read(t, &line, err);
    }
    sm_error later;
    const sm_status closed = text_close(t, status == SM_OK ? err : &later);
    return status != SM_OK ? status : closed;
}

/* Whether a trimmed line confirms that the one or two before it start a dump or a report. */
static bool confirms_start(sm_bytes line, const sm_recent_lines *before)
{
    const sm_bytes last = sm_recent_text(before, 1);
    sm_bytes prefix, version;
    sm_thread_header header;
    sm_watch_title title;
    int64_t time;
    if (sm_bytes_starts(line, "java.lang.Thread.State: "))
        return sm_parse_thread_header(last, &header);
    if (sm_bytes_starts(line, "at ") || sm_bytes_starts(line, "- "))
        return sm_parse_jmx_header(last, &header) || sm_parse_forced_header(last, &header);
    if (sm_bytes_is(line, "Deadlock Detection:"))
        return sm_bytes_starts(last, "JVM version is ");
    if (sm_parse_plain_header(line, &header))
        return sm_parse_zoned_date(sm_recent_text(before, 2), &time);
    if (sm_is_watch_banner(last))
        return sm_parse_watch_title(line, &title);
    return sm_parse_dump_banner(last, &prefix, &version);
}

extern const sm_reader sm_reader_thread_dump;

static sm_offer text_recognise(sm_bytes line, const sm_recent_lines *before)
{
    line = sm_bytes_trim(line);
    if (line.size == 0 || !confirms_start(line, before))
        return SM_NO_OFFER;
    return (sm_offer){SM_BID_CERTAIN, &sm_reader_thread_dump};
}

static const sm_line_reader lines = {.recognise = text_recognise,
                                     .open = text_open,
                                     .read = text_read,
                                     .close = text_close,
                                     .is_newest_first = sm_dump_is_newest_first};

const sm_reader sm_reader_thread_dump = {
    .name = "thread-dump",
    .description = "Thread dumps of jstack, jcmd, kill -3, jhsdb and JMX tools; watchdog reports",
    .lines = &lines};
