"""GeoTIFF and GeoJSON, placed as the source raster is."""

import json

import numpy as np

from hexlos.errors import MapError
from hexlos.exports.layer import Layer, Target
from hexlos.files.text import GDAL_NAME_FIX, is_unicode
from hexlos.grid import Ints
from hexlos.grid.layout import Floats
from hexlos.terrain import HexMap, Placement
from hexlos.terrain.placement import WGS84, between_knots, reproject, wrapped

NO_DATA = -32768
_CELLS_A_HEX = 4
_TILE = 256
_STRIDE = 4
"""Reprojecting is slow and, over one hex, as good as linear: only every fourth cell is exact."""
_FEATURE = (
    '{"type":"Feature","properties":%s,"geometry":{"type":"Polygon","coordinates":[['
    + ",".join(["[%.8f,%.8f]"] * 7)
    + "]]}}"
)
"""Eight decimals of a degree are a millimetre, and much quicker to print than all of them."""


def layer_geotiff(layer: Layer, target: Target) -> None:
    """North-up, in the source raster's CRS."""
    import rasterio  # slow to import, and only this format needs it

    hexmap, placement = layer.map, _placement(layer.map)
    corner, cell, (width, height) = _raster_frame(hexmap, placement)
    # The last entry serves for NOWHERE, which is -1.
    values = np.append(np.where(layer.area, layer.values, NO_DATA), NO_DATA).astype(np.int32)

    def ids_at(rows: range, cols: range) -> Ints:
        knots = [np.arange(part.start, part.stop + _STRIDE, _STRIDE) + 0.5 for part in (cols, rows)]
        x, y = np.meshgrid(corner[0] + knots[0] * cell[0], corner[1] + knots[1] * cell[1])
        down = (between_knots(v, _STRIDE, np.arange(len(rows))) for v in placement.to_page(x, y))
        page = (between_knots(v.T, _STRIDE, np.arange(len(cols))).T for v in down)
        return hexmap.grid.id_at_point(*page)

    with target(4 * width * height) as path:
        if not is_unicode(path):
            raise OSError(GDAL_NAME_FIX)
        transform = rasterio.Affine(cell[0], 0, corner[0], 0, cell[1], corner[1])
        frame = {"width": width, "height": height, "crs": placement.crs, "transform": transform}
        band = {"count": 1, "dtype": "int32", "nodata": NO_DATA}
        storage = {"tiled": True, "blockxsize": _TILE, "blockysize": _TILE, "compress": "deflate"}
        profile = {**frame, **band, **storage, "driver": "GTiff", "bigtiff": "if_safer"}
        with rasterio.Env(GDAL_CACHEMAX=1 << 24), rasterio.open(path, "w", **profile) as tif:
            tif.set_band_description(1, layer.name)
            for _, window in tif.block_windows(1):
                rows, cols = (range(*part) for part in window.toranges())
                tif.write(values[ids_at(rows, cols)], 1, window=window)
        with rasterio.open(path) as tif:  # GDAL does not raise if the disk fills while it closes
            tif.read(1, window=window)


def layer_geojson(layer: Layer, target: Target) -> None:
    """A polygon for each hex, in longitude and latitude if the map is tied to the Earth."""
    placement = _placement(layer.map)
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode

    def features(ids: Ints) -> str:
        fields, rings = layer.records(ids), _rings(layer.map, placement, ids)
        return ",\n".join(
            _FEATURE % (encode(dict(zip(fields, record, strict=True))), *ring.ravel().tolist())
            for ring, *record in zip(rings, *fields.values(), strict=True)
        )

    with target(layer.size_as(features)) as path, path.open("wb") as file:
        file.write(b'{"type":"FeatureCollection","features":[')
        for number, ids in enumerate(layer.batches()):
            file.write((b",\n" if number else b"\n") + features(ids).encode())
        file.write(b"\n]}\n")


def _placement(hexmap: HexMap) -> Placement:
    """A map that came from no raster is placed in metres from its first hex, with y up."""
    return hexmap.placement or Placement((hexmap.hex_size, 0, 0, 0, -hexmap.hex_size, 0))


def _raster_frame(hexmap: HexMap, placement: Placement) -> tuple[Floats, Floats, list[int]]:
    """The first cell's outer corner, a cell's signed size, and the counts; all as (x, y)."""
    centres = np.array(hexmap.grid.centres(np.arange(hexmap.grid.size)))
    reach = hexmap.grid.corners.max(axis=0)
    low, high = centres.min(axis=1) - reach, centres.max(axis=1) + reach
    # A mesh, since in degrees the map's edges are curved.
    mesh = np.meshgrid(*np.linspace(low, high, 65).T)
    points = np.reshape(placement.to_source(*mesh), (2, -1))
    least, most = np.nanmin(points, axis=1), np.nanmax(points, axis=1)

    middle, nudges = points[:, points.shape[1] // 2], np.diag(most - least) * 1e-4
    page = np.array(placement.to_page(*(middle + np.vstack([nudges, (0, 0)])).T)).T
    cell = nudges.diagonal() / np.linalg.norm(page[:2] - page[2], axis=1) / _CELLS_A_HEX
    counts = np.ceil((most - least) / cell).astype(int).tolist()
    a, b, _, d, e, _ = placement.affine
    if placement.crs is None and a * e > b * d:  # a heightmap, whose y runs down
        return least, cell, counts
    return np.array([least[0], most[1]]), cell * (1, -1), counts


def _rings(hexmap: HexMap, placement: Placement, ids: Ints) -> Floats:
    """Hexes by 7 by (x, y): closed and anticlockwise, as GeoJSON asks."""
    page = np.stack(hexmap.grid.centres(ids), axis=1)[:, None] + hexmap.grid.corners
    # Rounded, so that neighbours share corners to the last digit, and each is reprojected once.
    corners, which = np.unique(page.round(7) @ (1, 1j), return_inverse=True)
    x, y = placement.to_source(corners.real, corners.imag)
    if placement.crs is not None:
        x, y = reproject(placement.crs, WGS84, x, y)
        x = wrapped(x, 0)
    if not np.isfinite([x, y]).all():
        raise MapError("this map's CRS gives no longitude and latitude; export a .tif instead")
    x, y = (v[which.reshape(-1, 6)[:, np.arange(7) % 6]] for v in (x, y))
    if placement.crs is not None:  # a hex on the 180th meridian stays in one piece
        x = x - 360 * np.rint((x - x[:, :1]) / 360)
    rings = np.stack([x, y], axis=2)
    first, second = (rings[:, 1:3] - rings[:, :1]).transpose(1, 2, 0)
    clockwise = first[0] * second[1] < first[1] * second[0]
    rings[clockwise] = rings[clockwise, ::-1]
    return rings
