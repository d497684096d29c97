"""Checks of the fields of a `Game`."""

from udpgame.check.errors import noting, require
from udpgame.games import Codec, load_sprites
from udpgame.games.game import AnyGame

ODD_TEXTS = ("", "\0", "-1", "nan", "1e999", "9" * 5000, "0x0", "²")
LONGEST_SUMMARY, MOST_SOLO_FILLERS = 100, 8


def well_formed(game: AnyGame) -> None:
    require(isinstance(game.codec, Codec), "codec must be an instance of a Codec, as in codec=MyCodec()")
    require(not isinstance(game.actions, str), 'actions must be a tuple; one action is ("fire",)')
    names = [usage.split()[0] for usage in game.actions]
    require(names, "a game needs at least one action")
    require(len(set(names)) == len(names), f"two actions have the same name: {names}")
    require(all(name == name.lower() for name in names), f"write the actions in lower case: {names}")
    require("quit" not in names, 'no action may be called "quit", which leaves the game in --display json')
    require(0 <= game.solo_fillers <= MOST_SOLO_FILLERS, f"solo_fillers is from 0 to {MOST_SOLO_FILLERS}")
    if game.sprites:
        load_sprites(game.sprites)
    for option in game.options:
        require(option.name == option.name.lower(), f"write the option {option.name} in lower case")
        for text in ODD_TEXTS:
            with noting(f"as the option {option.name} was set to {text!r:.20}, which needs a ValueError"):
                try:
                    option.parse(text)
                except ValueError as error:
                    require("\n" not in str(error), "an option's error must be one line")


def fits_the_menus(game: AnyGame) -> None:
    require(0 < len(game.summary) <= LONGEST_SUMMARY, f"a summary has 1 to {LONGEST_SUMMARY} characters")
    require(all(option.help for option in game.options), "an option has no help")
    require(game.frontend().help, "the frontend has no `help`, so players are not told the keys")
