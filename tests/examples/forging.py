"""Edits a built file's bytes, following docs/format.md."""

import struct
import zlib

TILES, INDEX, BLOCKS = (128 + 64 * number for number in range(3))
"""Where their directory entries are."""
SIZE = 8
"""Where a dataset's length is in its entry."""
LENGTH = 32
START, TOP, LEFT, HEIGHT, WIDTH, PRESENT = 0, 8, 12, 16, 20, 24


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

    def flip(self, at):
        self.bytes[at] ^= 1
        return self

    def cut(self, size):
        del self.bytes[size:]
        return self

    def dataset(self, entry):
        return self.bytes[self.get(entry) : self.get(entry) + self.get(entry + SIZE)]

    def tile(self, number):
        """The offset of a tile's record; -1 is the last."""
        return self.get(TILES) + 32 * number % self.get(TILES + SIZE)

    def sealed(self):
        """With the checksums that opening reads made right, so only the bounds checks stand."""
        self.u32(TILES + 16, zlib.crc32(self.dataset(TILES)))
        return self.u32(12, zlib.crc32(self.bytes[16:4096]))

    def save(self, path):
        path.write_bytes(self.bytes)
        return path
