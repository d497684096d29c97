"""Named links. A name stands for link text in each direction."""

from typing import NamedTuple

ATC = "figures from Facebook's Augmented Traffic Control"
FIREFOX = "figures from Firefox's network throttling"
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
    # Augmented Traffic Control shapes whole packets, so its rates include the headers.
    "2g": Preset(
        "Rural 2G", ATC, "delay 650ms loss 2% rate 18kbit headers", "delay 650ms loss 2% rate 20kbit headers"
    ),
    "edge": Preset(
        "Lossy EDGE",
        ATC,
        "delay 440ms loss 1% rate 200kbit headers",
        "delay 400ms loss 1% rate 240kbit headers",
    ),
    "3g": Preset("Average 3G", ATC, "delay 100ms rate 330kbit headers", "delay 100ms rate 780kbit headers"),
    "dsl": Preset("DSL", ATC, "delay 5ms rate 256kbit headers", "delay 5ms rate 2mbit headers"),
    # Firefox counts only the payload, and gives a latency for a request and its reply: half goes each way.
    "4g": Preset("Regular 4G/LTE", FIREFOX, "delay 10ms rate 3mbit", "delay 10ms rate 4mbit"),
    "wifi": Preset("Wi-Fi", FIREFOX, "delay 1ms rate 15mbit", "delay 1ms rate 30mbit"),
    "bad-wifi": Preset("Crowded Wi-Fi, two walls away", INVENTED, _WIFI, _WIFI),
    "satellite": Preset(
        "A geostationary satellite",
        INVENTED,
        "delay 300ms 10ms loss 0.5% rate 2mbit",
        "delay 300ms 10ms loss 0.5% rate 15mbit",
    ),
    "train": Preset("A train with tunnels", INVENTED, f"{_TRAIN} rate 500kbit", f"{_TRAIN} rate 2mbit"),
}
