"""Telnet option negotiation, through telnetlib3: the options that we accept, and which bytes are keys."""

import asyncio
import logging
from collections.abc import Callable
from typing import cast

from telnetlib3 import BINARY, DO, DONT, ECHO, IAC, IP, NAWS, SGA, WILL, WONT, TelnetWriter

SERVER_OPTIONS = (ECHO, SGA, BINARY)
"""Offering to echo, without go-aheads, is how a server asks for a key at a time and no local echo."""
CLIENT_OPTIONS = (NAWS, SGA, BINARY)
"""NAWS is the window's size. Without BINARY, a client may strip the top bit from a name."""
EVERY_OPTION = {bytes([code]) for code in range(256)}
CTRL_C = b"\x03"

# It warns of each malformed command, so a peer could fill the operator's log.
logging.getLogger("telnetlib3").setLevel(logging.ERROR)


class Negotiation:
    """Only telnetlib3's parser is used. Its server waits on silent clients and agrees to much more."""

    def __init__(self, transport: asyncio.WriteTransport, resized: Callable[[int, int], None]) -> None:
        self._keys = bytearray()
        self._telnet = telnet = TelnetWriter(cast(asyncio.Transport, transport), protocol=None, server=True)
        telnet.slc_simulated = False
        telnet.always_wont = EVERY_OPTION - set(SERVER_OPTIONS)
        telnet.always_dont = EVERY_OPTION - set(CLIENT_OPTIONS)
        telnet.set_ext_callback(NAWS, lambda rows, columns: resized(columns, rows))
        # A client that stays in line mode sends Ctrl-C as "interrupt process".
        telnet.set_iac_callback(IP, lambda _: self._keys.extend(CTRL_C))
        for option in SERVER_OPTIONS:
            telnet.iac(WILL, option)
        for option in CLIENT_OPTIONS:
            telnet.iac(DO, option)

    def keys_in_untrusted(self, data: bytes) -> bytes:
        """Answer the commands in `data`, which may begin or end anywhere, and return the rest."""
        self._keys.clear()
        for index in range(len(data)):
            byte = data[index : index + 1]
            # telnetlib3 passes an unknown command on as if it had been typed.
            is_command = self._telnet.iac_received
            # It also takes the option 255 for the start of a command. 254 is refused just the same.
            if byte == IAC and self._telnet.cmd_received in (DO, DONT, WILL, WONT):
                byte = b"\xfe"
            try:
                if self._telnet.feed_byte(byte) and not is_command:
                    self._keys += byte
            except Exception:  # A malformed option raises whatever its parser ran into.
                self._telnet.cmd_received = False
        return bytes(self._keys)
