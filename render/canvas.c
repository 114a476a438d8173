#include "render/canvas.h"

#include "base/text/utf8.h"

void sm_canvas_free(sm_canvas *canvas)
{
    SM_RELEASE(&canvas->items);
    SM_RELEASE(&canvas->steps);
    sm_arena_free(&canvas->arena);
    canvas->drawn_steps = 0;
}

void sm_canvas_move_to(sm_canvas *canvas, double x, double y)
{
    SM_PUSH(&canvas->steps, (sm_step){.kind = SM_STEP_MOVE, .x = x, .y = y});
}

void sm_canvas_line_to(sm_canvas *canvas, double x, double y)
{
    SM_PUSH(&canvas->steps, (sm_step){.kind = SM_STEP_LINE, .x = x, .y = y});
}

void sm_canvas_close_path(sm_canvas *canvas)
{
    SM_PUSH(&canvas->steps, (sm_step){.kind = SM_STEP_CLOSE});
}

void sm_canvas_add_rect(sm_canvas *canvas, double x, double y, double width, double height)
{
    SM_PUSH(&canvas->steps, (sm_step){SM_STEP_RECT, x, y, width, height});
}

void sm_canvas_draw(sm_canvas *canvas, sm_paint paint)
{
    if (canvas->drawn_steps == canvas->steps.count)
        return;
    SM_PUSH(&canvas->items, (sm_canvas_item){.kind = SM_ITEM_SHAPE,
                                             .first_step = canvas->drawn_steps,
                                             .end_step = canvas->steps.count,
                                             .paint = paint});
    canvas->drawn_steps = canvas->steps.count;
}

void sm_canvas_rect(sm_canvas *canvas, double x, double y, double width, double height,
                    sm_paint paint)
{
    sm_canvas_add_rect(canvas, x, y, width, height);
    sm_canvas_draw(canvas, paint);
}

void sm_canvas_line(sm_canvas *canvas, double x1, double y1, double x2, double y2, sm_paint paint)
{
    sm_canvas_move_to(canvas, x1, y1);
    sm_canvas_line_to(canvas, x2, y2);
    sm_canvas_draw(canvas, paint);
}

static const char *keep_printable(sm_canvas *canvas, sm_bytes text)
{
    if (sm_is_printable_ascii(text))
        return sm_arena_copy(&canvas->arena, text);
    sm_buffer printable = {0};
    sm_utf8_add_printable(&printable, text);
    const char *kept = sm_arena_copy(&canvas->arena, sm_buffer_bytes(&printable));
    sm_buffer_free(&printable);
    return kept;
}

void sm_canvas_text(sm_canvas *canvas, double x, double y, sm_bytes text, sm_font font)
{
    const char *kept = keep_printable(canvas, text);
    SM_PUSH(&canvas->items,
            (sm_canvas_item){.kind = SM_ITEM_TEXT, .text = kept, .x = x, .y = y, .font = font});
}

void sm_canvas_group(sm_canvas *canvas, const char *class_name)
{
    SM_PUSH(&canvas->items, (sm_canvas_item){.kind = SM_ITEM_GROUP, .name = class_name});
}

void sm_canvas_attribute(sm_canvas *canvas, const char *name, sm_bytes value)
{
    const char *kept = keep_printable(canvas, value);
    SM_PUSH(&canvas->items,
            (sm_canvas_item){.kind = SM_ITEM_ATTRIBUTE, .name = name, .text = kept});
}

void sm_canvas_tooltip(sm_canvas *canvas, sm_bytes line)
{
    const char *kept = keep_printable(canvas, line);
    SM_PUSH(&canvas->items, (sm_canvas_item){.kind = SM_ITEM_TOOLTIP, .text = kept});
}

void sm_canvas_end_group(sm_canvas *canvas)
{
    SM_PUSH(&canvas->items, (sm_canvas_item){.kind = SM_ITEM_GROUP_END});
}
