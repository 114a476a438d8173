#include "render/flame/palette.h"

#include "render/flame/labels.h"

#include <math.h>

/* A category's shades are a square of hues by lightnesses. All are light enough for dark labels. */
enum { SIDE = 5 };

static const struct {
    const char *name;
    sm_colour dark[2], light[2]; /* at both ends of its hues */
} categories[SM_FLAME_CATEGORIES] = {
    [SM_CATEGORY_OTHER] = {"Other", {0xEDBE48, 0xDDCF45}, {0xFAE6A8, 0xF4EFAA}},
    [SM_CATEGORY_APPLICATION] = {"Application", {0xF2733F, 0xF5A020}, {0xFDC4AC, 0xFEDDA4}},
    [SM_CATEGORY_LIBRARY] = {"Library", {0xB8957C, 0xADA872}, {0xEBDCD0, 0xE7E5C8}},
    [SM_CATEGORY_JDK] = {"JDK", {0x7188F0, 0x2FB2DE}, {0xD2D9FC, 0xBCEAF8}},
    [SM_CATEGORY_NATIVE] = {"Native", {0x5DBB78, 0x8CC455}, {0xBCE8C6, 0xD2ECB2}},
    [SM_CATEGORY_KERNEL] = {"Kernel", {0x3CBDB8, 0x45C4A4}, {0xA4E5E0, 0xA8E8D2}},
    [SM_CATEGORY_VM] = {"JVM", {0xA58AE4, 0xBC8ADE}, {0xDCD0F6, 0xE6CEF2}},
    [SM_CATEGORY_MARKER] = {"Unknown or cut", {0xD0D4DA, 0xD0D4DA}, {0xD0D4DA, 0xD0D4DA}},
    [SM_CATEGORY_FAILED] = {"Failed walk", {0xEE8F9A, 0xEE8F9A}, {0xF4B0B6, 0xF4B0B6}},
    [SM_CATEGORY_THREAD] = {"Thread", {0xA9B6C8, 0xA9B6C8}, {0xC0CAD8, 0xC0CAD8}},
    [SM_CATEGORY_MERGED] = {"Merged", {0xDDD8CE, 0xDDD8CE}, {0xDDD8CE, 0xDDD8CE}},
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

static sm_colour mix(sm_colour from, sm_colour to, uint32_t step)
{
    sm_colour colour = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        const uint32_t sum = (from >> shift & 255) * (SIDE - 1 - step) + (to >> shift & 255) * step;
        colour |= sum / (SIDE - 1) << shift;
    }
    return colour;
}

sm_colour sm_flame_shade(sm_category category, uint32_t shade)
{
    const sm_colour *dark = categories[category].dark;
    const sm_colour *light = categories[category].light;
    const uint32_t hue = shade % SIDE;
    return mix(mix(dark[0], dark[1], hue), mix(light[0], light[1], hue), shade / SIDE);
}

/* A hash of the package, or else of the class, or else of the name. It is FNV-1a over the printable
 * ASCII characters, on which the script's UTF-16 agrees. */
sm_colour sm_flame_symbol_colour(const sm_symbol *symbol)
{
    const sm_name_parts parts = sm_flame_split_name(symbol->text);
    size_t start = parts.owner;
    size_t end = parts.method > parts.owner ? parts.method : parts.end;
    if (parts.owner > 0 && sm_category_is_java(symbol->category)) {
        start = 0;
        end = parts.owner;
    }
    uint32_t hash = 2166136261u;
    for (size_t i = start; i < end; i++) {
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
    const sm_flame_fate fate = sm_flame_fate_of(tree, node);
    if (fate != SM_KEPT)
        return &sm_flame_grades[fate == SM_REMOVED ? 0 : SM_FLAME_GRADES - 1];
    const double change = sm_flame_change(tree, node);
    const int direction = change < 0 ? -1 : 1;
    int grade = SM_FLAME_UNCHANGED;
    for (int step = 1; step < SM_FLAME_UNCHANGED; step++) {
        if (fabs(change) + 1e-9 >= sm_flame_grades[grade + direction].least)
            grade += direction;
    }
    return &sm_flame_grades[grade];
}
