"""Edits a built file's bytes, following docs/format.md."""

import os
import struct
import zlib

import numpy as np

TILES, WORDS = 128, 192
"""Where their directory entries are."""
SIZE = 8
"""Where a dataset's length is in its entry."""
VERSION, LENGTH, LAYOUT, LAYERS, ENTRIES, HEIGHTS, FEATURES = 8, 32, 48, 68, 72, 80, 96
START, TOP, LEFT, HEIGHT, WIDTH, PRESENT = 0, 8, 12, 16, 20, 24
SHARED = 68
"""How many words the two shared blocks take."""
WHOLE_FILE = 32 * 2**20
"""The largest file that is read whole and checked on opening."""


class Forgery:
    def __init__(self, path):
        self.bytes = bytearray(path.read_bytes())

    def get(self, at, kind="Q"):
        return struct.unpack_from(f"<{kind}", self.bytes, at)[0]

    def u32(self, at, value):
        struct.pack_into("<I", self.bytes, at, value)
        return self

    def u64(self, at, value):
        struct.pack_into("<Q", self.bytes, at, value)
        return self

    def heights(self, *heights):
        struct.pack_into(f"<{len(heights)}H", self.bytes, HEIGHTS, *heights)
        return self.u32(LAYERS, len(heights))

    def flip(self, at):
        self.bytes[at] ^= 1
        return self

    def cut(self, size):
        del self.bytes[size:]
        return self

    def dataset(self, entry):
        return self.bytes[self.get(entry) : self.get(entry) + self.get(entry + SIZE)]

    def named(self, name):
        """Where a dataset's directory entry is."""
        return self.bytes.index(f"{name}\0".encode(), 128, 4096) - 24

    def rewritten(self, name, content):
        """With other content in a dataset, and its checksum made right."""
        entry = self.named(name)
        return self.at_the_end(entry, content).u32(entry + 16, zlib.crc32(content))

    def without(self, name):
        """With a dataset under a name that no reader knows."""
        return self.flip(self.named(name) + 24)

    def tile(self, number):
        """The offset of a tile's record; -1 is the last."""
        return self.get(TILES) + 32 * number % self.get(TILES + SIZE)

    def at_the_end(self, entry, content, skew=0):
        """Gives a dataset new content, which ends the file, so the sanitizer sees any overrun."""
        offset = (len(self.bytes) // 4096 + 2) * 4096 + skew
        self.bytes = self.bytes.ljust(offset - 16, b"\0") + self.bytes[16:32] + content
        return self.u64(entry, offset).u64(entry + SIZE, len(content)).u64(LENGTH, len(self.bytes))

    def word(self, number):
        """The offset of a word of the matrix."""
        return self.get(WORDS) + 8 * number

    def start(self, tier):
        return self.get(self.tile(tier) + START)

    def group(self, tier, slot=0):
        return self.word(self.start(tier) + slot // 32)

    def entry(self, tier, slot=0):
        """The offset of a slot's entry, or None if it has no block."""
        mask, first = struct.unpack_from("<II", self.bytes, self.group(tier, slot))
        rank = (mask % 2 ** (slot % 32)).bit_count()
        return self.group(tier) + 4 * (first + rank) if mask >> slot % 32 & 1 else None

    def entries(self, tier):
        """The entry of each slot, or None."""
        height, width = struct.unpack_from("<II", self.bytes, self.tile(tier) + HEIGHT)
        offsets = (self.entry(tier, slot) for slot in range(height * width * self.get(LAYERS, "I")))
        return [offset and self.get(offset, "I") for offset in offsets]

    def stacked(self, *heights):
        """With more layers than the ground, in which all is clear that the rectangles cover."""
        words, records, layers = self.dataset(WORDS), bytearray(), len(heights)
        for tile in range(self.get(TILES + SIZE) // 32):
            for layer in range(layers):
                start, slots = len(words) // 8, []
                for entry in self.entries(tile):
                    ground = entry and entry + start - self.start(tile)
                    slots += [0 if layer else ground] + [0] * (layers - 1)
                words += packed_index(slots)
                rest = self.bytes[self.tile(tile) + TOP : self.tile(tile) + 32]
                records += struct.pack("<Q", start) + rest
        return self.at_the_end(TILES, records).at_the_end(WORDS, words).heights(*heights)

    def sealed(self):
        """With the checksums that opening reads made right, so only the bounds checks stand."""
        for entry in range(128, 128 + 64 * min(self.get(ENTRIES, "I"), 62), 64):
            self.u32(entry + 16, zlib.crc32(self.dataset(entry)))
        return self.u32(12, zlib.crc32(self.bytes[16:4096]))

    def as_large(self, path):
        """Saves it with padding, so that a reader takes it for one too large to read whole."""
        os.truncate(self.save(path), WHOLE_FILE + 1)
        return path

    def save(self, path):
        path.write_bytes(self.bytes)
        return path


def packed_index(slots):
    """A tier's groups and entries, from the entry of each slot, or None."""
    groups, entries, firsts = [], [], range(0, len(slots), 32)
    for first in firsts:
        used = {bit: e for bit, e in enumerate(slots[first : first + 32]) if e is not None}
        groups += [sum(1 << bit for bit in used), 2 * len(firsts) + len(entries)]
        entries += used.values()
    return np.array(groups + entries + [0] * (len(entries) % 2), "<u4").tobytes()
