"""The page, in Chromium."""

import json
from itertools import cycle

import segno
from playwright.sync_api import expect

from tests.client_urwid.pty_client import pty_client
from tests.displays.web.chromium import PHONE, PHONE_SIDEWAYS, enter_name, link, sees
from tests.displays.web.recordings import record
from tests.ports import reserve_port
from tests.real_server import SHORT_BREAKS, eventually, real_server
from udpgame.cli.main import main

HOSTILE_NAME = "<img src=x>"
HOSTILE_TEXT = "</script><img src=x onerror=alert(1)>"
PICTURE = "document.querySelector('.frame canvas').toDataURL()"
DARK_PIXELS = """canvas => [...canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data]
    .filter((_, index) => index % 4 === 0).map(red => Number(red === 0))"""


def sent_by(page):
    """A list that fills with the page's input."""
    messages = []

    def note(text):
        if text.startswith("["):
            messages.append(json.loads(text))

    page.on("websocket", lambda websocket: websocket.on("framesent", note))
    return messages


def wait_until(page, condition):
    eventually(lambda: page.wait_for_timeout(10) or condition())  # Playwright reports events while it waits.


def test_by_keyboard_alone_a_room_is_made_and_shared_and_hostile_text_stays_text(new_page):
    ada, bo = new_page(), new_page()
    with real_server("--web", 0, period=0.2) as server:
        ada.goto(link(server))
        enter_name(ada, HOSTILE_NAME)
        sees(ada, f"playing as {HOSTILE_NAME}")
        sees(ada, "Rooms (")
        ada.keyboard.press("c")
        sees(ada, "New room")
        ada.keyboard.type("<b>den\n")
        sees(ada, "Players (1)")
        ada.get_by_role("button", name="Invite").click()
        bo.goto(ada.locator("dialog figcaption").inner_text() + "&watch")
        ada.keyboard.press("Escape")
        enter_name(bo, "bo")
        sees(bo, "watching grid · <b>den")
        sees(bo, HOSTILE_NAME)

        ada.keyboard.press("Tab")
        ada.keyboard.type(f"{HOSTILE_TEXT}\n")
        expect(bo.get_by_role("log")).to_contain_text(HOSTILE_TEXT)
        expect(ada.get_by_placeholder("Say something")).to_be_hidden()
        assert [page.locator("img, b").count() for page in (ada, bo)] == [0, 0]

        ada.reload()
        sees(ada, "Players (1)")
        assert "is out of" not in server.log
        ada.keyboard.press("x")
        sees(ada, "Rooms (")


def test_a_browser_player_and_a_terminal_player_finish_a_match(new_page):
    ada, clockwise = new_page(), cycle("ilkj")

    def step_and_shoot():
        ada.keyboard.press(next(clockwise), delay=120)
        ada.keyboard.press("Space", delay=120)
        return "ada wins the match" in bo.text

    with real_server("--web", 0, size=2, period=0.1, prelude=SHORT_BREAKS) as server:
        ada.goto(link(server, "?room=den&game=grid"))
        enter_name(ada, "ada")
        ada.get_by_role("button", name="Host").click()
        ada.get_by_label("Match").select_option("first to 1")
        ada.get_by_role("button", name="Apply").click()
        sees(ada, "Match: first to 1 win")
        with pty_client(*server.address, "--room", "den", "--name", "bo") as bo:
            bo.until("Match: first to 1 win")
            bo.type("\r")
            sees(ada, "Ready: bo")
            ada.keyboard.press("Enter")
            bo.until("round 1 · first to 1")
            bo.until(step_and_shoot)
            sees(ada, "ada wins the match")


def test_the_projector_shows_the_rooms_link_as_a_qr_code(new_page):
    page = new_page()
    with real_server("--web", 0, period=0.2) as server:
        page.goto(link(server, "?room=main&projector"))
        invitation = link(server, "?room=main&game=grid")
        expect(page.locator("aside figcaption")).to_have_text(invitation)
        rows = segno.make_qr(invitation, error="m").matrix_iter(border=4)
        assert page.locator("aside canvas").evaluate(DARK_PIXELS) == [dark for row in rows for dark in row]
        page.keyboard.press("p")
        expect(page.locator("aside canvas")).to_have_count(0)


def test_a_page_comes_back_after_the_server_restarts(new_page):
    page = new_page()
    with real_server("--web", reserve_port(), period=0.2) as server:
        page.goto(link(server, "?room=den&game=grid"))
        enter_name(page, "ada")
        sees(page, "Players (1)")
    sees(page, "Connection lost")
    with real_server("--web", server.services["web"], period=0.2) as server:
        wait_until(page, lambda: "'ada' joined 'den' as player" in server.log)
        expect(page.locator("body")).not_to_contain_text("Connection lost")


FITS_SECOND_BUTTON = """(first, label) => {
  const button = first.parentElement.appendChild(first.cloneNode(true));
  button.firstChild.textContent = label;
  const fits = button.scrollWidth <= button.clientWidth && button.scrollHeight <= button.clientHeight;
  button.remove();
  return fits;
}"""


def test_a_phone_holds_and_releases_keys_in_either_orientation(new_page):
    page = new_page(PHONE)
    messages, devtools = sent_by(page), page.context.new_cdp_session(page)
    with real_server("--web", 0, period=0.2) as server:
        page.goto(link(server, "?game=grid"))
        enter_name(page, "ada")
        for size in (PHONE["viewport"], PHONE_SIDEWAYS["viewport"]):
            page.set_viewport_size(size)
            for part in (".pad", ".action", ".frame canvas"):
                expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
            for label in ("Rematch", "Ready for the next round", "Fire"):
                assert page.locator(".action").evaluate(FITS_SECOND_BUTTON, label), label
            pad, fire = page.locator(".pad").bounding_box(), page.locator(".action").bounding_box()
            thumbs = [
                {"id": 1, "x": pad["x"] + 15, "y": pad["y"] + pad["height"] / 2},
                {"id": 2, "x": fire["x"] + 30, "y": fire["y"] + 30},
            ]
            messages.clear()
            for event, points, word in (("touchStart", thumbs, "down"), ("touchEnd", [], "up")):
                devtools.send("Input.dispatchTouchEvent", {"type": event, "touchPoints": points})
                wanted = {(word, "touch left"), (word, "touch space")}
                wait_until(page, lambda wanted=wanted: wanted <= {tuple(each[:2]) for each in messages})


def test_an_exported_file_plays_with_no_server(new_page, tmp_path):
    replay = record(tmp_path, "crash", 20, name="</script><b>")
    file = tmp_path / "den.html"
    assert main(["export", str(replay), str(file)]) == 0
    page, requests = new_page(offline=True), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(file.as_uri())
    sees(page, "</script><b>")
    expect(page.locator(".clock")).not_to_contain_text("0:00 /")

    page.keyboard.press("Space")
    page.keyboard.press("Home")
    sees(page, "0:00 /")
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    at_start = page.evaluate(PICTURE)
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    sees(page, "0:10 /")
    wait_until(page, lambda: page.evaluate(PICTURE) != at_start)

    page.get_by_label("Speed").select_option("16")
    page.get_by_role("button", name="Play").click()
    sees(page, "Watch again")
    assert [url for url in requests if not url.startswith("data:")] == [file.as_uri()]
