"""CSV text whose cells can be set one at a time. Every other character stays."""

import re

from hexlos.sources.csv.cells import cleaned

_QUOTED = r'"(?:[^"]|"")*"'


class Records:
    """A record is named by the line that it starts on, from 1."""

    def __init__(self, text: str, separator: str) -> None:
        self._text, self._separator, self._ended = text, separator, text.endswith("\n")
        self._starts = [0, 0, *(end.end() for end in re.finditer("\n", text))]
        between, self._margin = (" \t", " \t") if separator == " " else (separator, " ")
        self._cell = re.compile(rf"[{self._margin}]*(?:{_QUOTED})?[^{between}\n]*")
        self._changed: dict[int, list[str] | None] = {}
        self._added: list[str] = []

    def get(self, line: int, index: int) -> str:
        typed = "".join(self._cells(line)[index : index + 1]).strip()
        return cleaned(typed[1:-1].replace('""', '"') if re.fullmatch(_QUOTED, typed) else typed)

    def set(self, line: int, index: int, value: str) -> None:
        self._changed[line] = cells = self._cells(line)
        cells += [self._spelt("")] * (index + 1 - len(cells))
        indent = cells[index].removesuffix(cells[index].lstrip(self._margin))
        cells[index] = indent + self._spelt(value)

    def remove(self, line: int) -> None:
        self._changed[line] = None

    def comment_out(self, line: int, reason: str) -> None:
        """As one cell on one line, which is a comment whatever the first column holds."""
        typed = self._separator.join(self._read(line)[0]).replace("\n", " ")
        self._changed[line] = [self._spelt(f"# {reason} {typed}")]

    def add(self, values: list[str]) -> None:
        self._added.append(self._separator.join(map(self._spelt, values)) + "\n")

    def __str__(self) -> str:
        parts, done = [], 0
        for line, cells in sorted(self._changed.items()):
            parts += [self._text[done : self._starts[line]], self._separator.join(cells or ())]
            done = self._read(line)[1] + (cells is None)
        text = "".join(parts) + self._text[done:]
        return text + "\n" * bool(self._added and not self._ended) + "".join(self._added)

    def _cells(self, line: int) -> list[str]:
        return self._changed.get(line) or self._read(line)[0]

    def _read(self, line: int) -> tuple[list[str], int]:
        """A record's cells as they were typed, and where it ends."""
        cells: list[str] = []
        end = self._starts[line] - 1
        while not cells or self._text[end : end + 1] not in ("\n", ""):
            cell = self._cell.match(self._text, end + 1)
            assert cell is not None
            cells.append(cell[0])
            end = cell.end()
        return cells[: -1 if self._separator == " " and not cells[-1].strip() else None], end

    def _spelt(self, value: str) -> str:
        if self._separator in value or '"' in value or (self._separator == " " and not value):
            return '"' + value.replace('"', '""') + '"'
        return value
