/* Sample types as metrics: by our own notes where the file has them, and else one for each. */
#include "model/view/filter_text.h"
#include "model/view/omissions.h"
#include "readers/pprof/file.h"

enum { DECIMALS_MAX = 18, NOTE_SIZE_MAX = 4096 };

/* Texts are kept free of tabs and NULs, so that they can stand in a note. */
static const char *keep_text(sm_profile *profile, sm_bytes text)
{
    char *copy = sm_arena_copy(&profile->arena, text);
    for (size_t i = 0; i < text.size; i++)
        copy[i] = (char)((unsigned char)copy[i] < ' ' ? ' ' : copy[i]);
    return copy;
}

/* Empty if the note lacks the key. */
static sm_bytes note_text(sm_bytes note, const char *key)
{
    while (note.size > 0) {
        sm_bytes pair = sm_bytes_take_until(&note, '\t');
        if (sm_bytes_is(sm_bytes_take_until(&pair, '='), key))
            return pair;
    }
    return note;
}

static int64_t note_number(sm_bytes note, const char *key, int64_t most, int64_t otherwise)
{
    int64_t number;
    return sm_parse_int(note_text(note, key), &number) && number >= 0 && number <= most ? number
                                                                                        : otherwise;
}

static void read_mark(sm_pprof *file, sm_bytes note)
{
    sm_origin_mark mark = {.range = SM_ALL_TIME};
    sm_bytes recording = note_text(note, SM_PPROF_KEY_RECORDING);
    sm_parse_int(note_text(note, SM_PPROF_KEY_FROM), &mark.range.first);
    sm_parse_int(note_text(note, SM_PPROF_KEY_TO), &mark.range.last);
    mark.is_filtered = note_number(note, SM_PPROF_KEY_FILTERED, 1, 0);
    if (sm_take_hex(&recording, &mark.recording))
        SM_PUSH(&file->out->profile->sources.items[file->out->source].made_from, mark);
}

/* Maps the string id of each sample type's name to that of its note, and reads the marks. */
static sm_status find_notes(sm_pprof *file, sm_map *notes, sm_error *err)
{
    sm_stacks *stacks = &file->out->profile->stacks;
    for (size_t i = 0; i < file->run->n_comment; i++) {
        uint32_t id;
        SM_TRY(sm_pprof_string(file, file->run->comment[i], &id, err));
        const sm_bytes note = sm_stacks_text(stacks, id);
        if (sm_bytes_starts(note, SM_PPROF_MARK "\t"))
            read_mark(file, note);
        if (sm_bytes_starts(note, SM_PPROF_FILTERS "\t"))
            sm_sink_fact(file->out, SM_FACT_FILTERS, sm_bytes_from(note, sizeof SM_PPROF_FILTERS));
        if (note.size <= NOTE_SIZE_MAX && sm_bytes_starts(note, SM_PPROF_NOTE "\t"))
            *sm_map_at(notes, sm_stacks_string(stacks, note_text(note, SM_PPROF_KEY_TYPE))) = id;
    }
    return SM_OK;
}

static sm_pprof_metric *metric_entry(sm_pprof *file, const char *name, const char *unit)
{
    const uint32_t id = sm_profile_metric(file->out->profile, name, unit);
    for (size_t i = 0; i < file->metrics.count; i++) {
        if (file->metrics.items[i].id == id)
            return &file->metrics.items[i];
    }
    SM_PUSH(&file->metrics, (sm_pprof_metric){.id = id,
                                              .columns = {SM_NONE, SM_NONE, SM_NONE, SM_NONE},
                                              .interval = SM_UNKNOWN});
    return &SM_LAST(&file->metrics);
}

static void note_period(sm_pprof *file, sm_pprof_metric *entry, int64_t period)
{
    sm_metric *metric = &file->out->profile->metrics.items[entry->id];
    if (strcmp(metric->unit, SM_UNIT_SAMPLES) != 0) {
        sm_metric_note_period(metric, period);
        return;
    }
    const int64_t used = sm_sink_period(file->out, entry->id, period);
    entry->interval = period == SM_UNKNOWN ? used : SM_UNKNOWN;
}

static void note_layout(sm_profile *profile, uint32_t metric, sm_pprof_layout layout)
{
    sm_metric_add_note(&profile->metrics.items[metric],
                       sm_arena_printf(&profile->arena, SM_PPROF_LAYOUT_NOTE "\t%d\t%lld\t%s\t%s",
                                       layout.place, layout.period, layout.period_type,
                                       layout.period_unit));
}

/* False if the note is of no use, and the column is then read as another producer's. */
static bool add_noted_column(sm_pprof *file, uint32_t column, sm_bytes note)
{
    static const char *const part_names[] = {SM_PPROF_PART_NAMES};
    sm_profile *profile = file->out->profile;
    size_t part = 0;
    while (part < SM_PART_COUNT &&
           !sm_bytes_is(note_text(note, SM_PPROF_KEY_PART), part_names[part]))
        part++;
    if (part == SM_PART_COUNT)
        return false;
    sm_pprof_metric *entry =
        metric_entry(file, keep_text(profile, note_text(note, SM_PPROF_KEY_METRIC)),
                     keep_text(profile, note_text(note, SM_PPROF_KEY_UNIT)));
    if (entry->columns[part] != SM_NONE)
        return false;
    entry->columns[part] = column;
    if (part != SM_PART_VALUE)
        return true;
    if (note_text(note, SM_PPROF_KEY_LOST).size > 0)
        sm_inherit_loss(profile, file->out->source, entry->id, note_text(note, SM_PPROF_KEY_LOST));
    entry->decimals = (int)note_number(note, SM_PPROF_KEY_DECIMALS, DECIMALS_MAX, 0);
    entry->is_counted = note_number(note, SM_PPROF_KEY_COUNTED, 1, 0) && entry->decimals == 0;
    note_period(file, entry, note_number(note, SM_PPROF_KEY_PERIOD, INT64_MAX, SM_UNKNOWN));
    sm_metric *metric = &profile->metrics.items[entry->id];
    metric->is_default |= note_number(note, SM_PPROF_KEY_DEFAULT, 1, 0);
    metric->dropped =
        sm_add_clamped(metric->dropped, note_number(note, SM_PPROF_KEY_DROPPED, INT64_MAX, 0));
    metric->unsampled =
        sm_add_clamped(metric->unsampled, note_number(note, SM_PPROF_KEY_UNSAMPLED, INT64_MAX, 0));
    metric->skewed =
        sm_add_clamped(metric->skewed, note_number(note, SM_PPROF_KEY_SKEWED, INT64_MAX, 0));
    const sm_pprof_layout original = {
        .place = (int)note_number(note, SM_PPROF_KEY_PLACE, SM_METRICS_MAX, 0),
        .period_type = keep_text(profile, note_text(note, SM_PPROF_KEY_PERIOD_TYPE)),
        .period_unit = keep_text(profile, note_text(note, SM_PPROF_KEY_PERIOD_UNIT)),
        .period = note_number(note, SM_PPROF_KEY_PERIOD_VALUE, INT64_MAX, 0)};
    if (original.place > 0)
        note_layout(profile, entry->id, original);
    return true;
}

static sm_status read_type(sm_pprof *file, const Pprof__ValueType *of, const char **type,
                           const char **unit, sm_error *err)
{
    sm_bytes texts[2];
    SM_TRY(sm_pprof_text(file, of ? of->type : 0, &texts[0], err));
    SM_TRY(sm_pprof_text(file, of ? of->unit : 0, &texts[1], err));
    if (texts[0].size > SM_METRIC_NAME_MAX || texts[1].size > SM_METRIC_NAME_MAX)
        return sm_fail(err, SM_MALFORMED, file->where,
                       "a sample type's name or unit is longer than %d bytes", SM_METRIC_NAME_MAX);
    *type = keep_text(file->out->profile, texts[0]);
    *unit = keep_text(file->out->profile, texts[1]);
    return SM_OK;
}

static sm_status add_foreign_column(sm_pprof *file, uint32_t column, bool is_default, sm_error *err)
{
    sm_profile *profile = file->out->profile;
    sm_pprof_layout original = {.place = (int)column + 1,
                                .period = file->run->period > 0 ? file->run->period : 0};
    const char *name;
    const char *unit;
    SM_TRY(read_type(file, file->run->sample_type[column], &name, &unit, err));
    SM_TRY(
        read_type(file, file->run->period_type, &original.period_type, &original.period_unit, err));
    const bool counts_samples = strcmp(name, "samples") == 0 && strcmp(unit, "count") == 0;
    const bool has_period = counts_samples ? strcmp(original.period_unit, SM_UNIT_NANOSECONDS) == 0
                                           : strcmp(original.period_type, name) == 0 &&
                                                 strcmp(original.period_unit, unit) == 0;
    unit = counts_samples ? SM_UNIT_SAMPLES : unit;
    name = name[0] ? name : "value";
    sm_pprof_metric *entry = metric_entry(file, name, unit);
    /* Two types of one name are still two measures. */
    for (uint32_t n = column + 1; entry->columns[SM_PART_VALUE] != SM_NONE; n += SM_METRICS_MAX)
        entry = metric_entry(file, sm_arena_printf(&profile->arena, "%s_%u", name, n), unit);
    entry->columns[SM_PART_VALUE] = column;
    entry->is_counted = counts_samples;
    note_period(file, entry, has_period && original.period > 0 ? original.period : SM_UNKNOWN);
    profile->metrics.items[entry->id].is_default |= is_default;
    note_layout(profile, entry->id, original);
    return SM_OK;
}

static sm_status add_columns(sm_pprof *file, const sm_map *notes, sm_error *err)
{
    const Pprof__Profile *run = file->run;
    uint32_t wanted;
    SM_TRY(sm_pprof_string(file, run->default_sample_type, &wanted, err));
    bool has_default = false;
    for (uint32_t column = 0; column < run->n_sample_type; column++) {
        uint32_t type;
        SM_TRY(sm_pprof_string(file, run->sample_type[column]->type, &type, err));
        const bool is_default =
            !has_default && ((wanted != 0 && type == wanted) || column + 1 == run->n_sample_type);
        has_default |= is_default;
        const uint32_t note = sm_map_get(notes, type);
        if (note == SM_NONE ||
            !add_noted_column(file, column, sm_stacks_text(&file->out->profile->stacks, note)))
            SM_TRY(add_foreign_column(file, column, is_default, err));
    }
    return SM_OK;
}

/* Also when no sample has weight, the metric must not claim events or time that it lacks. */
static sm_status settle_metrics(sm_pprof *file, sm_error *err)
{
    for (size_t i = 0; i < file->metrics.count; i++) {
        sm_pprof_metric *entry = &file->metrics.items[i];
        sm_metric *metric = &file->out->profile->metrics.items[entry->id];
        /* `pprof -proto` of unlike files keeps only the types that they share. */
        if (entry->columns[SM_PART_VALUE] == SM_NONE)
            entry->columns[SM_PART_VALUE] = entry->columns[SM_PART_ROUNDED];
        if (entry->columns[SM_PART_VALUE] == SM_NONE)
            return sm_fail(err, SM_MALFORMED, file->where,
                           "the sample type that holds the values of %s is missing", metric->name);
        metric->lacks_events |= !entry->is_counted && entry->columns[SM_PART_EVENTS] == SM_NONE;
        metric->lacks_nanos |=
            entry->interval == SM_UNKNOWN && entry->columns[SM_PART_NANOS] == SM_NONE;
    }
    return SM_OK;
}

sm_status sm_pprof_read_metrics(sm_pprof *file, sm_error *err)
{
    if (file->run->n_sample_type > SM_METRICS_MAX)
        return sm_fail(err, SM_MALFORMED, file->where, "it has more than %d sample types",
                       SM_METRICS_MAX);
    sm_map notes = {0};
    sm_status status = find_notes(file, &notes, err);
    if (status == SM_OK)
        status = add_columns(file, &notes, err);
    sm_map_free(&notes);
    return status != SM_OK ? status : settle_metrics(file, err);
}
