#include "writers/report/lanes/lane.h"

sm_lane *sm_track_add_lane(sm_track *track, const char *title, double height, sm_quantity quantity)
{
    SM_PUSH(&track->lanes,
            (sm_lane){.title = title,
                      .note = "",
                      .chart = {.axis = track->axis, .height = height, .quantity = quantity}});
    return &SM_LAST(&track->lanes);
}

void sm_track_drop_lane(sm_track *track)
{
    sm_chart_free(&SM_LAST(&track->lanes).chart);
    track->lanes.count--;
}

bool sm_track_end_lane(sm_page *page, sm_track *track, const char *word)
{
    sm_lane *lane = &SM_LAST(&track->lanes);
    const double peak = sm_chart_reading(&lane->chart, 0, lane->chart.axis.buckets);
    sm_bytes suffix = sm_bytes_of(lane->suffix ? lane->suffix : "");
    const bool is_one_sample = peak == 1 && sm_bytes_skip(&suffix, " samples");
    if (!(peak > 0))
        sm_track_drop_lane(track);
    else if (word)
        lane->note = sm_arena_printf(&page->arena, "%s %s%s%s", word,
                                     sm_quantity_format(lane->chart.quantity, peak).text,
                                     is_one_sample ? " sample" : "", suffix.data);
    return peak > 0;
}

void sm_lane_add_buckets(sm_lane *lane, const char *label, sm_colour colour, const double *values)
{
    const sm_axis *axis = &lane->chart.axis;
    const size_t trace = sm_chart_add_trace(&lane->chart, label, SM_TRACE_BARS, colour);
    for (size_t i = 0; i < axis->buckets; i++) {
        if (values[i] > 0)
            sm_chart_add_bar(&lane->chart, trace, axis->start + (int64_t)i * axis->width,
                             axis->width, values[i]);
    }
}
