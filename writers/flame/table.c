/* What the script is told, as JSON. The types are described in frames.js and paint.js. */
#include "base/text/utf8.h"
#include "render/flame/palette.h"
#include "writers/flame/flame.h"
#include "writers/json.h"

static int append(const char *data, size_t size, void *buffer)
{
    sm_buffer_add(buffer, (sm_bytes){data, size});
    return 0;
}

/* Takes `value` over. */
static void add_json(sm_buffer *out, json_t *value)
{
    /* Every digit of a double. Jansson's default differs between its versions. */
    const size_t flags = JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(17);
    if (json_dump_callback(value, append, out, flags) != 0)
        sm_out_of_memory();
    json_decref(value);
}

static json_t *colour_json(sm_colour colour)
{
    return sm_json_text(sm_format("#%06x", (unsigned)colour).text);
}

static void set_palette(json_t *look)
{
    json_t *categories = sm_json_set(look, "categories", json_array());
    for (sm_category category = 0; category < SM_FLAME_CATEGORIES; category++) {
        json_t *entry = sm_json_push(categories, json_object());
        sm_json_set(entry, "name", sm_json_text(sm_flame_category_name(category)));
        json_t *shades = sm_json_set(entry, "shades", json_array());
        for (uint32_t shade = 0; shade < SM_FLAME_SHADES; shade++)
            sm_json_push(shades, colour_json(sm_flame_shade(category, shade)));
    }
    json_t *grades = sm_json_set(look, "grades", json_array());
    for (size_t i = 0; i < SM_FLAME_GRADES; i++) {
        json_t *entry = sm_json_push(grades, json_object());
        sm_json_set(entry, "name", sm_json_text(sm_flame_grades[i].name));
        sm_json_set(entry, "least", sm_json_real(sm_flame_grades[i].least));
        sm_json_set(entry, "fill", colour_json(sm_flame_grades[i].fill));
        sm_json_set(entry, "ink", colour_json(sm_flame_grades[i].ink));
    }
    sm_json_set(look, "ground", colour_json(SM_FLAME_GROUND));
    sm_json_set(look, "ink", colour_json(SM_FLAME_INK));
    sm_json_set(look, "faint", colour_json(SM_FLAME_FAINT));
}

void sm_flame_add_look(sm_buffer *json, const sm_flame *flame)
{
    json_t *look = sm_must(json_object());
    sm_json_set(look, "inverted", json_boolean(flame->picture.inverted));
    sm_json_set(look, "narrow", sm_json_real(flame->layout.narrow));
    sm_json_set(look, "least", sm_json_real(flame->shape.narrow / flame->shape.width));
    sm_json_set(look, "omits", json_boolean(flame->shape.omits));
    sm_json_set(look, "maxRows", sm_json_int(flame->shape.max_rows));
    set_palette(look);
    add_json(json, look);
}

/* The table's arrays are long, so they are not built as jansson's values first. */
typedef enum column { UP, SYMBOL, KINDS, SELF, BEFORE } column;

static int64_t cell(const sm_flame_tree *tree, size_t index, column which)
{
    const sm_flame_node *node = &tree->nodes.items[index];
    switch (which) {
    case UP:
        return (int64_t)index - node->parent;
    case SYMBOL:
        return node->symbol;
    case KINDS:
        return node->kinds;
    default:
        return node->self[which == SELF ? SM_AFTER : SM_BEFORE];
    }
}

static void add_column(sm_buffer *json, const char *key, const sm_flame_tree *tree, column which)
{
    sm_buffer_printf(json, ",\n\"%s\":", key);
    for (size_t i = 0; i < tree->nodes.count; i++) {
        sm_buffer_add_char(json, i == 0 ? '[' : ',');
        const int64_t value = cell(tree, i, which);
        if (value >= 0 && value <= 9) /* most are */
            sm_buffer_add_char(json, (char)('0' + value));
        else
            sm_buffer_add_int(json, value);
    }
    sm_buffer_add_char(json, ']');
}

static void add_name(sm_buffer *json, sm_bytes name)
{
    if (!sm_is_printable_ascii(name) || strpbrk(name.data, "\"\\")) {
        add_json(json, sm_json_bytes(name));
        return;
    }
    sm_buffer_add_char(json, '"');
    sm_buffer_add(json, name);
    sm_buffer_add_char(json, '"');
}

static void add_symbols(sm_buffer *json, const sm_flame_tree *tree)
{
    for (size_t i = 0; i < tree->symbols.count; i++) {
        sm_buffer_add_text(json, i == 0 ? ",\n\"names\":[" : ",");
        add_name(json, tree->symbols.items[i].text);
    }
    for (size_t i = 0; i < tree->symbols.count; i++) {
        sm_buffer_add_text(json, i == 0 ? "],\n\"categories\":[" : ",");
        sm_buffer_add_int(json, tree->symbols.items[i].category);
    }
    sm_buffer_add_char(json, ']');
}

static bool has_kinds(const sm_flame_tree *tree)
{
    uint32_t kinds = 0;
    for (size_t i = 0; i < tree->nodes.count; i++)
        kinds |= tree->nodes.items[i].kinds;
    return (kinds & ~(1u << SM_KIND_UNKNOWN)) != 0;
}

static json_t *scales_json(const sm_scale *scale)
{
    json_t *scales = sm_must(json_object());
    sm_json_set(scales, "before", sm_json_real(scale->before.scale));
    sm_json_set(scales, "after", sm_json_real(scale->after.scale));
    sm_json_set(scales, "basis", sm_json_text(sm_basis_name(scale->basis)));
    sm_json_set(scales, "unit", sm_json_text(scale->unit.unit));
    json_t *baseline = sm_json_set(scales, "baseline", json_object());
    sm_json_set(baseline, "unit", sm_json_text(scale->before.metric->unit));
    sm_json_set(baseline, "decimals", sm_json_int(scale->before.metric->decimals));
    return scales;
}

void sm_flame_add_table(sm_buffer *json, const sm_flame_table *given)
{
    const sm_flame_tree *tree = given->tree;
    const sm_flame_source *source = &tree->source;
    json_t *table = sm_must(json_object());
    sm_json_set(table, "unit", sm_json_text(source->view->metric->unit));
    sm_json_set(table, "decimals", sm_json_int(source->view->metric->decimals));
    sm_json_set(table, "reverse", json_boolean(given->script_reverses));
    sm_json_set(table, "isReversed", json_boolean(source->view->is_reversed));
    sm_json_set(table, "hasThreadRoots", json_boolean(given->has_thread_roots));
    if (source->diff)
        sm_json_set(table, "scales", scales_json(&source->diff->scale));
    add_json(json, table);
    json->size--; /* the object goes on */
    add_symbols(json, tree);
    add_column(json, "up", tree, UP);
    add_column(json, "symbols", tree, SYMBOL);
    add_column(json, "self", tree, SELF);
    if (has_kinds(tree))
        add_column(json, "kinds", tree, KINDS);
    if (source->diff)
        add_column(json, "before", tree, BEFORE);
    sm_buffer_add_char(json, '}');
}
