import contextlib
import dataclasses
import lzma
from pathlib import Path

import numpy as np
import pytest

import hexlos
from hexlos.grid import Labels
from hexlos.terrain import TerrainNames
from tests.precompute.builds import built


@pytest.fixture(scope="session")
def ridges(sample_maps):
    """By format version, the bytes of a file with an index that is large enough to be mapped."""
    frozen = Path(__file__).parents[1] / "compatibility" / "version-1" / "ridge.h5.xz"
    return {
        1: lzma.decompress(frozen.read_bytes()),
        2: built(hexlos.load(sample_maps / "ridge.csv")),
    }


@pytest.fixture(scope="session")
def ridge(ridges):
    return ridges[2]


@pytest.fixture
def mapped(monkeypatch):
    """Every file is opened as a large one is."""
    monkeypatch.setattr("hexlos.store.reader.MOST_BYTES_READ_WHOLE", 0)


@pytest.fixture(scope="session")
def complete(sample_maps, tmp_path_factory):
    """The bytes of a small file that has every optional dataset."""
    hexmap = hexlos.load(sample_maps / "jacksboro.tif", size="12x10", hex_size="200m")
    ids = np.arange(hexmap.grid.size)
    hexmap = dataclasses.replace(
        hexmap,
        labels=Labels(hexmap.grid, [f"Ż{i}" for i in ids], {"seam": 30}),
        terrain=TerrainNames(("", "road"), (ids % 2).astype(np.uint16)),
    )
    path = tmp_path_factory.mktemp("store") / "complete.h5"
    hexlos.build(hexmap, path, rules=hexlos.Rules(sightline="peak")).close()
    return path.read_bytes()


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """Writes bytes to a file. Each gets a new name, since the last may still be mapped."""
    folder, paths = tmp_path_factory.mktemp("saved"), []

    def save(data):
        paths.append(folder / f"{len(paths)}.h5")
        paths[-1].write_bytes(data)
        return paths[-1]

    yield save
    for path in paths:
        with contextlib.suppress(OSError):
            path.unlink()
