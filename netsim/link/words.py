"""Link text as a sequence of words, without the part of a pasted tc command that comes before them."""

import re
import shlex

from netsim.link.units import LinkError, parse_count, parse_percent, parse_time

# A shell's prompt, and a command that runs tc, such as `sudo -E` or `ip netns exec NAME`.
_BEFORE_TC = re.compile(r"\s*([#$]\s+)?((sudo|ip|nsenter|docker|kubectl)\s+(\S+\s+)*?)?(?=(\S*/)?tc\s)")


class Words:
    def __init__(self, text: str) -> None:
        line = text.replace("\\\r\n", " ").replace("\\\n", " ")
        if before_tc := _BEFORE_TC.match(line):
            line = line[before_tc.end() :]
        self._lexer = shlex.shlex(line, posix=True)
        self._lexer.whitespace_split, self._lexer.commenters = True, ""
        self._lexer.whitespace += "\N{NO-BREAK SPACE}"  # as copied from a web page
        self._text = text
        self._ahead: list[str] = []

    def peek(self) -> str | None:
        """Words are split only as they are needed, because a comment may hold a lone quotation mark."""
        if not self._ahead:
            try:
                word = self._lexer.get_token()
            except ValueError as error:
                raise LinkError(f"{self._text!r}: {str(error).lower()}") from None
            if word is None:
                return None
            self._ahead.append(word)
        return self._ahead[0]

    def at_end(self) -> bool:
        return (word := self.peek()) is None or word.startswith("#")

    def take(self, expected: str) -> str:
        if self.peek() is None:
            raise LinkError(f"{expected} must follow")
        return self._ahead.pop()

    def accept(self, *keywords: str) -> str | None:
        return self._ahead.pop().lower() if (self.peek() or "").lower() in keywords else None

    def accept_abbreviated(self, keyword: str) -> bool:
        word = (self.peek() or "").lower()
        return bool(word and keyword.startswith(word) and self.accept(word))

    def at_number(self) -> bool:
        return (self.peek() or "").startswith(tuple("0123456789.-+"))

    def time(self) -> float:
        return parse_time(self.take("a time, such as 50ms,"))

    def count(self, least: int) -> int:
        return parse_count(self.take("a whole number"), least)

    def percent(self, default: float | None = None, label: str = "") -> float:
        """`tc qdisc show` prints a `label` before some percentages."""
        if (label and self.accept(label)) or default is None or self.at_number():
            return parse_percent(self.take("a percentage, such as 10%,"))
        return default

    def skip_tc_command(self) -> None:
        """Skip `sudo tc qdisc add dev eth0 root netem`, or the start of a line from `tc qdisc show`."""
        self.accept("sudo")
        first = (self.peek() or "").lower()
        if first.rpartition("/")[2] not in ("tc", "qdisc", "netem"):
            return
        while not self.accept("netem"):
            if self.accept("del", "delete"):
                raise LinkError("this tc command removes a link; for one that does nothing, type 'clean'")
            if self.peek() is None:
                raise LinkError("this tc command has no 'netem', which is the only qdisc that netsim knows")
            self.take("a word")
        if first == "qdisc" and (self.peek() or "").endswith(":"):
            self.take("a handle")
            while word := self.accept("root", "dev", "parent", "refcnt"):
                if word != "root":
                    self.take(f"a value for {word!r}")
