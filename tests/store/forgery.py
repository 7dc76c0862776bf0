"""Edits a built file by docs/format.md alone, and mends its checksums to hide the edit."""

import json
import struct
import zlib

import numpy as np

import hexlos

ENTRY = struct.Struct("<QQI4x40s")


def directory(data):
    """Each dataset's offset and length."""
    (count,) = struct.unpack_from("<I", data, 72)
    entries = (ENTRY.unpack_from(data, 128 + 64 * i) for i in range(count))
    return {name.rstrip(b"\0").decode(): (offset, length) for offset, length, _, name in entries}


def dataset(data, name, dtype=np.uint8):
    """A view, which is writable if `data` is."""
    offset, length = directory(data)[name]
    return np.frombuffer(memoryview(data)[offset : offset + length], dtype)


def seal_header(data):
    struct.pack_into("<I", data, 12, zlib.crc32(data[16:4096]))
    return data


def seal(data):
    rest, end = 0, 4096
    for i, name in enumerate(directory(data)):
        struct.pack_into("<I", data, 128 + 64 * i + 16, zlib.crc32(dataset(data, name)))
    for offset, length in [*sorted(directory(data).values()), (len(data), 0)]:
        rest, end = zlib.crc32(data[end:offset], rest), offset + length
    struct.pack_into("<I", data, 76, rest)
    return seal_header(data)


def read_json(data, name="meta"):
    return json.loads(dataset(data, name).tobytes())


def with_dataset(data, name, content):
    """A sealed copy in which a dataset has moved to the end, and holds `content`."""
    offset = (len(data) // 4096 + 2) * 4096
    forged = bytearray(data.ljust(offset - 16, b"\0") + data[16:32] + content)
    place = list(directory(data)).index(name)
    struct.pack_into("<QQ", forged, 128 + 64 * place, offset, len(content))
    struct.pack_into("<Q", forged, 32, len(forged))
    return seal(forged)


def parts(data):
    """A matrix's numbers, by kind: a view of `u32`, and where in it those of that kind are."""
    if "sight/0/tiles" in directory(data):
        views = {kind: dataset(data, f"sight/0/{kind}", "<u4") for kind in ("tiles", "index")}
        return {kind: (view, range(len(view))) for kind, view in views.items()}
    tiers, halves = dataset(data, "sight/tiers", "<u4"), dataset(data, "sight/words", "<u4")
    found = {"marks": [], "groups": [], "entries": [], "masks": []}
    for start, _, _, _, height, width, _, _ in tiers.reshape(-1, 8).tolist():
        for group in range(2 * start, 2 * (start + (height * width + 31) // 32), 2):
            marks, first = halves[group : group + 2].tolist()
            found["marks"].append(group)
            found["groups"].append(group + 1)
            for entry in range(2 * start + first, 2 * start + first + marks.bit_count()):
                found["entries"].append(entry)
                if back := halves.item(entry):
                    found["masks"] += range(2 * (start - back), 2 * (start - back) + 4)
    return {"tiers": (tiers, range(len(tiers)))} | {k: (halves, at) for k, at in found.items()}


def queries(los):
    """Every kind of query, each able to fail by itself. Each reads the file's last block."""
    hexes = np.flatnonzero(los.map.present)
    some = hexes[:: -1 - len(hexes) // 5].tolist()
    first, last = some[0], some[-1]
    return {
        "sees": lambda: [los.sees(a, b) for a in some for b in some],
        "labels": lambda: [los.sees(los.map.label(first), los.map.label(b)) for b in (last, first)],
        "sees_many": lambda: los.sees_many(first, hexes),
        "viewshed": lambda: los.viewshed(first),
        "seen_by": lambda: los.seen_by(some),
        "count_seen_by": lambda: los.count_seen_by(some),
        "matrix": lambda: los.matrix(some),
        "exposure": los.exposure,
        "explain": lambda: [los.explain(first, b) for b in some],
        "overlay": lambda: los.overlay(opaque=some[1:2]).viewshed(first),
        "aliases": lambda: [los.viewshed(alias) for alias in los.map.labels.aliases],
        "terrain": lambda: los.map.terrain and los.map.terrain.height(los.map.terrain.name(first)),
        "xy": lambda: los.map.xy(some),
    }


def refusals(path, rounds=1):
    """Uses a file in every way. Gives the messages of the HexlosErrors; others are raised.

    By the third round, the reader is busy enough to have changed to its other tables.
    """
    messages = []

    def attempt(action):
        try:
            return action()
        except hexlos.HexlosError as error:
            messages.append(str(error))

    if los := attempt(lambda: hexlos.open(path)):
        with los:
            for query in [*(attempt(lambda: queries(los)) or {}).values()] * rounds:
                attempt(query)
        attempt(lambda: hexlos.verify(path))
    return messages
