"""The flame graph's script, in Chromium."""

import re

import pytest
from flame_svg import HOSTILE_NAMES, boxes_of, random_stacks, write_stacks

pytestmark = pytest.mark.release_only
webdriver = pytest.importorskip("selenium.webdriver")
Keys = webdriver.Keys

STACKS = {
    "app.Main.main;app.Cart.add_[i];java.util.HashMap.get": 4000,
    "app.Main.main;app.Cart.add_[j]": 2000,
    "app.Main.main;java.util.HashMap.get;java.util.HashMap.getNode": 2999,
    "app.Main.main;rare;rarer": 1,
    "memcpy": 1000,
}
BOXES = """return [...document.querySelectorAll('.flame-boxes > g > title')].map((title) => {
    const group = title.parentNode, rect = group.querySelector('rect');
    return {group, title: title.textContent, fill: rect.getAttribute('fill'),
            labels: [...group.querySelectorAll('text')].map((text) => text.textContent),
            place: ['x', 'y', 'width'].map((key) => Number(rect.getAttribute(key)))};
})"""


class Page:
    def __init__(self, browser, path):
        self.browser, self.path = browser, path
        browser.get(path.as_uri())

    def boxes(self):
        return self.browser.execute_script(BOXES)

    def box(self, name):
        return next((box for box in self.boxes() if box["title"].startswith(name + " (")), None)

    def text(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.browser.execute_script(script, selector + " text")

    def hover(self, name):
        actions = webdriver.ActionChains(self.browser, duration=0)
        actions.move_to_element(self.box(name)["group"]).perform()

    def type(self, *keys):
        webdriver.ActionChains(self.browser).send_keys(*keys).perform()


@pytest.fixture
def show(stackmill, browser, tmp_path):
    def run(stacks, *options):
        source = write_stacks(tmp_path / "stacks.txt", stacks)
        path = tmp_path / "graph.svg"
        stackmill("convert", "--input-format=collapsed", source, *options, "-o", path)
        return Page(browser, path)

    return run


def test_hovering_gives_total_self_and_tier(show):
    page = show(STACKS)
    page.hover("app.Cart.add")
    assert page.text(".flame-tip") == [
        "app.Cart.add",
        "Total: 6,000 samples, 60.00%",
        "Self: 2,000 samples, 20.00%",
        "Application · compiled · inlined",
    ]


@pytest.mark.parametrize("options", [[], ["--inverted"]])
def test_a_click_zooms_and_the_address_keeps_it(show, options):
    page = show(STACKS, *options)
    page.box("app.Cart.add")["group"].click()
    page.browser.refresh()
    assert page.box("app.Cart.add")["place"][::2] == [10, 1179.5]
    assert page.box("java.util.HashMap.get")["place"][2] == pytest.approx(1180 * 2 / 3, abs=1)
    assert not page.box("memcpy")
    page.browser.find_element("css selector", ".flame-reset").click()
    assert page.box("memcpy") and not page.text(".flame-reset")


@pytest.mark.parametrize(
    "pattern, status",
    [
        ("HashMap", "Matched: 69.99% (6,999 samples)"),  # nested matches count once
        ("^mem|rarer$", "Matched: 10.01% (1,001 samples)"),  # one is too narrow to be drawn
        ("hashmap", "Matched: 0.00% (0 samples)"),
        ("(?i)cart", "Matched: 60.00% (6,000 samples)"),
        ("add(", "Matched as plain text: 0.00% (0 samples)"),
    ],
)
def test_search_gives_the_matched_share(show, pattern, status):
    page = show(STACKS)
    page.type("/", pattern)
    assert page.text(".flame-matched") == [status]


def test_search_marks_matches_until_it_is_cleared(show):
    page = show(STACKS)
    usual = page.box("memcpy")["fill"], page.box("app.Cart.add")["fill"]
    page.type("/", "memcpy", Keys.ENTER)
    assert page.box("memcpy")["fill"] != usual[0] and page.box("app.Cart.add")["fill"] == usual[1]
    assert page.text(".flame-tip")[0] == "memcpy"
    page.type(Keys.ESCAPE)
    assert page.box("memcpy")["fill"] == usual[0] and not page.text(".flame-matched")


def test_keys_reach_a_frame_that_the_file_does_not_draw(show):
    page = show(STACKS)
    assert not page.box("rarer")
    page.type(Keys.UP, Keys.UP, Keys.UP)
    assert page.text(".flame-tip")[0] == "app.Cart.add"
    page.type(Keys.RIGHT, Keys.RIGHT, Keys.ENTER)
    assert page.box("rarer")["title"] == "rarer (1 samples, 0.01%)"
    page.type(Keys.BACKSPACE)
    assert page.box("app.Cart.add") and not page.box("memcpy")
    page.type(Keys.ESCAPE)
    assert page.box("memcpy")


def test_narrow_frames_are_reached_by_pointer_and_by_search(show):
    page = show({"main;hot": 100000, **{f"main;f{i:04};g{i}": 1 for i in range(5000)}})
    page.box("[5,000 narrow frames]")["group"].click()
    assert re.fullmatch(r"all main f2\d+ g2\d+", " ".join(page.text(".flame-boxes")))
    page.type(Keys.ESCAPE, "/", "g4321", Keys.ENTER, Keys.ENTER)
    assert page.text(".flame-boxes") == ["all", "main", "f4321", "g4321"]


def assert_draws_like(page, path):
    """The script leaves boxes of a few pixels without elements of their own."""
    expected = sorted((box.y, box.x, box) for box in boxes_of(path) if box.width >= 7.5)
    drawn = sorted(page.boxes(), key=lambda box: box["place"][1::-1])
    assert [(b["title"], b["labels"], b["fill"]) for b in drawn] == [
        (b.title, b.labels, b.fill) for _, _, b in expected
    ]
    for box, (y, x, other) in zip(drawn, expected):
        assert box["place"] == pytest.approx([x, y, other.width], abs=0.02)
    assert len(drawn) > 20


@pytest.mark.parametrize("options", ["", "--inverted --width=700", "--minwidth=2%", "--baseline"])
def test_the_script_draws_what_the_file_holds(show, tmp_path, options):
    before = [write_stacks(tmp_path / "before.txt", random_stacks(5))] * (options == "--baseline")
    page = show(random_stacks(4), *options.split(), *before)
    page.type("/", "x", Keys.BACKSPACE)
    assert_draws_like(page, page.path)


@pytest.mark.parametrize("threads", [[], ["--threads"]])
def test_the_script_reverses_as_the_converter_does(show, stackmill, tmp_path, threads):
    roots = [f"[worker tid={i}];" * len(threads) for i in (1, 2, 3)]
    stacks = {roots[i % 3] + s: n for i, (s, n) in enumerate(random_stacks(6).items())}
    stackmill(
        "convert", write_stacks(tmp_path / "in.txt", stacks), *threads, "-o", tmp_path / "a.svg"
    )
    page = show(stacks, "--reverse", *threads)
    table = re.search("<metadata[^>]*>(.*)</metadata>", (tmp_path / "a.svg").read_text(), re.S)[1]
    page.browser.execute_script(
        """const table = JSON.parse(arguments[0]);
        const parents = table.up.map((distance, node) => node - distance);
        new FlameGraph(document.documentElement).show({...table, parents, reverse: true});""",
        table,
    )
    assert_draws_like(page, page.path)


def test_names_run_nothing(show):
    page = show({b"main;" + name: 1 for name in HOSTILE_NAMES})
    titles = [box["title"] for box in page.boxes()]
    page.type("/", "<", Keys.ENTER, Keys.ENTER, Keys.ESCAPE)
    assert [box["title"] for box in page.boxes()] == titles
    page.hover("<script>window.ran=1</script>")
    assert page.text(".flame-tip")[0] == "<script>window.ran=1</script>"
    assert page.browser.execute_script("return window.ran") is None
    assert len(page.browser.find_elements("css selector", "script, image")) == 1


def test_a_very_deep_graph_opens_at_its_root_and_zooms(show):
    page = show({";".join(f"f{i}" for i in range(2000)): 3, "other": 1})
    page.type(Keys.UP, Keys.UP, Keys.ENTER)
    assert page.text(".flame-tip")[0] == "f0"
    assert page.browser.execute_script("return scrollY") > 30000
    assert "other" not in page.text(".flame-boxes") and "f1999" in page.text(".flame-boxes")


def test_it_reads_without_its_script(show, scriptless_browser):
    page = show(STACKS)
    assert page.box("app.Cart.add")["labels"] == ["app.Cart.add"]
    assert not page.text(".flame-bar")


def test_it_reads_under_jenkins(show, jenkins):
    page = show(STACKS)
    page.browser.get(jenkins + page.path.name)
    rect = page.box("memcpy")["group"].find_element("css selector", "rect")
    assert rect.is_displayed() and rect.value_of_css_property("fill") != "rgb(0, 0, 0)"
    refusals = [entry["message"] for entry in page.browser.get_log("browser")]
    assert refusals and all("script" in message for message in refusals)
