import pygame
import pytest

from udpgame.assets.paint import strips
from udpgame.games.sprites import ASSETS, load_sprites

GOOD = """version = 1
[ship]
image = "ship.png"
frames = 2
frame_time = 0.25
art = [["▶", "=="], ["▷", "--"]]
ascii = [[">"]]
"""


def load(folder, content):
    pygame.image.save(pygame.Surface((6, 4)), folder / "ship.png")
    path = folder / "sprites.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_sprites(path)


def test_a_loop_goes_round(tmp_path):
    ship = load(tmp_path, GOOD)["ship"]
    assert ship.frame_size == (3, 4)
    assert [ship.frame_at(seconds) for seconds in (-1, 0, 0.3, 0.55)] == [0, 0, 1, 0]
    assert ship.art_at(0.3) == ("▷ ", "--")
    assert ship.art_at(0.3, unicode=False) == (">",)


def test_an_animation_that_plays_once_stays_on_its_last_frame(tmp_path):
    assert load(tmp_path, GOOD + "loop = false")["ship"].frame_at(100) == 1


def test_a_file_is_read_once(tmp_path):
    first = load(tmp_path, GOOD)
    assert load(tmp_path, "spoiled") is first


def test_a_file_saved_on_windows_with_capitals_reads_the_same(tmp_path):
    text = "\ufeff" + GOOD.replace("\n", "\r\n\r\n").replace("[ship]", "[Ship]").replace("frames", "FRAMES")
    assert load(tmp_path, text)["ship"].frames == 2


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("version = 1", "", "version: missing"),
        ("version = 1", "version = 2", "version: this udpgame reads version 1, not 2"),
        ("version = 1", "version = 1\nrock = 3", "rock: expected a table"),
        ("[ship]", '["my ship"]', "my ship: name an object type"),
        ("[ship]", '["\\u001b[2J"]', "'\\x1b[2j': name an object type"),
        ("ship.png", "gone.png", "ship.image: cannot read gone.png"),
        ("ship.png", "sprites.toml", "ship.image: sprites.toml is not a PNG"),
        ("ship.png", "../ship.png", "ship.image: expected the name of a file"),
        ("frames = 2", "frames = 4", "ship.frames: ship.png is 6 pixels wide"),
        ("frames = 2", "frames = true", "ship.frames: expected a whole number from 1 to 64, not true"),
        ("frames = 2", "frames = 2\nFrames = 3", "ship.Frames: is given twice"),
        ("frames = 2", "frames = 3", "ship.art: has 2 pictures, but frames is 3"),
        ("frames = 2", "frams = 2", "ship.frams: unknown key"),
        ("frames = 2", "frames 2", "line 4"),
        ("0.25", "0", "ship.frame_time: expected a number from 0.01 to 60, not 0"),
        ("0.25", "nan", "ship.frame_time: expected a number"),
        ('[[">"]]', '[">"]', "ship.ascii: expected a list of pictures"),
        ('[[">"]]', '[["\\u001b"]]', "ship.ascii: expected a list of pictures"),
        ('[[">"]]', "[]", "ship.ascii: give pictures in ASCII"),
        ('[[">"]]', "[" * 5000, "cannot read it as TOML"),
        ('[[">"]]', "[] #" + "x" * 300_000, "over the limit of 256 KiB"),
    ],
    ids=lambda text: text[:20],
)
def test_a_fault_is_one_line_that_names_the_file_and_the_key(tmp_path, old, new, fault):
    with pytest.raises(ValueError) as refusal:
        load(tmp_path, GOOD.replace(old, new))
    message = str(refusal.value)
    assert message.startswith(f"{tmp_path / 'sprites.toml'}: ")
    assert fault in message
    assert message.isprintable()


def test_another_encoding_is_named_as_the_cause(tmp_path):
    with pytest.raises(ValueError, match="save it as UTF-8"):
        load(tmp_path, GOOD.encode("utf-16"))


def test_every_shipped_image_is_what_its_source_paints():
    sources = sorted(ASSETS.glob("*/pixels.txt"))
    assert sources
    for source in sources:
        painted = strips(source)
        assert load_sprites(source.with_name("sprites.toml"))
        for image in source.parent.glob("*.png"):
            shipped, fresh = pygame.image.load(image), painted[image.stem]
            assert shipped.size == fresh.size, image
            assert pygame.image.tobytes(shipped, "RGBA") == pygame.image.tobytes(fresh, "RGBA"), image
