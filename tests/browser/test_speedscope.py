"""Our speedscope file in speedscope itself."""

import base64

import pytest
from jfr_file import Chunk

pytestmark = pytest.mark.release_only


def test_it_shows_inlined_methods_and_our_totals(stackmill, chromium, installed, tmp_path):
    page = installed("consumers/node_modules/speedscope/dist/release/index.html")
    chunk = Chunk()
    for at in range(7):
        chunk.sample("a/B.run;a/B.inlined@Inlined" if at < 5 else "a/B.run", at=at)
    (tmp_path / "a.jfr").write_bytes(bytes(chunk))
    out = tmp_path / "a.speedscope.json"
    stackmill("convert", tmp_path / "a.jfr", "--interval", "10ms", "-o", out)
    content = base64.b64encode(out.read_bytes()).decode()
    (tmp_path / "load.js").write_text(f"speedscope.loadFileFromBase64('{out.name}', '{content}')")
    chromium.get(f"{page.as_uri()}#localProfilePath={tmp_path}/load.js&view=sandwich")
    chromium.implicitly_wait(30)
    try:
        rows = chromium.find_elements("xpath", "//tr[contains(., 'a.B.')]")
    finally:
        chromium.implicitly_wait(0)
    shown = [row.text.split() for row in rows]
    assert {row[-1]: row[0] for row in shown} == {"a.B.run": "70.00ms", "a.B.inlined": "50.00ms"}
