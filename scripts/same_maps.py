"""Builds a few maps, and prints their fingerprints and a hash of each dataset, for platforms.py."""

import hashlib
import json
import tempfile
from pathlib import Path

import h5py
import numpy as np

import hexlos
from hexlos import Rules

ROOT = Path(__file__).resolve().parent.parent


def jacksboro(**options: object) -> hexlos.HexMap:
    """A raster in degrees, so every hex's place goes through a projection."""
    return hexlos.load(ROOT / "maps/jacksboro.tif", **options)


def with_woods_and_walls(hexmap: hexlos.HexMap) -> hexlos.HexMap:
    hexes = np.flatnonzero(hexmap.present).tolist()
    return hexmap.replace(
        obstacle=dict.fromkeys(hexes[::7], 2),
        hindrance={i: 1 + i % 2 for i in hexes[::7]},
        walls={(i, int(hexmap.neighbours(i)[0])): 1 + i % 3 for i in hexes[::11]},
    )


def cases() -> dict[str, tuple[hexlos.HexMap, Rules]]:
    anchors = [("0101", -84.30, 36.62), ("6234", -84.24, 36.59)]
    walled = with_woods_and_walls(jacksboro(hex_size="800m", level_height="40m"))
    return {
        "degrees": (jacksboro(hex_size="200m"), Rules()),
        "anchors": (jacksboro(size="62x34", first_col=1, first_row=1, anchor=anchors), Rules()),
        "curvature": (
            jacksboro(hex_size="500m", level_height="1m", curvature=True),
            Rules("exact"),
        ),
        "peaks": (jacksboro(hex_size="600m"), Rules(sightline="peak")),
        "walls": (walled, Rules("exact", heights=(0, 1, 10), hindrance_limit=4)),
        "battletech": (walled, Rules("battletech", heights=(0, 1))),
    }


def print_hashes(case: str, path: Path) -> None:
    def show(name: str, node: h5py.HLObject) -> None:
        if name == "meta":  # the last digits of a place on the earth differ between processors
            fields = json.loads(node[()], parse_float=lambda text: round(float(text), 6) + 0)
            for field, value in fields.items():
                print(case, name, field, json.dumps(value))
        elif isinstance(node, h5py.Dataset):
            digest = hashlib.sha256(np.asarray(node).tobytes()).hexdigest()[:32]
            print(case, name, node.dtype.str, node.shape, digest)

    with h5py.File(path) as file:
        file.visititems(show)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for case, (hexmap, rules) in cases().items():
            path = Path(folder, f"{case}.h5")
            with hexlos.build(hexmap, path, rules=rules) as los:
                print(case, "fingerprint", los.fingerprint)
            print_hashes(case, path)
