"""Reading and working the report in a browser."""

import pytest

webdriver = pytest.importorskip("selenium.webdriver")
Keys = webdriver.Keys


def show(browser, stackmill, tmp_path, *arguments, fragment=""):
    stackmill("convert", *arguments, "-o", tmp_path / "page.html")
    browser.get("about:blank")
    browser.get((tmp_path / "page.html").as_uri() + fragment)


def find(browser, selector):
    return browser.find_element("css selector", selector)


def texts(browser, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
    return browser.execute_script(script, selector)


def click(browser, element):
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
    element.click()


def retype(field, *keys):
    field.send_keys(Keys.CONTROL, "a")
    field.send_keys(*keys)


def number(text):
    return int(text.replace(",", ""))


def methods(browser):
    """Self and total, by name."""
    cells = texts(browser, "#methods .list td")
    rows = [cells[i:][:5] for i in range(0, len(cells), 5)]
    return {name: (number(own), number(total)) for own, _, total, _, name in rows}


def weights(browser, title):
    cells = texts(browser, f".detail [data-list='{title}'] td")
    return dict(zip(cells[2::3], map(number, cells[::3])))


def drag(browser, start, end, track=0):
    """From one share of the timeline's width to another."""
    overlay = browser.find_elements("css selector", ".overlay")[track]
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", overlay)
    width = overlay.size["width"]
    actions = webdriver.ActionChains(browser, duration=0)
    actions.move_to_element_with_offset(overlay, round((start - 0.5) * width), 0).click_and_hold()
    actions.move_by_offset(round((end - start) * width), 0).release().perform()
