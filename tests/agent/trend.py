"""Tells a quantity that keeps growing from one that only swings."""

import statistics
from itertools import combinations

WINDOWS = 8


def growth(readings: list[int]) -> float:
    """How far the floor of evenly spaced readings rose from the first to the last.

    What a JVM takes for a while, as its compilers do, does not lift the lowest reading of a window;
    a leak does. The median of the slopes between those (Theil-Sen) passes over a window or two in
    which the floor was never reached.
    """
    if len(readings) < WINDOWS:
        raise ValueError(f"a trend needs {WINDOWS} readings")
    edges = [len(readings) * i // WINDOWS for i in range(WINDOWS + 1)]
    floors = [min(readings[start:end]) for start, end in zip(edges, edges[1:])]
    pairs = combinations(range(WINDOWS), 2)
    return WINDOWS * statistics.median((floors[j] - floors[i]) / (j - i) for i, j in pairs)
