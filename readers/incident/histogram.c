/* Class histograms: jmap -histo, jcmd GC.class_histogram, and -XX:+PrintClassHistogram. */
#include "base/limit.h"
#include "model/names/names.h"
#include "readers/incident/jcmd.h"
#include "readers/text/line_reader.h"
#include "readers/text/order.h"

typedef struct histograms {
    const sm_position *at;
    sm_sink *out;
    uint32_t count;    /* of those that have begun */
    int64_t header_at; /* the line of the one that is open; else 0 */
    int64_t bytes;     /* of its rows so far */
    sm_map rows;       /* its rows in the profile, by name: two loaders may have one class each */
    bool has_rows;     /* any of them has */
    sm_buffer before;  /* the last line that was not blank */
    sm_buffer name;
} histograms;

static bool is_header(sm_bytes line)
{
    return (sm_bytes_contains(line, "#instances") && sm_bytes_contains(line, "#bytes")) ||
           (sm_bytes_starts(sm_bytes_trim_start(line), "num ") &&
            sm_bytes_contains(line, "object count"));
}

/* `total` is SM_UNKNOWN if the histogram has no last line, as after `| head`. */
static void end_histogram(histograms *h, int64_t total)
{
    if (h->header_at > 0 && total == SM_UNKNOWN)
        sm_sink_warn(h->out, (sm_position){NULL, -1, h->header_at},
                     "this histogram has no Total line, so it may lack its smaller classes");
    else if (h->header_at > 0 && total != h->bytes)
        sm_sink_damage(h->out, *h->at, "the histogram's rows add up to %s, and its total is %s",
                       sm_format_count(h->bytes).text, sm_format_counted(total, "byte").text);
    if (h->header_at > 0 && total != SM_UNKNOWN && total == h->bytes)
        SM_PUSH(&h->out->profile->incident.classes,
                (sm_class_count){h->out->source, h->count - 1, 0, SM_UNKNOWN, total});
    h->header_at = h->bytes = 0;
    sm_map_free(&h->rows);
}

/* A module's version is the JDK's: "(java.base@25.0.2)". */
static void note_version(histograms *h, sm_bytes module)
{
    module = sm_bytes_trim(module);
    if (sm_bytes_skip(&module, "(java.base@") && !sm_sink_jvm(h->out)->version)
        sm_jvm_set_version(h->out->profile, sm_sink_jvm(h->out), sm_bytes_take_until(&module, ')'));
}

/* "   1:   28771   2798304  [B (java.base@25.0.2)" */
static sm_status read_row(histograms *h, sm_bytes line, bool *is_row, sm_error *err)
{
    sm_profile *profile = h->out->profile;
    sm_bytes rank = sm_bytes_take_word(&line);
    int64_t number, instances, bytes;
    sm_bytes_drop(&rank, ":"); /* OpenJ9 has none */
    *is_row = sm_parse_int(rank, &number) && sm_parse_int(sm_bytes_take_word(&line), &instances) &&
              instances >= 0 && sm_parse_int(sm_bytes_take_word(&line), &bytes) && bytes >= 0 &&
              sm_bytes_trim(line).size > 0;
    if (!*is_row)
        return SM_OK;
    SM_TRY(sm_limit_check(SM_LIMIT_NAME, line.size, *h->at, err));
    h->name.size = 0;
    line = sm_bytes_trim(line);
    sm_bytes_skip(&line, "* "); /* jmap -F marks the JVM's own structures */
    sm_add_class_name(&h->name, sm_bytes_take_word(&line));
    note_version(h, line);
    const uint32_t name = sm_stacks_string(&profile->stacks, sm_buffer_bytes(&h->name));
    uint32_t *row = sm_map_at(&h->rows, name);
    if (*row == SM_NONE) {
        *row = (uint32_t)profile->incident.classes.count;
        SM_PUSH(&profile->incident.classes,
                (sm_class_count){h->out->source, h->count - 1, name, 0, 0});
    }
    sm_class_count *sum = &profile->incident.classes.items[*row];
    sum->instances = sm_add_clamped(sum->instances, instances);
    sum->bytes = sm_add_clamped(sum->bytes, bytes);
    h->bytes = sm_add_clamped(h->bytes, bytes);
    h->has_rows = true;
    return SM_OK;
}

static sm_status histogram_read(void *state, sm_line *offered, sm_error *err)
{
    histograms *h = state;
    const sm_bytes line = sm_bytes_trim(offered->text);
    sm_bytes rest = line;
    int64_t instances, total;
    const bool is_total = sm_bytes_skip(&rest, "Total :") || sm_bytes_skip(&rest, "Total");
    if (is_header(line)) {
        end_histogram(h, SM_UNKNOWN);
        sm_note_jcmd_pid(h->out, sm_buffer_bytes(&h->before));
        h->header_at = h->at->line;
        h->count++;
        offered->is_taken = true;
    } else if (h->header_at > 0 && is_total &&
               sm_parse_int(sm_bytes_take_word(&rest), &instances) &&
               sm_parse_int(sm_bytes_take_word(&rest), &total)) {
        end_histogram(h, total);
        offered->is_taken = true;
    } else if (h->header_at > 0) {
        SM_TRY(read_row(h, line, &offered->is_taken, err));
    }
    if (line.size > 0) {
        h->before.size = 0;
        sm_buffer_add(&h->before, sm_bytes_head(line, 32));
    }
    return SM_OK;
}

static void *histogram_open(const sm_position *at, sm_sink *out)
{
    histograms *h = SM_NEW(histograms, 1);
    *h = (histograms){.at = at, .out = out};
    return h;
}

static sm_status histogram_close(void *state, sm_error *err)
{
    histograms *h = state;
    end_histogram(h, SM_UNKNOWN);
    const sm_status status = h->has_rows ? SM_OK
                                         : sm_fail(err, SM_MALFORMED, SM_IN_FILE(h->at->file),
                                                   "it holds no row of a class histogram");
    sm_buffer_free(&h->before);
    sm_buffer_free(&h->name);
    free(h);
    return status;
}

extern const sm_reader sm_reader_histogram;

static sm_offer histogram_recognise(sm_bytes line, const sm_recent_lines *before)
{
    (void)before;
    return is_header(line) ? (sm_offer){SM_BID_CERTAIN, &sm_reader_histogram} : SM_NO_OFFER;
}

static bool is_ranked(sm_bytes line)
{
    sm_bytes rank = sm_bytes_take_word(&line);
    int64_t number;
    sm_bytes_drop(&rank, ":");
    return sm_parse_int(rank, &number) && sm_parse_int(sm_bytes_take_word(&line), &number) &&
           sm_parse_int(sm_bytes_take_word(&line), &number);
}

static bool is_newest_first(sm_bytes head)
{
    return sm_body_precedes_title(head, (sm_titled){"class name", is_header, is_ranked, 2});
}

static const sm_line_reader lines = {.recognise = histogram_recognise,
                                     .open = histogram_open,
                                     .read = histogram_read,
                                     .close = histogram_close,
                                     .is_newest_first = is_newest_first};

const sm_reader sm_reader_histogram = {
    .name = "class-histogram", .description = "jmap -histo, GC.class_histogram", .lines = &lines};
