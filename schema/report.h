/* The folder that `stackmill report` writes. */
#ifndef SM_SCHEMA_REPORT_H
#define SM_SCHEMA_REPORT_H

#define SM_REPORT_PAGE "index.html"
#define SM_REPORT_STYLE "report.css"
#define SM_REPORT_FLAME_GRAPH "flamegraph.svg"
#define SM_REPORT_PPROF "profile.pb.gz"
#define SM_REPORT_COLLAPSED "profile.collapsed"
#define SM_REPORT_JSON "summary.json"
#define SM_REPORT_MARKDOWN "summary.md"
#define SM_REPORT_RUNS "runs.json"       /* this build, run by run */
#define SM_REPORT_HISTORY "history.json" /* the builds before it */
#define SM_REPORT_TREND "trend.html"

/* Those two JSON files hold builds as in model/results/history.h:
 *
 *     {"stackmill_history": 1, "earlier": false, "names": ["shop.Main.main"],
 *      "builds": [{"number": 17, "label": "b17", "filters": null, "jdk": "21.0.2", "figures": [
 *        {"kind": "metric", "name": "cpu", "unit": "nanoseconds", "runs": [6.1e9, 6.3e9],
 *         "events": 620, "unlisted": 0.1, "methods": "0 0 981000 979000", "boxes": "0 0 0"}]}]}
 *
 * In `methods`, each has a place in `names`, its own share, and its share with callees in each run.
 * In `boxes`, each has a place in `names`, a depth and its own share. Those shares are millionths.
 * Both are texts, as reading thousands of JSON numbers would be most of a trend's time. */
#define SM_HISTORY_MARK "stackmill_history"
#define SM_HISTORY_PERCENT 10000.0

/* The page names this as its generator, within its first SM_REPORT_HEAD bytes. */
#define SM_REPORT_GENERATOR "stackmill"
#define SM_REPORT_HEAD 512

/* Within a recording's folder, where `record` keeps the one before. */
#define SM_PREVIOUS_FOLDER ".previous"

#endif
