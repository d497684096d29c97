"""The system's Chromium, driven by Playwright."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.real_server import MAX_WAIT

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = ["--disable-gpu", "--disable-quic"]
DESKTOP = {"viewport": {"width": 1280, "height": 720}}
PHONE = {
    "viewport": {"width": 390, "height": 750},
    "device_scale_factor": 2,
    "has_touch": True,
    "is_mobile": True,
}
PHONE_SIDEWAYS = {**PHONE, "viewport": {"width": 800, "height": 350}}

expect.set_options(timeout=MAX_WAIT * 1000)


@contextmanager
def chromium():
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS) as browser,
    ):
        yield browser


def link(server, query=""):
    return f"http://127.0.0.1:{server.services['web']}/{query}"


def enter_name(page, name):
    page.get_by_label("Name").fill(name)
    page.keyboard.press("Enter")


def sees(page, text):
    expect(page.locator("body")).to_contain_text(text)
