"""The page's frame rate in Chromium, with no GPU: `python -m tests.bench.page`."""

import os
import tempfile
from statistics import median

from tests.displays.web.chromium import DESKTOP, PHONE, chromium, enter_name, link, sees
from tests.real_server import real_server

RUNS = 3
COUNTDOWN_MILLISECONDS = 4000
FRAMES_IN_A_SECOND = """async () => {
    const start = await new Promise(requestAnimationFrame);
    let frames = 0, now = start;
    for (; now - start < 2000; frames++) now = await new Promise(requestAnimationFrame);
    return frames / (now - start) * 1000;
}"""


def frame_rate(browser, server, game, device):
    with browser.new_context(**device) as context:
        page = context.new_page()
        page.goto(link(server, f"?game={game}"))
        enter_name(page, "ada")
        sees(page, "Leave")
        page.wait_for_timeout(COUNTDOWN_MILLISECONDS)
        return median(page.evaluate(FRAMES_IN_A_SECOND) for _ in range(RUNS))


def main():
    print(f"frames a second, median of {RUNS} runs\ngame     desktop  phone")
    with tempfile.TemporaryDirectory() as home, chromium() as browser:
        os.environ.update(XDG_STATE_HOME=home, XDG_DATA_HOME=home, XDG_RUNTIME_DIR=home)
        for game in ("crash", "shooter"):
            rates = []
            for device in (DESKTOP, PHONE):
                with real_server("--web", 0, "--bots", 3, "--set", "crash.wait=0") as server:
                    rates.append(frame_rate(browser, server, game, device))
            print(f"{game:8} {rates[0]:7.1f} {rates[1]:6.1f}")


if __name__ == "__main__":
    main()
