"""Choosing on the report: the command that it shows, typed ranges, links and the history."""

import re
import shlex

import pytest
from hpl_log import Log
from report_inputs import gc_log, write_run, write_wall
from report_page import click, drag, find, methods, retype, show, texts

webdriver = pytest.importorskip("selenium.webdriver")
waiting = pytest.importorskip("selenium.webdriver.support.wait")
Keys = webdriver.Keys
pytestmark = pytest.mark.release_only


@pytest.fixture(scope="module")
def page(stackmill, tmp_path_factory):
    folder = tmp_path_factory.mktemp("choices")
    stackmill("report", write_run(folder / "run"), "-o", folder / "report")
    return (folder / "report/index.html").as_uri()


def until(browser, test):
    waiting.WebDriverWait(browser, 30, 0.05).until(lambda _: test())


def flags(browser):
    return shlex.split(texts(browser, "#window-flags")[0])


def shown_total(browser):
    title = texts(browser, "#flame-graph .flame-boxes title")[0]
    return int(re.match(r"all \(([\d,]+)", title)[1].replace(",", ""))


def total(stackmill, metric, *arguments):
    return stackmill.summary(*arguments)["metrics"][metric]["total"]


def test_the_command_has_the_metric_and_the_thread(browser, stackmill, corpus, tmp_path):
    path = corpus / "jfr/jdk25.jfr"
    show(browser, stackmill, tmp_path, path, fragment="#metric=alloc&from=1s")
    click(browser, find(browser, ".lane[data-thread='allocator'] button"))
    assert flags(browser)[4:] == ["--metric", "alloc", "--thread", "^allocator$"]
    assert shown_total(browser) == total(stackmill, "alloc", path, *flags(browser)) > 0


def test_a_thread_s_name_is_quoted_for_the_command(browser, stackmill, tmp_path):
    log = Log().add("a.B.run", "it's (1)", count=3).add("a.B.run", "it's (1) too")
    show(browser, stackmill, tmp_path, log.save(tmp_path / "in.hpl"), fragment="#thread=it's (1)")
    assert (
        shown_total(browser) == 3 == total(stackmill, "cpu", tmp_path / "in.hpl", *flags(browser))
    )


def test_the_command_of_a_second_timeline_names_what_to_leave_out(browser, stackmill, tmp_path):
    long, short = Log(), tmp_path / "gc.log"
    for i in range(100):
        long.add("a.B.run", at=10 * i)
    short.write_text(gc_log([(i / 2, 5) for i in range(1, 20)], dated=False))
    show(browser, stackmill, tmp_path, long.save(tmp_path / "in.hpl"), short)
    drag(browser, 0.2, 0.6, track=1)
    assert texts(browser, "#window-hint") == ["On the command line, without in.hpl: "]
    pauses = stackmill.summary(short, *flags(browser))["gc"]["pause_count"]
    assert texts(browser, "#gc-window dd b")[0] == str(pauses) and 0 < pauses < 19
    assert texts(browser, "#flame-graph .about")[0].startswith(
        "CPU: 100 samples. That is the whole"
    )


def test_a_window_has_its_allocation_stalls(browser, stackmill, tmp_path):
    lines = ["[0.010s][info][gc] Using The Z Garbage Collector\n"]
    for i in range(1, 11):
        lines.append(f"[{i}.100s][info][gc,phases] GC({i}) Pause Mark Start 0.010ms\n")
        lines.append(f"[{i}.500s][info][gc] Allocation Stall (main) {10 * i}.000ms\n")
    (tmp_path / "gc.log").write_text("".join(lines))
    show(browser, stackmill, tmp_path, tmp_path / "gc.log", fragment="#from=2s&to=5s")
    assert (
        texts(browser, "#gc-window dl > div")[-1]
        == "Allocation stalls390.0 ms in all, longest 40.0 ms"
    )


def test_a_drag_takes_spark_s_whole_window(browser, stackmill, corpus, tmp_path):
    path = corpus / "spark/neoforge-real.sparkprofile"
    show(browser, stackmill, tmp_path, path, "--idle=show")
    drag(browser, 0.75, 0.85)
    assert flags(browser) == ["--from", "60s", "--to", "90.5s"]
    assert shown_total(browser) == total(stackmill, "wall", path, *flags(browser)) > 29e9
    find(browser, ".overlay").send_keys(Keys.LEFT)
    assert flags(browser) == ["--from", "0s", "--to", "60s"]


def test_the_switch_shows_idle_threads(browser, stackmill, tmp_path):
    path = write_wall(tmp_path / "wall.hpl")
    show(browser, stackmill, tmp_path, path, fragment="#from=2s")
    assert texts(browser, "#flame-graph .about")[0].endswith("without idle threads.")
    assert shown_total(browser) == 40 == total(stackmill, "wall", path, *flags(browser))
    click(browser, find(browser, "#show-idle"))
    assert shown_total(browser) == 720 == total(stackmill, "wall", path, *flags(browser))


def test_a_range_can_be_typed_past_the_present_one(browser, page):
    browser.get(page + "#from=1s&to=2s")
    for end, value in ("from", "5.6"), ("to", "6.2"):
        retype(find(browser, f"#window-{end}"), value, Keys.TAB)
    assert flags(browser) == ["--from", "5.6s", "--to", "6.2s"]


def test_a_link_takes_any_duration_and_says_what_it_cannot_show(browser, page):
    browser.get(page + "#from=1s500ms&to=0.1m")
    assert flags(browser) == ["--from", "1.5s", "--to", "6s"]
    assert not find(browser, "#complaints").is_displayed()
    for fragment, complaint in [
        ("#thread=nobody", "CPU lists no thread “nobody”, so all threads are shown."),
        ("#from=1m", "The run has nothing from 1m to its end, so all of it is shown."),
        ("#to=noon", "“noon” is no time such as 90s or 1m30s, so the whole run is shown."),
        ("#metric=heat", "This page has no metric “heat”, so CPU is shown."),
    ]:
        browser.get(page + fragment)
        until(browser, lambda: find(browser, "#complaints").text == complaint)


def test_top_and_a_method_outside_the_window(browser, stackmill, tmp_path):
    log = Log().add("a.B.early", "first")
    for i in range(30):
        log.add(f"a.B.m{i}", f"t{i}", at=5 + i / 10)
    path = log.save(tmp_path / "in.hpl")
    show(browser, stackmill, tmp_path, path, "--top=3", fragment="#from=4s&method=a.B.early")
    assert len(methods(browser)) == len(texts(browser, "#threads tbody tr")) == 3
    assert texts(browser, ".detail p") == ["It has no weight in this view."]


def test_the_script_writes_weights_as_the_summary_does(browser, stackmill, tmp_path):
    (tmp_path / "gc.log").write_text(gc_log([(1, 2_568_000), (3000, 0.5), (9000, 0.5)]))
    show(browser, stackmill, tmp_path, tmp_path / "gc.log", fragment="#from=0s&to=100s")
    assert "42 min 48 s" in texts(browser, "#overview dd b")
    script = "return arguments[0].map(([value, unit]) => window.eval('Show').weight(value, {unit}))"
    cases = {
        "42 min 48 s": (2568e9, "nanoseconds"),
        "2 h": (7200, "seconds"),
        "1.00 s": (999.7e6, "nanoseconds"),
        "0 s": (0, "nanoseconds"),
        "0 B": (0, "bytes"),
        "1 sample": (1, "samples"),
        "7": (7, "count"),
    }
    assert browser.execute_script(script, list(cases.values())) == list(cases)


def top_of(browser, selector):
    script = "return document.querySelector(arguments[0]).getBoundingClientRect().top"
    return browser.execute_script(script, selector)


def test_back_returns_to_the_last_view_and_place(browser, page):
    browser.get(page)
    drag(browser, 0.2, 0.5)
    window = flags(browser)
    click(browser, find(browser, "#methods [type=search]"))
    find(browser, "#methods [type=search]").send_keys("m10")
    place = top_of(browser, "#methods")
    find(browser, "nav a[href='#inputs']").click()
    browser.back()
    until(browser, lambda: abs(top_of(browser, "#methods") - place) < 2)
    assert "filter=m10" in browser.current_url
    browser.back()
    until(browser, lambda: find(browser, "#methods [type=search]").get_property("value") == "")
    assert flags(browser) == window
    browser.back()
    until(browser, lambda: flags(browser) == [])
    assert browser.current_url.startswith(page)


def test_a_copied_link_opens_where_it_was_copied(browser, page):
    browser.get(page)
    browser.execute_script("document.getElementById('gc').scrollIntoView()")
    until(browser, lambda: browser.current_url == page + "#gc")
    browser.get("about:blank")
    browser.get(page + "#gc")
    assert 0 < top_of(browser, "#gc") < 200


def test_focus_stays_clear_of_the_bars(browser, page):
    browser.get(page + "#from=1s&to=5s")
    find(browser, "#methods .list tr:nth-child(2) button").send_keys("")
    browser.execute_script("scrollBy(0, document.activeElement.getBoundingClientRect().top - 90)")
    webdriver.ActionChains(browser).key_down(Keys.SHIFT).send_keys(Keys.TAB).key_up(
        Keys.SHIFT
    ).perform()
    bar = "return document.querySelector('.scope').getBoundingClientRect().bottom"
    focus = "return document.activeElement.getBoundingClientRect().top"
    until(browser, lambda: browser.execute_script(focus) >= browser.execute_script(bar))


def test_no_table_is_cut_off_on_a_laptop(browser, stackmill, corpus, tmp_path):
    show(browser, stackmill, tmp_path, corpus / "run", fragment="#from=40s&to=70s")
    script = """document.querySelectorAll('#gc details').forEach((part) => part.open = true);
        const tables = [...document.querySelectorAll('#gc .table')];
        return tables.map((table) => table.scrollWidth - table.clientWidth)"""
    hidden = browser.execute_script(script)
    assert len(hidden) >= 7 and max(hidden) == 0


def test_the_footer_says_how_to_get_files_in_jenkins(browser, page, jenkins, stackmill, tmp_path):
    browser.get(page)
    assert "artifacts" not in find(browser, "footer").text
    stackmill("report", write_run(tmp_path / "run"), "-o", tmp_path)
    browser.get(jenkins + "index.html")
    assert "list of artifacts" in find(browser, "footer").text
