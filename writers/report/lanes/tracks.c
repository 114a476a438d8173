/* What the timeline shows: a track for each timeline, with a lane for each thing that varies. */
#include "writers/report/lanes/lane.h"

enum { FEW_LANES = 5, TRACKS_SHOWN = 6 };

/* From the top down. */
static void (*const lane_kinds[])(sm_page *page, sm_track *track) = {
    sm_add_sample_lanes,
    sm_add_stall_lanes,
    sm_add_gc_lanes,
    sm_add_counter_lanes,
};

static void plan_track(sm_page *page, sm_track *track)
{
    for (size_t i = 0; i < SM_COUNT_OF(lane_kinds); i++)
        lane_kinds[i](page, track);
    /* A few lanes may take the room that many would. */
    size_t shown = 0;
    while (shown < track->lanes.count && !track->lanes.items[shown].is_folded)
        shown++;
    for (size_t i = 0; i < shown && shown <= FEW_LANES && page->tracks.count == 0; i++)
        track->lanes.items[i].chart.height *= track->lanes.items[i].chart.top > 0 ? 1 : 1.5;
}

void sm_page_plan_tracks(sm_page *page)
{
    const sm_profile *profile = page->profile;
    for (uint32_t i = 0; i < profile->timelines.count; i++) {
        const sm_timeline *timeline = &profile->timelines.items[i];
        sm_range kept = sm_timeline_clip(timeline, (sm_range){0, timeline->length});
        if (sm_range_length(kept) == 0)
            continue;
        if (page->tracks.count == TRACKS_SHOWN) {
            page->unshown_tracks++;
            continue;
        }
        kept.last -= kept.last == timeline->to; /* which is not kept itself */
        const int64_t width = profile->cells.widths.items[i];
        const int64_t first = kept.first / width;
        sm_track track = {i,
                          .axis = {first * width, width, (size_t)(kept.last / width - first + 1)}};
        plan_track(page, &track);
        if (track.lanes.count > 0)
            SM_PUSH(&page->tracks, track);
        else
            SM_RELEASE(&track.lanes);
    }
}
