/* The HTML report while it is being written, and the parts that write it.
 *
 * The page is a document (writers/document/document.h) of the summary's sections and a few of its
 * own, with pictures placed by their headings' ids. It is complete without script and style sheet.
 */
#ifndef SM_WRITERS_REPORT_PAGE_H
#define SM_WRITERS_REPORT_PAGE_H

#include "model/view/reduced.h"
#include "render/chart.h"
#include "writers/counter_titles.h"
#include "writers/document/document.h"
#include "writers/json.h"
#include "writers/markup.h"
#include "writers/writer.h"

/* Buckets whose samples an input gives only as one sum. */
typedef struct sm_page_step {
    uint32_t timeline, first, end;
} sm_page_step;

typedef SM_ARRAY(sm_page_step) sm_page_steps;

/* A metric that the page offers. */
typedef struct sm_page_metric {
    sm_digest digest;
    sm_reduced reduced;
    sm_page_steps steps;
    struct sm_page_metric *with_idle; /* its own; NULL unless `digest` hides idle threads */
} sm_page_metric;

/* One chart with its caption. The texts are borrowed. */
typedef struct sm_lane {
    const char *title;
    const char *note;
    const char *thread; /* that a click on the title chooses; may be NULL */
    bool is_code;       /* the title is a name from an input */
    bool stands_alone;  /* though a strip, it is no part of the lane above it */
    bool is_folded;     /* shown only on request */
    const char *suffix; /* of each value, such as "/s"; may be NULL */
    sm_chart chart;
} sm_lane;

/* What is drawn of one of the profile's timelines. */
typedef struct sm_track {
    uint32_t timeline;
    sm_axis axis;
    SM_ARRAY(sm_lane) lanes;
    size_t steady_counters; /* not drawn, as they never change */
    size_t unshown_counters;
} sm_track;

typedef struct sm_page {
    const sm_job *job;
    const sm_profile *profile;
    sm_markup *markup;
    SM_ARRAY(sm_page_metric) metrics; /* the default first, but empty ones last */
    SM_ARRAY(sm_track) tracks;        /* none is without lanes */
    sm_ids stalls;                    /* the ranks of those that the filters keep */
    size_t unshown_tracks, unoffered_metrics;
    json_t *data;       /* for the script */
    bool merges_pauses; /* the script gets them summed by time bucket */
    sm_document document;
    sm_arena arena;
    /* The first failure to draw. Writing goes on, and the caller discards the output. */
    sm_status status;
    sm_error *err;
} sm_page;

/* Colours that keep their contrast on a light page and on a dark one. */
enum {
    SM_BLUE = 0x3F7FDB,
    SM_GREY = 0x8C95A3,
    SM_ORANGE = 0xD97A0B,
    SM_RED = 0xDB3B57,
    SM_GREEN = 0x14957F,
    SM_PURPLE = 0x8D63E0,
    SM_CYAN = 0x2290B5
};

static inline const sm_metric *sm_page_metric_of(const sm_page_metric *offered)
{
    return offered->digest.view.metric;
}

static inline bool sm_page_metric_is_empty(const sm_page_metric *offered)
{
    return offered->digest.view.nodes.count <= 1;
}

static inline bool sm_page_compares(const sm_page *page)
{
    return page->metrics.count > 0 &&
           sm_can_diff(page->profile, &page->job->baseline, page->job->query.metric);
}

/* page.c. Without a `title`, the page is named after its inputs. */
void sm_page_write_head(sm_page *page, const char *title, bool links_style);
void sm_page_write_navigation(sm_page *page);

/* metrics.c: fills `metrics`. */
sm_status sm_page_choose_metrics(sm_page *page, sm_error *err);
void sm_page_metric_free(sm_page_metric *offered);
/* steps.c: in the order of time. The caller releases them. */
sm_page_steps sm_page_find_steps(const sm_profile *profile, uint32_t metric);
/* data.c: fills `data`. */
void sm_page_gather_data(sm_page *page);
/* packing.c: the table of a metric that is already reduced, and about how many bytes it takes. */
json_t *sm_page_pack_metric(const sm_page_metric *offered, size_t *size);
/* Adds a number to a text that unpack() in data.js reads. */
void sm_pack(sm_buffer *out, uint64_t value);
/* pauses.c: the GC pauses for the script, or null. */
json_t *sm_page_pauses(sm_page *page);
void sm_page_write_pause_histogram(sm_page *page);

/* outline.c: fills `document`. */
sm_status sm_page_outline(sm_page *page, sm_error *err);
/* figures.c */
void sm_page_describe_key_figures(sm_page *page);

/* totals.c */
void sm_page_describe_totals(sm_page *page);

/* titles.c: "CPU", "Allocation" */
const char *sm_page_metric_title(const sm_metric *metric);

/* lanes/tracks.c: fills `tracks`. */
void sm_page_plan_tracks(sm_page *page);
/* timeline.c */
void sm_page_write_timeline(sm_page *page);
/* A chart that stretches to the page's width. `times` may be NULL. It leaves the <svg> open. */
void sm_page_open_chart(sm_page *page, const sm_chart *chart, const sm_ticks *times,
                        const char *description);
/* A label in an open chart. `share` is of the width. */
void sm_page_chart_label(sm_page *page, double share, double y, const char *class_name,
                         const char *text);

/* flames.c */
void sm_page_write_flame_graph(sm_page *page);
void sm_page_write_difference(sm_page *page);

/* blocks.c: writes `document`. `illustrate` is called after the figures and paragraphs that follow
 * each heading. */
void sm_page_write_document(sm_page *page, void (*illustrate)(sm_page *page, const char *id));
/* tables.c */
void sm_page_write_table(sm_page *page, const sm_block *table);

/* elements.c. A `class_name` may be NULL. */
void sm_page_open(sm_page *page, const char *element, const char *class_name);
/* Opens a <details> that reads such as "3 more rows", for the noun "more row". */
void sm_page_open_rest(sm_page *page, size_t count, const char *noun);
/* Closes an element, and ends the line. */
void sm_page_close_line(sm_page *page);
void sm_page_element(sm_page *page, const char *element, const char *class_name, const char *text);
/* Text in which no line breaks within a flag such as -Xmx or --top. */
void sm_page_write_text(sm_page *page, const char *text);
void sm_page_link(sm_page *page, const char *id, const char *text);
void sm_page_write_json(sm_page *page, const char *id, sm_bytes json);

#endif
