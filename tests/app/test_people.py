from tests.app.fake_display import words
from tests.virtual import join, network, of_type
from udpgame.app.lobby import room_item
from udpgame.app.people import read_people
from udpgame.client.events import Answer


def test_the_lobby_names_those_in_each_room_however_many_and_long():
    net = network()
    for name, role in ("ada", "play"), ("bo", "play"), ("cy", "watch"):
        join(net, name=name, room="den", role=role)
    for number in range(10):
        join(net, name=chr(0x20000 + number) * 25, room="𠀀" * 25)
    browser = join(net, role="browse")
    for name in "rooms", "people":
        browser.client.ask(name, "", browser.now)
        browser.flush()
        net.run(1)
    rooms, listed = (answer.rows for answer in of_type(browser.events, Answer))
    people = read_people(rooms, listed)
    cells = [room_item(room, 0, people.get(room["name"])).cells for room in rooms]
    assert [row[3].text for row in cells[:2]] == ["", "ada, bo, cy"]
    assert list(map(words, people["den"].panel().lines)) == ["ada", "bo", "cy  watching"]
    assert words(people["𠀀" * 25].panel().lines[-1]) == "and 2 more"
