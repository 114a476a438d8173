"""The report of a diverse 1 GB log: its size, and how soon Chromium shows and redraws it."""

import statistics
import sys
import tempfile

from hpl import grown
from measure import ROOT, STACKMILL, WORK, report, run_once

# Each waits for the frame after the work, so style, layout and painting count too.
AFTER_PAINTING = "requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));"
LOAD = f"const [done, start] = [arguments[0], 0]; {AFTER_PAINTING}"
REDRAW = f"""
const [fragment, done] = arguments;
document.getElementById('flame-graph').scrollIntoView();
history.replaceState(null, '', fragment);
const start = performance.now();
dispatchEvent(new HashChangeEvent('hashchange'));
{AFTER_PAINTING}
"""


def time_page(browser, page):
    loads = []
    for _ in range(3):
        browser.get("about:blank")
        browser.get(page.as_uri())
        loads.append(browser.execute_async_script(LOAD))
    load = statistics.median(loads)
    met = [report("report, usable after", f"{load:.0f} ms", "2000 ms", load <= 2000)]
    end = float(browser.find_element("id", "window-to").get_attribute("max"))
    for work, more in ("a window", ""), ("a reversed window", "&reverse=1"):
        fragments = [f"#from={end * i / 50}s&to={end * (1 - i / 30)}s{more}" for i in range(1, 12)]
        times = [browser.execute_async_script(REDRAW, fragment) for fragment in fragments]
        median = statistics.median(times)
        measured = f"{median:.0f} ms (slowest {max(times):.0f} ms)"
        met.append(report(f"report, redrawing {work}", measured, "100 ms", median <= 100))
    return all(met)


def run():
    log = grown("diverse-1000.hpl", 1000, "--diverse")
    if not log:
        return report("report", "skipped: there is no ../shared")
    page = WORK / "report.html"
    timing = run_once([STACKMILL, "convert", log, "-o", page])
    size = page.stat().st_size / 1e6
    measured = f"{size:.1f} MB, written in {timing.seconds:.1f} s with {timing.megabytes:.0f} MB"
    is_small = report("report of hpl.py grow --diverse, 1 GB", measured, "10 MB", size < 10)
    sys.path.insert(0, str(ROOT / "tests/browser"))
    try:
        import pytest
        from conftest import start_chromium
    except ImportError:
        return report("report in Chromium", "skipped: run ./dev test once to get it") and is_small
    with tempfile.TemporaryDirectory() as profile:
        try:
            browser = start_chromium(profile)
        except pytest.skip.Exception as reason:
            return report("report in Chromium", f"skipped: {reason}") and is_small
        try:
            return time_page(browser, page) and is_small
        finally:
            browser.quit()
