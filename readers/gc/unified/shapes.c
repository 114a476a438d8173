#include "readers/gc/unified/shapes.h"

#include "base/text/utf8.h"
#include "base/text/words.h"

enum {
    LONGEST = UINT8_MAX,
    KNOWN_MAX = 2048, /* past this all are forgotten, and the frequent ones soon return */
    PIECES_MAX = 12,
    /* Learning a shape costs as much as reading so many lines the long way. */
    LEARNING_COST = 32,
    FIRST_CREDIT = 32 * LEARNING_COST
};

/* Up to eight digits in a row, whose value times `weight` goes into one figure of the message. */
typedef struct piece {
    uint64_t weight;
    uint16_t figure; /* its offset in sm_gc_message */
    uint8_t at;      /* of a word that holds the digits */
    uint8_t lift;    /* the shift that moves the last digit to the word's top */
    uint64_t mask;   /* the digits' values, after that */
} piece;

typedef struct span {
    uint8_t at, size;
} span;

/* Its offsets count from the end of the stamp. */
struct sm_gc_shape {
    bool is_usable;
    uint8_t size, labels_size, piece_count;
    span text, texts[SM_GC_TEXTS_MAX];
    sm_gc_message zeros; /* what the shape itself says */
    piece pieces[PIECES_MAX];
    char bytes[LONGEST];
};

#define NUMBER(i) (offsetof(sm_gc_message, fields.numbers) + (i) * sizeof(int64_t))
#define CHANGE(part) offsetof(sm_gc_message, fields.change.part)
static const uint16_t figures[] = {offsetof(sm_gc_message, id),
                                   NUMBER(0),
                                   NUMBER(1),
                                   NUMBER(2),
                                   NUMBER(3),
                                   CHANGE(before),
                                   CHANGE(after),
                                   CHANGE(capacity)};
_Static_assert(SM_GC_NUMBERS_MAX == 4, "every number is among the figures");

/* Unsigned, because a trial of nines may not fit. */
static inline uint64_t *figure_of(sm_gc_message *message, size_t offset)
{
    return (uint64_t *)(void *)((char *)message + offset);
}

void sm_gc_shapes_init(sm_gc_shapes *shapes, const sm_gc_grammar *grammar, bool may_forget)
{
    *shapes = (sm_gc_shapes){.grammar = grammar,
                             .loops = sm_fastest_loops(),
                             .known = sm_must(malloc(KNOWN_MAX * sizeof *shapes->known)),
                             .followers = sm_alloc(KNOWN_MAX, sizeof *shapes->followers),
                             .may_forget = may_forget,
                             .credit = FIRST_CREDIT};
}

void sm_gc_shapes_free(sm_gc_shapes *shapes)
{
    free(shapes->known);
    free(shapes->followers);
    sm_index_free(&shapes->index);
}

/* Joins neighbours into pairs, pairs into fours, and the two fours. */
static inline uint64_t value_of(const piece *of, const char *line)
{
    uint64_t word = sm_load_word(line + of->at) << of->lift & of->mask;
    word = (word * (10 << 8 | 1) >> 8) & UINT64_C(0x00FF00FF00FF00FF);
    word = (word * (100 << 16 | 1) >> 16) & UINT64_C(0x0000FFFF0000FFFF);
    return word * (UINT64_C(10000) << 32 | 1) >> 32;
}

static inline void fill_in(const sm_gc_shape *shape, const char *line, sm_gc_message *message)
{
    *message = shape->zeros;
    message->text = (sm_bytes){line + shape->text.at, shape->text.size};
    for (size_t i = 0; i < SM_GC_TEXTS_MAX; i++)
        message->fields.texts[i] = (sm_bytes){line + shape->texts[i].at, shape->texts[i].size};
    for (const piece *at = shape->pieces; at < shape->pieces + shape->piece_count; at++)
        *figure_of(message, at->figure) += value_of(at, line) * at->weight;
}

/* A shape that is being learnt. */
typedef struct lesson {
    sm_gc_shape *shape;
    const sm_gc_grammar *grammar;
    sm_gc_decorators labels;
    char line[LONGEST]; /* the shape, with some digits changed */
} lesson;

static sm_gc_message parse_trial(const lesson *trial)
{
    sm_gc_message message;
    sm_gc_parse_message(
        trial->grammar, &trial->labels,
        sm_bytes_from((sm_bytes){trial->line, trial->shape->size}, trial->shape->labels_size),
        &message);
    return message;
}

/* Nines bring out any rounding, and any number that can be too large. */
static bool agrees_on_nines(lesson *trial, size_t start, size_t end)
{
    const sm_gc_shape *shape = trial->shape;
    for (size_t at = start; at < end; at++)
        trial->line[at] = (char)(shape->bytes[at] == '0' ? '9' : shape->bytes[at]);
    sm_gc_message parsed = parse_trial(trial), filled;
    fill_in(shape, trial->line, &filled);
    bool agrees = parsed.rule == filled.rule;
    for (size_t i = 0; i < SM_COUNT_OF(figures); i++)
        agrees &= *figure_of(&parsed, figures[i]) == *figure_of(&filled, figures[i]);
    memcpy(trial->line, shape->bytes, shape->size);
    return agrees;
}

/* A 1 as their last digit shows which figure the digits belong to, if any, and their weight. */
static bool learn_piece(lesson *trial, size_t start, size_t end)
{
    sm_gc_shape *shape = trial->shape;
    trial->line[end - 1] = '1';
    sm_gc_message one = parse_trial(trial);
    trial->line[end - 1] = '0';
    if (one.rule != shape->zeros.rule)
        return false;
    for (size_t i = 0; i < SM_COUNT_OF(figures); i++) {
        const uint64_t weight = *figure_of(&one, figures[i]);
        if (weight == *figure_of(&shape->zeros, figures[i]))
            continue;
        if (shape->piece_count == PIECES_MAX)
            return false;
        const size_t at = end > SM_WORD_SIZE ? end - SM_WORD_SIZE : 0;
        shape->pieces[shape->piece_count++] =
            (piece){weight, figures[i], (uint8_t)at, (uint8_t)(8 * (at + SM_WORD_SIZE - end)),
                    SM_EACH_BYTE(0x0F) << 8 * (SM_WORD_SIZE - (end - start))};
    }
    return agrees_on_nines(trial, start, end);
}

static bool learn_pieces(lesson *trial)
{
    const sm_gc_shape *shape = trial->shape;
    for (size_t start = shape->labels_size, end; start < shape->size; start = end) {
        end = start + 1;
        if (shape->bytes[start] != '0')
            continue;
        while (end < shape->size && shape->bytes[end] == '0' && end - start < SM_WORD_SIZE)
            end++;
        if (!learn_piece(trial, start, end))
            return false;
    }
    return agrees_on_nines(trial, shape->labels_size, shape->size);
}

/* A rule that spells out a digit, as "Using G1" does, fits only some lines of a shape. */
static bool may_need_digits(const sm_gc_grammar *grammar, const sm_gc_message *message)
{
    const sm_gc_rule *rule =
        (message->id == SM_NONE ? &grammar->without_id : &grammar->with_id)->rows;
    for (; rule->pattern && message->text.size > 0; rule++) {
        if ((rule->pattern[0] == message->text.data[0] || rule->pattern[0] == '{') &&
            strpbrk(rule->pattern, "0123456789"))
            return true;
    }
    return false;
}

static span span_of(sm_bytes text, const char *line)
{
    return text.size > 0 ? (span){(uint8_t)(text.data - line), (uint8_t)text.size} : (span){0, 0};
}

/* No number of the shape itself is too large, so a rule that refuses it refuses all its lines. */
static void learn(sm_gc_shape *shape, const sm_gc_grammar *grammar, sm_bytes bytes)
{
    lesson trial = {.shape = shape, .grammar = grammar};
    *shape = (sm_gc_shape){.size = (uint8_t)bytes.size};
    memcpy(shape->bytes, bytes.data, bytes.size);
    memcpy(trial.line, bytes.data, bytes.size);
    if (!sm_is_printable_ascii(bytes) || !sm_gc_take_labels(&trial.labels, true, &bytes))
        return;
    shape->labels_size = (uint8_t)(shape->size - bytes.size);
    shape->zeros = parse_trial(&trial);
    shape->text = span_of(shape->zeros.text, trial.line);
    for (size_t i = 0; i < SM_GC_TEXTS_MAX; i++)
        shape->texts[i] = span_of(shape->zeros.fields.texts[i], trial.line);
    shape->is_usable = !may_need_digits(grammar, &shape->zeros) && learn_pieces(&trial);
}

static inline bool fits(const sm_gc_shapes *shapes, size_t id, sm_bytes line)
{
    const sm_gc_shape *shape = &shapes->known[id];
    return shape->size == line.size && shapes->loops->has_shape(line, shape->bytes);
}

/* One shape is kept for a hash, and any other with that hash is read the long way. So is a new one
 * when learning would take too much of the time, because few shapes repeat. */
__attribute__((noinline)) static uint32_t look_up(sm_gc_shapes *shapes, sm_bytes line)
{
    char bytes[LONGEST];
    for (size_t i = 0; i < line.size; i++)
        bytes[i] = sm_shape_of(line.data[i]);
    const sm_bytes shape = {bytes, line.size};
    const uint64_t hash = sm_hash_bytes(shape.data, shape.size);
    sm_probe probe = sm_index_probe(&shapes->index, hash);
    const uint32_t id = sm_index_next(&shapes->index, &probe);
    if (id != SM_NONE)
        return fits(shapes, id, line) ? id : SM_NONE;
    if (++shapes->credit < LEARNING_COST || (shapes->count == KNOWN_MAX && !shapes->may_forget))
        return SM_NONE;
    shapes->credit -= LEARNING_COST;
    if (shapes->count == KNOWN_MAX) {
        sm_index_free(&shapes->index);
        shapes->count = 0;
    }
    sm_index_insert(&shapes->index, sm_index_probe(&shapes->index, hash), shapes->count);
    learn(&shapes->known[shapes->count], shapes->grammar, shape);
    return (uint32_t)shapes->count++;
}

const sm_gc_shape *sm_gc_find_shape(sm_gc_shapes *shapes, sm_bytes line)
{
    if (line.size < SM_VECTOR_SIZE || line.size > LONGEST)
        return NULL;
    uint16_t *guess = &shapes->followers[shapes->last][line.size % SM_COUNT_OF(*shapes->followers)];
    if (*guess >= shapes->count || !fits(shapes, *guess, line)) {
        const uint32_t id = look_up(shapes, line);
        if (id == SM_NONE)
            return NULL;
        *guess = (uint16_t)id;
    }
    shapes->last = *guess;
    return shapes->known[*guess].is_usable ? &shapes->known[*guess] : NULL;
}

sm_bytes sm_gc_read_by_shape(const sm_gc_shape *shape, const char *line, sm_gc_message *message)
{
    fill_in(shape, line, message);
    return (sm_bytes){line + shape->labels_size, (size_t)(shape->size - shape->labels_size)};
}
