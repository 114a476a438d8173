"""The flame graph's script, in Chromium."""

import base64
import re
import shutil
import subprocess

import pytest
from flame_svg import HOSTILE_NAMES, boxes_of, random_stacks, write_stacks

pytestmark = pytest.mark.release_only
webdriver = pytest.importorskip("selenium.webdriver")
waiting = pytest.importorskip("selenium.webdriver.support.wait")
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

    def click(self, name):
        self.hover(name)
        webdriver.ActionChains(self.browser, duration=0).click().perform()

    def type(self, *keys):
        webdriver.ActionChains(self.browser).send_keys(*keys).perform()


@pytest.fixture
def show(stackmill, browser, tmp_path):
    def run(stacks, *options, width=("--width=1200",)):
        source = write_stacks(tmp_path / "stacks.txt", stacks)
        path = tmp_path / "graph.svg"
        stackmill("convert", "--input-format=collapsed", source, *width, *options, "-o", path)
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
    page.click("app.Cart.add")
    page.browser.refresh()
    assert page.box("app.Cart.add")["place"][::2] == [10, 1179.5]
    assert page.box("java.util.HashMap.get")["place"][2] == pytest.approx(1180 * 2 / 3, abs=1)
    assert not page.box("memcpy")
    page.browser.find_element("css selector", ".flame-reset text").click()
    assert page.box("memcpy") and not page.text(".flame-reset")


@pytest.mark.parametrize(
    "pattern, status",
    [
        ("HashMap", "Matched: 69.99% (6,999 samples)"),  # nested matches count once
        ("^mem|rarer$", "Matched: 10.01% (1,001 samples)"),  # one is too narrow to be drawn
        ("hashmap", "Matched: 0.00% (0 samples)"),
        ("(?i)cart", "Matched: 60.00% (6,000 samples)"),
        ("(?i)app.cart.ADD", "Matched: 60.00% (6,000 samples)"),
        ("add(", "Matched as plain text: 0.00% (0 samples)"),
    ],
)
def test_search_gives_the_matched_share(show, pattern, status):
    page = show(STACKS)
    page.type("/", pattern)
    assert page.text(".flame-matched") == [status]


@pytest.mark.parametrize("text", ["lambda$main$0", "[unknown_Java]", "f(int[])", "a+b", "(?i)F(I"])
def test_text_that_occurs_matches_as_it_stands(show, text):
    page = show({"a.B.lambda$main$0": 1, "[unknown_Java]": 1, "f(int[])": 1, "a+b": 1, "aab": 6})
    page.type("/", text)
    assert page.text(".flame-matched") == ["Matched: 10.00% (1 sample)"]


@pytest.mark.parametrize("options", ["--reverse", "--minwidth=1", "--reverse --minwidth=5%"])
def test_search_counts_what_is_not_drawn(show, options):
    """Reversed, these stacks have more call paths than a graph may hold."""
    callers = ";".join(f"c{i}" for i in range(60))
    page = show({"hot": 7000, **{f"main;{callers};f{i}": 1 for i in range(3000)}}, *options.split())
    page.type("/", "^main$")
    assert page.text(".flame-matched") == ["Matched: 30.00% (3,000 samples)"]
    page.type(Keys.ESCAPE, "/", "^f1..$")
    assert page.text(".flame-matched") == ["Matched: 1.00% (100 samples)"]


@pytest.mark.parametrize("options", [[], ["--reverse"]])
def test_search_says_what_merged_frames_may_hide(show, options):
    tail = ";".join("abcdefghijklmnopqrs")
    page = show({"hot": 10000, **{f"f{i};{tail};g{i}": 1 for i in range(10000)}}, *options)
    page.type("/", "hot")
    status = r"Matched: 50.00% \(10,000 samples\), and up to [\d.]+% more in merged frames"
    assert re.fullmatch(status, page.text(".flame-matched")[0])
    page.hover("hot")
    assert page.text(".flame-tip")[2] == "Self: 10,000 samples, 50.00%"


def test_a_folded_box_beside_merged_frames_is_a_lower_bound(show):
    tail = ";".join(f"java.util.L.{name}" for name in "abcdefghijklmnopqrs")
    rare = {f"app.M.main;java.util.L.f{i};{tail};app.M.work": 1 for i in range(10000)}
    page = show({"app.M.main;app.M.work": 10000, **rare})
    page.hover("app.M.work")
    assert page.text(".flame-tip")[1] == "Total: 10,000 samples, 50.00%"
    page.browser.find_element("css selector", "[type=checkbox]").click()
    page.hover("app.M.work")
    assert page.text(".flame-tip")[1].startswith("Total: ≥ 1")


def test_self_is_on_the_leaves_of_a_reversed_graph(show):
    page = show({"main;work": 3, "other": 1}, "--reverse")
    page.hover("work")
    assert page.text(".flame-tip")[2] == "Self: 3 samples, 75.00%"
    page.hover("main")
    assert page.text(".flame-tip")[2] == "Self: 0 samples, 0.00%"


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
    page.click("[5,000 narrow frames]")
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


@pytest.mark.parametrize("options", [[], ["--threads"], ["--baseline"]])
def test_the_script_reverses_as_the_converter_does(show, tmp_path, options):
    roots = [f"[worker tid={i}];" for i in (1, 2, 3)]
    before, stacks = (
        {roots[i % 3] + s: n for i, (s, n) in enumerate(random_stacks(seed).items())}
        for seed in (5, 6)
    )
    baseline = [write_stacks(tmp_path / "before.txt", before)] * (options == ["--baseline"])
    page = show(stacks, "--reverse", *options, *baseline)
    page.type("/", "x", Keys.BACKSPACE)
    assert_draws_like(page, page.path)


@pytest.mark.parametrize("options", [[], ["--reverse"]])
def test_the_script_folds_as_the_converter_does(show, stackmill, tmp_path, options):
    page = show(random_stacks(7), *options)
    folded = tmp_path / "folded.svg"
    stackmill("convert", tmp_path / "stacks.txt", "--fold-libraries", *options, "-o", folded)
    page.browser.find_element("css selector", "[type=checkbox]").click()
    page.browser.refresh()
    expected = sorted(box.title for box in boxes_of(folded) if box.width >= 7.5)
    assert sorted(box["title"] for box in page.boxes()) == expected
    assert expected != sorted(box.title for box in boxes_of(page.path) if box.width >= 7.5)


def test_the_script_keeps_narrow_new_and_removed_siblings_apart(show, tmp_path):
    before, after = (
        {
            **{f"main;same{i}": 400 for i in range(20)},
            **{f"main;f{i:04};g": 1 for i in range(side, 4000, 2)},
        }
        for side in (0, 1)
    )
    page = show(after, "--baseline", write_stacks(tmp_path / "before.txt", before))
    page.type("/", "x", Keys.BACKSPACE)
    assert_draws_like(page, page.path)


# Its labels would start 3,200 pixels down if every row were as high.
HAIRY = {**{f"main;wide{i}": 100 for i in range(20)}, ";".join(f"h{i}" for i in range(200)): 20}
ROOT_PLACE = """const box = document.querySelector('.flame-boxes rect').getBoundingClientRect();
return [box.width / document.documentElement.clientWidth, box.bottom / innerHeight];"""


@pytest.mark.parametrize("options", [[], ["--inverted"]])
def test_low_rows_are_drawn_alike_and_can_be_clicked(show, options):
    page = show({**HAIRY, "main;" + ";".join(f"k{i}" for i in range(60)): 70}, *options)
    page.type("/", "x", Keys.BACKSPACE)
    assert_draws_like(page, page.path)
    click = "arguments[0].dispatchEvent(new MouseEvent('click', {bubbles: true}))"
    page.browser.execute_script(click, page.box("h150")["group"])
    assert page.browser.current_url.count(".") >= 150 and "h199" in page.text(".flame-boxes")


@pytest.mark.parametrize("place", ["script", "no script", "jenkins"])
@pytest.mark.chromium_only
def test_it_fills_the_window_and_shows_its_root_at_once(show, request, place):
    if place == "no script":
        request.getfixturevalue("scriptless_browser")
    page = show(HAIRY, "--title=Night run", width=())
    if place == "jenkins":
        page.browser.get(request.getfixturevalue("jenkins") + page.path.name)
    assert page.browser.title == "Night run"
    try:
        for width in (1800, 900):
            page.browser.set_window_size(width, 1000)
            if place != "script":
                page.browser.refresh()
            waiting.WebDriverWait(page.browser, 20, 0.05).until(
                lambda browser: 0.95 < browser.execute_script(ROOT_PLACE)[0] < 1
            )
            assert page.browser.execute_script(ROOT_PLACE)[1] < 1
    finally:
        page.browser.set_window_size(1280, 1000)
    if place == "jenkins":
        assert all("script" in entry["message"] for entry in page.browser.get_log("browser"))


def test_it_has_its_size_as_an_image(show, tmp_path):
    page = show(STACKS, width=())
    (tmp_path / "page.html").write_text("<img src=graph.svg>")
    page.browser.get((tmp_path / "page.html").as_uri())
    size = page.browser.find_element("css selector", "img").size
    assert size["width"] >= 1200 and 100 < size["height"] < 300


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="poppler is not installed")
@pytest.mark.parametrize("name", ["graph.svg", "report.html"])
@pytest.mark.chromium_only
def test_printed_labels_can_be_read(show, stackmill, tmp_path, name):
    page = show(HAIRY, width=())
    stackmill("convert", tmp_path / "stacks.txt", "-o", tmp_path / "report.html")
    page.browser.get((tmp_path / name).as_uri())
    pdf = base64.b64decode(page.browser.execute_cdp_cmd("Page.printToPDF", {})["data"])
    words = subprocess.run(["pdftotext", "-bbox", "-", "-"], input=pdf, capture_output=True).stdout
    top, bottom = re.findall(rb'yMin="([\d.]+)" \S+ yMax="([\d.]+)">all<', words)[-1]
    assert float(bottom) - float(top) > 8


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


@pytest.mark.chromium_only
def test_it_reads_under_jenkins(show, jenkins):
    page = show(STACKS)
    page.browser.get(jenkins + page.path.name)
    rect = page.box("memcpy")["group"].find_element("css selector", "rect")
    assert rect.is_displayed() and rect.value_of_css_property("fill") != "rgb(0, 0, 0)"
    refusals = [entry["message"] for entry in page.browser.get_log("browser")]
    assert refusals and all("script" in message for message in refusals)
