"""No file makes a native reader crash, or read outside it."""

import functools
import random

import pytest

from tests.readers.asking import DAMAGED, in_every_build
from tests.readers.forging import (
    ENTRIES,
    FEATURES,
    HEIGHT,
    HEIGHTS,
    LAYERS,
    LAYOUT,
    LEFT,
    LENGTH,
    PRESENT,
    SHARED,
    SIZE,
    START,
    TILES,
    TOP,
    VERSION,
    WIDTH,
    WORDS,
    Forgery,
    packed_index,
)

FOREIGN = "not a hexlos file"
TRUNCATED = "the file is truncated"
MOVED = "the file's datasets are moved or damaged"
NEWER = "the file is newer than this reader"
VERSION_1 = "the file is of format version 1; convert it with `hexlos build OLD.h5 -o NEW.h5`"
U32, U64 = 2**32 - 1, 2**64 - 1

ACCIDENTS = {
    "empty": (FOREIGN, lambda f: f.cut(0)),
    "half the magic": (FOREIGN, lambda f: f.cut(4)),
    "another magic": (FOREIGN, lambda f: f.flip(7)),
    "only the magic": (TRUNCATED, lambda f: f.cut(8)),
    "most of the header": (TRUNCATED, lambda f: f.cut(4095)),
    "a byte short": (TRUNCATED, lambda f: f.cut(len(f.bytes) - 1)),
    "version 3": (NEWER, lambda f: f.u32(VERSION, 3)),
    "version 1": (VERSION_1, lambda f: f.u32(VERSION, 1)),
    "version 0": (DAMAGED, lambda f: f.u32(VERSION, 0)),
    "no length": ("the file is unfinished", lambda f: f.u64(LENGTH, 0)),
    "a bit of the fingerprint": (DAMAGED, lambda f: f.flip(16)),
    "the header's last bit": (DAMAGED, lambda f: f.flip(4095)),
    "a bit of a tile": (DAMAGED, lambda f: f.flip(f.tile(-1) + PRESENT)),
    "the start of a stamp": (MOVED, lambda f: f.flip(f.get(WORDS) - 16)),
    "the end of a stamp": (MOVED, lambda f: f.flip(f.get(WORDS) - 1)),
}

FORGERIES = {
    "no rows": (DAMAGED, lambda f: f.u32(40, 0)),
    "4,097 columns": (DAMAGED, lambda f: f.u32(44, 4097)),
    "columns that overflow": (DAMAGED, lambda f: f.u32(44, U32)),
    "more rows than tiles": (DAMAGED, lambda f: f.u32(40, 4096)),
    "a fifth layout": (DAMAGED, lambda f: f.u32(LAYOUT, 4)),
    "63 entries": (DAMAGED, lambda f: f.u32(ENTRIES, 63)),
    "a huge length": (TRUNCATED, lambda f: f.u64(LENGTH, U64)),
    "a length short of the datasets": (DAMAGED, lambda f: f.u64(LENGTH, 4096)),
    "blocks in the header": (DAMAGED, lambda f: f.u64(WORDS, 8)),
    "an offset that overflows": (DAMAGED, lambda f: f.u64(WORDS, U64 - 511)),
    "a size that overflows": (DAMAGED, lambda f: f.u64(WORDS + SIZE, U64 - 511)),
    "words past the end": (DAMAGED, lambda f: f.u64(WORDS, len(f.bytes) - 4)),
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
    "2 entries": (DAMAGED, lambda f: f.u32(ENTRIES, 2)),
    "the first unknown feature": (NEWER, lambda f: f.u32(FEATURES, 2)),
    "the last feature": (NEWER, lambda f: f.u32(FEATURES, 2**31)),
    "a feature with more layers": (NEWER, lambda f: f.u32(FEATURES, 2).u32(LAYERS, 9)),
    "no layers": (DAMAGED, lambda f: f.heights().u64(TILES + SIZE, 0)),
    "9 layers": (DAMAGED, lambda f: f.stacked(*range(9)).u32(FEATURES, 0)),
    "layers that overflow": (DAMAGED, lambda f: f.u32(LAYERS, 2**25 + 1)),
    "more layers than tiers": (DAMAGED, lambda f: f.heights(0, 1)),
    "no ground": (DAMAGED, lambda f: f.heights(256)),
    "a height twice": (DAMAGED, lambda f: f.stacked(0, 2, 2)),
    "heights that fall": (DAMAGED, lambda f: f.stacked(0, 256, 255)),
    "a bit in the empty block": (DAMAGED, lambda f: f.flip(f.word(1))),
    "a gap in the full block": (DAMAGED, lambda f: f.flip(f.word(SHARED) - 1)),
    "half a full block": (DAMAGED, lambda f: f.at_the_end(WORDS, f.dataset(WORDS)[:280])),
    "words a group short": (DAMAGED, lambda f: f.u64(WORDS + SIZE, 8 * f.start(-1) + 7)),
    "an upper tier's groups past the end": (
        DAMAGED,
        lambda f: f.stacked(0, 1).u64(f.tile(-1), f.get(WORDS + SIZE) // 8),
    ),
}

ROWS, COLS = 10, 11
LAST = ROWS * COLS - 1


@pytest.fixture(scope="module")
def whole(hills):
    return hills(range(COLS), range(ROWS))


@in_every_build
def test_each_kind_of_damage_is_named(ask, whole, tmp_path):
    files = {name: harm(Forgery(whole)) for name, (_, harm) in ACCIDENTS.items()}
    files |= {name: harm(Forgery(whole)).sealed() for name, (_, harm) in FORGERIES.items()}
    files["unharmed"] = Forgery(whole).sealed()
    paths = [file.save(tmp_path / name) for name, file in files.items()]
    answers = ask([f"{opener} {path}" for path in paths for opener in ("open", "load")])
    assert answers[::2] == answers[1::2]
    expected = {name: message for name, (message, _) in (ACCIDENTS | FORGERIES).items()}
    assert dict(zip(files, answers[::2], strict=True)) == expected | {"unharmed": f"{ROWS} {COLS}"}


def assert_only_the_first_tile_fails(ask, paths):
    lookups = "sees 0 0", "viewshed 0", f"sees {LAST} {LAST}"
    answers = ask([request for path in paths for request in (f"open {path}", *lookups)])
    assert answers == [f"{ROWS} {COLS}", DAMAGED, DAMAGED, "1"] * len(paths)


def ending_in_a_block(file, kept):
    """Tiles 0 and 1 get a block of 64 rows, of which only `kept` come before the file ends.

    A block lies before its index, so the index is its first two rows.
    """
    words = file.dataset(WORDS)
    file.u64(file.tile(0) + START, len(words) // 8 + 2)
    block = b"\xff" * 16 + packed_index([None, 2]) + b"\xff" * 8 * (kept - 2)
    return file.at_the_end(WORDS, words + block)


def entries_at(file, half):
    """Says that the first tier's entries are at this `u32` of the words, which end the file."""
    file.at_the_end(WORDS, file.dataset(WORDS))
    return file.u32(file.group(0) + 4, half - 2 * file.start(0))


BAD_INDEXES = {
    "entries just past the end": lambda f: entries_at(f, f.get(WORDS + SIZE) // 4),
    "entries 8 GiB away": lambda f: f.u32(f.group(0) + 4, 2**31),
    "entries that overflow": lambda f: f.u32(f.group(0) + 4, U32),
    "a block just before the words": lambda f: f.u32(f.entry(0), f.start(0) + 1),
    "a block 16 GiB before them": lambda f: f.u32(f.entry(0), 2**31),
    "an entry that overflows": lambda f: f.u32(f.entry(0), U32),
}


@in_every_build
def test_a_bad_group_or_entry_fails_only_its_own_lookups(ask, whole, tmp_path):
    files = {name: harm(Forgery(whole)).sealed() for name, harm in BAD_INDEXES.items()}
    assert_only_the_first_tile_fails(ask, [f.save(tmp_path / name) for name, f in files.items()])


def test_a_block_that_runs_past_the_end_is_never_read_there(ask, hills, tmp_path):
    whole = hills(range(16), range(8), holes=0)
    last_row, other = 7 * 16 + 7, 15  # place 63 of tile 0, and a hex of tile 1
    requests = [f"sees {last_row - 1} {other}", f"sees {last_row} {other}"]
    requests += [f"sees {other} {last_row}", f"viewshed {last_row}", f"viewshed {other}"]
    full, short = (
        ask([f"open {file.sealed().save(tmp_path / 'map.h5')}", *requests])[1:]
        for file in (ending_in_a_block(Forgery(whole), kept) for kept in (64, 63))
    )
    assert full[:4] == ["1", "1", "1", ("0" * 8 + "1" * 8) * 8]
    assert full[4][last_row] == "1"
    assert short == ["1"] + [DAMAGED] * 4


def test_hexes_over_the_edge_stay_out_of_a_viewshed(ask, whole, tmp_path):
    file = Forgery(whole)
    file.u64(file.tile(0) + START, file.get(WORDS + SIZE) // 8)
    file.u32(file.tile(0) + HEIGHT, 2).u32(file.tile(0) + WIDTH, 2)
    file.at_the_end(WORDS, file.dataset(WORDS) + packed_index([None, 0, None, 0]))
    for tile in range(4):
        file.u64(file.tile(tile) + PRESENT, U64)
    answers = ask([f"open {file.sealed().save(tmp_path / 'map.h5')}", "viewshed 0"])
    assert answers[1] == ("0" * 8 + "1" * (COLS - 8)) * ROWS


def areas_to_forge(file):
    """Offsets and sizes."""
    tiles = file.get(TILES), file.get(TILES + SIZE)
    areas = [(32, 48), (TILES, 16), (WORDS, 16), tiles, tiles]
    for tier in range(file.get(TILES + SIZE) // 32):
        areas.append((file.group(tier), 16))
        masks = (file.start(tier) - entry for entry in file.entries(tier) if entry)
        areas += [(file.word(block), 16) for block in masks]
    return [*areas, (HEIGHTS, 20)]


def random_forgeries(whole, folder):
    """Requests about files that have a few fields changed, and their checksums made right."""
    rng, requests = random.Random(6), []
    top = Forgery(whole).get(HEIGHTS + 2, "H")  # the second height, or 0
    for number in range(120):
        file = Forgery(whole)
        file.at_the_end(WORDS, file.dataset(WORDS))
        areas = areas_to_forge(file)
        for start, size in rng.sample(areas, rng.randint(1, 2)):
            at = start + rng.randrange(0, size, 4)
            old = file.get(at, "I")
            file.u32(at, rng.choice([0, old - 1, old + 1, old + 4, 2**31 - 1, 2**31, U32]) & U32)
        requests += [f"open {file.sealed().save(folder / str(number))}", "id 00.00"]
        for a in (0, COLS - 1, (ROWS - 1) * COLS, LAST):
            requests += [f"viewshed {a}", f"label {a}", f"distance 0 {a}"]
            requests += [f"seen_by_at {a} 0 {top} 0 {top}", f"sees_at {a} 0 0 {top}"]
            requests += [f"sees {a} {b}" for b in range(0, ROWS * COLS, 9)]
    return requests


@pytest.fixture(scope="module")
def forged_answers(hills, whole, sanitized_c, tmp_path_factory):
    """For a kind of file, the requests and the C reader's answers."""
    wholes = {"one height": whole}
    wholes["two heights"] = hills(range(COLS), range(ROWS), heights=(0, 2))

    @functools.cache
    def answers(kind):
        requests = random_forgeries(wholes[kind], tmp_path_factory.mktemp("forged"))
        return requests, sanitized_c(requests)

    return answers


@pytest.mark.parametrize(
    "ask", ["sanitized_c_without_table", "cpp", "csharp", "java", "node"], indirect=True
)
@pytest.mark.parametrize("kind", ["one height", "two heights"])
def test_readers_agree_on_random_forgeries(ask, forged_answers, kind):
    requests, expected = forged_answers(kind)
    assert min(expected.count(answer) for answer in (f"{ROWS} {COLS}", DAMAGED, "1", "0")) > 20
    answers = zip(requests, ask(requests), expected, strict=True)
    assert [(request, got, right) for request, got, right in answers if got != right][:5] == []
