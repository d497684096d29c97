"""The telnet server: the terminal client, for people who have installed nothing. See docs/telnet.md."""
