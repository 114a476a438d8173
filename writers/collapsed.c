/* Collapsed stacks: "root;...;leaf count", one line per stack, sorted bytewise.
 *
 * The lines are never all in memory. Among siblings, a node's own line goes on "name count" and
 * the lines below it on "name;". No name holds a ";", so sorting those two kinds of piece at each
 * level sorts the whole lines. */
#include "writers/writer.h"

typedef struct piece {
    uint32_t node;
    bool leads_on;      /* to the lines below the node, rather than its own */
    size_t prefix_size; /* of the line before it */
} piece;

typedef struct folder {
    const sm_view *view;
    SM_ARRAY(piece) waiting; /* the next one last */
    sm_buffer line, left, right;
} folder;

static void add_piece(sm_buffer *out, const sm_view *view, const piece *added)
{
    sm_buffer_add(out, sm_view_symbol(view, added->node)->text);
    if (added->leads_on) {
        sm_buffer_add_char(out, ';');
        return;
    }
    const int64_t self = view->nodes.items[added->node].self;
    sm_buffer_add_char(out, ' ');
    if (view->metric->decimals == 0)
        sm_buffer_add_int(out, self);
    else
        sm_buffer_add_text(out, sm_format_fixed(self, view->metric->decimals).text);
    sm_buffer_add_char(out, '\n');
}

static int compare_descending(const void *a, const void *b, void *context)
{
    folder *f = context;
    f->left.size = f->right.size = 0;
    add_piece(&f->left, f->view, a);
    add_piece(&f->right, f->view, b);
    return sm_bytes_compare(sm_buffer_bytes(&f->right), sm_buffer_bytes(&f->left));
}

static void queue_children(folder *f, uint32_t parent)
{
    const sm_view_node *nodes = f->view->nodes.items;
    const size_t first = f->waiting.count;
    for (uint32_t child = parent + 1; child < nodes[parent].end; child = nodes[child].end) {
        if (nodes[child].self != 0)
            SM_PUSH(&f->waiting, (piece){child, false, f->line.size});
        if (nodes[child].end > child + 1)
            SM_PUSH(&f->waiting, (piece){child, true, f->line.size});
    }
    if (f->waiting.count > first)
        sm_sort(f->waiting.items + first, f->waiting.count - first, sizeof(piece),
                compare_descending, f);
}

static void write_lines(const sm_view *view, sm_output *out)
{
    folder f = {.view = view};
    queue_children(&f, 0);
    while (f.waiting.count > 0 && out->failure == 0) {
        const piece next = f.waiting.items[--f.waiting.count];
        f.line.size = next.prefix_size;
        add_piece(&f.line, view, &next);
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

static sm_status write_collapsed(const sm_job *job, sm_output *out, sm_error *err)
{
    sm_query query = job->query;
    query.one_line = true;
    sm_view view;
    const sm_status status = sm_view_build(&view, job->profile, &query, err);
    if (status == SM_OK)
        write_lines(&view, out);
    sm_view_free(&view);
    return status;
}

const sm_writer sm_writer_collapsed = {
    .name = "collapsed", .endings = {".collapsed", ".folded"}, .write = write_collapsed};
