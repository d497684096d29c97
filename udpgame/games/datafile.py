"""Reading a TOML file that people edit, such as a level. Every error names the file and the key."""

import re
import tomllib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NoReturn

MAX_BYTES = 256 * 1024


class TomlTable:
    """One TOML table. Each getter raises ValueError for a bad value, or a missing key that has no default."""

    def __init__(self, path: Path, prefix: str, values: dict[str, Any]) -> None:
        self._path = path
        self._prefix = prefix
        self._values: dict[str, Any] = {}
        for key, value in values.items():
            if key.lower() in self._values:
                self.refuse(key, "is given twice, in different letter case; keep one")
            self._values[key.lower()] = value

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def refuse(self, key: str, problem: str) -> NoReturn:
        shown = key if key.isprintable() and 0 < len(key) <= 40 else _brief(key)
        raise ValueError(f"{_printable_path(self._path)}: {self._prefix}{shown}: {problem}")

    def allow_only(self, *keys: str) -> None:
        for key in self._values:
            if key not in keys:
                self.refuse(key, f"unknown key; the keys here are: {', '.join(keys)}")

    def get(self, key: str, kinds: tuple[type, ...], expected: str, default: object = None) -> Any:
        value = self._values.get(key, default)
        if value is None:
            self.refuse(key, f"missing; give {expected}")
        # isinstance would accept true as a number.
        if type(value) not in kinds:
            self.refuse(key, f"expected {expected}, not {_brief(value)}")
        return value

    def whole(self, key: str, low: int, high: int, default: int | None = None) -> int:
        return int(self._within(key, (int,), "a whole number", low, high, default))

    def real(self, key: str, low: float, high: float, default: float | None = None) -> float:
        return float(self._within(key, (int, float), "a number", low, high, default))

    def switch(self, key: str, default: bool) -> bool:
        return bool(self.get(key, (bool,), "true or false", default))

    def text(self, key: str, longest: int) -> str:
        expected = f"text of 1 to {longest} printable characters"
        value = " ".join(self.get(key, (str,), expected).split())
        if not (0 < len(value) <= longest and value.isprintable()):
            self.refuse(key, f"expected {expected}, not {_brief(value)}")
        return value

    def choice(self, key: str, words: Collection[str], default: str | None = None) -> str:
        expected = f"one of: {', '.join(words)}"
        value: str = self.get(key, (str,), expected, default).strip().lower()
        if value not in words:
            self.refuse(key, f"{_brief(value)} is not {expected}")
        return value

    def table(self, key: str) -> "TomlTable":
        return TomlTable(self._path, f"{self._prefix}{key}.", self.get(key, (dict,), "a table"))

    def tables(self, key: str, most: int) -> list["TomlTable"]:
        """A list of tables, which may be left out. Error messages number them from 1."""
        expected = f"a list of at most {most} tables"
        items = self.get(key, (list,), expected, [])
        if len(items) > most or not all(isinstance(item, dict) for item in items):
            self.refuse(key, f"expected {expected}")
        return [TomlTable(self._path, f"{self._prefix}{key}[{n}].", item) for n, item in enumerate(items, 1)]

    def _within(
        self, key: str, kinds: tuple[type, ...], kind: str, low: float, high: float, default: float | None
    ) -> float:
        expected = f"{kind} from {low:g} to {high:g}"
        value: float = self.get(key, kinds, expected, default)
        if not low <= value <= high:
            self.refuse(key, f"expected {expected}, not {_brief(value)}")
        return value


def read_toml(path: Path, version: int) -> TomlTable:
    """Return the file's top-level table. The file must have a `version` key with this value."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise ValueError(f"it is over the limit of {MAX_BYTES // 1024} KiB")
        values = _parse(data.decode("utf-8-sig"))
    except OSError as error:
        raise ValueError(f"{_printable_path(path)}: cannot read it: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise ValueError(f"{_printable_path(path)}: it is not UTF-8 text; save it as UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{_printable_path(path)}: cannot read it as TOML: {error}") from error
    table = TomlTable(path, "", values)
    if (found := table.get("version", (int,), f"the number {version}")) != version:
        table.refuse("version", f"this udpgame reads version {version}, not {_brief(found)}")
    return table


def _parse(text: str) -> dict[str, Any]:
    lines = re.split(r"\r\n?|\n", text)
    try:
        return tomllib.loads("\n".join(lines))
    except tomllib.TOMLDecodeError as error:
        if not (place := re.search(r"line (\d+), column (\d+)\)$", str(error))):
            raise
        # Quoting the line shows its key, and reveals a pasted no-break space as \xa0.
        line, column = lines[int(place[1]) - 1], int(place[2])
        raise ValueError(f"{error}: {line[max(column - 40, 0) : column + 20].strip(' ')!r}") from None


def _printable_path(path: Path) -> str:
    """A file name can contain control characters, which must not reach the terminal."""
    return str(path) if str(path).isprintable() else repr(str(path))


def _brief(value: object) -> str:
    text = str(value).lower() if isinstance(value, bool) else repr(value)
    return text if len(text) <= 40 else f"{text[:37]}..."
