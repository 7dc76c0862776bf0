"""No file makes a native reader crash, or read outside it."""

import random

import pytest

from tests.examples.forging import (
    BLOCKS,
    HEIGHT,
    INDEX,
    LEFT,
    LENGTH,
    PRESENT,
    SIZE,
    START,
    TILES,
    TOP,
    WIDTH,
    Forgery,
)
from tests.examples.readers import DAMAGED

FOREIGN = "not a hexlos file"
TRUNCATED = "the file is truncated"
MOVED = "the file's datasets are moved or damaged"
U32, U64 = 2**32 - 1, 2**64 - 1

ACCIDENTS = {
    "empty": (FOREIGN, lambda f: f.cut(0)),
    "half the magic": (FOREIGN, lambda f: f.cut(4)),
    "another magic": (FOREIGN, lambda f: f.flip(7)),
    "only the magic": (TRUNCATED, lambda f: f.cut(8)),
    "most of the header": (TRUNCATED, lambda f: f.cut(4095)),
    "a byte short": (TRUNCATED, lambda f: f.cut(len(f.bytes) - 1)),
    "version 2": ("the file is newer than this reader", lambda f: f.u32(8, 2)),
    "version 0": (DAMAGED, lambda f: f.u32(8, 0)),
    "no length": ("the file is unfinished", lambda f: f.u64(LENGTH, 0)),
    "a bit of the fingerprint": (DAMAGED, lambda f: f.flip(16)),
    "the header's last bit": (DAMAGED, lambda f: f.flip(4095)),
    "a bit of a tile": (DAMAGED, lambda f: f.flip(f.tile(-1) + PRESENT)),
    "the start of a stamp": (MOVED, lambda f: f.flip(f.get(BLOCKS) - 16)),
    "the end of a stamp": (MOVED, lambda f: f.flip(f.get(BLOCKS) - 1)),
}

FORGERIES = {
    "no rows": (DAMAGED, lambda f: f.u32(40, 0)),
    "4,097 columns": (DAMAGED, lambda f: f.u32(44, 4097)),
    "columns that overflow": (DAMAGED, lambda f: f.u32(44, U32)),
    "more rows than tiles": (DAMAGED, lambda f: f.u32(40, 4096)),
    "3 entries": (DAMAGED, lambda f: f.u32(72, 3)),
    "63 entries": (DAMAGED, lambda f: f.u32(72, 63)),
    "a huge length": (TRUNCATED, lambda f: f.u64(LENGTH, U64)),
    "a length short of the datasets": (DAMAGED, lambda f: f.u64(LENGTH, 4096)),
    "blocks in the header": (DAMAGED, lambda f: f.u64(BLOCKS, 8)),
    "an offset that overflows": (DAMAGED, lambda f: f.u64(BLOCKS, U64 - 511)),
    "a size that overflows": (DAMAGED, lambda f: f.u64(BLOCKS + SIZE, U64 - 511)),
    "an index past the end": (DAMAGED, lambda f: f.u64(INDEX, len(f.bytes) - 4)),
    "an index an entry short": (DAMAGED, lambda f: f.u64(INDEX + SIZE, f.get(INDEX + SIZE) - 4)),
    "one block": (DAMAGED, lambda f: f.u64(BLOCKS + SIZE, 1023)),
    "a start one too far": (DAMAGED, lambda f: f.u64(f.tile(-1), f.get(f.tile(-1)) + 1)),
    "a start past 32 bits": (DAMAGED, lambda f: f.u64(f.tile(0) + START, 2**32)),
    "a start that overflows": (DAMAGED, lambda f: f.u64(f.tile(0) + START, U64)),
    "a rectangle too low": (DAMAGED, lambda f: f.u32(f.tile(0) + TOP, 1)),
    "a rectangle too far right": (DAMAGED, lambda f: f.u32(f.tile(0) + LEFT, 1)),
    "a top that overflows": (DAMAGED, lambda f: f.u32(f.tile(0) + TOP, U32)),
    "a left that overflows": (DAMAGED, lambda f: f.u32(f.tile(0) + LEFT, U32)),
    "an area that overflows": (
        DAMAGED,
        lambda f: f.u32(f.tile(0) + HEIGHT, 2**31).u32(f.tile(0) + WIDTH, 2**31),
    ),
}

ROWS, COLS = 10, 11


@pytest.fixture(scope="module")
def whole(hills):
    return hills(range(COLS), range(ROWS))


def test_each_kind_of_damage_is_named(ask, whole, tmp_path):
    files = {name: harm(Forgery(whole)) for name, (_, harm) in ACCIDENTS.items()}
    files |= {name: harm(Forgery(whole)).sealed() for name, (_, harm) in FORGERIES.items()}
    files["unharmed"] = Forgery(whole).sealed()
    answers = ask([f"open {file.save(tmp_path / name)}" for name, file in files.items()])
    expected = {name: message for name, (message, _) in (ACCIDENTS | FORGERIES).items()}
    assert dict(zip(files, answers, strict=True)) == expected | {"unharmed": f"{ROWS} {COLS}"}


def test_an_empty_index_is_refused(ask, whole, tmp_path):
    file = Forgery(whole)
    file.u64(INDEX, len(file.bytes)).u64(INDEX + SIZE, 0)
    for tile in range(4):
        file.u64(file.tile(tile) + START, 0).u32(file.tile(tile) + HEIGHT, 0)
    assert ask([f"open {file.sealed().save(tmp_path / 'map.h5')}"]) == [DAMAGED]


@pytest.mark.parametrize("block", ["one too many", 2**23, 2**31, U32])
def test_a_bad_block_number_fails_only_its_own_lookups(ask, whole, tmp_path, block):
    file = Forgery(whole)
    file.u32(file.get(INDEX), file.get(BLOCKS + SIZE) // 512 if block == "one too many" else block)
    last = ROWS * COLS - 1
    requests = ["sees 0 0", "viewshed 0", f"sees {last} {last}"]
    assert ask([f"open {file.save(tmp_path / 'map.h5')}", *requests])[1:] == [DAMAGED, DAMAGED, "1"]


def test_hexes_over_the_edge_stay_out_of_a_viewshed(ask, whole, tmp_path):
    file = Forgery(whole)
    for entry in range(16):
        file.u32(file.get(INDEX) + 4 * entry, int(entry % 4 in (1, 3)))  # the right tiles are clear
    for tile in range(4):
        file.u64(file.tile(tile) + PRESENT, U64)
    answers = ask([f"open {file.sealed().save(tmp_path / 'map.h5')}", "viewshed 0"])
    assert answers[1] == ("0" * 8 + "1" * (COLS - 8)) * ROWS


@pytest.fixture(scope="module")
def random_forgeries(whole, tmp_path_factory):
    """Requests about files that have a few fields changed, and their checksums made right."""
    rng, folder, requests = random.Random(6), tmp_path_factory.mktemp("forged"), []
    for number in range(120):
        file = Forgery(whole)
        areas = (32, 48), (TILES, 16), (INDEX, 16), (BLOCKS, 16)
        areas += (file.get(TILES), 128), (file.get(TILES), 128), (file.get(INDEX), 64)
        for start, size in rng.sample(areas, rng.randint(1, 2)):
            at = start + rng.randrange(0, size, 4)
            old = file.get(at, "I")
            file.u32(at, rng.choice([0, old - 1, old + 1, old + 4, 2**31 - 1, 2**31, U32]) & U32)
        requests += [f"open {file.sealed().save(folder / str(number))}", "id 00.00"]
        for a in (0, COLS - 1, (ROWS - 1) * COLS, ROWS * COLS - 1):
            requests += [f"viewshed {a}", f"label {a}"]
            requests += [f"sees {a} {b}" for b in range(0, ROWS * COLS, 9)]
    return requests


@pytest.mark.parametrize(
    "ask", ["sanitized_c_without_table", "cpp", "java", "node", "chromium"], indirect=True
)
def test_readers_agree_on_random_forgeries(ask, sanitized_c, random_forgeries):
    expected = sanitized_c(random_forgeries)
    assert min(expected.count(answer) for answer in (f"{ROWS} {COLS}", DAMAGED, "1", "0")) > 20
    answers = zip(random_forgeries, ask(random_forgeries), expected, strict=True)
    assert [(request, got, right) for request, got, right in answers if got != right][:5] == []
