from udpgame.app.invitation import OR, Invitation


def test_each_way_to_join_has_a_line_of_its_own():
    notices = Invitation(f"http://host:8080/{OR}gameclient379 host 8989", 0).notices(1, is_waiting=False)
    assert ["".join(span.text for span in line) for line in notices] == [
        "Friends join with  http://host:8080/",
        "or with  gameclient379 host 8989",
    ]
