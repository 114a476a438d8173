#include "tests/fuzz/targets.h"

#include "analysis/findings/table.h"
#include "analysis/finish.h"
#include "base/text/utf8.h"
#include "model/names/names.h"
#include "readers/gc/unified/preview.h"
#include "readers/hpl/v1/repeats.h"
#include "readers/loading/stream.h"
#include "tests/fuzz/exports.h"
#include "tests/fuzz/require.h"
#include "tests/fuzz/settings.h"
#include "tests/fuzz/texts.h"
#include "tests/support/support.h"

static void check_total(const sm_job *job)
{
    sm_view view;
    sm_error err;
    if (sm_view_build(&view, job->profile, &job->query, &err) == SM_OK)
        sm_require(view.nodes.items[0].total == view.total, "the tree weighs what the samples do");
    sm_view_free(&view);
}

/* One writer per input, chosen by its hash. */
static void write_one(const sm_profile *profile, uint64_t choice)
{
    size_t count = 1;
    while (sm_writers[count])
        count++;
    const sm_writer *writer = sm_writers[choice % count];
    if (strcmp(writer->name, "png") == 0 || strcmp(writer->name, "pdf") == 0)
        writer = sm_writer_named("json"); /* they draw what the SVG does, far more slowly */
    sm_job job = sm_test_job(profile);
    job.query.threads = choice >> 32 & 1;
    job.query.reverse = choice >> 33 & 1;
    job.query.naming = (sm_naming){.lines = choice >> 34 & 1,
                                   .signatures = choice >> 35 & 1,
                                   .simple = choice >> 36 & 1,
                                   .normalised = choice >> 37 & 1,
                                   .no_folders = choice >> 31 & 1};
    check_total(&job);
    sm_output out = SM_OUTPUT_IN_MEMORY;
    sm_error err;
    sm_require(sm_findings_find(profile, &job.query, &job.findings, &err) == SM_OK,
               "findings can be looked for");
    if (writer->write(&job, &out, &err) == SM_OK && !writer->is_binary)
        sm_require(sm_utf8_is_valid(sm_buffer_bytes(&out.pending)), "text output is UTF-8");
    sm_output_finish(&out);
    sm_findings_free(&job.findings);
}

static sm_status read_once(sm_profile *profile, const sm_reader *reader, sm_bytes input,
                           sm_error *err)
{
    const sm_origin origin = {.reader = reader};
    sm_memory_feed memory = {input, 1 + input.size / 3};
    SM_TRY(sm_read_stream(profile, "fuzz", sm_feed_from_memory(&memory), &origin, err));
    return sm_profile_finish(profile, err);
}

/* `reader` is NULL to go through the layers and the bidding. */
static bool read_and_write(const sm_reader *reader, sm_bytes input)
{
    const uint64_t choice = sm_hash_bytes(input.data, input.size);
    const sm_profile_options options = {
        .bucket_budget = 64, .finds_stalls = true, .stall_after = SM_SECOND};
    sm_error err = {0};
    sm_profile *profile = sm_profile_new(&options);
    const sm_status status = read_once(profile, reader, input, &err);
    /* Writing costs far more than reading, so only one input in eight goes on. */
    if (status == SM_OK && choice >> 61 == 0)
        write_one(profile, choice);
    sm_require(status == SM_OK || sm_bytes_starts(sm_bytes_of(err.message), "fuzz"),
               "an error names the file");
    sm_profile_free(profile);
    return status == SM_OK;
}

static bool read_anything(sm_bytes input)
{
    return read_and_write(NULL, input);
}

static bool parse_values(sm_bytes input)
{
    int64_t value = 0;
    double real = 0;
    bool is_zoned;
    sm_bytes date = input;
    const int taken = sm_parse_duration(input, &value) + sm_parse_size(input, &value) +
                      sm_parse_double(input, &real) + sm_take_date(&date, &value, &is_zoned);
    const sm_short texts[] = {sm_format_duration(value), sm_format_size(value),
                              sm_format_date(value), sm_format_real(real), sm_format_percent(real)};
    for (size_t i = 0; i < SM_COUNT_OF(texts); i++)
        sm_require(texts[i].text[0] != '\0', "a number has a text");
    sm_buffer normal = {0};
    sm_add_normalised_class(&normal, input);
    sm_buffer_free(&normal);
    return taken > 0;
}

/* The second core does this only for files that are too large to fuzz with. */
static bool preview(sm_bytes input)
{
    sm_buffer notes = {0};
    sm_hpl_repeats repeats = {0};
    sm_hpl_preview_repeats(&repeats, input, &notes);
    const sm_hpl_seen *seen = (const void *)notes.data;
    for (size_t i = 0, end = 0; i < notes.size / sizeof *seen; i++) {
        sm_require(seen[i].start >= end, "samples do not overlap");
        end = (size_t)seen[i].start + seen[i].size;
        sm_require(end < input.size && seen[i].number < repeats.known.count,
                   "a sample is in the block");
    }
    sm_hpl_repeats_free(&repeats);

    sm_gc_grammar grammar;
    sm_gc_index_rules(&grammar.with_id, sm_gc_rules_with_id);
    sm_gc_index_rules(&grammar.without_id, sm_gc_rules_without_id);
    sm_gc_preview lines;
    sm_gc_preview_open(&lines, &grammar).look(&lines, input, &notes);
    sm_gc_preview_close(&lines);
    const bool has_notes = notes.size > 0;
    sm_buffer_free(&notes);
    return has_notes;
}

static bool parse_jvm_texts(sm_bytes input)
{
    const bool is_taken = sm_fuzz_agent_texts(input);
    return sm_fuzz_cli_texts(input) || is_taken;
}

static const struct {
    const char *name;
    bool (*run)(sm_bytes input);
} others[] = {
    {"anything", read_anything},    {"exports", sm_fuzz_exports},
    {"previews", preview},          {"values", parse_values},
    {"rules", sm_fuzz_rules},       {"agent-options", sm_fuzz_agent_options},
    {"jvm-texts", parse_jvm_texts},
};

sm_texts sm_fuzz_targets(void)
{
    sm_texts names = {0};
    for (const sm_reader *const *reader = sm_readers; *reader; reader++)
        SM_PUSH(&names, (*reader)->name);
    for (size_t i = 0; i < SM_COUNT_OF(others); i++)
        SM_PUSH(&names, others[i].name);
    return names;
}

bool sm_fuzz(const char *target, sm_bytes input)
{
    for (size_t i = 0; i < SM_COUNT_OF(others); i++) {
        if (strcmp(others[i].name, target) == 0)
            return others[i].run(input);
    }
    sm_require(sm_reader_named(target) != NULL, "the target exists");
    return read_and_write(sm_reader_named(target), input);
}
