"""The flags of the web server, and the link that they lead to."""

import argparse
from ipaddress import ip_network

from udpgame.cli.command import Parser, checked, port
from udpgame.cli.own_address import own_address
from udpgame.daemon.config import Service
from udpgame.daemon.sockets import EVERYWHERE
from udpgame.displays.web.site import http_url, parse_url
from udpgame.games import whole


def add_web_flags(parser: Parser, any_port: bool) -> None:
    """If `any_port`, 0 picks a free one."""
    add = parser.add_argument_group("browsers").add_argument
    add("--web", metavar="PORT", type=checked(whole(0, 65535)) if any_port else port,
        help="let people play in a browser, on this TCP port")  # fmt: skip
    add("--web-url", metavar="URL", type=checked(parse_url),
        help="the page's public address, if it has a domain name or a reverse proxy")  # fmt: skip
    add("--web-proxy", metavar="ADDR", type=checked(_network), action="append", default=[],
        help="believe X-Forwarded-For from this address or network; repeatable")  # fmt: skip


def check_web_flags(parser: Parser, arguments: argparse.Namespace) -> None:
    if arguments.web is None and (arguments.web_url or arguments.web_proxy):
        parser.error(f"--web-{'url' if arguments.web_url else 'proxy'} needs --web PORT")


def web_flags(arguments: argparse.Namespace) -> list[str]:
    """The same flags again, for a server that a client starts."""
    url = [f"--web-url={arguments.web_url}"] if arguments.web_url else []
    proxies = [f"--web-proxy={network}" for network in arguments.web_proxy]
    return [] if arguments.web is None else [f"--web={arguments.web}", *url, *proxies]


def web_service(arguments: argparse.Namespace) -> Service:
    flags = [f"--url={arguments.web_url or ''}", *(f"--proxy={network}" for network in arguments.web_proxy)]
    flags += own_address_flag(arguments.bind)
    command = ("udpgame.displays.web", *flags)
    return Service("web", "--web", arguments.web, arguments.bind, command, url=arguments.web_url or "")


def own_address_flag(bind: str) -> list[str]:
    """For a service that shows its address to a visitor who may have come through loopback."""
    return [f"--own-address={own_address()}"] if bind in (EVERYWHERE, "0.0.0.0") else []


def web_link(arguments: argparse.Namespace, host: str, web_port: int) -> str:
    return arguments.web_url or http_url(host, web_port)


def _network(text: str) -> str:
    try:
        return str(ip_network(text.strip(" []"), strict=False))
    except ValueError:
        raise ValueError(
            f"expected an IP address, or a network such as 10.0.0.0/8, not {text[:40]!r}"
        ) from None
