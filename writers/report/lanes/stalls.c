/* A lane for each of the threads that stalled longest. */
#include "writers/report/lanes/lane.h"

enum { STALL_LANES = 8 };

void sm_add_stall_lanes(sm_page *page, sm_track *track)
{
    const sm_profile *profile = page->profile;
    const size_t first = track->lanes.count;
    uint32_t threads[STALL_LANES] = {0};
    for (size_t i = 0; i < page->stalls.count; i++) {
        const sm_span *stall = sm_stall_at(profile, page->stalls.items[i]);
        const uint32_t thread = stall->thread;
        size_t at = 0;
        while (first + at < track->lanes.count && threads[at] != thread)
            at++;
        if (profile->clocks.items[stall->clock].timeline != track->timeline || at == STALL_LANES)
            continue;
        if (first + at == track->lanes.count) {
            threads[at] = thread;
            sm_buffer name = {0};
            sm_buffer_add_text(&name, "Stall: ");
            sm_add_span_thread(&name, profile, stall);
            sm_lane *lane =
                sm_track_add_lane(track, sm_arena_copy(&page->arena, sm_buffer_bytes(&name)),
                                  SM_LANE_STRIP - 4, SM_QUANTITY_NANOS);
            sm_buffer_free(&name);
            lane->note =
                sm_arena_printf(&page->arena, "%s", sm_format_duration(stall->duration).text);
            lane->stands_alone = true;
            lane->chart.top = 1;
            sm_chart_add_trace(&lane->chart, NULL, SM_TRACE_SPIKES, SM_RED);
        }
        sm_chart_add_bar(&track->lanes.items[first + at].chart, 0,
                         sm_span_place(profile, stall, NULL), stall->duration,
                         (double)stall->duration);
    }
}
