/* XML and HTML writing, and a canvas as SVG. */
#include "tests/support/support.h"

#include "writers/svg.h"

static void assert_written(sm_markup *markup, sm_output *out, const char *expected)
{
    sm_markup_finish(markup);
    const char *text = sm_buffer_text(&out->pending);
    if (!strstr(text, expected))
        fail_msg("%s\nlacks\n%s", text, expected);
    sm_buffer_free(&out->pending);
}

static void any_bytes_stay_text(void **state)
{
    (void)state;
    sm_output out = SM_OUTPUT_IN_MEMORY;
    sm_markup *markup = sm_markup_xml(&out);
    sm_markup_open(markup, "a");
    sm_markup_set(markup, "b", "\"<&");
    sm_markup_set(markup, "absent", NULL);
    sm_markup_bytes(markup, SM_BYTES("]]>\0\xff"));
    assert_written(markup, &out, "<a b=\"&quot;&lt;&amp;\">]]&gt;␀�</a>");
}

static void html_closes_empty_elements_and_guards_json(void **state)
{
    (void)state;
    sm_output out = SM_OUTPUT_IN_MEMORY;
    sm_markup *markup = sm_markup_html(&out);
    sm_markup_open(markup, "div");
    sm_markup_close(markup);
    sm_markup_open(markup, "br");
    sm_markup_close(markup);
    sm_markup_open(markup, "script");
    sm_markup_json(markup, SM_BYTES("[\"</script>é\"]"));
    assert_written(markup, &out, "<div></div><br/><script>[\"\\u003c/script\\u003eé\"]</script>");
}

static void assert_svg(sm_canvas *canvas, const char *expected)
{
    sm_output out = SM_OUTPUT_IN_MEMORY;
    sm_markup *markup = sm_markup_xml(&out);
    sm_error err;
    sm_svg_open(markup, canvas);
    assert_int_equal(sm_svg_draw(markup, canvas, &err), SM_OK);
    assert_written(markup, &out, expected);
    sm_canvas_free(canvas);
}

static void shapes_keep_their_order_among_texts(void **state)
{
    (void)state;
    sm_canvas canvas = {.width = 100, .height = 50, .font.size = 10};
    sm_canvas_rect(&canvas, 0, 0, 100, 50, (sm_paint){.colour = 0xFFFFFF, .class_name = "ground"});
    sm_canvas_group(&canvas, "mark");
    sm_canvas_tooltip(&canvas, SM_BYTES("one"));
    sm_canvas_tooltip(&canvas, SM_BYTES("two"));
    sm_canvas_rect(&canvas, 1.25, 2, 3.5, 4, (sm_paint){.colour = 0x010203, .transparency = 0.5f});
    sm_canvas_text(&canvas, 5, 6, SM_BYTES("a<b"), canvas.font);
    sm_canvas_line(&canvas, -1, 2, 30, 40, (sm_paint){.line_width = 2});
    sm_canvas_end_group(&canvas);
    assert_svg(
        &canvas,
        "<rect x=\"0\" y=\"0\" width=\"100\" height=\"50\" class=\"ground\" fill=\"#ffffff\"/>"
        "<g class=\"mark\"><title>one\ntwo</title>"
        "<rect x=\"1.25\" y=\"2\" width=\"3.5\" height=\"4\" fill=\"#010203\" "
        "fill-opacity=\"0.5\"/>"
        "<text x=\"5\" y=\"6\">a&lt;b</text><path d=\"M-1 2L30 40\" fill=\"none\" "
        "stroke=\"#000000\"");
}

static void a_shape_that_cairo_drops_shifts_no_other(void **state)
{
    (void)state;
    sm_canvas canvas = {.width = 100, .height = 50};
    for (int i = 0; i < 1000; i++) {
        sm_canvas_rect(&canvas, i % 3 ? 5 : 500, 5, i % 7, 5, (sm_paint){.colour = 0xFF0000});
        sm_canvas_add_rect(&canvas, i % 2 ? 20 : -99, 20, i % 5, 3);
        sm_canvas_add_rect(&canvas, i % 2 ? 20 : -99, 30, i % 5, 3);
        sm_canvas_draw(&canvas, (sm_paint){.colour = 0x00FF00});
    }
    sm_canvas_rect(&canvas, 1, 2, 3, 4, (sm_paint){.colour = 0x0000FF});
    assert_svg(&canvas, "<rect x=\"1\" y=\"2\" width=\"3\" height=\"4\" fill=\"#0000ff\"/></svg>");
}

/* Shapes at the canvas's edges, and of almost no size, are those that cairo may leave out. */
static void shapes_keep_their_classes_whatever_cairo_drops(void **state)
{
    (void)state;
    static const double places[] = {-9, -1, -0.5, 0, 0.001, 0.005, 1, 5, 9.999, 10, 10.5, 11, 19};
    static const float line_widths[] = {0, 0, 1, 2};
    uint64_t seed = 1;
    sm_canvas canvas = {.width = 10, .height = 10};
    for (int shape = 0; shape < 1000; shape++) {
        for (uint64_t steps = 1 + sm_test_random(&seed, 4); steps > 0; steps--) {
            double at[4];
            for (size_t i = 0; i < SM_COUNT_OF(at); i++)
                at[i] = places[sm_test_random(&seed, SM_COUNT_OF(places))];
            const uint64_t kind = sm_test_random(&seed, 5);
            if (kind == 0)
                sm_canvas_move_to(&canvas, at[0], at[1]);
            else if (kind == 1)
                sm_canvas_close_path(&canvas);
            else if (kind == 2)
                sm_canvas_add_rect(&canvas, at[0], at[1], at[2] - at[0], at[3] - at[1]);
            else
                sm_canvas_line_to(&canvas, at[0], at[1]);
        }
        sm_canvas_draw(&canvas, (sm_paint){.line_width = line_widths[shape % 4],
                                           .transparency = (float)(shape % 3) / 2,
                                           .dash = (float)(shape % 5)});
    }
    sm_canvas_rect(&canvas, 1, 2, 3, 4, (sm_paint){.colour = 0x80FF01, .class_name = "last"});
    assert_svg(&canvas, "height=\"4\" class=\"last\" fill=\"#80ff01\"/></svg>");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_bytes_stay_text),
        cmocka_unit_test(html_closes_empty_elements_and_guards_json),
        cmocka_unit_test(shapes_keep_their_order_among_texts),
        cmocka_unit_test(a_shape_that_cairo_drops_shifts_no_other),
        cmocka_unit_test(shapes_keep_their_classes_whatever_cairo_drops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
