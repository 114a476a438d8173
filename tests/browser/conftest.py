"""Headless Chromium and Firefox for the tests in this folder. One that is missing gives skips."""

import functools
import http.server
import os
import shutil
import threading

import pytest

JENKINS_POLICY = "sandbox allow-same-origin; default-src 'none'; img-src 'self'; style-src 'self';"
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --disable-dev-shm-usage --disable-smooth-scrolling"""
FIREFOX_PREFERENCES = {
    "general.smoothScroll": False,
    "network.dns.disabled": True,  # its own services then reach no other host
}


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


@pytest.fixture(scope="session")
def firefox(tmp_path_factory, installed):
    webdriver = pytest.importorskip("selenium.webdriver")
    program = shutil.which("firefox-esr")
    if not program:
        pytest.skip("firefox-esr is not installed")
    log_path = tmp_path_factory.mktemp("firefox") / "console.log"
    service = webdriver.firefox.service.Service(
        str(installed("geckodriver/bin/geckodriver")), log_path=str(log_path)
    )
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    for flag in "--headless", "--width=1280", "--height=1000":
        options.add_argument(flag)
    for name, value in FIREFOX_PREFERENCES.items():
        options.set_preference(name, value)
    driver = webdriver.Firefox(service=service, options=options)
    with log_path.open(errors="replace") as log:
        driver.get_log = lambda _: [
            {"level": "SEVERE", "message": line}
            for line in log.readlines()
            if line.startswith(("JavaScript error: file:", "JavaScript error: http://127."))
        ]
        yield driver
    driver.quit()


def pytest_generate_tests(metafunc):
    if "engine" in metafunc.fixturenames:
        needs_chromium = "scriptless_browser" in metafunc.fixturenames or (
            metafunc.definition.get_closest_marker("chromium_only")
        )
        metafunc.parametrize("engine", ["chromium"] if needs_chromium else ["chromium", "firefox"])


def pytest_collection_modifyitems(items):
    """To save time, Firefox gets only the first case of each test."""
    seen = set()

    def is_wanted(item):
        if not hasattr(item, "callspec") or item.callspec.params.get("engine") != "firefox":
            return True
        is_first = item.function not in seen
        seen.add(item.function)
        return is_first

    items[:] = filter(is_wanted, items)


@pytest.fixture
def browser(request, engine):
    """The driver, on a blank page. The test fails if it leaves an error in the console unread."""
    driver = request.getfixturevalue(engine)
    driver.get("about:blank")
    driver.get_log("browser")
    yield driver
    log = driver.get_log("browser")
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
