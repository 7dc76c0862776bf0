"""The names printed on a map's hexes."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from hexlos.grid.layout import NOWHERE, Grid, Ints

_SPACE_BETWEEN_DIGITS = re.compile(r"(?<=\d)\s+(?=\d)")
_SEPARATOR = re.compile(r"(?<=\d)[-–.,:/_](?=-?\d)")
_LEADING_ZEROS = re.compile(r"(?<!\d)0+(?=\d)")
_DIGITS = re.compile(r"[0-9]{4,12}")
_DECIMAL = re.compile(r"-?[0-9]+[.,]([0-9]+)")
_PLAIN_KEY = re.compile(r"(-?[0-9]{1,10})\.(-?[0-9]{1,10})")


def plain_label(col: int, row: int) -> str:
    """The CC.RR label of a hex that has no label of its own."""
    return f"{col:02d}.{row:02d}"


def label_key(label: str) -> str:
    """What is left to compare once case, spaces, leading zeros and separator style are gone."""
    squeezed = "".join(_SPACE_BETWEEN_DIGITS.sub(".", label).split())
    return _LEADING_ZEROS.sub("", _SEPARATOR.sub(".", squeezed)).casefold()


class Labels:
    """Labels to ids and back.

    `typed` holds each position's label as the user wrote it, "" where there is none; without
    it, labels are CC.RR. `aliases` are second names, such as those of the hexes on a seam.
    """

    def __init__(
        self,
        grid: Grid,
        typed: Sequence[str] | None = None,
        aliases: Mapping[str, int] | None = None,
    ) -> None:
        self.grid = grid
        self.typed = None if typed is None else tuple(typed)
        self.aliases = dict(aliases or {})

    def label(self, hex_id: int) -> str:
        return (self.typed and self.typed[hex_id]) or plain_label(*self.grid.numbers(hex_id))

    def many(self, ids: Ints) -> list[str]:
        """`label` for a flat array."""
        if self.typed:
            return list(map(self.label, ids.tolist()))
        cols, rows = self.grid.numbers(ids)
        return list(map(plain_label, cols.tolist(), rows.tolist()))

    def find(self, label: str) -> int:
        """The id with this label, or NOWHERE."""
        key = label_key(label)
        found = self._ids_by_key.get(key)
        if found is not None:
            return found
        if self.typed is None and len(meant := self.run_together(label)) == 1:
            return meant[0]
        plain = _PLAIN_KEY.fullmatch(key)
        found = self.grid.id_at(int(plain[1]), int(plain[2])) if plain else NOWHERE
        # A hex with a label of its own has no other: on joined sheets, "12.34" would mislead.
        return NOWHERE if self.typed and self.typed[found] else found

    def with_zeros(self, label: str) -> list[int]:
        """Other ids that a label may have meant, had it lost trailing zeros as a number does.

        There are none if the map itself spells a label so.
        """
        text, found = label.strip(), self.find(label)
        number = _DECIMAL.fullmatch(text)
        if not number or found == NOWHERE or text == self.label(found) or text in self.aliases:
            return []
        longer = ((self.find(text + zeros), number[1] + zeros) for zeros in ("0", "00", "000"))
        return [i for i, end in longer if i not in (NOWHERE, found) and self.label(i).endswith(end)]

    def run_together(self, label: str) -> list[int]:
        """The ids whose CC.RR label is this without its point, as boards print them: 0101."""
        digits = label.strip()
        if not _DIGITS.fullmatch(digits):
            return []
        splits = ((int(digits[:at]), int(digits[at:])) for at in range(2, len(digits) - 1))
        ids = (self.grid.id_at(*s) for s in splits if plain_label(*s).replace(".", "") == digits)
        return [hex_id for hex_id in ids if hex_id != NOWHERE]

    @cached_property
    def _ids_by_key(self) -> dict[str, int]:
        ids = {label_key(alias): hex_id for alias, hex_id in self.aliases.items()}
        ids.update((label_key(label), i) for i, label in enumerate(self.typed or ()) if label)
        return ids
