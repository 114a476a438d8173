"""What the page and the summary call things, and what the page folds."""

import re

from hpl2_log import Recording
from hpl_log import Log, frame, head, method
from report_inputs import write_run


def page(stackmill, *arguments):
    html = stackmill("convert", *arguments, "--format=html", "-o-").stdout
    return html[html.index("<body") : html.index('id="report-data"')]


def test_threads_without_a_real_id_are_shown_together(stackmill, tmp_path):
    samples = [head(1, thread) + frame(1) for thread in (-139685164755504, -1, 0, 9)]
    (tmp_path / "in.hpl").write_bytes(b"".join(samples) + method(1, "La/B;", "run"))
    assert stackmill.summary(tmp_path / "in.hpl")["metrics"]["cpu"]["threads"] == [
        {"name": "unnamed threads", "total": 3},
        {"name": "tid=9", "total": 1},
    ]
    assert stackmill.collapsed(tmp_path / "in.hpl", "--thread=unnamed") == {"a.B.run": 3}
    assert "[tid=-139685164755504];a.B.run" in stackmill.collapsed(tmp_path / "in.hpl", "-t")


def test_one_sample_is_singular(stackmill, tmp_path):
    log = Log().add("a.B.run").add("a.B.run", at=1)
    assert "peak 1 sample per" in page(stackmill, log.save(tmp_path / "in.hpl"))


def test_every_column_of_jstat_has_words(stackmill, corpus):
    summary = stackmill("summary", corpus / "run/jstat.txt", "--full").stdout
    names = re.findall(r" 207  (.*)", summary)
    assert "S0C (Survivor 0 size)" in names and all(name.endswith(")") for name in names)


def test_a_ratio_is_a_percentage(stackmill, corpus):
    path = corpus / "spark/neoforge-real.sparkprofile"
    peak = stackmill.summary(path)["counters"]["cpu_process"]["peak"]
    text = page(stackmill, path)
    assert f"cpu_process, peak {100 * peak:.1f}%" in text and not re.search(r"\d ratio", text)


def test_spark_s_windows_fill_their_time(stackmill, corpus):
    text = page(stackmill, corpus / "spark/neoforge-real.sparkprofile", "--idle=show")
    readings = re.search(r'data-readings="([^"]*)"', text)[1].split("|")[:-1]
    assert len(readings) == 181 and all(re.fullmatch(r"49\d ms|500 ms", r) for r in readings)


def test_spark_s_figures_are_steps_and_its_worst_minute_leads(stackmill, corpus):
    text = page(stackmill, corpus / "spark/constructed-nested-windows.sparkprofile")
    assert "<b>16.2 ticks/s</b> <small>at its lowest" in text
    lane = text[text.index("tps, peak") :]
    line = re.findall(r'<path d="([^"]*)"', lane[: lane.index("</figure>")])[-1]
    points = [tuple(map(float, point.split())) for point in re.split("[ML]", line)[1:]]
    assert len({y for _, y in points}) == 3
    assert all(a[1] == b[1] or b[0] - a[0] < 1 for a, b in zip(points, points[1:]))


def test_a_timeline_names_its_jvm(stackmill, data):
    assert "<b>shop.Main</b> (process 42), in " in page(stackmill, data / "hpl/version-2.hpl")


def test_an_empty_first_metric_gives_way(stackmill, corpus):
    arguments = corpus / "jfr/jdk25.jfr", "--thread", "ledger"
    assert stackmill.summary(*arguments)["metrics"]["cpu"]["total"] == 0
    text = page(stackmill, *arguments)
    assert 'id="flame-graph"' in text and 'id="methods"' in text and "Sampled CPU" not in text


def test_the_folders_flame_graph_gives_way_too(stackmill, tmp_path):
    log = Recording("cpu,alloc").sample("c", "a.M.spin", 1, at=0)
    log.sample("a", "a.M.load", 4096, at=1, of="[B").progress(2).end().save(tmp_path / "a.hpl")
    arguments = "report", tmp_path / "a.hpl", "-I", "load", "-o", tmp_path / "report"
    assert "try --metric alloc" in stackmill(*arguments).stderr
    assert "a.M.load (4,096 bytes" in (tmp_path / "report/flamegraph.svg").read_text()
    assert (tmp_path / "report/profile.collapsed").read_text() == ""
    stackmill(*arguments, "--metric", "cpu")
    assert "no stacks to draw" in (tmp_path / "report/flamegraph.svg").read_text()


def test_a_comparison_leaves_out_what_neither_side_has(stackmill, tmp_path):
    log = Recording("cpu,lock").sample("c", "a.M.spin", 1, at=0).progress(2).end()
    old, new = log.save(tmp_path / "old.hpl"), log.save(tmp_path / "new.hpl")
    text = page(stackmill, new, "--baseline", old)
    assert "cpu: shares" in text and "lock: shares" not in text


def test_the_totals_account_for_what_was_excluded(stackmill, tmp_path):
    log = Log().add("a.B.run").add("a.B.run", at=1)
    text = page(stackmill, log.save(tmp_path / "a.hpl"), log.save(tmp_path / "copy.hpl"))
    cells = re.findall(r'<td class="number">([^<]*)', text[text.index('id="totals"') :])
    assert cells[:5] == ["4 samples", "2 samples", "0", "0", "2 samples"]


def test_details_are_folded_and_flags_kept_whole(stackmill, tmp_path):
    text = page(stackmill, write_run(tmp_path / "run"))
    folded = re.findall(r'<details class="folded"><summary><h3>([^<]*)', text)
    assert "Longest pauses" in folded and "Pauses by kind" not in folded
    assert re.search(r'<span class="flag">-XX:\+\w+', text) and not re.search(r" -X", text)


def test_a_handful_of_samples_has_no_hottest_method(stackmill, tmp_path):
    for count, is_named in (2, False), (50, True):
        path = Log().add("a.B.run", count=count).save(tmp_path / "in.hpl")
        assert ("Hottest method" in page(stackmill, path)) == is_named
