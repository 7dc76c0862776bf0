"""The text of a new map."""

import tempfile
from pathlib import Path
from typing import Any

from hexlos.editor.saving.map_text import MapText
from hexlos.exports.map_csv import write_blank_grid
from hexlos.files.text import read_text
from hexlos.sources.options import MapOptions

GRID_OPTIONS = ("size", "first_col", "first_row", "rows_from", "letters")
"""Those that a new map's numbered edges stand for."""


def blank_text(options: dict[str, Any]) -> str:
    """A flat grid, as `hexlos new` writes it."""
    checked = MapOptions.checked({"size": "30x20", "first_col": 1, "first_row": 1} | options)
    assert checked.size is not None
    grid = checked.grid(cols=checked.size[0], rows=checked.size[1])
    with tempfile.TemporaryDirectory() as folder:
        write_blank_grid(grid, checked, "0", path := Path(folder, "blank.csv"))
        return read_text(path, [])


def blank_like(text: MapText, options: dict[str, Any]) -> str:
    """With the settings of `text`, and with its grid but for the `options`."""
    grid = text.map.grid
    own = {
        "size": f"{grid.cols}x{grid.rows}",
        "first_col": grid.first_col,
        "first_row": grid.first_row,
    }
    settings = {k: v for k, v in text.settings_in(text.text).items() if k not in own}
    letters = {"rows_from": grid.rows_from, "letters": settings.get("letters")}
    return text.with_settings(blank_text(own | letters | options), settings)
