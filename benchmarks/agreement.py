"""`python -m benchmarks.agreement`: how often viewsheds from a tower agree with GDAL's."""

import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import click
import numpy as np
import rasterio
from rasterio.shutil import copy
from rasterio.vrt import WarpedVRT

import hexlos
from benchmarks import grounds, peers
from hexlos.sources.raster.curvature import USUAL_REFRACTION

_TOWER, _EYE, _LIFT = 30, 2, 5
"""In metres, which are also the levels."""


def _in_utm(path: Path, cell_metres: int) -> Path:
    """The middle 27 km of the sample raster, since GDAL's viewshed needs cells in metres."""
    side = 27_000 // cell_metres
    with rasterio.open(grounds.MAPS / "jacksboro.tif") as raster:
        with WarpedVRT(raster, crs="EPSG:32616") as whole:
            x, y = whole.xy(whole.height // 2, whole.width // 2)
        place = rasterio.transform.from_origin(x - 13_500, y + 13_500, cell_metres, cell_metres)
        shape = {"transform": place, "width": side, "height": side, "dtype": "float32"}
        smooth = rasterio.enums.Resampling.bilinear
        with WarpedVRT(raster, crs="EPSG:32616", resampling=smooth, **shape) as window:
            copy(window, path, driver="GTiff")
    return path


def _tally(los: hexlos.LineOfSight, gdal: peers.Gdal, tower: int) -> dict[str, Any]:
    ids = np.flatnonzero(los.map.present)
    (x, y), (tower_x, tower_y) = los.map.xy(ids), los.map.xy([tower])
    ours, our_lifted = (los.viewshed(tower, heights=(_TOWER, up))[ids] for up in (0, _LIFT))
    theirs, their_lifted = (
        gdal.seen_from(tower_x[0], tower_y[0], _EYE + _TOWER, _EYE + up, 1 - USUAL_REFRACTION, x, y)
        for up in (0, _LIFT)
    )
    only_theirs, only_ours = theirs & ~ours, ours & ~theirs
    return {
        "Lines": np.ones(len(ids)),
        "The two agree": ours == theirs,
        "Clear in both": ours & theirs,
        "Clear only in GDAL": only_theirs,
        f"Of those, clear in hexlos to a target {_LIFT} m higher": only_theirs & our_lifted,
        "Clear only in hexlos": only_ours,
        f"Of those, clear in GDAL to a target {_LIFT} m higher": only_ours & their_lifted,
    }


@click.command()
@click.option("--quick", is_flag=True, help="Coarse cells, to see that it works.")
def main(quick: bool) -> None:
    """Compare viewsheds from 40 random towers on Jacksboro, with curvature in both programs."""
    metres, counts = 500 if quick else 90, Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        cells = _in_utm(Path(folder, "cells.tif"), metres)
        hexmap = hexlos.load(cells, hex_size=metres, level_height="1m", curvature=True)
        los = hexlos.build(hexmap, rules=hexlos.Rules("exact", eye=_EYE, heights=(0, _TOWER)))
        gdal = peers.Gdal.open(cells)
        if gdal is None:
            raise click.ClickException("GDAL's library was not found")
        for tower in np.random.default_rng(0).choice(np.flatnonzero(hexmap.present), 40).tolist():
            counts.update(
                {what: int(held.sum()) for what, held in _tally(los, gdal, tower).items()}
            )
    click.echo("| Lines from a tower | Count | Share |\n|---|---|---|")
    for what, count in counts.items():
        click.echo(f"| {what} | {count:,} | {count / counts['Lines']:.2%} |")


if __name__ == "__main__":
    main()
