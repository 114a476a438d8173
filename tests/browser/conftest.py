"""Headless Chromium for every test in this folder. They are skipped where it is not installed."""

import functools
import http.server
import os
import shutil
import threading

import pytest

JENKINS_POLICY = "sandbox allow-same-origin; default-src 'none'; img-src 'self'; style-src 'self';"
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --disable-dev-shm-usage --disable-smooth-scrolling"""


def start_chromium(profile):
    """A Selenium driver, which the caller quits."""
    webdriver = pytest.importorskip("selenium.webdriver")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    driver = shutil.which("chromedriver")
    if not program or not driver:
        pytest.skip("Chromium and its driver are not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in [*FLAGS.split(), f"--user-data-dir={profile}", "--window-size=1280,1000"]:
        options.add_argument(flag)
    if os.geteuid() == 0:  # it refuses to start as root otherwise
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=webdriver.chrome.service.Service(driver), options=options)


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    driver = start_chromium(tmp_path_factory.mktemp("chromium"))
    yield driver
    driver.quit()


@pytest.fixture
def browser(chromium):
    """The driver, on a blank page. The test fails if it leaves an error in the console unread."""
    chromium.get("about:blank")
    chromium.get_log("browser")
    yield chromium
    log = chromium.get_log("browser")
    assert [entry["message"] for entry in log if entry["level"] == "SEVERE"] == []


@pytest.fixture
def scriptless_browser(browser):
    """The same, with pages' own scripts turned off."""
    browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": True})
    yield browser
    browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": False})


class JenkinsHandler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path != "/favicon.ico":
            return super().do_GET()
        self.send_response(204)
        self.end_headers()

    def end_headers(self):
        self.send_header("Content-Security-Policy", JENKINS_POLICY)
        super().end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def jenkins(tmp_path):
    """The address, ending in "/", of a loopback server that serves tmp_path as Jenkins would."""
    handler = functools.partial(JenkinsHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()
