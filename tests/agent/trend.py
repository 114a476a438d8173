"""Tells a quantity that keeps growing from one that only swings."""

import statistics
from itertools import combinations

WINDOWS = 8


def floors(readings: list[int]) -> list[int]:
    """The lowest reading of each window."""
    if len(readings) < WINDOWS:
        raise ValueError(f"a trend needs {WINDOWS} readings")
    edges = [len(readings) * i // WINDOWS for i in range(WINDOWS + 1)]
    return [min(readings[start:end]) for start, end in zip(edges, edges[1:])]


def growth(readings: list[int]) -> float:
    """How far the floor of evenly spaced readings rose from the first to the last.

    What a JVM takes for a while, as its compilers do, does not lift the lowest reading of a window;
    a leak does. The median of the slopes between those (Theil-Sen) passes over a window or two in
    which the floor was never reached.
    """
    lows = floors(readings)
    pairs = combinations(range(WINDOWS), 2)
    return WINDOWS * statistics.median((lows[j] - lows[i]) / (j - i) for i, j in pairs)
