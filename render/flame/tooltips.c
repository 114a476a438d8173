#include "render/flame/tooltips.h"

#include "render/flame/palette.h"

#include <math.h>

static void add_exact(sm_buffer *out, const sm_metric *metric, int64_t value)
{
    const int64_t unit = sm_power_of_ten(metric->decimals);
    if (value < 0)
        sm_buffer_add_char(out, '-');
    sm_buffer_add_text(out, sm_format_count(llabs(value / unit)).text);
    if (value % unit != 0)
        sm_buffer_add_text(out, sm_format_fixed(llabs(value % unit), metric->decimals).text + 1);
    if (metric->unit[0] != '\0')
        sm_buffer_add_char(out, ' ');
    sm_buffer_add_text(out, metric->unit);
}

/* A change that rounds to nothing has no minus sign. */
static sm_short signed_hundredths(double value)
{
    return sm_format("%+.2f", fabs(value) < 0.005 ? 0 : value);
}

/* As ", %.2f%%" does. Only a value very near a tie needs printf's exact arithmetic. */
static void add_percent(sm_buffer *out, double percent)
{
    const double hundredths = round(percent * 100);
    if (signbit(percent) || !(percent < 1e6) || fabs(percent * 100 - hundredths) > 0.499) {
        sm_buffer_printf(out, ", %.2f%%", percent);
        return;
    }
    const int64_t count = (int64_t)hundredths;
    const char end[] = {'.', (char)('0' + count / 10 % 10), (char)('0' + count % 10), '%'};
    sm_buffer_add_text(out, ", ");
    sm_buffer_add_int(out, count / 100);
    sm_buffer_add(out, (sm_bytes){end, sizeof end});
}

void sm_flame_add_weight(sm_buffer *out, const sm_flame_tree *tree, const sm_flame_node *node)
{
    const sm_metric *metric = tree->source.view->metric;
    const sm_flame_node *root = &tree->nodes.items[0];
    const double whole = tree->source.diff ? (double)root->total[SM_AFTER] : root->size;
    const double percent = whole != 0 ? 100 * (double)node->total[SM_AFTER] / whole : 0;
    sm_buffer_add_text(out, " (");
    add_exact(out, metric, node->total[SM_AFTER]);
    if (node->symbol == 0 && !tree->has_negatives)
        sm_buffer_add_text(out, ", 100%");
    else
        add_percent(out, percent);
    if (tree->source.diff)
        sm_buffer_printf(out, "; %s%%", signed_hundredths(sm_flame_change(tree, node)).text);
    sm_buffer_add_char(out, ')');
}

sm_short sm_flame_ratio(const sm_flame_tree *tree, const int64_t *weights)
{
    return sm_format_ratio(sm_flame_figure(&tree->source, weights, SM_BEFORE),
                           sm_flame_figure(&tree->source, weights, SM_AFTER));
}

void sm_flame_add_comparison(sm_buffer *out, const sm_flame_tree *tree, const int64_t *weights)
{
    const sm_scale *scale = &tree->source.diff->scale;
    const double before = sm_flame_figure(&tree->source, weights, SM_BEFORE);
    const double after = sm_flame_figure(&tree->source, weights, SM_AFTER);
    if (before == 0 && after == 0) {
        sm_buffer_add_text(out, "none");
        return;
    }
    sm_buffer_printf(out, "%s → %s, %s, %s (", sm_scale_format(scale, before).text,
                     sm_scale_format(scale, after).text,
                     sm_scale_format_change(scale, after - before).text,
                     sm_flame_ratio(tree, weights).text);
    add_exact(out, scale->before.metric, weights[SM_BEFORE]);
    sm_buffer_add_text(out, " → ");
    add_exact(out, scale->after.metric, weights[SM_AFTER]);
    sm_buffer_add_char(out, ')');
}
