import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from spacy_nedard.server.limits import MAX_RESULTS

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1280,800"
)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not chromium or not driver:
        pytest.skip("Needs chromium and chromedriver on PATH.")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in [*FLAGS.split(), f"--user-data-dir={tmp_path_factory.mktemp('profile')}"]:
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


@pytest.fixture
def page(browser, address):
    browser.get(address)
    browser.get_log("browser")
    return browser


def find(page, selector):
    """What matches, once anything does."""
    return WebDriverWait(page, 30, 0.05).until(
        lambda _: page.find_elements("css selector", selector)
    )


def paste(page, text):
    (box,) = find(page, "#text")
    page.execute_script("arguments[0].value = arguments[1]", box, text)
    box.send_keys(Keys.CONTROL, Keys.ENTER)


def test_the_example_is_linked_and_explained_from_this_server_alone(page, address):
    find(page, "#example")[0].click()
    find(page, ".mention")[0].click()
    (link,) = find(page, "#why h2 a")
    assert link.text == "Steve Jobs"
    assert link.get_attribute("href") == "https://www.wikidata.org/wiki/Q19837"
    loaded = page.execute_script("return performance.getEntriesByType('resource').map(e => e.name)")
    assert loaded and all(url.startswith(address) for url in loaded)
    assert page.get_log("browser") == []


def test_offsets_hold_after_emoji_and_the_numbers_are_the_linkers(page, served_linker):
    text = "👩‍👩‍👧 😀 We flew to Paris,\n\n  𝒳 🇫🇷 then on to France with Xqzt Blarg. 😀"
    paste(page, text)
    mentions = find(page, ".mention")
    expected = served_linker.explain(text)
    assert find(page, "#result")[0].get_property("textContent") == text
    assert [(each.text, each.get_attribute("data-id")) for each in mentions] == [
        (each.text, each.kb_id) for each in expected
    ]
    mentions[0].send_keys(Keys.ENTER)
    scores = [cell.text for cell in find(page, "#why .score")]
    assert scores == [f"{share.score:.2f}" for share in expected[0].candidates]


def test_markup_stays_text_and_only_web_addresses_become_links(page):
    text = "<i>we</i> met Zorblat &amp; <img src=x>"
    paste(page, text)
    find(page, ".mention")[0].click()
    shown = find(page, "#why table")[0].text
    assert "<img src=x>Ltd" in shown and "own/<b>1</b>" in shown and "<script>" in shown
    assert find(page, "#result")[0].get_property("textContent") == text
    assert page.find_elements("css selector", "main :is(a, b, i, img, script)") == []


def test_a_refusal_is_shown(page):
    paste(page, "Paris, " * (MAX_RESULTS + 1))
    assert "Split the text" in find(page, "#status.error")[0].text
