"""The flame graph's files. What the script does is tested in browser/."""

import json
import os
import re
import shutil
import struct
import subprocess
import xml.etree.ElementTree as ElementTree
from collections import Counter
from decimal import Decimal

import pytest
from flame_svg import HOSTILE_NAMES, SVG, boxes_of, random_stacks, texts_of, write_stacks

ENDINGS = ("svg", "png", "pdf")
SMALL = {"app.Main.main;app.Cart.add": 60, "app.Main.main;java.util.HashMap.get": 30, "memcpy": 10}


@pytest.fixture
def draw(stackmill, tmp_path):
    def run(stacks, *options, baseline=None, ending="svg", **keywords):
        if isinstance(stacks, dict):
            stacks = write_stacks(tmp_path / "after.txt", stacks)
            options += ("--input-format=collapsed",)
        if baseline:
            options += ("--baseline", write_stacks(tmp_path / "before.txt", baseline))
        stackmill("convert", stacks, *options, "-o", tmp_path / f"out.{ending}", **keywords)
        return tmp_path / f"out.{ending}"

    return run


def by_name(path):
    return {box.name: box for box in boxes_of(path)}


def table_of(path):
    return json.loads(ElementTree.parse(path).findtext(SVG + "metadata"))


def png_size(path):
    return struct.unpack(">II", path.read_bytes()[16:24])


def pdf_text(path):
    if not shutil.which("pdftotext"):
        pytest.skip("poppler is not installed")
    return subprocess.run(["pdftotext", path, "-"], check=True, capture_output=True).stdout.decode()


def stacks_in_table(table):
    paths, stacks = [""], {}
    for node in range(1, len(table["up"])):
        paths.append(paths[node - table["up"][node]] + ";" + table["names"][table["symbols"][node]])
        if table["self"][node]:
            stacks[paths[node][1:]] = table["self"][node]
    return stacks


def test_boxes_have_flamegraph_pl_titles_and_true_widths(draw):
    boxes = by_name(draw(SMALL))
    assert boxes["all"].title == "all (100 samples, 100%)"
    assert boxes["app.Cart.add"].title == "app.Cart.add (60 samples, 60.00%)"
    for box in boxes.values():
        assert box.width == pytest.approx(11.8 * box.percent, abs=0.6)
    assert boxes["java.util.HashMap.get"].x == pytest.approx(10 + 708)
    assert boxes["all"].y > boxes["app.Main.main"].y > boxes["app.Cart.add"].y


@pytest.mark.parametrize("options", ["", "--reverse", "--inverted", "--width=300", "--simple"])
@pytest.mark.parametrize("seed", [1, 2])
def test_weight_is_conserved(draw, stackmill, tmp_path, seed, options):
    path = draw(random_stacks(seed), *options.split())
    stacks = stackmill.collapsed(tmp_path / "after.txt", *options.split())
    forward = [option for option in options.split() if option != "--reverse"]
    assert stacks_in_table(table_of(path)) == stackmill.collapsed(tmp_path / "after.txt", *forward)
    totals = Counter()
    for stack, count in stacks.items():
        frames = stack.split(";")
        totals.update({tuple(frames[:end]): count for end in range(len(frames) + 1)})

    root, *boxes = boxes_of(path)
    assert root.weight == totals[()] == sum(random_stacks(seed).values())
    lineage, in_children = (), Counter()
    for box in boxes:
        lineage = lineage[: round(abs(box.y - root.y) / 16) - 1] + (box.name,)
        in_children[lineage[:-1]] += box.weight
        assert box.name.endswith("narrow frames]") or box.weight == totals[lineage]
    for parent, weight in in_children.items():
        assert weight + stacks.get(";".join(parent), 0) == totals[parent]
    assert any(box.name.endswith("narrow frames]") for box in boxes)


@pytest.mark.parametrize(
    "name, width, label",
    [
        ("org.shop.Cart.add(int)", 200, "org.shop.Cart.add(int)"),
        ("org.example.shop.Cart.add(int)", 130, "Cart.add(int)"),
        ("org.shop.Cart.add(java.lang.String)", 130, "Cart.add"),
        ("org.shop.ShoppingCartService.add", 100, "Shoppin…add"),
        ("org.shop.Cart.recalculate", 100, "recalculate"),
        ("org.shop.Cart.recalculateTotals", 100, "recalculat…"),
        ("ParallelScavengeHeap::collect", 100, "collect"),
        ("libc.so.6.__lll_lock_wake", 150, "__lll_lock_wake"),
        ("libjvm.so.Parse::do_call", 150, "Parse::do_call"),
        ("libjvm_with_long_name.so", 100, "libjvm_wit…"),
        ("例.注文サービス.処理する処理する", 100, "処理する処…"),
    ],
)
def test_a_cut_label_keeps_the_method(draw, name, width, label):
    assert boxes_of(draw({name: 1}, f"--width={width}"))[1].labels == [label]


def test_colours_tell_kinds_apart_and_do_not_depend_on_the_profile(draw):
    path = draw({**SMALL, "[GC_active]": 5, "do_syscall_64_[k]": 5})
    first = by_name(path)
    names = ["app.Cart.add", "java.util.HashMap.get", "[GC_active]", "do_syscall_64"]
    assert len({first[name].fill for name in names}) == 4
    assert re.search("Application JDK .*Kernel Failed walk", texts_of(path))
    assert by_name(draw({"x;app.Cart.add": 1}))["app.Cart.add"].fill == first["app.Cart.add"].fill


def test_packages_of_one_kind_have_shades_of_their_own(draw):
    packages = "java.util java.lang java.io java.nio java.util.regex sun.nio.ch".split()
    boxes = by_name(draw({f"{p}.{name}": 1 for p in packages for name in ("A.a", "B.b")}))
    assert all(boxes[p + ".A.a"].fill == boxes[p + ".B.b"].fill for p in packages)
    assert len({boxes[p + ".A.a"].fill for p in packages}) >= 5
    assert "Application Library" in texts_of(draw({"app.A.a;io.netty.B.b": 1}))


def test_rows_beyond_the_last_label_are_lower(draw):
    boxes = boxes_of(draw({"wide": 995, ";".join(["hair"] * 100): 5}))
    hairs = [box.y for box in boxes if box.name == "hair"]
    assert len(set(hairs)) == 100 and hairs == sorted(hairs, reverse=True)
    assert boxes[0].y < 300
    for weight, labels in (3, 31), (6, 100):
        boxes = boxes_of(draw({"wide": 100 - weight, ";".join(["tower"] * 100): weight}))
        assert sum(len(box.labels) for box in boxes if box.name == "tower") == labels


def test_the_heading_accounts_for_what_is_not_shown(draw):
    text = texts_of(draw({**SMALL, "[GC_active]": 30}, "-X", "memcpy", "--title", "<Night> & day"))
    assert text.startswith("<Night> & day 120 samples")
    assert "30 (25.0%) in failed stack walks · 10 samples filtered out" in text


def test_stacks_with_gc_frames_are_not_taken_for_a_gc_log(draw, tmp_path):
    stacks = {**SMALL, "[GC_active]": 30, "[GC Thread#0];GCTaskThread::run": 20}
    assert boxes_of(draw(write_stacks(tmp_path / "stacks", stacks)))[0].weight == 150


def test_inverted_and_reverse_are_independent(draw):
    boxes = by_name(draw(SMALL, "--inverted"))
    assert boxes["all"].y < boxes["app.Main.main"].y < boxes["app.Cart.add"].y
    boxes = by_name(draw(SMALL, "--reverse"))
    assert boxes["all"].y > boxes["app.Cart.add"].y > boxes["app.Main.main"].y


@pytest.mark.parametrize("least, kept", [("0", 4), ("1%", 3), ("11.8", 3), ("12", 2), ("100%", 0)])
def test_minwidth_leaves_boxes_out(draw, least, kept):
    path = draw({"a;b": 98999, "a;c": 1000, "d": 1}, "--minwidth", least)
    assert [box.name for box in boxes_of(path)] == ["all", "a", "b", "c", "d"][: kept + 1]
    assert boxes_of(path)[0].weight == sum(table_of(path)["self"]) == 100000
    assert ("Left out as narrower" in texts_of(path)) == (kept < 4)


def test_it_needs_no_styles_and_nothing_from_outside(draw):
    for element in ElementTree.parse(draw(SMALL)).iter():
        assert element.tag != SVG + "style"
        assert not [key for key in element.attrib if re.search("^style|^on|href|src", key)]


def test_any_name_gives_valid_files(draw):
    stacks = {b"main;" + name: 1 for name in HOSTILE_NAMES}
    path = draw(stacks, b"--title=]]>\x01\xff</text>")
    names = [box.name for box in boxes_of(path)]
    assert len(names) == len(HOSTILE_NAMES) + 2
    assert {"<script>window.ran=1</script>", "bell␇escape␛[2J␡"} < set(names)
    assert len(list(ElementTree.parse(path).iter(SVG + "script"))) == 1
    assert '"quoted" \\ &amp &#60' in table_of(path)["names"]
    assert png_size(draw(stacks, ending="png"))[0] == 1200
    assert "__proto__" in pdf_text(draw(stacks, ending="pdf"))


@pytest.mark.parametrize("ending", ENDINGS)
def test_the_same_bytes_every_time(draw, ending):
    first = draw(random_stacks(3), ending=ending).read_bytes()
    elsewhere = {**os.environ, "TZ": "Asia/Tokyo", "LC_ALL": "de_DE.UTF-8"}
    assert draw(random_stacks(3), ending=ending, env=elsewhere).read_bytes() == first
    assert b"CreationDate" not in first


def test_a_pdf_has_text_and_no_date(draw):
    path = draw(SMALL, ending="pdf")
    assert {"all", "app.Cart.add", "memcpy"} < set(pdf_text(path).split())
    assert b"Date" not in subprocess.run(["pdfinfo", path], check=True, capture_output=True).stdout


def test_a_stack_of_20000_frames(draw):
    stacks = {";".join(f"f{i}" for i in range(20000)): 3}
    boxes = boxes_of(draw(stacks))
    assert (len(boxes), boxes[-1].name, boxes[0].y - boxes[-1].y) == (20001, "f19999", 320000)
    assert 10000 < png_size(draw(stacks, "--width=300", ending="png"))[1] <= 14400
    text = pdf_text(draw(stacks, ending="pdf"))
    assert {"f0", "f19999"} < set(text.split()) and "19,142 rows are not drawn" in text


def test_a_picture_that_cannot_zoom_leaves_out_nearly_empty_rows(draw):
    stacks = {"wide": 995, ";".join(["hair"] * 100): 5}
    assert "The last 95 rows" in pdf_text(draw(stacks, ending="pdf"))
    assert png_size(draw(stacks, ending="png"))[1] < 300
    assert png_size(draw(stacks, "--minwidth=0", ending="png"))[1] > 1600
    assert len(boxes_of(draw(stacks))) == 102


def test_a_view_with_nothing_in_it(draw):
    path = draw(SMALL, "-I", "absent")
    assert [box.title for box in boxes_of(path)] == ["all (0 samples, 100%)"]
    assert "100 samples filtered out Filters: --include absent There are no" in texts_of(path)
    assert png_size(draw(SMALL, "-I", "absent", ending="png"))[0] == 1200
    assert "no stacks" in pdf_text(draw(SMALL, "-I", "absent", ending="pdf"))


def test_fractional_and_huge_weights_are_exact(draw):
    boxes = by_name(draw({"a;b": "1234.25", "a;c": "500.5"}))
    assert (boxes["a"].weight, boxes["b"].weight) == (Decimal("1734.75"), Decimal("1234.25"))
    assert by_name(draw({"a;b": 2**62, "a;c": 1}))["a"].weight == 2**62 + 1


def test_negative_weights_have_width(draw, tmp_path):
    def field(number, *parts):
        return bytes([number << 3 | 2, sum(map(len, parts))]) + b"".join(parts)

    profile = field(1, b"\x08\x01\x10\x02")  # of pprof: samples/count
    for number, value in enumerate([b"\x1e", b"\xf6" + b"\xff" * 8 + b"\x01"], 1):  # 30 and -10
        own = bytes([0x08, number])
        profile += field(2, own, b"\x10", value) + field(4, own, field(4, own))
        profile += field(5, own, bytes([0x10, number + 2]))
    profile += b"".join(field(6, text) for text in (b"", b"samples", b"count", b"rose", b"fell"))
    (tmp_path / "difference.pb").write_bytes(profile)
    path = draw(tmp_path / "difference.pb")
    boxes = by_name(path)
    assert [boxes[name].weight for name in ("all", "rose", "fell")] == [20, 30, -10]
    assert boxes["fell"].width == pytest.approx(295, abs=1)
    assert "Some weights are negative" in texts_of(path)


def test_a_tree_past_the_budget_is_merged_and_says_so(draw):
    tail = ";".join("abcdefghijklmnopqrs")
    stacks = {"main;hot": 10000, **{f"main;f{i};{tail}": 1 for i in range(10000)}}
    path = draw(stacks)
    assert "The narrowest 50,002 call paths are merged" in texts_of(path)
    assert by_name(path)["hot"].percent == 50
    assert sum(table_of(path)["self"]) == 20000


BEFORE = {"main;same": 40, "main;grew": 10, "main;shrank": 30, "main;gone": 20}
AFTER = {"main;same": 80, "main;grew": 40, "main;shrank": 30, "main;added": 40, "main": 10}


def test_a_differential_graph_shows_every_side(draw):
    path = draw(AFTER, baseline=BEFORE)
    boxes = by_name(path)
    assert boxes["grew"].title.split("\n") == [
        "grew (40 samples, 20.00%; +10.00%)",
        "Total: 10.0% → 20.0%, +10.00 points, 2.00× (10 samples → 40 samples)",
        "Self: 10.0% → 20.0%, +10.00 points, 2.00× (10 samples → 40 samples)",
    ]
    assert "Self: 0% → 5.0%, +5.00 points, new" in boxes["main"].title
    assert boxes["gone"].width == boxes["added"].width == pytest.approx(118, abs=1)
    assert boxes["gone"].labels == ["gone", "removed"] and boxes["added"].labels[1] == "new"
    assert len({box.fill for box in boxes.values()}) == 5
    assert boxes["same"].fill == boxes["all"].fill
    assert "Before: before.txt · 100 samples After: after.txt · 200 samples" in texts_of(path)
    assert "Compares shares" in texts_of(path)
    assert png_size(draw(AFTER, baseline=BEFORE, ending="png"))[0] == 1200
    assert "2.00×" in pdf_text(draw(AFTER, baseline=BEFORE, ending="pdf"))


def test_narrow_new_and_removed_siblings_do_not_cancel_out(draw):
    before, after = (
        {"main;same": 8000, **{f"main;f{i:04}": 1 for i in range(side, 4000, 2)}} for side in (0, 1)
    )
    wide = by_name(draw(AFTER, baseline=BEFORE))
    removed, added = (b for b in boxes_of(draw(after, baseline=before)) if "narrow" in b.name)
    assert (removed.fill, added.fill) == (wide["gone"].fill, wide["added"].fill)
    assert removed.width == added.width == pytest.approx(118, abs=1)


def test_self_is_on_the_leaves_of_a_reversed_differential_graph(draw):
    root, *boxes = boxes_of(draw(AFTER, "--reverse", baseline=BEFORE))
    for box in boxes:
        _, total, own = box.title.split("\n")
        assert own == (total.replace("Total", "Self") if box.y == root.y - 16 else "Self: none")


def test_a_differential_graph_of_absolute_weights(draw):
    path = draw(AFTER, "--compare=absolute", baseline=BEFORE)
    assert "Total: 10 samples → 40 samples, +30 samples, 4.00×" in by_name(path)["grew"].title
    assert "Compares absolute weights" in texts_of(path)


def test_javac_is_small_and_adds_up(draw, corpus):
    path = draw(corpus / "hpl/javac.hpl")
    assert path.stat().st_size < 1.8e6
    assert boxes_of(path)[0].weight == sum(table_of(path)["self"]) == 16735
    root, *boxes = boxes_of(draw(corpus / "hpl/javac.hpl", "--threads"))
    threads = [box for box in boxes if box.y == root.y - 16]
    assert all(box.name.startswith("[") for box in threads)
    assert sum(box.weight for box in threads) == 16735


def test_the_number_of_cores_changes_no_byte(draw):
    stacks = {f"main;part{n % 70};work{n}": 1 + n % 5 for n in range(12000)}
    one_core = {min(os.sched_getaffinity(0))}
    alone = draw(stacks, preexec_fn=lambda: os.sched_setaffinity(0, one_core)).read_bytes()
    assert draw(stacks).read_bytes() == alone
    assert len(table_of(draw(stacks))["up"]) > 12000
