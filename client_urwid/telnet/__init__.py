"""The telnet door: the terminal client, served to people who have installed nothing. See docs/telnet.md."""
