"""A file that is copied over while it is open gives its old answers, or an error."""

import shutil
import sys

import numpy as np
import pytest

import hexlos
from hexlos.store import StoredFile
from tests.precompute.builds import built, hills
from tests.store.forgery import queries


def overwrite(path, how):
    if how == "in place":
        with path.open("r+b") as file:
            file.write(built(hills(1)))
    else:
        path.write_bytes(
            built(hills(1))[: {"copied": None, "half copied": 5000, "emptied": 0}[how]]
        )


KEEPS_MAPPED_FILES = sys.platform == "win32"
"""Windows lets a mapped file be written in place, but neither emptied nor replaced."""
each_way = pytest.mark.parametrize("how", ["copied", "in place", "half copied", "emptied"])


@each_way
def test_a_small_file_goes_on_with_its_own_answers(how, saved):
    expected = hexlos.build(hills()).matrix()
    with hexlos.open(path := saved(built(hills()))) as los:
        overwrite(path, how)
        assert np.array_equal(los.matrix(), expected)
        assert np.array_equal(los.map.level, hills().level)


@each_way
@pytest.mark.parametrize("rounds", [0, 3], ids=["idle", "busy"])
def test_a_large_file_notices(how, rounds, saved, mapped):
    if KEEPS_MAPPED_FILES and how != "in place":
        pytest.skip("Windows does not let a mapped file be emptied")
    with hexlos.open(path := saved(built(hills()))) as los:
        asked = queries(los)
        asked = [asked[name] for name in asked.keys() - {"aliases", "terrain", "xy"}]
        for query in asked * rounds:
            query()
        overwrite(path, how)
        for query in asked:
            with pytest.raises(hexlos.FileError, match="overwritten"):
                query()


def test_a_large_file_whose_map_is_not_yet_read(saved, mapped):
    file = StoredFile(path := saved(built(hills())))
    overwrite(path, "in place" if KEEPS_MAPPED_FILES else "emptied")
    with pytest.raises(hexlos.FileError, match="overwritten"):
        _ = file.contents


@pytest.mark.skipif(KEEPS_MAPPED_FILES, reason="Windows does not let a mapped file be replaced")
def test_a_large_file_is_not_disturbed_by_a_rename_or_by_a_copy_of_itself(saved, mapped):
    with hexlos.open(path := saved(built(hills()))) as los:
        expected = los.viewshed(100)
        shutil.copy(saved(built(hills())), path)
        hexlos.build(hills(1), path).close()
        assert np.array_equal(los.viewshed(100), expected)
