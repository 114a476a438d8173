"""The report in browsers: from a file, without scripts, and as Jenkins serves it."""

import base64
import random
import shlex
import shutil
import subprocess
from collections import Counter

import pytest
from hpl_log import Log
from report_inputs import HOSTILE, gc_log, write_run
from report_page import click, drag, find, methods, number, retype, show, texts, weights

webdriver = pytest.importorskip("selenium.webdriver")
Keys = webdriver.Keys
pytestmark = pytest.mark.release_only


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return write_run(tmp_path_factory.mktemp("report") / "run")


@pytest.fixture(scope="module")
def page(stackmill, run):
    stackmill("convert", run, "-o", run.parent / "page.html")
    return (run.parent / "page.html").as_uri()


def assert_window_equals_the_command_line(browser, stackmill, *arguments):
    flags = shlex.split(texts(browser, "#window-flags")[0])
    summary = stackmill.summary(*arguments, *flags, "--top", "all")
    cpu = summary["metrics"]["cpu"]
    assert texts(browser, "#flame-graph .flame-boxes title")[0].startswith(
        f"all ({cpu['total']:,} "
    )
    expected = {row["name"]: (row["self"], row["total"]) for row in cpu["top"]}
    shown = methods(browser)
    assert shown and shown == {name: expected[name] for name in shown}
    if "gc" in summary:
        figures = dict(zip(texts(browser, "#gc-window dt"), texts(browser, "#gc-window dd b")))
        assert number(figures["Pauses"]) == summary["gc"]["pause_count"] > 0
        for label, key in [
            ("Total", "pause_total_ms"),
            ("Longest", "pause_max_ms"),
            ("Median", "pause_p50_ms"),
            ("99th percentile", "pause_p99_ms"),
            ("Throughput", "throughput_percent"),
        ]:
            value = float(figures[label].rstrip(" ms%")) * (
                1000 if figures[label][-2:] == " s" else 1
            )
            assert value == pytest.approx(summary["gc"][key], rel=0.005), label


@pytest.mark.parametrize("start, end", [(0.002, 0.3), (0.62, 0.41), (0.7, 1.02)])
def test_a_dragged_window_equals_from_and_to(browser, stackmill, run, page, start, end):
    browser.get(page)
    drag(browser, start, end)
    bounds = [float(flag[:-1]) for flag in texts(browser, "#window-flags")[0].split()[1::2]]
    assert bounds == pytest.approx(sorted([12.1 * start, 12.1 * min(end, 1)]), abs=0.15)
    assert_window_equals_the_command_line(browser, stackmill, run)


def test_a_window_of_a_real_run_equals_from_and_to(browser, stackmill, corpus, tmp_path):
    show(browser, stackmill, tmp_path, corpus / "run")
    drag(browser, 0.45, 0.65)
    assert_window_equals_the_command_line(browser, stackmill, corpus / "run")


def test_a_window_stays_within_the_bounds_of_its_report(browser, stackmill, run, tmp_path):
    show(browser, stackmill, tmp_path, run, "--from", "2.013s", "--to", "9s")
    drag(browser, -0.005, 0.5)
    assert texts(browser, "#window-flags")[0].startswith("--from 2.013s --to 5.5")
    assert_window_equals_the_command_line(browser, stackmill, run)


def test_a_window_cuts_untied_clocks_as_the_command_line_does(browser, stackmill, run, tmp_path):
    (tmp_path / "gc.log").write_text(gc_log([(i / 2, 5 + i) for i in range(1, 30)], dated=False))
    inputs = [run / "profile.hpl", tmp_path / "gc.log"]
    show(browser, stackmill, tmp_path, *inputs, fragment="#from=3s&to=8s")
    assert len(texts(browser, ".band:not([hidden])")) == 2
    assert_window_equals_the_command_line(browser, stackmill, *inputs)


def test_the_keyboard_chooses_a_window(browser, stackmill, run, page):
    browser.get(page)
    find(browser, ".overlay").send_keys(Keys.RIGHT, Keys.RIGHT, Keys.SHIFT, Keys.RIGHT)
    assert texts(browser, "#window-flags") == ["--from 0.3s --to 1.9s"]
    retype(find(browser, "#window-to"), "6.02", Keys.ENTER)
    assert texts(browser, "#window-flags") == ["--from 0.3s --to 6.1s"]
    assert_window_equals_the_command_line(browser, stackmill, run)
    find(browser, ".overlay").send_keys(Keys.ESCAPE)
    assert texts(browser, "#flame-graph .about") == ["CPU: 1,200 samples."]
    assert not find(browser, "#gc-window").is_displayed()


def test_a_link_reproduces_the_view(browser, stackmill, run, page):
    browser.get(page)
    drag(browser, 0.2, 0.8)
    click(browser, find(browser, ".lane[data-thread='pool-1'] button"))
    assert_window_equals_the_command_line(browser, stackmill, run)
    click(browser, find(browser, "#flame-graph [type=checkbox]"))
    find(browser, "#flame-graph [type=search]").send_keys("C12")
    find(browser, "#flame-graph .flame").send_keys(Keys.DOWN, Keys.DOWN, Keys.ENTER)
    find(browser, "#methods [type=search]").send_keys("APP m10")
    click(browser, find(browser, "#methods th:nth-child(3) button"))
    click(browser, find(browser, "#methods .list tr:nth-child(2) button"))
    find(browser, "nav a[href='#gc']").click()
    parts = "#flame-graph .flame-boxes, .flame-reset, .flame-matched, #methods, #gc-window"
    before, address = texts(browser, parts), browser.current_url
    assert len(before) == 5 and set(methods(browser)) == {"app.C1.m10", "app.C12.m10"}
    browser.get("about:blank")
    browser.get(address)
    assert texts(browser, parts) == before
    assert 0 < browser.execute_script("return gc.getBoundingClientRect().top") < 200


@pytest.mark.parametrize(
    "fragment",
    ["#from=9s&to=2s", "#from=x&to=1e99&clock=7&zoom=9.x&metric=no&search=(&sort=%", "#%"],
)
def test_a_spoilt_link_shows_the_whole_run(browser, page, fragment):
    browser.get(page + fragment)
    assert texts(browser, "#flame-graph .about")[0].startswith("CPU: 1,200 samples")


def test_another_metric_is_cut_too(browser, stackmill, run, page):
    browser.get(page + "#metric=gc_pause&from=1s&to=4s")
    total = stackmill.summary(run, "--from", "1s", "--to", "4s")["metrics"]["gc_pause"]["total"]
    assert texts(browser, "#flame-graph .flame-boxes title")[0].startswith(f"all ({total:,} ")


def test_a_method_shows_its_callers_callees_and_lines(browser, stackmill, tmp_path):
    log = Log().add("a.A.one:1;a.M.walk:10", count=5).add("a.A.two:2;a.M.walk:12", count=3)
    log.add("a.A.one:1;a.M.walk:11;a.M.walk:11;a.M.walk:13;a.L.leaf:7", at=1, count=2)
    show(browser, stackmill, tmp_path, log.save(tmp_path / "in.hpl"), fragment="#method=a.M.walk")
    assert methods(browser)["a.M.walk"] == (8, 10)
    assert weights(browser, "Callers") == {"a.A.one": 7, "a.A.two": 3, "a.M.walk": 2}
    assert weights(browser, "Callees") == {"a.L.leaf": 2, "a.M.walk": 2}
    assert weights(browser, "Hot lines") == {"Source.java:10": 5, "Source.java:12": 3}
    find(browser, ".detail [data-list=Callers] button").send_keys(Keys.ENTER)
    assert weights(browser, "Callees") == {"a.M.walk": 7}


def figure_holds(text, truth):
    return number(text[2:]) <= truth if text.startswith("≥ ") else number(text) == truth


def test_where_paths_are_merged_a_figure_is_exact_or_a_marked_bound(browser, stackmill, tmp_path):
    """`deep` lies only within merged frames, and `hot` never does."""
    rng = random.Random(1)
    log, stacks = Log(), []
    for i in range(9000):
        stack = [f"a.C.m{rng.randrange(12)}" for _ in range(24)]
        stack[20] = "a.C.deep"
        stacks.append(["a.C.main", *stack] if i % 10 else ["a.C.main", "a.C.hot"])
        log.add(";".join(stacks[-1]), at=i / 100)
    show(browser, stackmill, tmp_path, log.save(tmp_path / "in.hpl"), "--top", "20")
    assert "replaced by [merged]" in texts(browser, "#merged")[0]
    page = (tmp_path / "page.html").as_uri()
    for window, in_view in ("", stacks), ("from=10s&to=50s&", stacks[1000:5000]):
        totals = Counter(name for stack in in_view for name in set(stack))
        selves = Counter(stack[-1] for stack in in_view)
        calls = Counter(pair for stack in in_view for pair in set(zip(stack, stack[1:])))
        for method in "a.C.m3", "a.C.hot", "a.C.deep":
            browser.get(f"{page}#{window}method={method}")
            for title, order in ("Callers", -1), ("Callees", 1):
                cells = texts(browser, f".detail [data-list='{title}'] td")
                for text, name in zip(cells[::3], cells[2::3]):
                    assert name == "[merged]" or figure_holds(text, calls[(method, name)[::order]])
            detail = texts(browser, ".detail")[0]
            assert ("≥" in detail or "within [merged]" in detail) == (method != "a.C.hot")
        assert ("total ≥ 0 samples and at most 3,600" in detail) == bool(window)
        cells = texts(browser, "#methods .list td")
        rows = {name: row for name, *row in zip(cells[4::5], cells[::5], cells[2::5])}
        assert set(rows) == {*totals, "[merged]"}
        for name, total in totals.items():
            assert rows[name][0] == f"{selves[name]:,}" and figure_holds(rows[name][1], total)
            assert ("≥" in rows[name][1]) == (bool(window) and name not in ("a.C.main", "a.C.hot"))


def test_merged_frames_pass_for_no_method_caller_or_owner(browser, stackmill, tmp_path):
    rng = random.Random(1)
    lines = ["run;app.X.work 1000", "run;java.util.Map.merge 100", "run;app.A.a;app.B.b 50"]
    for _ in range(8000):
        middle = ";".join(f"java.util.L.f{rng.randrange(400)}" for _ in range(19))
        lines.append(f"run;{middle};app.X.work;java.util.Map.get 2")
    for i in range(300):
        lines += [f"run;app.P.p{i}{rest}" for rest in (" 10", ";app.A.a 1", ";app.A.a;app.B.b 1")]
    (tmp_path / "in.txt").write_text("java.lang.Thread." + "\njava.lang.Thread.".join(lines))
    show(browser, stackmill, tmp_path, tmp_path / "in.txt", fragment="#method=app.A.a&search=merge")
    assert "(100 samples), and up to" in texts(browser, ".flame-matched")[0]
    assert texts(browser, ".detail [data-list=Callees] td")[3::2][:2] == ["≥ 50", "app.B.b"]
    browser.get((tmp_path / "page.html").as_uri() + "#reverse=1&fold=1")
    assert not any("Map.get" in title for title in texts(browser, ".flame-boxes title"))


def test_windows_over_few_stacks_equal_from_and_to(browser, stackmill, tmp_path):
    rng = random.Random(2)
    log = Log()
    for i in range(2000):
        log.add(";".join(f"a.C.m{rng.randrange(3)}" for _ in range(3)), at=i / 20)
    show(browser, stackmill, tmp_path, log.save(tmp_path / "in.hpl"))
    for start, end in (0, 99), (13, 71), (40, 42):
        browser.get((tmp_path / "page.html").as_uri() + f"#from={start}s&to={end}s")
        assert_window_equals_the_command_line(browser, stackmill, tmp_path / "in.hpl")


@pytest.mark.parametrize("is_printed", [False, True])
@pytest.mark.chromium_only
def test_folded_rows_are_painted_when_needed(browser, stackmill, tmp_path, is_printed):
    log = Log().add(";".join(f"a.C.m{i}" for i in range(60)))
    show(browser, stackmill, tmp_path, log.save(tmp_path / "in.hpl"))
    assert 20 < len(texts(browser, ".flame-boxes text")) < 40
    if is_printed:
        browser.execute_cdp_cmd("Page.printToPDF", {})
    else:
        click(browser, find(browser, "#flame-graph .more"))
    assert len(texts(browser, ".flame-boxes text")) == 61


def test_libraries_fold_in_the_flame_graph(browser, stackmill, tmp_path):
    log = Log().add("shop.Cart.add;java.util.HashMap.get").add("shop.Cart.add;io.netty.Pool.take")
    path = log.save(tmp_path / "in.hpl")
    show(browser, stackmill, tmp_path, path)
    assert len(texts(browser, ".flame-boxes text")) == 4
    click(browser, find(browser, "#fold-libraries"))
    browser.refresh()
    assert texts(browser, ".flame-boxes text") == ["all", "shop.Cart.add"]
    show(browser, stackmill, tmp_path, path, "--fold-libraries")
    assert methods(browser) == {"shop.Cart.add": (2, 2)}
    box = find(browser, "#fold-libraries")
    assert box.is_selected() and not box.is_enabled()


def test_a_native_library_is_no_package_and_highlighting_moves_focus(browser, stackmill, tmp_path):
    (tmp_path / "in.txt").write_text("a.B.main;libc.so.6.memcpy 3\n")
    show(browser, stackmill, tmp_path, tmp_path / "in.txt")
    assert texts(browser, ".detail h3 .qualified span") == ["", "libc.so.6", ".memcpy"]
    click(browser, browser.find_element("xpath", "//button[starts-with(., 'Highlight')]"))
    assert browser.switch_to.active_element == find(browser, "#flame-graph [type=search]")


def test_many_pauses_are_summed_by_bucket(browser, stackmill, tmp_path):
    (tmp_path / "gc.log").write_text(gc_log([(i / 100, 1 + i % 3) for i in range(1, 61_000)]))
    show(browser, stackmill, tmp_path, tmp_path / "gc.log", fragment="#from=100s&to=200s")
    assert texts(browser, "#gc-window dd b") == ["10,000", "20.0 s", "3.00 ms", "80.0%"]
    assert "Not every GC pause" in texts(browser, "#merged")[0]


def test_a_mean_is_never_the_longest_pause(browser, stackmill, data, tmp_path):
    for window, longest, listed in (("7.5s&to=99s", "unknown", 0), ("0s&to=7.5s", "40.0 ms", 1)):
        browser.get("about:blank")
        show(browser, stackmill, tmp_path, data / "gc/j9-metronome.xml", fragment="#from=" + window)
        figures = dict(zip(texts(browser, "#gc-window dt"), texts(browser, "#gc-window dd b")))
        assert figures["Longest"] == longest and "Median" not in figures
        cells = texts(browser, "#gc-window td")
        assert cells[5] == longest and len(cells) == 6 + 4 * listed


def test_the_differential_graph_zooms(browser, stackmill, run, tmp_path):
    show(browser, stackmill, tmp_path, run, "--baseline", write_run(tmp_path / "old", seed=2))
    find(browser, "#difference .flame").send_keys(Keys.DOWN, Keys.DOWN, Keys.ENTER)
    assert "diff=" in browser.current_url and texts(browser, "#difference .flame-reset")


def test_names_stay_text(browser, stackmill, tmp_path):
    log = Log()
    for i, name in enumerate(HOSTILE):
        log.add("a.B.run", name, at=i)
    (tmp_path / "in.collapsed").write_text(
        "".join(f"main;{n.replace(';', '')} 1\n" for n in HOSTILE)
    )
    show(browser, stackmill, tmp_path, log.save(tmp_path / "in.hpl"), tmp_path / "in.collapsed")
    assert set(HOSTILE) < set(texts(browser, "#choose-thread option"))
    click(browser, find(browser, "#threads button.link"))
    assert any(name in texts(browser, "#flame-graph .about")[0] for name in HOSTILE)
    find(browser, "#choose-metric").send_keys("Samples")
    assert set(methods(browser)) == {name.replace(";", "") for name in ["main", *HOSTILE]}
    assert browser.execute_script("return [window.hit, document.images.length]") == [None, 0]


def assert_readable(browser):
    for selector in [
        "#overview dd",
        ".findings li",
        "#timeline .chart path",
        "#flame-graph .flame-boxes text",
        "#methods td",
        "#gc td",
        "#counters td",
        "#threads td",
        "#inputs td",
    ]:
        assert find(browser, selector).is_displayed(), selector
    assert "FlameGraph" not in find(browser, "body").text


def test_the_single_file_asks_for_nothing(browser, page):
    browser.get(page)
    assert_readable(browser)
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def test_it_reads_without_script_or_style(scriptless_browser, stackmill, run, tmp_path):
    stackmill("report", run, "-o", tmp_path)
    (tmp_path / "report.css").write_text("")
    scriptless_browser.get((tmp_path / "index.html").as_uri())
    assert_readable(scriptless_browser)
    assert not scriptless_browser.find_elements("css selector", "button, input, select")


def test_the_folder_is_styled_in_jenkins_and_live_elsewhere(
    browser, jenkins, stackmill, run, tmp_path
):
    stackmill("report", run, "-o", tmp_path)
    browser.get(jenkins + "index.html")
    assert_readable(browser)
    assert find(browser, "nav").value_of_css_property("position") == "sticky"
    assert browser.get_log("browser") == []
    asked = browser.execute_script(
        "return performance.getEntriesByType('resource').map((e) => e.name)"
    )
    assert set(asked) - {jenkins + "favicon.ico"} == {jenkins + "report.css"}
    browser.get((tmp_path / "index.html").as_uri())
    assert find(browser, "#window-from").is_displayed()


@pytest.mark.parametrize("name", ["", "gc.log", "jstat.txt"])
@pytest.mark.chromium_only
def test_nothing_sticks_out_of_a_narrow_screen(browser, stackmill, run, tmp_path, name):
    metrics = {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    try:
        show(browser, stackmill, tmp_path, run / name, fragment="#from=1s&to=5s")
        assert browser.execute_script("return document.documentElement.scrollWidth") <= 360
    finally:
        browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def luminance(colour):
    channels = [int(part) / 255 for part in colour[4:-1].split(",")]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


TEXT_COLOURS = """
const pairs = new Set();
for (const element of document.querySelectorAll('body :not(script, :disabled, .flame *)')) {
    if (![...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim())) continue;
    let ground = element;
    while (getComputedStyle(ground).backgroundColor.startsWith('rgba')) ground = ground.parentNode;
    pairs.add(getComputedStyle(element).color + '/' + getComputedStyle(ground).backgroundColor);
}
return [...pairs].map((pair) => pair.split('/'));
"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.chromium_only
def test_text_has_the_contrast_that_wcag_asks(browser, page, scheme):
    features = [{"name": "prefers-color-scheme", "value": scheme}]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
    try:
        browser.get(page + "#from=1s&to=5s")
        pairs = [(luminance(a), luminance(b)) for a, b in browser.execute_script(TEXT_COLOURS)]
    finally:
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})
    assert len(pairs) > 3 and all((ink > ground) == (scheme == "dark") for ink, ground in pairs)
    assert min((max(pair) + 0.05) / (min(pair) + 0.05) for pair in pairs) >= 4.5


@pytest.mark.chromium_only
def test_it_prints_without_its_controls(browser, page, tmp_path):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
    browser.get(page)
    pdf = base64.b64decode(browser.execute_cdp_cmd("Page.printToPDF", {})["data"])
    text = subprocess.run(["pdftotext", "-", "-"], input=pdf, capture_output=True).stdout.decode()
    assert all(word in text for word in ["What matters", "Allocation rate", "Hot lines", "gc.log"])
    assert "Whole run" not in text
