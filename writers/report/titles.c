/* What the page calls metrics and counters, and which counters it shows first. */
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

/* The most telling counters of our agent, perf, spark, jstat and the JVM, in order. */
static const struct {
    const char *key;
    const char *meaning;
} telling[] = {
    {"cpu-time", "CPU time"},
    {"task-clock", "CPU time"},
    {"jvmUser", "JVM CPU, user"},
    {"machineTotal", "Machine CPU"},
    {"jvmSystem", "JVM CPU, system"},
    {"tps", "Ticks a second"},
    {"mspt_median", "Median tick"},
    {"mspt_max", "Longest tick"},
    {"rss", "Resident memory"},
    {"resident_size", "Resident memory"},
    {"instructions", NULL},
    {"cycles", NULL},
    {"OU", "Old generation used"},
    {"O", "Old generation used"},
    {"EU", "Eden used"},
    {"E", "Eden used"},
    {"GCT", "GC time"},
    {"YGC", "Young collections"},
    {"FGC", "Full collections"},
    {"CGC", "Concurrent GC pauses"},
    {"MU", "Metaspace used"},
    {"M", "Metaspace used"},
    {"OC", "Old generation size"},
    {"EC", "Eden size"},
    {"YGCT", "Young GC time"},
    {"FGCT", "Full GC time"},
    {"CGCT", "Concurrent GC pause time"},
    {"context-switches", NULL},
    {"page-faults", NULL},
    {"java.threads.live", "Live threads"},
    {"java.cls.loadedClasses", "Classes loaded"},
    {"sun.rt.safepoints", "Safepoints"},
    {"sun.ci.totalCompiles", "Compilations"},
};

const char *sm_page_counter_meaning(const sm_counter *counter)
{
    for (size_t i = 0; i < SM_COUNT_OF(telling); i++) {
        if (strcmp(counter->key, telling[i].key) == 0)
            return telling[i].meaning;
    }
    return NULL;
}

sm_ids sm_page_rank_counters(const sm_counters *counters)
{
    sm_ids ranked = {0};
    bool *is_ranked = SM_NEW(bool, counters->list.count);
    for (size_t i = 0; i < SM_COUNT_OF(telling); i++) {
        const sm_counter *counter = sm_counter_named(counters, telling[i].key);
        if (counter) {
            SM_PUSH(&ranked, (uint32_t)(counter - counters->list.items));
            is_ranked[SM_LAST(&ranked)] = true;
        }
    }
    for (uint32_t i = 0; i < counters->list.count; i++) {
        if (!is_ranked[i])
            SM_PUSH(&ranked, i);
    }
    free(is_ranked);
    return ranked;
}
