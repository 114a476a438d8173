"""The soak's judgement of a leak, on made-up readings in MiB."""

import random

import pytest

from agent import trend

COUNT = 240
LIMIT = 32


def swinging(seed):
    """150 and some noise, with spells of up to 100 more that fill about half of the time."""
    rng = random.Random(seed)
    readings = []
    while len(readings) < COUNT:
        for level in (0, rng.uniform(50, 100)):
            readings += [150 + level + rng.uniform(0, 5) for _ in range(rng.randint(1, 25))]
    return readings[:COUNT]


def leaking(readings, total, start=0):
    return [x + total * max(i - start, 0) / (COUNT - start) for i, x in enumerate(readings)]


def test_a_swing_is_no_leak():
    series = [swinging(seed) for seed in range(200)]
    assert any(readings[-1] - readings[0] > LIMIT for readings in series)
    assert max(abs(trend.growth(readings)) for readings in series) < LIMIT / 4


def test_a_leak_shows_through_a_larger_swing():
    for seed in range(200):
        assert trend.growth(leaking(swinging(seed), 48)) == pytest.approx(48, abs=10)


def test_a_leak_that_starts_late_or_comes_in_steps():
    assert trend.growth(leaking(swinging(1), 100, start=COUNT // 2)) > LIMIT
    assert trend.growth([150 + 16 * (i // 50) for i in range(COUNT)]) > LIMIT


@pytest.mark.parametrize(
    "readings",
    [[150] * COUNT, [150] * 180 + [250] * 60, [50] * 40 + [150] * 200, range(COUNT, 0, -1)],
    ids=["flat", "a long spell at the end", "still warming up", "shrinking"],
)
def test_what_else_is_no_leak(readings):
    assert trend.growth(list(readings)) < LIMIT


def test_too_few_readings_are_no_verdict():
    with pytest.raises(ValueError):
        trend.growth([150, 250])
