"""Reading the boxes back out of a flame graph, and inputs for it."""

import random
import re
import xml.etree.ElementTree as ElementTree
from collections import Counter, namedtuple
from decimal import Decimal

SVG = "{http://www.w3.org/2000/svg}"
TITLE = re.compile(r"(.*) \((-?[\d,.]+) \w+, (-?[\d.]+)%(?:; [-+][\d.]+%)?\)")
Box = namedtuple("Box", "name weight percent x y width fill labels title")

HOSTILE_NAMES = [
    b"<script>window.ran=1</script>",
    b"</title><image href='x' onerror='window.ran=1'/>",
    b'"quoted" \\ &amp &#60',
    b"]]><script>window.ran=1</script><![CDATA[",
    b"</metadata><!--",
    b"bell\x07escape\x1b[2J\x7f",
    b"bad\xff\xc3(utf8\xed\xa0\x80",
    "non\ufffe\uffffcharacters".encode(),
    "日本語.クラス.メソッド😀".encode(),
    b"__proto__",
]


def boxes_of(path):
    found = []
    for group in ElementTree.parse(path).iter(SVG + "g"):
        title, rect = group.findtext(SVG + "title"), group.find(SVG + "rect")
        if title:
            name, weight, percent = TITLE.fullmatch(title.split("\n")[0]).groups()
            place = (float(rect.get(key)) for key in ("x", "y", "width"))
            labels = [text.text for text in group.iter(SVG + "text")]
            weight = Decimal(weight.replace(",", ""))
            found.append(Box(name, weight, float(percent), *place, rect.get("fill"), labels, title))
    return found


def texts_of(path):
    """All that the picture shows, as one line."""
    return " ".join(text.text for text in ElementTree.parse(path).iter(SVG + "text"))


def write_stacks(path, stacks):
    lines = (
        (stack if isinstance(stack, bytes) else stack.encode()) + f" {count}\n".encode()
        for stack, count in stacks.items()
    )
    path.write_bytes(b"".join(lines))
    return path


def random_stacks(seed, count=300):
    """A few heavy stacks and many light ones, with recursion and every kind of name."""
    chance = random.Random(seed)
    names = [f"com.example.shop.Service{i % 5}.handle{i}" for i in range(8)] + [
        "java.util.concurrent.ConcurrentHashMap$TreeBin.putTreeVal",
        "App$$Lambda/0x000070001.run",
        "CompileBroker::compiler_thread_loop",
        "libc.so.6",
        "例.注文サービス.処理する",
    ]
    stacks = Counter()
    for _ in range(count):
        frames = [chance.choice(names[: 3 + 3 * d]) for d in range(chance.randint(1, 9))]
        stacks[";".join(frames)] += int(chance.paretovariate(0.9)) % 5000 + 1
    return stacks
