"""Named links. A name stands for link text in each direction."""

from typing import NamedTuple

PUBLISHED = "figures from Facebook's Augmented Traffic Control"
INVENTED = "invented"


class Preset(NamedTuple):
    title: str
    source: str
    up: str
    down: str


_WIFI = "delay 15ms 12ms distribution normal loss gemodel 3% 30% 80% 1% duplicate 0.5%"
_TRAIN = "delay 70ms 30ms loss gemodel 2% 25% outage 20s 4s every 45s"

PRESETS = {
    "clean": Preset("A link that does nothing", INVENTED, "", ""),
    "2g": Preset("Rural 2G", PUBLISHED, "delay 650ms loss 2% rate 18kbit", "delay 650ms loss 2% rate 20kbit"),
    "edge": Preset(
        "Lossy EDGE", PUBLISHED, "delay 440ms loss 1% rate 200kbit", "delay 400ms loss 1% rate 240kbit"
    ),
    "3g": Preset("Average 3G", PUBLISHED, "delay 100ms rate 330kbit", "delay 100ms rate 780kbit"),
    "dsl": Preset("DSL", PUBLISHED, "delay 5ms rate 256kbit", "delay 5ms rate 2mbit"),
    "bad-wifi": Preset("Crowded Wi-Fi, two walls away", INVENTED, _WIFI, _WIFI),
    "satellite": Preset(
        "A geostationary satellite",
        INVENTED,
        "delay 300ms 10ms loss 0.5% rate 2mbit",
        "delay 300ms 10ms loss 0.5% rate 15mbit",
    ),
    "train": Preset("A train with tunnels", INVENTED, f"{_TRAIN} rate 500kbit", f"{_TRAIN} rate 2mbit"),
}
