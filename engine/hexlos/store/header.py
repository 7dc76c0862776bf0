"""The user block: 4,096 bytes that let any reader find the datasets without an HDF5 library."""

import struct
import zlib
from dataclasses import dataclass
from typing import NamedTuple

from hexlos.checks import one_line
from hexlos.errors import FileError, MapError
from hexlos.files.built import MAGIC
from hexlos.grid import LAYOUTS, Grid

FORMAT_VERSION = 2
TIERS, WORDS, EXPOSURE = "sight/tiers", "sight/words", "sight/exposure"
_MATRIX_DATASETS = {
    1: ("sight/0/tiles", "sight/0/index", "sight/0/blocks", "sight/0/exposure"),
    2: (TIERS, WORDS, EXPOSURE),
}
_NO_MATRIX = 1
"""The one feature bit."""

HEADER_BYTES = PAGE = 4096
FINGERPRINT_BYTES = 16
STAMPED_FROM = 1024
"""A dataset of this many bytes or more starts on a page, just after a copy of the fingerprint."""

UNFINISHED = (MAGIC + struct.pack("<I", FORMAT_VERSION)).ljust(HEADER_BYTES, b"\0")
"""What stands in a file until everything else is written."""

_FACTS = struct.Struct("<8sII16sQIIIiiIIIII16sI28x")
_ENTRY = struct.Struct("<QQI4x40s")
HEADER_CHECKSUM, _FILE_LENGTH = slice(12, 16), slice(32, 40)
_ROWS_FROM = ("top", "bottom")
_HDF5_MAGIC = b"\x89HDF\r\n\x1a\n"


class Region(NamedTuple):
    offset: int
    length: int
    checksum: int

    @property
    def end(self) -> int:
        return self.offset + self.length


@dataclass(frozen=True)
class Header:
    version: int
    fingerprint: bytes
    file_length: int
    grid: Grid
    own_labels: bool
    heights: tuple[int, ...]
    regions: dict[str, Region]
    rest_checksum: int
    """Of the `gaps`."""
    has_matrix: bool

    @property
    def matrix_datasets(self) -> tuple[str, ...]:
        """The first entries of the directory, in order: the tier records first, exposure last."""
        return _MATRIX_DATASETS[self.version] if self.has_matrix else ()

    def gaps(self) -> list[range]:
        """Everything after the user block that is in no dataset: HDF5's records, and padding."""
        ordered = sorted(self.regions.values())
        starts = [HEADER_BYTES, *(region.end for region in ordered)]
        stops = [*(region.offset for region in ordered), self.file_length]
        return [range(start, stop) for start, stop in zip(starts, stops, strict=True)]

    @property
    def checksum(self) -> bytes:
        """Stands for the whole file, since the header holds the checksum of every other part."""
        return self.pack()[HEADER_CHECKSUM]

    def pack(self) -> bytes:
        grid = self.grid
        facts = _FACTS.pack(
            *(MAGIC, self.version, 0, self.fingerprint, self.file_length),
            *(grid.rows, grid.cols, LAYOUTS.index(grid.layout), grid.first_col, grid.first_row),
            *(_ROWS_FROM.index(grid.rows_from), self.own_labels),
            *(len(self.heights), len(self.regions), self.rest_checksum),
            struct.pack(f"<{len(self.heights)}H", *self.heights),
            0 if self.has_matrix else _NO_MATRIX,
        )
        entries = (_ENTRY.pack(*region, name.encode()) for name, region in self.regions.items())
        block = bytearray((facts + b"".join(entries)).ljust(HEADER_BYTES, b"\0"))
        block[HEADER_CHECKSUM] = _checksum(block)
        return bytes(block)

    @classmethod
    def unpack(cls, block: bytes, name: str) -> "Header":
        """Reads the start of the file called `name`, or says why it is not a usable one."""
        _require_ours(block, name)
        _, version, _, fingerprint, length, *numbers, rest, stored, features = _FACTS.unpack_from(
            block
        )
        rows, cols, layout, first_col, first_row, rows_from, own_labels, layers, count = numbers
        if version == 1:
            layers, stored, features = 1, bytes(2), 0
        if features & ~_NO_MATRIX:
            raise newer(name, f"the features {features:#x}")
        try:
            grid = Grid(rows, cols, LAYOUTS[layout], first_col, first_row, _ROWS_FROM[rows_from])
            entries = (
                _ENTRY.unpack_from(block, _FACTS.size + i * _ENTRY.size) for i in range(count)
            )
            regions = {entry[3].rstrip(b"\0").decode(): Region(*entry[:3]) for entry in entries}
            heights = struct.unpack_from(f"<{layers}H", stored)
        except (MapError, IndexError, struct.error, UnicodeDecodeError) as error:
            raise damaged(name, "its header holds impossible values") from error
        header = cls(
            *(version, fingerprint, length, grid, bool(own_labels), heights, regions, rest),
            has_matrix=not features & _NO_MATRIX,
        )
        if heights != tuple(sorted({0, *heights})):
            raise damaged(name, "its header holds impossible heights")
        if not all(map(str.isprintable, regions)) or len(regions) != count:
            raise damaged(name, "its header names the datasets wrongly")
        first = header.matrix_datasets
        if tuple(regions)[: len(first)] != first or any(g.start > g.stop for g in header.gaps()):
            raise damaged(name, "its header places the datasets wrongly")
        return header


def damaged(name: object, how: str) -> FileError:
    return FileError(f"{name} is damaged: {how}. Build it again")


def newer(name: object, unknown: str) -> FileError:
    uses = one_line(unknown, 120)
    return FileError(f"{name} is from a newer hexlos: it uses {uses}. Upgrade hexlos")


def wrong_answer(name: object, a: str, b: str) -> FileError:
    return damaged(name, f"its answer for {a} to {b} is not the rule's")


def missing_block(name: object) -> FileError:
    return damaged(name, "its index names a block that it does not have")


def overwritten(name: object) -> FileError:
    return FileError(
        f"{name} was overwritten while it was open; open it again. To replace a file that is in "
        "use, copy the new one beside it and rename that"
    )


def _checksum(block: bytes | bytearray) -> bytes:
    return struct.pack("<I", zlib.crc32(block[HEADER_CHECKSUM.stop : HEADER_BYTES]))


def _require_ours(block: bytes, name: str) -> None:
    if not block:
        raise FileError(f"{name} is empty, not a hexlos file. `hexlos build MAP` makes one")
    if block.startswith(_HDF5_MAGIC):
        raise FileError(
            f"{name} is an HDF5 file, but not a hexlos file: it has no hexlos user block. "
            "If a tool copied it from one, use the original"
        )
    if not MAGIC.startswith(block[: len(MAGIC)]):
        raise FileError(f"{name} is not a hexlos file. If it is a map, run `hexlos build` on it")
    if len(block) < HEADER_BYTES:
        raise FileError(f"{name} is truncated: it has only {len(block):,} bytes. Copy it again")
    version = int.from_bytes(block[len(MAGIC) : HEADER_CHECKSUM.start], "little")
    if version > FORMAT_VERSION:
        raise FileError(
            f"{name} has the newer format version {version}, and this hexlos reads up to "
            f"{FORMAT_VERSION}. Upgrade hexlos"
        )
    if not any(block[_FILE_LENGTH]):
        raise FileError(f"{name} is unfinished: its build did not end. Run the build again")
    if version < 1 or block[HEADER_CHECKSUM] != _checksum(block):
        raise damaged(name, "the checksum of its header is wrong")
