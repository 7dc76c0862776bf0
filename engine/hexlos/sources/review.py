"""Doubts about a finished map, whatever it came from."""

import numpy as np

from hexlos.checks import LISTED, listed, nearest
from hexlos.sources.holes import enclosed_holes
from hexlos.sources.remarks import Remarks
from hexlos.terrain import HexMap
from hexlos.terrain.names import CREST, HARMLESS


def review(hexmap: HexMap, remarks: Remarks) -> None:
    _unknown_terrain(hexmap, remarks)
    if hexmap.hex_count == hexmap.grid.size:
        return
    holes = enclosed_holes(hexmap.grid, hexmap.present)
    if holes.size:
        labels = listed([hexmap.labels.label(int(i)) for i in holes[:LISTED]], holes.size)
        fix = "`fill_voids` fills them" if hexmap.placement else "if that is a slip, give levels"
        remarks.doubts.append(f"sight passes through the holes inside the map at {labels}; {fix}")


def _unknown_terrain(hexmap: HexMap, remarks: Remarks) -> None:
    terrain = hexmap.terrain
    if terrain is None:
        return
    used = np.flatnonzero(np.bincount(terrain.codes[hexmap.present]))
    names = {name for code in used for name in terrain.kinds[code].split("+")}
    if unused := sorted(remarks.named_terrain - names - remarks.wall_names):
        for index, name in enumerate(unused[:LISTED]):
            if meant := nearest(name, names):
                unused[index] = f"{name} ({meant}?)"
        remarks.doubts.append(f"terrain that is named but in no hex does nothing: {listed(unused)}")
    strange = sorted(names - {"", *terrain.heights, *HARMLESS})
    for index, name in enumerate(strange[:LISTED]):
        if meant := nearest(name, [*terrain.heights, CREST]):
            strange[index] = f"{name} ({meant}?)"
    if strange:
        remarks.doubts.append(
            f"unknown terrain adds no height: {listed(strange)}; "
            "set heights with `terrain` or a scenario's [terrain]"
        )
