import pytest

from udpgame.secret import MAX_SIZE, read_secret, short_secret_warning


@pytest.mark.parametrize(
    "saved", ["café au lait", "\ufeffcafé au lait\r\n\r\n", "cafe\u0301 au lait\n", "\xa0café\xa0au lait \n"]
)
def test_the_same_words_are_the_same_secret_however_they_were_saved(saved, tmp_path):
    (path := tmp_path / "secret").write_bytes(saved.encode())
    assert read_secret(path) == "café au lait".encode()


def test_random_bytes_are_a_secret_too(tmp_path):
    (path := tmp_path / "secret").write_bytes(b"\x80\x00\xff\xc3(")
    assert read_secret(path) == b"\x80\x00\xff\xc3("


@pytest.mark.parametrize(
    ("content", "words"),
    [(b" \n", "is empty"), ("word".encode("utf-16"), "UTF-16"), (b"x" * (MAX_SIZE + 1), "over the limit")],
    ids=["empty", "utf-16", "long"],
)
def test_a_file_that_cannot_be_one_is_refused_with_the_cause(content, words, tmp_path):
    (path := tmp_path / "secret").write_bytes(content)
    with pytest.raises(ValueError, match=words):
        read_secret(path)


@pytest.mark.parametrize(
    ("secret", "short"), [("", False), ("a" * 15, True), ("李" * 6, True), ("a" * 16, False)]
)
def test_a_short_secret_gets_a_warning(secret, short):
    assert bool(short_secret_warning(secret.encode())) == short
