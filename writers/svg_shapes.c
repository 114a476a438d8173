#include "writers/svg_shapes.h"

#include "base/text/number.h"

#include <math.h>

enum { FILL, NAME_SIZE = 20, NUMBER_SIZE = 24 };

/* What cairo says of a path, and the value with which an attribute would change nothing. */
static const struct {
    char name[NAME_SIZE];
    const char *needless;
} properties[SM_SVG_PROPERTIES] = {
    [FILL] = {"fill", ""},       {"fill-opacity", "1"},
    {"fill-rule", "nonzero"},    {"stroke", "none"},
    {"stroke-opacity", "1"},     {"stroke-width", ""},
    {"stroke-linecap", "butt"},  {"stroke-linejoin", "miter"},
    {"stroke-miterlimit", "10"}, /* corners are round */
    {"stroke-dasharray", ""},    {"stroke-dashoffset", "0"},
    {"transform", ""},
};

static bool add_property(sm_svg_shape *shape, sm_bytes name, sm_bytes value)
{
    for (size_t i = 0; i < SM_SVG_PROPERTIES && name.size < NAME_SIZE; i++) {
        if (properties[i].name[name.size] == '\0' && sm_bytes_is(name, properties[i].name)) {
            shape->properties[i] = value;
            return true;
        }
    }
    return false;
}

bool sm_svg_shape_add(sm_svg_shape *shape, const char *name, sm_bytes value)
{
    if (strcmp(name, "d") == 0) {
        shape->path = value;
        return true;
    }
    if (strcmp(name, "style") != 0)
        return add_property(shape, sm_bytes_of(name), value);
    while ((value = sm_bytes_trim_start(value)).size > 0) {
        sm_bytes declaration = sm_bytes_take_until(&value, ';');
        const sm_bytes property = sm_bytes_take_until(&declaration, ':');
        if (!add_property(shape, property, declaration))
            return false;
    }
    return true;
}

static bool take_hundredths(sm_bytes *text, int64_t *hundredths)
{
    sm_bytes rest = sm_bytes_trim_start(*text);
    const bool is_negative = sm_bytes_skip(&rest, "-");
    if (!sm_take_scaled(&rest, 100, hundredths))
        return false;
    if (is_negative)
        *hundredths = -*hundredths;
    *text = rest;
    return true;
}

/* The text is written from its end, and lies within `room`. */
static sm_bytes spell_hundredths(int64_t hundredths, char room[NUMBER_SIZE])
{
    char *const end = room + NUMBER_SIZE;
    char *start = end;
    int64_t rest = llabs(hundredths);
    for (int place = -2; place <= 0 || rest > 0; place++, rest /= 10) {
        if (place == 0 && start < end)
            *--start = '.';
        if (place >= 0 || start < end || rest % 10 != 0)
            *--start = (char)('0' + rest % 10);
    }
    if (hundredths < 0)
        *--start = '-';
    return (sm_bytes){start, (size_t)(end - start)};
}

static void set_hundredths(sm_markup *markup, const char *name, int64_t hundredths)
{
    char room[NUMBER_SIZE];
    sm_markup_set_bytes(markup, name, spell_hundredths(hundredths, room));
}

void sm_svg_set_number(sm_markup *markup, const char *name, double value)
{
    set_hundredths(markup, name, llround(value * 100));
}

void sm_svg_set_colour(sm_markup *markup, const char *name, sm_colour colour)
{
    char text[] = "#rrggbb";
    for (int digit = 6; digit > 0; digit--, colour >>= 4)
        text[digit] = "0123456789abcdef"[colour & 15];
    sm_markup_set(markup, name, text);
}

/* "rgb(100%, 50.196078%, 0%)" */
static bool parse_colour(sm_bytes text, sm_colour *colour)
{
    if (!sm_bytes_skip(&text, "rgb("))
        return false;
    *colour = 0;
    for (int channel = 0; channel < 3; channel++) {
        sm_bytes percent = sm_bytes_take_until(&text, ',');
        int64_t hundredths;
        if (!take_hundredths(&percent, &hundredths))
            return false;
        *colour = *colour << 8 | (sm_colour)((hundredths * 255 + 5000) / 10000);
    }
    return true;
}

static void write_property(sm_markup *markup, size_t property, sm_bytes value)
{
    const char *name = properties[property].name;
    if (value.size == 0 || sm_bytes_is(value, properties[property].needless))
        return;
    sm_colour colour;
    int64_t hundredths;
    sm_bytes rest = value;
    if (parse_colour(value, &colour))
        sm_svg_set_colour(markup, name, colour);
    else if (take_hundredths(&rest, &hundredths) && rest.size == 0)
        set_hundredths(markup, name, hundredths);
    else
        sm_markup_set_bytes(markup, name, value);
}

static bool take_command(sm_bytes *path, const char *command)
{
    *path = sm_bytes_trim_start(*path);
    return sm_bytes_skip(path, command);
}

/* Opens a <rect> for "M left top L right top L right bottom L left bottom". */
static bool open_rect(sm_markup *markup, sm_bytes path)
{
    int64_t x[4], y[4];
    for (int corner = 0; corner < 4; corner++) {
        if (!take_command(&path, corner == 0 ? "M" : "L") || !take_hundredths(&path, &x[corner]) ||
            !take_hundredths(&path, &y[corner]))
            return false;
    }
    if (sm_bytes_trim_start(path).size > 0 || x[0] != x[3] || x[1] != x[2] || y[0] != y[1] ||
        y[2] != y[3] || x[0] > x[2] || y[0] > y[2])
        return false;
    sm_markup_open(markup, "rect");
    set_hundredths(markup, "x", x[0]);
    set_hundredths(markup, "y", y[0]);
    set_hundredths(markup, "width", x[2] - x[0]);
    set_hundredths(markup, "height", y[2] - y[0]);
    return true;
}

/* Shortens the numbers, and leaves out the move that cairo adds after closing each part. */
static void open_path(sm_markup *markup, sm_bytes path, sm_buffer *out)
{
    size_t idle_move = SM_NOT_FOUND;
    out->size = 0;
    for (sm_bytes word; (word = sm_bytes_take_word(&path)).size > 0;) {
        int64_t hundredths;
        if (take_hundredths(&word, &hundredths)) {
            char room[NUMBER_SIZE];
            if (out->size > 0 && sm_is_digit(out->data[out->size - 1]))
                sm_buffer_add_char(out, ' ');
            sm_buffer_add(out, spell_hundredths(hundredths, room));
            continue;
        }
        const bool is_move = sm_bytes_is(word, "M");
        if (is_move && idle_move != SM_NOT_FOUND)
            out->size = idle_move;
        idle_move = is_move ? out->size : SM_NOT_FOUND;
        sm_buffer_add(out, word);
    }
    sm_markup_open(markup, "path");
    sm_markup_set_bytes(markup, "d", sm_bytes_head(sm_buffer_bytes(out), idle_move));
}

void sm_svg_shape_write(sm_markup *markup, const sm_svg_shape *shape, const char *class_name,
                        sm_buffer *scratch)
{
    if (sm_bytes_is(shape->properties[FILL], "none") || !open_rect(markup, shape->path))
        open_path(markup, shape->path, scratch);
    sm_markup_set(markup, "class", class_name);
    for (size_t i = 0; i < SM_SVG_PROPERTIES; i++)
        write_property(markup, i, shape->properties[i]);
    sm_markup_close(markup);
}
