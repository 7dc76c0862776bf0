"""Warnings about a finished map, whatever it came from."""

import numpy as np
from numpy.typing import NDArray

from hexlos.checks import LISTED, listed, nearest, shown
from hexlos.errors import MapError
from hexlos.sources.holes import enclosed_holes
from hexlos.sources.remarks import Remarks
from hexlos.terrain import HexMap, TerrainNames
from hexlos.terrain.known import broader, known


def review(hexmap: HexMap, remarks: Remarks) -> None:
    _unknown_terrain(hexmap, remarks)
    if hexmap.hex_count == hexmap.grid.size or hexmap.placement:  # a raster's were asked for
        return
    holes = enclosed_holes(hexmap.grid, hexmap.present)
    if holes.size:
        labels = listed([hexmap.labels.label(int(i)) for i in holes[:LISTED]], holes.size)
        fix = "if that is a slip, give levels"
        remarks.doubts.append(f"sight passes through the holes inside the map at {labels}; {fix}")


def _names_in(terrain: TerrainNames, hexes: NDArray[np.bool_]) -> set[str]:
    used = np.flatnonzero(np.bincount(terrain.codes[hexes]))
    return {name for code in used for name in terrain.kinds[code].split("+")}


def _unknown_terrain(hexmap: HexMap, remarks: Remarks) -> None:
    terrain = hexmap.terrain
    if terrain is None:
        return
    names, by_name = _names_in(terrain, hexmap.present), hexmap.present.copy()
    by_name[terrain.overridden.get("obstacle", [])] = False
    followed = {link for name in names | remarks.wall_names for link in broader(name)}
    if unused := sorted(remarks.named_terrain - followed):
        for index, name in enumerate(unused[:LISTED]):
            if meant := nearest(name, [other for other in names if other[:1] == name[:1]]):
                if not known(name) and meant not in {*terrain.heights, *terrain.points}:
                    raise MapError(
                        f"no hex has the terrain {shown(name)}, but some have {shown(meant)}; "
                        "spell both alike, or leave it out of `terrain`"
                    )
                unused[index] = f"{name} ({meant}?)"
        remarks.doubts.append(f"terrain that is named but in no hex does nothing: {listed(unused)}")
    if warning := terrain.warning_for(_names_in(terrain, by_name)):
        remarks.doubts.append(warning)
    rows = ((name, known(name)) for name in sorted(names - {*terrain.heights}))
    if read_as := [f"{n} as {row.name}" for n, row in rows if row and row.height and row.name != n]:
        remarks.notes.append(f"terrain read by its meaning: {listed(read_as)} (`terrain`)")
