"""Failures that the `netsim` command reports in one line, with no traceback."""


class CommandError(Exception):
    """An expected failure, whose message gives the cause and what to do. The exit status is 1."""


class UsageError(CommandError):
    """Arguments that parse, but make no sense. The exit status is 2."""
