/* What the page calls metrics. */
#include "writers/report/page.h"

const char *sm_page_metric_title(const sm_metric *metric)
{
    static const char *const titles[][2] = {{"cpu", "CPU"},
                                            {"wall", "Wall clock"},
                                            {"samples", "Samples"},
                                            {"alloc", "Allocation"},
                                            {"lock", "Lock waits"},
                                            {"native", "Native code"},
                                            {"gc_pause", "GC pauses"},
                                            {"io", "I/O"},
                                            {"exceptions", "Exceptions"},
                                            {"errors", "Errors"},
                                            {"live", "Live objects"},
                                            {"nativemem", "Native allocation"},
                                            {"nativelock", "Native lock waits"},
                                            {"pinned", "Pinned virtual threads"}};
    for (size_t i = 0; i < SM_COUNT_OF(titles); i++) {
        if (strcmp(metric->key, titles[i][0]) == 0)
            return titles[i][1];
    }
    return metric->key;
}
