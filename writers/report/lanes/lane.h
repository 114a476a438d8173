/* The kinds of lane on the timeline, and what they build their lanes with. */
#ifndef SM_WRITERS_REPORT_LANES_LANE_H
#define SM_WRITERS_REPORT_LANES_LANE_H

#include "writers/report/page.h"

/* Heights in pixels. */
enum { SM_LANE_TALL = 84, SM_LANE_USUAL = 56, SM_LANE_STRIP = 18 };

/* Each adds the lanes of its kind that have something to show on the track. */
void sm_add_sample_lanes(sm_page *page, sm_track *track);
void sm_add_stall_lanes(sm_page *page, sm_track *track);
void sm_add_gc_lanes(sm_page *page, sm_track *track);
void sm_add_counter_lanes(sm_page *page, sm_track *track);

/* The result lasts until the next lane is added. */
sm_lane *sm_track_add_lane(sm_track *track, const char *title, double height, sm_quantity quantity);
/* Notes the highest value of the newest lane after `word`, unless that is NULL. Drops the lane and
 * returns false if it has none above 0. */
bool sm_track_end_lane(sm_page *page, sm_track *track, const char *word);
void sm_track_drop_lane(sm_track *track);
/* Adds a trace with a bar for each of the axis's buckets. */
void sm_lane_add_buckets(sm_lane *lane, const char *label, sm_colour colour, const double *values);

#endif
