"""--fold-libraries and --app."""

import json
import random
from collections import Counter

import pytest
from flame_svg import boxes_of, write_stacks

THREAD, SERVLET = "java.lang.Thread.run", "org.apache.catalina.Valve.invoke"
STACKS = {
    f"{THREAD};{SERVLET};shop.Cart.add;java.util.HashMap.get;do_copy": 5,
    f"{THREAD};{SERVLET};shop.Cart.add;com.fasterxml.jackson.Mapper.write;shop.Item.name": 3,
    f"{THREAD};{SERVLET};shop.Cart.add;shopping.List.add": 2,
    f"{THREAD};{SERVLET};java.util.HashMap.get": 1,
}


@pytest.fixture
def stacks(tmp_path):
    return write_stacks(tmp_path / "stacks.txt", STACKS)


def test_frames_fold_into_their_application_caller(stackmill, stacks):
    assert stackmill.collapsed(stacks, "--fold-libraries") == {
        f"{THREAD};{SERVLET};shop.Cart.add": 5,
        f"{THREAD};{SERVLET};shop.Cart.add;shop.Item.name": 3,
        f"{THREAD};{SERVLET};shop.Cart.add;shopping.List.add": 2,
        f"{THREAD};{SERVLET};java.util.HashMap.get": 1,
    }


@pytest.mark.parametrize(
    "packages, hottest, weight",
    [
        (["shop"], "shop.Cart.add", 7),
        (["shop."], "shop.Cart.add", 7),
        (["shop.Cart"], "shop.Cart.add", 10),
        (["org.apache"], SERVLET, 11),
        (["org.apache", "shop.Item"], SERVLET, 8),
    ],
)
def test_the_user_names_the_application(stackmill, stacks, packages, hottest, weight):
    summary = stackmill.summary(stacks, "--fold-libraries", *(f"--app={p}" for p in packages))
    top = summary["metrics"]["samples"]["top"][0]
    assert (top["name"], top["self"]) == (hottest, weight)


def test_a_filter_sees_the_folded_frames(stackmill, stacks):
    folded = stackmill.collapsed(stacks, "--fold-libraries", "-I", "do_copy")
    assert folded == {f"{THREAD};{SERVLET};shop.Cart.add": 5}


def test_a_report_folds_all_but_the_next_baseline(stackmill, stacks, tmp_path):
    report = tmp_path / "report"
    stackmill("report", stacks, "--fold-libraries", "-o", report)
    assert "do_copy" not in [box.name for box in boxes_of(report / "flamegraph.svg")]
    assert "do_copy" not in (report / "index.html").read_text()
    assert json.loads((report / "summary.json").read_text())["metrics"]["samples"]["total"] == 11
    assert "JDK and libraries" in (report / "summary.md").read_text()
    assert stackmill.collapsed(report / "profile.pb.gz") == STACKS


@pytest.mark.parametrize("order", [1, -1])
def test_random_stacks_keep_their_weight(stackmill, tmp_path, order):
    chance = random.Random(1)
    names = ["app.A.a", "app.B.b", "java.util.C.c", "io.netty.D.d", "do_read"]
    stacks = {";".join(chance.choices(names, k=chance.randint(1, 7))): n for n in range(1, 300)}
    expected = Counter()
    for stack, weight in stacks.items():
        kept = []
        for frame in stack.split(";"):
            if frame.startswith("app.") or not any(k.startswith("app.") for k in kept):
                kept.append(frame)
        expected[";".join(kept[::order])] += weight
    path = write_stacks(tmp_path / "stacks.txt", stacks)
    assert stackmill.collapsed(path, "--fold-libraries", *["--reverse"] * (order < 0)) == expected
