"""A file that is damaged, or overwritten while it is open, never gives a wrong answer."""

import random
import shutil

import pytest

import hexlos
from tests.readers.asking import DAMAGED, digits
from tests.readers.forging import ENTRIES, SIZE, WORDS, Forgery

OVERWRITTEN = "the file was overwritten while open; open it again"
from_a_path = pytest.mark.parametrize("ask", ["cpp", "csharp", "java", "node"], indirect=True)


@pytest.fixture(scope="module")
def two_files(hills):
    """The first spans many pages, and the second is shorter."""
    return hills(range(40), range(30), holes=0), hills(range(9), range(9))


def test_a_flipped_bit_in_any_dataset_is_found_on_opening(ask, two_files, tmp_path):
    rng, whole, requests = random.Random(1), Forgery(two_files[1]), []
    for entry in range(128, 128 + 64 * whole.get(ENTRIES, "I"), 64):
        size = whole.get(entry + SIZE)
        for at in (0, rng.randrange(size), size - 1):
            path = (
                Forgery(two_files[1]).flip(whole.get(entry) + at).save(tmp_path / f"{entry}-{at}")
            )
            requests += [f"open {path}", f"load {path}"]
    assert set(ask(requests)) == {DAMAGED}


@from_a_path
def test_a_small_file_goes_on_answering_after_it_is_overwritten(ask, two_files, tmp_path):
    path = shutil.copy(two_files[0], tmp_path)
    with hexlos.open(two_files[0]) as los:
        expected = [digits(los.viewshed(700)), digits(los.viewshed(700, heights=(3, 0)))]
    requests = [
        f"open {path}",
        f"copy {two_files[1]}|{path}",
        "viewshed 700",
        "viewshed_at 700 3 0",
    ]
    assert ask(requests)[2:] == expected


@from_a_path
@pytest.mark.parametrize("other", ["shorter", "as long"])
def test_a_large_file_notices_that_it_is_overwritten(ask, two_files, tmp_path, other):
    path, source = Forgery(two_files[0]).as_large(tmp_path / "large.h5"), two_files[1]
    if other == "as long":
        source = Forgery(source).as_large(tmp_path / "other.h5")
    questions = "viewshed 700", "sees 700 701", "sees_at 700 9 3 0", "explain 700 9 0 0", "hex 700"
    answers = ask([f"open {path}", f"copy {source}|{path}", *questions])
    assert answers == ["30 40", "ok", *[OVERWRITTEN] * len(questions)]


@from_a_path
def test_a_large_file_opens_without_reading_its_matrix_or_map(ask, two_files, tmp_path):
    file = Forgery(two_files[0])
    file.flip(file.get(WORDS) + file.get(WORDS + SIZE) // 2).flip(file.get(file.named("map/level")))
    path = file.as_large(tmp_path / "large.h5")
    assert ask([f"open {path}", "sees 0 0", "sees_at 0 9 3 0"]) == ["30 40", "1", DAMAGED]
