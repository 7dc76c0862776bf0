"""Files into hex maps: CSV, rasters, MegaMek boards, and scenarios over any of them."""

import dataclasses
import os
import warnings
from pathlib import Path
from typing import Any

from hexlos.errors import MapError, MapWarning
from hexlos.sources.files import read_map
from hexlos.sources.options import MapOptions
from hexlos.sources.remarks import Remarks, naming
from hexlos.sources.review import review
from hexlos.terrain import HexMap

__all__ = ["load"]


def load(path: str | os.PathLike[str], **options: Any) -> HexMap:
    """The map in a CSV file, a raster, a MegaMek board or a TOML scenario.

    Options are the command line's map flags, spelled with underscores. They override what the
    file says; None is "not given". Raises MapError where the file is unusable or ambiguous, and
    gives a MapWarning for each doubt about a usable one.
    """
    name = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(name, str):
        raise MapError(f"a map is named by its path, not by {name!r:.40}")
    given, remarks = MapOptions.checked(options), Remarks()
    with naming(name):
        if Path(name).suffix.lower() == ".toml":
            from hexlos.sources.scenario import read_scenario

            hexmap = read_scenario(Path(name), given, remarks)
        else:
            hexmap = read_map(name, given, remarks)
    review(hexmap, remarks)
    for doubt in dict.fromkeys(remarks.doubts):
        warnings.warn(f"{name}: {doubt}", MapWarning, stacklevel=2)
    return dataclasses.replace(hexmap, notes=tuple(dict.fromkeys(remarks.notes)))
