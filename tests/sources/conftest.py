import warnings

import numpy as np
import pytest
import rasterio
from rasterio.errors import NotGeoreferencedWarning
from rasterio.transform import from_origin

import hexlos

UTM = "EPSG:32632"


@pytest.fixture(autouse=True)
def unexpected_warnings_fail():
    with warnings.catch_warnings():
        warnings.simplefilter("error", hexlos.MapWarning)
        warnings.simplefilter("error", RuntimeWarning)
        yield


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes to a file, and returns its path."""

    def write(content, name="map.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def load(write):
    return lambda content, name="map.csv", **options: hexlos.load(write(content, name), **options)


@pytest.fixture
def refusal():
    """The message with which a file is refused, which must be short and name the file."""

    def refusal(path, **options):
        with pytest.raises(hexlos.MapError) as caught:
            hexlos.load(path, **options)
        message = str(caught.value)
        assert message.startswith(str(path))
        assert message.count("\n") <= 1
        return message

    return refusal


@pytest.fixture
def raster(tmp_path):
    """Writes a raster: by default a GeoTIFF of 10 m cells in UTM."""

    def raster(values, name="dem.tif", *, cell=10, band=None, **profile):
        values = np.asarray(values)
        bands = values if values.ndim == 3 else values[None]
        transform = from_origin(500_000, 6_650_000, cell, cell)
        profile = {"driver": "GTiff", "crs": UTM, "transform": transform} | profile
        count, height, width = bands.shape
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", NotGeoreferencedWarning)
            with rasterio.open(
                tmp_path / name,
                "w",
                count=count,
                height=height,
                width=width,
                dtype=values.dtype,
                **profile,
            ) as file:
                file.write(bands)
                for key, value in (band or {}).items():
                    setattr(file, key, (value,))
        return tmp_path / name

    return raster


@pytest.fixture
def ground():
    """All that sight depends on, in a form that compares with ==."""

    def ground(hexmap):
        arrays = (hexmap.level, hexmap.obstacle, hexmap.crest, hexmap.present)
        return hexmap.grid, hexmap.hex_size, hexmap.level_height, *(a.tolist() for a in arrays)

    return ground
