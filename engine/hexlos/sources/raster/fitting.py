"""Laying the hex grid on the raster: to cover it, or to fit a printed map."""

import math
from dataclasses import replace

import numpy as np

from hexlos.errors import MapError
from hexlos.grid import NOWHERE, Grid, Labels
from hexlos.grid.layout import Floats, spacings
from hexlos.lengths import format_length, parse_length
from hexlos.limits import MAX_SIDE
from hexlos.sources.options import MapOptions
from hexlos.sources.printed import labels_like, letter_style, parse_labels
from hexlos.sources.raster.frame import Frame, smallest_hex
from hexlos.sources.raster.plane import Points, true_plane
from hexlos.sources.remarks import Remarks
from hexlos.terrain.placement import Placement

Fit = tuple[Labels, Placement, float]
"""The last is the hex size."""


def fit_grid(frame: Frame, options: MapOptions, remarks: Remarks) -> Fit:
    area = frame.extent
    if options.bounds:
        area = area.around(*frame.positions(*_outline(*options.bounds)), margin=0)
    if not area.size:
        edges = edges_text(*frame.transform @ _outline(*frame.extent))
        raise MapError(f"`bounds` holds no cell; the raster's own W S E N are {edges}")
    x, y = frame.transform @ _outline(*area)
    if frame.unit is None and np.abs(y).max() < 100:
        y = np.clip(y, -90, 90)  # the cells of a whole globe may overhang the poles
    if options.bounds:
        x, y = np.clip(x, *options.bounds[::2]), np.clip(y, *options.bounds[1::2])
    fit = _anchored if options.anchor else _covering
    labels, placement, size = fit(frame, x, y, options, remarks)
    if len(options.anchor or ()) < 2 and not (options.hex_size or _fits_window(options)):
        remarks.notes.append(f"{format_length(size)} a hex assumed (`hex_size`)")
    x, y = placement.to_source(*rim_of(labels.grid, margin=0.5))
    if not frame.is_picture and np.isfinite([x, y]).all():
        remarks.notes.append(f"the grid covers W S E N {edges_text(x, y)}")
    return labels, placement, size


def _fits_window(options: MapOptions) -> bool:
    return bool(options.bounds and options.size and not (options.hex_size or options.anchor))


def edges_text(x: Floats, y: Floats) -> str:
    """The W S E N of these points, as `bounds` takes them."""
    ends = (np.fmin.reduce, np.fmax.reduce)
    return " ".join(f"{end(axis, axis=None):.7g}" for end in ends for axis in (x, y))


def rim_of(grid: Grid, margin: float) -> tuple[Floats, Floats]:
    """Page points along a rectangle that is `margin` hexes outside the centres."""
    x, y = grid.centres(grid.size - 1)
    return _outline(-margin, -margin, float(x) + margin, float(y) + margin)


def _outline(left: float, top: float, right: float, bottom: float) -> tuple[Floats, Floats]:
    """Points along a rectangle's sides, which may bend in another CRS."""
    steps = np.linspace(0, 4, 257)
    x = np.interp(steps, range(5), [left, right, right, left, left])
    return x, np.interp(steps, range(5), [top, top, bottom, bottom, top])


def _covering(frame: Frame, x: Floats, y: Floats, options: MapOptions, remarks: Remarks) -> Fit:
    """North up, with the first hex half a hex in from the top left corner."""
    plane, size = true_plane(frame, x, y, remarks), options.metres_a_hex
    outline = plane.points(x, y)
    corner = complex(outline.real.min(), outline.imag.min())
    extent = complex(outline.real.max(), outline.imag.max()) - corner
    across, down = spacings(options.layout or "odd-q")
    width, height = extent.real / across, extent.imag / down
    cols, rows = options.size or _within_limits(width / size, height / size, size)
    if _fits_window(options):
        fitted = float(f"{max(width / cols, height / rows):.6g}")
        size = parse_length(fitted, "the hex size that fits `bounds`")
        remarks.notes.append(f"{size:g} m a hex, so that the grid holds the whole window")
    elif cols + 1 < width / size or rows + 1 < height / size:
        share = min(cols * size / width, 1) * min(rows * size / height, 1)
        remarks.notes.append(
            f"the grid holds only the top left {share:.0%} of the "
            f"{'window' if options.bounds else 'raster'}; "
            "`size` and `bounds` without `hex_size` fit it to a window"
        )
    grid = options.grid(cols=cols, rows=rows)
    return Labels(grid), plane.placement(corner + size * (0.5 + 0.5j), size), size


def _anchored(frame: Frame, x: Floats, y: Floats, options: MapOptions, remarks: Remarks) -> Fit:
    anchors = options.anchor or ()
    names = [anchor.label for anchor in anchors]
    printed = parse_labels(names, options.letters, lambda _: "anchor")
    lettered = names[0][0].isalpha() and "" in printed.sheets
    if lettered and options.first_col is None:
        options = replace(options, first_col=1)
    at = np.array([a.x for a in anchors]), np.array([a.y for a in anchors])
    # A map of a given size may be a small part of a vast raster, so centre it on its anchors.
    plane = true_plane(frame, *at, remarks) if options.size else true_plane(frame, x, y, remarks)
    points = plane.points(*at)

    def on_page(grid: Grid) -> Points:
        ids = grid.id_at(printed.col, printed.row)
        if (ids == NOWHERE).any():
            raise MapError(
                f"the anchor {names[int(ids.argmin())]} is not on a grid that is numbered from "
                f"column {grid.first_col}, row {grid.first_row}; "
                "check `size`, `first_col` and `first_row`"
            )
        across, down = grid.centres(ids)
        return across + 1j * down

    cols, rows = options.size or (MAX_SIDE, MAX_SIDE)
    grid = options.grid(cols=cols, rows=rows)
    step = _step(on_page(grid), points, options, remarks)
    if options.size is None:
        # From the anchor to the raster's far edges, in hexes.
        reach = (plane.points(x, y) - points[0]) / step
        across, down = spacings(grid.layout)
        below = (-reach if options.rows_from == "bottom" else reach).imag.max()
        cols, rows = _within_limits(
            printed.col[0] - grid.first_col + max(reach.real.max(), 0) / across + 0.5,
            printed.row[0] - grid.first_row + max(below, 0) / down + 0.5,
            abs(step),
        )
        grid = options.grid(cols=cols, rows=rows)
    letters = options.letters or letter_style({n.rstrip("0123456789 ").upper() for n in names})
    labels = Labels(grid, labels_like(names[0], grid, letters))
    # The last digits of what two anchors give differ between CPUs.
    hex_size = float(f"{abs(step):.8g}") if len(anchors) == 2 else options.metres_a_hex
    return labels, plane.placement(points[0] - step * on_page(grid)[0], step), hex_size


def _step(page: Points, points: Points, options: MapOptions, remarks: Remarks) -> complex:
    """The page's scale and rotation: the move on the plane for one hex to the right."""
    if page.size == 1:
        return options.metres_a_hex
    if page[0] == page[1] or points[0] == points[1]:
        raise MapError("the two anchors are the same hex or the same point; choose two far apart")
    step = complex((points[1] - points[0]) / (page[1] - page[0]))
    size = parse_length(abs(step), "the hex size that the anchors give")
    turn = math.degrees(math.atan2(step.imag, step.real))
    remarks.notes.append(f"anchors give {size:.6g} m a hex, turned {turn:.1f} degrees clockwise")
    if options.hex_size and not math.isclose(size, options.hex_size, rel_tol=0.01):
        raise MapError(
            f"the anchors make a hex {size:.6g} m, not {format_length(options.hex_size)}; "
            "check them, and `layout`.\nIf they are right, leave out `hex_size`"
        )
    return step


def _within_limits(cols: float, rows: float, hex_size: float) -> tuple[int, int]:
    cols, rows = (max(1, math.ceil(count - 1e-6)) for count in (cols, rows))
    if max(cols, rows) > MAX_SIDE:
        raise MapError(
            f"at {format_length(hex_size)} a hex the map would have {cols:,} columns and {rows:,} "
            f"rows; the size limit is {MAX_SIDE:,} of each.\nUse `hex_size` "
            f"{smallest_hex(max(cols, rows) * hex_size):g}m or more, or a part with `bounds`"
        )
    return cols, rows
