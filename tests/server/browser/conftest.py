"""Headless Chromium. One serves all of a file's tests, so they and their fixtures share one event loop."""

import os
import re
import shutil

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from supportbot import Bot
from tests.support.flows import HOTEL

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
MARKUP = "<img src=x onerror=alert(1)> <b>bold</b> &amp;"

IN_A_BROWSER = [
    pytest.mark.asyncio(loop_scope="module"),
    pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="chromium is not on PATH"),
]
expect.set_options(timeout=30_000)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    assert CHROMIUM, "CI needs chromium on PATH"
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest_asyncio.fixture(loop_scope="module")
async def page(browser):
    """At the size of a small phone. An error in a script, or a breach of the page's policy, fails the test."""
    page, faults = await browser.new_page(viewport={"width": 320, "height": 568}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: re.search("(script|style|img|connect)-src", line.text) and faults.append(line))
    yield page
    await page.close()
    assert faults == []


@pytest_asyncio.fixture(loop_scope="module")
async def bot(backend):
    async with Bot.open(HOTEL) as opened:
        yield opened


async def say(page, text, answer=None):
    box = page.get_by_label("Your message")
    await box.fill(text)
    await box.press("Enter")
    if answer:
        await expect(words(page).last).to_contain_text(answer)


def words(page):
    return page.locator("#turns .words")


def options(page):
    return page.get_by_role("group", name="Suggested replies").get_by_role("button")
