#include "render/flame/palette.h"

#include "render/flame/labels.h"

#include <math.h>

/* Shades run from one colour to the other. All are light enough for dark labels. */
static const struct {
    const char *name;
    sm_colour from, to;
} categories[SM_FLAME_CATEGORIES] = {
    [SM_CATEGORY_OTHER] = {"Other", 0xF0C060, 0xF8E49C},
    [SM_CATEGORY_APPLICATION] = {"Application", 0xF7904F, 0xFDCB88},
    [SM_CATEGORY_LIBRARY] = {"Library", 0xC9B48F, 0xE6DCC0},
    [SM_CATEGORY_JDK] = {"JDK", 0x86ABF2, 0xAEE4F4},
    [SM_CATEGORY_NATIVE] = {"Native", 0x78C682, 0xB6E3A0},
    [SM_CATEGORY_KERNEL] = {"Kernel", 0x4FC2B8, 0x92DFD0},
    [SM_CATEGORY_VM] = {"JVM", 0xB49AE6, 0xD8C4F2},
    [SM_CATEGORY_MARKER] = {"Unknown or cut", 0xD0D4DA, 0xD0D4DA},
    [SM_CATEGORY_FAILED] = {"Failed walk", 0xEE8F9A, 0xF4B0B6},
    [SM_CATEGORY_THREAD] = {"Thread", 0xA9B6C8, 0xC0CAD8},
    [SM_CATEGORY_MERGED] = {"Merged", 0xDDD8CE, 0xDDD8CE},
};

/* Blue and orange stay apart in every common kind of colour blindness, and the steps of each differ
 * in lightness. The scale is fixed, so that noise between two like runs stays pale. */
const sm_flame_grade sm_flame_grades[SM_FLAME_GRADES] = {
    {"removed", 0, 0x1F4E8C, SM_FLAME_GROUND}, {"−5", 5, 0x5B9FDB, SM_FLAME_INK},
    {"−2", 2, 0x86BAE6, SM_FLAME_INK},         {"−0.5", 0.5, 0xAED2EF, SM_FLAME_INK},
    {"−0.1", 0.1, 0xD0E3F4, SM_FLAME_INK},     {"same", 0, 0xE4E5E7, SM_FLAME_INK},
    {"+0.1", 0.1, 0xFBE2C4, SM_FLAME_INK},     {"+0.5", 0.5, 0xFCC994, SM_FLAME_INK},
    {"+2", 2, 0xF8A65D, SM_FLAME_INK},         {"+5", 5, 0xEE7F33, SM_FLAME_INK},
    {"new", 0, 0xA63A0B, SM_FLAME_GROUND},
};

const char *sm_flame_category_name(sm_category category)
{
    return categories[category].name;
}

sm_colour sm_flame_shade(sm_category category, uint32_t shade)
{
    sm_colour colour = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        const uint32_t from = categories[category].from >> shift & 255;
        const uint32_t to = categories[category].to >> shift & 255;
        colour |= (from * (SM_FLAME_SHADES - 1 - shade) + to * shade) / (SM_FLAME_SHADES - 1)
                  << shift;
    }
    return colour;
}

/* FNV-1a over the printable ASCII characters, on which the script's UTF-16 agrees. */
sm_colour sm_flame_symbol_colour(const sm_symbol *symbol)
{
    const sm_name_parts parts = sm_flame_split_name(symbol->text);
    const size_t size = parts.method > 0 ? parts.method : parts.end;
    uint32_t hash = 2166136261u;
    for (size_t i = parts.owner; i < size; i++) {
        const char c = symbol->text.data[i];
        if (c >= ' ' && c <= '~')
            hash = (hash ^ (uint32_t)c) * 16777619u;
    }
    return sm_flame_shade(symbol->category, (hash >> 16) % SM_FLAME_SHADES);
}

double sm_flame_change(const sm_flame_tree *tree, const sm_flame_node *node)
{
    const int64_t *all = tree->nodes.items[0].total;
    const double whole =
        fabs(sm_flame_figure(&tree->source, all, all[SM_BEFORE] != 0 ? SM_BEFORE : SM_AFTER));
    const double change = sm_flame_figure(&tree->source, node->total, SM_AFTER) -
                          sm_flame_figure(&tree->source, node->total, SM_BEFORE);
    return whole > 0 ? 100 * change / whole : 0;
}

const sm_flame_grade *sm_flame_grade_of(const sm_flame_tree *tree, const sm_flame_node *node)
{
    if ((node->total[SM_AFTER] == 0) != (node->total[SM_BEFORE] == 0))
        return &sm_flame_grades[node->total[SM_AFTER] == 0 ? 0 : SM_FLAME_GRADES - 1];
    const double change = sm_flame_change(tree, node);
    const int direction = change < 0 ? -1 : 1;
    int grade = SM_FLAME_UNCHANGED;
    for (int step = 1; step < SM_FLAME_UNCHANGED; step++) {
        if (fabs(change) + 1e-9 >= sm_flame_grades[grade + direction].least)
            grade += direction;
    }
    return &sm_flame_grades[grade];
}
