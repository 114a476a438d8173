"""Results as JMH writes them with -rf json."""

import json
import statistics


def metric(forks, unit):
    score = statistics.mean(value for fork in forks for value in fork)
    return {"score": score, "scoreError": "NaN", "scoreUnit": unit, "rawData": forks}


def result(score, size=10, mode="avgt", unit="us/op", forks=3, allocated=None):
    """Forks lie 1% apart, and their iterations 0.2%."""
    raw = [[score * (1 + f / 100 + i / 500) for i in (-1, 0, 1)] for f in range(-1, forks - 1)]
    others = {"gc.alloc.rate.norm": metric([[allocated]] * forks, "B/op")} if allocated else {}
    return {
        "jmhVersion": "1.37",
        "benchmark": "shop.JoinBench.join",
        "mode": mode,
        "threads": 1,
        "forks": forks,
        "jvm": "/home/someone/jdk/bin/java",
        "jvmArgs": ["-Xmx1g", "-Dpassword=hunter2"],
        "jdkVersion": "21.0.2",
        "params": {"size": str(size)},
        "primaryMetric": metric(raw, unit),
        "secondaryMetrics": others,
    }


def write_results(path, *results):
    path.write_text(json.dumps(results, indent=4))
    return path
