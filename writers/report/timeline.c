/* The timeline's markup.
 *
 * A chart's shapes lie in an inner <svg> that stretches, and its labels in an outer one that does
 * not. So it fits any width with text of one size, even without a style sheet. */
#include "writers/report/page.h"
#include "writers/svg.h"

#include <math.h>

enum { LABEL_SIZE = 11, AXIS_HEIGHT = 18, TALL_TRACK = 8, STRIP_BELOW = 30, NAMED = 4 };

static void open_picture(sm_page *page, const char *class_name, double height)
{
    sm_page_open(page, "svg", class_name);
    sm_markup_set(page->markup, "width", "100%");
    sm_markup_setf(page->markup, "height", "%.0f", height);
    sm_markup_set(page->markup, "overflow", "visible");
    sm_markup_set(page->markup, "fill", "currentColor");
    sm_markup_set(page->markup, "font-family", "system-ui,sans-serif");
    sm_markup_setf(page->markup, "font-size", "%d", LABEL_SIZE);
}

void sm_page_chart_label(sm_page *page, double share, double y, const char *class_name,
                         const char *text)
{
    const bool is_value = share < 0;
    sm_page_open(page, "text", class_name);
    sm_markup_set(page->markup, "x", is_value ? "-6" : sm_format("%.2f%%", share * 100).text);
    sm_markup_setf(page->markup, "y", "%.0f", y);
    sm_markup_set(page->markup, "text-anchor", is_value || share > 0.997 ? "end" : "middle");
    sm_markup_text(page->markup, text);
    sm_markup_close(page->markup);
}

void sm_page_open_chart(sm_page *page, const sm_chart *chart, const sm_ticks *times,
                        const char *description)
{
    sm_canvas canvas = {0};
    const sm_ticks values = sm_chart_draw(chart, times, &canvas);
    open_picture(page, "chart", chart->height + (times ? 0 : AXIS_HEIGHT));
    sm_markup_set(page->markup, "role", "img");
    sm_markup_set(page->markup, "aria-label", description);
    sm_markup_open(page->markup, "svg");
    sm_markup_setf(page->markup, "height", "%.0f", canvas.height);
    sm_markup_setf(page->markup, "viewBox", "0 0 %.0f %.0f", canvas.width, canvas.height);
    sm_markup_set(page->markup, "preserveAspectRatio", "none");
    if (page->status == SM_OK)
        page->status = sm_svg_draw(page->markup, &canvas, page->err);
    sm_markup_close(page->markup);
    for (size_t i = 0; i < values.count; i++)
        sm_page_chart_label(page, -1, values.items[i].at + 4, "tick", values.items[i].label.text);
    sm_canvas_free(&canvas);
}

static void write_legend(sm_page *page, const sm_chart *chart)
{
    for (size_t i = 0; i < chart->traces.count; i++) {
        const sm_trace *trace = &chart->traces.items[i];
        if (!trace->label || isnan(sm_chart_peak(chart, i, 0, chart->axis.buckets)))
            continue;
        const bool is_line = trace->style == SM_TRACE_LINE || trace->style == SM_TRACE_DASHES;
        sm_markup_text(page->markup, " ");
        sm_page_open(page, "small", "legend");
        sm_markup_open(page->markup, "svg");
        sm_markup_set(page->markup, "width", "14");
        sm_markup_set(page->markup, "height", "8");
        sm_markup_open(page->markup, "path");
        sm_markup_set(page->markup, "d", "M0 4H10");
        sm_markup_setf(page->markup, "stroke", "#%06x", (unsigned)trace->colour);
        sm_markup_set(page->markup, "stroke-width", is_line ? "2" : "8");
        sm_markup_set(page->markup, "stroke-dasharray",
                      trace->style == SM_TRACE_DASHES ? "4 2" : NULL);
        sm_markup_close(page->markup);
        sm_markup_close(page->markup);
        sm_markup_text(page->markup, trace->label);
        sm_markup_close(page->markup);
    }
}

/* What the script shows for the bucket under the pointer. The values are parted by "|". */
static void set_readings(sm_page *page, const sm_lane *lane)
{
    const sm_chart *chart = &lane->chart;
    sm_buffer text = {0};
    for (size_t bucket = 0; bucket < chart->axis.buckets; bucket++) {
        const double peak = sm_chart_reading(chart, bucket, 1);
        sm_buffer_printf(&text, "%s|",
                         isnan(peak) ? "" : sm_quantity_format(chart->quantity, peak).text);
    }
    sm_markup_set_bytes(page->markup, "data-readings", sm_buffer_bytes(&text));
    sm_markup_set(page->markup, "data-suffix", lane->suffix);
    sm_buffer_free(&text);
}

static void write_lane(sm_page *page, const sm_lane *lane, const sm_ticks *times)
{
    const char *strip = lane->stands_alone ? "lane strip alone" : "lane strip";
    sm_page_open(page, "figure", lane->chart.height < STRIP_BELOW ? strip : "lane");
    sm_markup_set(page->markup, "data-thread", lane->thread);
    set_readings(page, lane);
    sm_markup_open(page->markup, "figcaption");
    sm_page_element(page, "b", lane->is_code ? "code" : NULL, lane->title);
    sm_markup_text(page->markup, " ");
    sm_page_element(page, "small", "note", lane->note);
    write_legend(page, &lane->chart);
    sm_markup_close(page->markup);
    sm_page_open_chart(page, &lane->chart, times,
                       sm_arena_printf(&page->arena, "%s over time: %s", lane->title, lane->note));
    sm_markup_close(page->markup);
    sm_page_close_line(page);
}

static void write_axis(sm_page *page, const sm_ticks *times)
{
    sm_page_open(page, "figure", "lane axis");
    open_picture(page, "chart", AXIS_HEIGHT);
    for (size_t i = 0; i < times->count; i++)
        sm_page_chart_label(page, times->items[i].at, LABEL_SIZE + 1, i % 2 ? "tick minor" : "tick",
                            times->items[i].label.text);
    sm_markup_close(page->markup);
    sm_markup_close(page->markup);
}

static void write_sources(sm_page *page, uint32_t timeline)
{
    const sm_profile *profile = page->profile;
    size_t count = 0;
    uint32_t previous = SM_NONE;
    for (size_t i = 0; i < profile->clocks.count; i++) {
        const sm_clock *clock = &profile->clocks.items[i];
        if (clock->timeline != timeline || clock->source == previous)
            continue;
        previous = clock->source;
        if (count++ >= NAMED)
            continue;
        sm_markup_text(page->markup, count > 1 ? ", " : "");
        sm_markup_element(page->markup, "code", profile->sources.items[clock->source].name);
    }
    if (count > NAMED)
        sm_markup_textf(page->markup, " and %zu more", count - NAMED);
}

static bool is_on_timeline(const sm_profile *profile, uint32_t jvm, uint32_t timeline)
{
    for (size_t i = 0; i < profile->clocks.count; i++) {
        if (profile->clocks.items[i].jvm == jvm && profile->clocks.items[i].timeline == timeline)
            return true;
    }
    return false;
}

/* "shop.Main (process 4242), in ", or nothing if no input names its JVM. Returns how many do. */
static size_t write_jvms(sm_page *page, uint32_t timeline)
{
    const sm_profile *profile = page->profile;
    size_t count = 0;
    for (uint32_t i = 0; i < profile->jvms.count && count <= NAMED; i++) {
        const sm_jvm *jvm = &profile->jvms.items[i];
        if (!jvm->main_class || jvm->is_left_out || !is_on_timeline(profile, i, timeline))
            continue;
        if (count++ == NAMED) {
            sm_markup_text(page->markup, " and others");
            break;
        }
        sm_markup_text(page->markup, count > 1 ? ", " : "");
        sm_markup_element(page->markup, "b", jvm->main_class);
        if (jvm->pid != SM_UNKNOWN)
            sm_markup_textf(page->markup, " (process %s)", sm_format_fixed(jvm->pid, 0).text);
    }
    sm_markup_text(page->markup, count > 0 ? ", in " : "");
    return count;
}

static void write_caption(sm_page *page, const sm_track *track)
{
    const sm_timeline *timeline = &page->profile->timelines.items[track->timeline];
    sm_page_open(page, "figcaption", "clock");
    if (timeline->apart && page->tracks.count > 1)
        sm_markup_element(page->markup, "b", "On a clock of its own: ");
    const size_t jvms = write_jvms(page, track->timeline);
    write_sources(page, track->timeline);
    if (!timeline->apart) {
        const sm_short date = sm_format_date(timeline->start);
        sm_markup_textf(page->markup, ". Time since %.10s %.8s UTC.", date.text, date.text + 11);
    } else if (page->profile->timelines.count > 1) {
        sm_markup_textf(page->markup, ", as %s. To tie it to the others, give ", timeline->apart);
        sm_page_element(page, "code", NULL, "--offset FILE=TIME");
        sm_markup_text(page->markup, ".");
    } else {
        sm_markup_text(page->markup, ". Time since the first event.");
    }
    if (jvms > 1)
        sm_page_write_text(page, " The JVMs are drawn together; --jvm chooses one.");
    sm_markup_close(page->markup);
}

static void write_folded(sm_page *page, const sm_track *track, size_t first, const sm_ticks *times)
{
    if (first == track->lanes.count && track->steady_counters == 0)
        return;
    sm_markup_open(page->markup, "details");
    const size_t count =
        track->lanes.count - first + track->steady_counters + track->unshown_counters;
    sm_markup_element(page->markup, "summary",
                      sm_format_counted((int64_t)count, "more counter").text);
    for (size_t i = first; i < track->lanes.count; i++)
        write_lane(page, &track->lanes.items[i], times);
    if (first < track->lanes.count)
        write_axis(page, times);
    sm_markup_open(page->markup, "p");
    if (track->steady_counters > 0)
        sm_markup_textf(page->markup, "Not drawn, as they never change: %zu. ",
                        track->steady_counters);
    if (track->unshown_counters > 0)
        sm_markup_textf(page->markup, "Not drawn, for lack of room: %zu. ",
                        track->unshown_counters);
    sm_page_link(page, "counters", "All counters →");
    sm_markup_close(page->markup);
    sm_markup_close(page->markup);
}

static void write_track(sm_page *page, const sm_track *track)
{
    const sm_ticks times = sm_time_ticks(&track->axis);
    sm_page_open(page, "figure", "track");
    sm_markup_setf(page->markup, "data-timeline", "%u", (unsigned)track->timeline);
    sm_markup_set(page->markup, "data-first",
                  sm_format_fixed(track->axis.start / track->axis.width, 0).text);
    sm_markup_setf(page->markup, "data-buckets", "%zu", track->axis.buckets);
    sm_page_open(page, "div", "lanes");
    write_axis(page, &times);
    size_t shown = 0;
    for (; shown < track->lanes.count && !track->lanes.items[shown].is_folded; shown++)
        write_lane(page, &track->lanes.items[shown], &times);
    if (shown >= TALL_TRACK)
        write_axis(page, &times);
    write_folded(page, track, shown, &times);
    sm_markup_close(page->markup);
    write_caption(page, track);
    sm_page_close_line(page);
}

void sm_page_write_timeline(sm_page *page)
{
    for (size_t i = 0; i < page->tracks.count; i++)
        write_track(page, &page->tracks.items[i]);
    if (page->unshown_tracks > 0)
        sm_page_element(
            page, "p", NULL,
            sm_arena_printf(&page->arena, "Not drawn, for lack of room: %s.",
                            sm_format_counted((int64_t)page->unshown_tracks, "more clock").text));
}
