/* Collapsed stacks: "root;...;leaf count", one line per stack, sorted bytewise. With a baseline,
 * a line has two counts, before and after, as flamegraph.pl reads them.
 *
 * The lines are never all in memory. Among siblings, a node's own line goes on "name count" and
 * the lines below it on "name;". No name holds a ";", so sorting those two kinds of piece at each
 * level sorts the whole lines. */
#include "writers/writer.h"

#include <math.h>

typedef struct piece {
    uint32_t node;
    bool leads_on;      /* to the lines below the node, rather than its own */
    size_t prefix_size; /* of the line before it */
} piece;

typedef struct folder {
    const sm_view *view;
    const sm_view *before;   /* with the same nodes; NULL without a baseline */
    double factor;           /* for the weights of `before`; 0 leaves them as measured */
    SM_ARRAY(piece) waiting; /* the next one last */
    sm_buffer line, left, right;
} folder;

static void add_count(sm_buffer *out, int64_t count, int decimals)
{
    sm_buffer_add_char(out, ' ');
    if (decimals == 0)
        sm_buffer_add_int(out, count);
    else
        sm_buffer_add_text(out, sm_format_fixed(count, decimals).text);
}

/* Whole numbers would turn the many stacks of one sample into changes. */
static void add_scaled_count(sm_buffer *out, double count, int decimals)
{
    const int more = fabs(count) < 1e9 ? 3 : 0;
    const double digits = count * (double)sm_power_of_ten(more);
    add_count(out, llround(fmax(fmin(digits, 9e18), -9e18)), decimals + more);
}

static void add_piece(sm_buffer *out, const folder *f, const piece *added)
{
    const int decimals = f->view->metric->decimals;
    sm_buffer_add(out, sm_view_symbol(f->view, added->node)->text);
    if (added->leads_on) {
        sm_buffer_add_char(out, ';');
        return;
    }
    if (f->before && f->factor != 0)
        add_scaled_count(out, (double)f->before->nodes.items[added->node].self * f->factor,
                         decimals);
    else if (f->before)
        add_count(out, f->before->nodes.items[added->node].self, f->before->metric->decimals);
    add_count(out, f->view->nodes.items[added->node].self, decimals);
    sm_buffer_add_char(out, '\n');
}

static int compare_descending(const void *a, const void *b, void *context)
{
    folder *f = context;
    f->left.size = f->right.size = 0;
    add_piece(&f->left, f, a);
    add_piece(&f->right, f, b);
    return sm_bytes_compare(sm_buffer_bytes(&f->right), sm_buffer_bytes(&f->left));
}

static void queue_children(folder *f, uint32_t parent)
{
    const sm_view_node *nodes = f->view->nodes.items;
    const size_t first = f->waiting.count;
    for (uint32_t child = parent + 1; child < nodes[parent].end; child = nodes[child].end) {
        if (nodes[child].self != 0 || (f->before && f->before->nodes.items[child].self != 0))
            SM_PUSH(&f->waiting, (piece){child, false, f->line.size});
        if (nodes[child].end > child + 1)
            SM_PUSH(&f->waiting, (piece){child, true, f->line.size});
    }
    if (f->waiting.count > first)
        sm_sort(f->waiting.items + first, f->waiting.count - first, sizeof(piece),
                compare_descending, f);
}

static void write_lines(folder f, sm_output *out)
{
    queue_children(&f, 0);
    while (f.waiting.count > 0 && out->failure == 0) {
        const piece next = f.waiting.items[--f.waiting.count];
        f.line.size = next.prefix_size;
        add_piece(&f.line, &f, &next);
        if (next.leads_on)
            queue_children(&f, next.node);
        else
            sm_output_write(out, sm_buffer_bytes(&f.line));
    }
    SM_RELEASE(&f.waiting);
    sm_buffer_free(&f.line);
    sm_buffer_free(&f.left);
    sm_buffer_free(&f.right);
}

static sm_status write_diff(const sm_job *job, const sm_query *query, sm_output *out, sm_error *err)
{
    sm_diff diff;
    const sm_status status = sm_diff_build(&diff, job->profile, &job->baseline, query, err);
    const double factor = job->baseline.basis == SM_BASIS_USUAL ? 0 : sm_scale_factor(&diff.scale);
    if (status == SM_OK)
        write_lines((folder){.view = &diff.after, .before = &diff.before, .factor = factor}, out);
    sm_diff_free(&diff);
    return status;
}

static sm_status write_collapsed(const sm_job *job, sm_output *out, sm_error *err)
{
    sm_query query = job->query;
    query.one_line = query.keeps_glue = true;
    if (job->baseline.profile)
        return write_diff(job, &query, out, err);
    sm_view view;
    const sm_status status = sm_view_build(&view, job->profile, &query, err);
    if (status == SM_OK)
        write_lines((folder){.view = &view}, out);
    sm_view_free(&view);
    return status;
}

const sm_writer sm_writer_collapsed = {.name = "collapsed",
                                       .endings = {".collapsed", ".folded"},
                                       .holds_weights = true,
                                       .write = write_collapsed};
