"""netCDF axes in any order, direction and unit."""

import itertools

import h5py
import numpy as np
import pytest
from affine import Affine

import hexlos

HEIGHTS = np.random.default_rng(4).uniform(100, 900, (12, 12)).astype("float32")
"""Square, so that the shape does not show which axis is which. North is up."""
STEPS = np.arange(12) + 0.5


@pytest.fixture
def netcdf(tmp_path):
    def netcdf(heights, *axes, group="/", **attributes):
        with h5py.File(tmp_path / "dem.nc", "w") as root:
            file = root.require_group(group)
            variable = file.create_dataset("z", data=heights)
            for key, value in attributes.items():
                variable.attrs[key] = np.bytes_(value) if isinstance(value, str) else value
            for dimension, (name, unit, values) in zip(variable.dims, axes, strict=True):
                axis = file.create_dataset(name, data=values)
                axis.attrs["units"] = np.bytes_(unit)
                axis.make_scale(name)
                dimension.attach_scale(axis)
        return tmp_path / "dem.nc"

    return netcdf


AXES = {
    "degrees": (("a", "degrees_north", 1e-3), ("b", "degrees_east", 1e-3), None),
    "metres": (("y", "m", 100), ("x", "m", 100), None),
    "kilometres": (("northing", "km", 0.1), ("easting", "kilometers", 0.1), None),
    "mixed, with a CRS": (("y", "ft", 100 / 0.3048), ("x", "km", 0.1), "EPSG:3857"),
}


@pytest.mark.parametrize("kind", AXES)
def test_every_order_and_direction_gives_one_map(netcdf, raster, ground, kind):
    y, x, crs = AXES[kind]
    cell, own = (1e-3, "EPSG:4326") if kind == "degrees" else (100, crs)
    twin = raster(HEIGHTS, crs=own, transform=Affine(cell, 0, 0, 0, -cell, 12 * cell))
    expected = ground(hexlos.load(twin, hex_size=173))
    for down, across, swapped in itertools.product((1, -1), (1, -1), (False, True)):
        axes = (*y[:2], STEPS[::-down] * y[2]), (*x[:2], STEPS[::across] * x[2])
        heights = HEIGHTS[::down, ::across]
        path = netcdf(heights.T, *axes[::-1]) if swapped else netcdf(heights, *axes)
        assert ground(hexlos.load(path, hex_size=173, crs=crs)) == expected, (down, across, swapped)


def test_a_variable_in_a_group(netcdf, ground):
    y, x = ("y", "m", STEPS * 100), ("x", "m", STEPS * 100)
    usual = ground(hexlos.load(netcdf(HEIGHTS, y, x)))
    assert ground(hexlos.load(netcdf(HEIGHTS.T, x, y, group="survey"))) == usual


def test_longitudes_may_jump_at_180_degrees(netcdf, ground):
    east, lat = 179.994 + STEPS / 1000, ("lat", "degrees_north", STEPS / 1000)
    plain, jumping = (
        ground(hexlos.load(netcdf(HEIGHTS, lat, ("lon", "degrees_east", lon)), hex_size=173))
        for lon in (east, (east + 180) % 360 - 180)
    )
    assert plain == jumping


def test_depths_and_a_second_mark_for_no_data(netcdf):
    depths = np.full((12, 12), 50, "float32")
    depths[:, :4] = 0
    marks = {"_FillValue": np.float32(-9999), "missing_value": np.float32(0)}
    axes = ("y", "m", STEPS * 100), ("x", "m", STEPS * 100)
    hexmap = hexlos.load(netcdf(depths, *axes, positive="down", **marks), level_height=1)
    assert set(hexmap.level[hexmap.present].tolist()) == {-50}
    assert not hexmap.present[0]


def test_axes_that_make_no_even_grid_are_refused(netcdf, refusal):
    y, x = ("y", "m", STEPS * 100), ("x", "m", STEPS * 100)
    assert "'x' is not evenly spaced" in refusal(netcdf(HEIGHTS, y, ("x", "m", STEPS**2)))
    timed = netcdf(np.dstack([HEIGHTS] * 2), y, x, ("time", "days", [0.0, 1.0]))
    assert "last two axes" in refusal(timed)
