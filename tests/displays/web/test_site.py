from ipaddress import ip_network

import pytest

from udpgame.displays.web.site import Site, parse_url

PROXIED = Site(url="https://example.org/arcade/", proxies=[ip_network("10.0.0.0/8")])


@pytest.mark.parametrize(
    ("origin", "host", "allowed"),
    [
        ("http://192.168.1.20:8080", "192.168.1.20:8080", True),
        ("http://[::1]:8080", "[::1]:8080", True),
        ("http://arcade.local", "arcade.local", True),
        ("https://example.org", "127.0.0.1:8080", True),
        ("http://example.org", "127.0.0.1:8080", False),
        ("https://example.or", "127.0.0.1:8080", False),
        ("https://example.org.example.net", "127.0.0.1:8080", False),
        ("http://192.168.1.20:81", "192.168.1.20:8080", False),
        ("http://rebound.example.net", "rebound.example.net", False),
        *((origin, "127.0.0.1:8080", False) for origin in ("", "null", "https:/")),
    ],
)
def test_only_the_servers_own_page_may_connect(origin, host, allowed):
    assert PROXIED.allows_origin(origin, host) is allowed


def test_a_forwarded_address_is_believed_only_from_a_proxy():
    assert Site().visitor_address("10.0.0.1", ["192.0.2.1"]) == "10.0.0.1"
    assert PROXIED.visitor_address("192.0.2.9", ["192.0.2.1"]) == "192.0.2.9"
    assert PROXIED.visitor_address("10.0.0.1", ["127.0.0.1, 192.0.2.1", "10.0.0.2"]) == "192.0.2.1"


def test_a_shared_link_is_one_that_others_can_open():
    assert Site("192.0.2.5").link("http://localhost:8080") == "http://192.0.2.5:8080/"
    assert Site("192.0.2.5").link("http://arcade.local") == "http://arcade.local/"
    assert PROXIED.link("http://localhost:8080") == "https://example.org/arcade/"


def test_a_public_address_is_spelled_as_a_browser_spells_it():
    assert parse_url(" HTTPS://Example.ORG:443/arcade ") == "https://example.org/arcade/"
    for text in ("example.org", "ftp://example.org", "http://example.org:x", "http://example.org/?a"):
        with pytest.raises(ValueError, match="expected an address"):
            parse_url(text)
