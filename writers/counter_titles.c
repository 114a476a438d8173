#include "writers/counter_titles.h"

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
    {"cpu_process", "JVM CPU"},
    {"cpu_system", "Machine CPU"},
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
    {"S0C", "Survivor 0 size"},
    {"S1C", "Survivor 1 size"},
    {"S0U", "Survivor 0 used"},
    {"S1U", "Survivor 1 used"},
    {"S0", "Survivor 0 used"},
    {"S1", "Survivor 1 used"},
    {"MC", "Metaspace size"},
    {"CCSC", "Class space size"},
    {"CCSU", "Class space used"},
    {"CCS", "Class space used"},
    {"PC", "Permanent generation size"},
    {"PU", "Permanent generation used"},
    {"P", "Permanent generation used"},
    {"NGC", "Young generation size"},
    {"NGCMN", "Young generation, least size"},
    {"NGCMX", "Young generation, greatest size"},
    {"OGC", "Old generation size"},
    {"OGCMN", "Old generation, least size"},
    {"OGCMX", "Old generation, greatest size"},
    {"MCMN", "Metaspace, least size"},
    {"MCMX", "Metaspace, greatest size"},
    {"CCSMN", "Class space, least size"},
    {"CCSMX", "Class space, greatest size"},
    {"PGC", "Permanent generation size"},
    {"PGCMN", "Permanent generation, least size"},
    {"PGCMX", "Permanent generation, greatest size"},
    {"S0CMX", "Survivor 0, greatest size"},
    {"S1CMX", "Survivor 1, greatest size"},
    {"ECMX", "Eden, greatest size"},
    {"DSS", "Desired survivor size"},
    {"TT", "Tenuring threshold"},
    {"MTT", "Greatest tenuring threshold"},
};

const char *sm_counter_title(const sm_counter *counter)
{
    for (size_t i = 0; i < SM_COUNT_OF(telling); i++) {
        if (strcmp(counter->key, telling[i].key) == 0)
            return telling[i].meaning;
    }
    return NULL;
}

sm_ids sm_rank_counters(const sm_counters *counters)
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
