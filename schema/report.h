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

/* The page names this as its generator, within its first SM_REPORT_HEAD bytes. */
#define SM_REPORT_GENERATOR "stackmill"
#define SM_REPORT_HEAD 512

/* Within a recording's folder, where `record` keeps the one before. */
#define SM_PREVIOUS_FOLDER ".previous"

#endif
