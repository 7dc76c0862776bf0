"""The refusals that `allow_remote` lifts."""

import os
import re
from contextlib import suppress
from pathlib import Path

from rasterio._env import get_proj_data_search_paths  # it has no public name

from hexlos.errors import MapError
from hexlos.files.text import REMOTE_FIX


def could_be_remote(cause: str) -> MapError:
    return MapError(f"{cause}, so reading it could reach the network; {REMOTE_FIX}")


def proj_is_online() -> bool:
    """Whether PROJ is set to fetch datum grids, which rasterio cannot turn off."""
    settings = [os.environ.get("PROJ_NETWORK", "")]
    for folder in () if settings[0] else get_proj_data_search_paths():
        with suppress(OSError):
            text = Path(folder, "proj.ini").read_text(errors="replace")
            settings += re.findall(r"^\s*network\s*=\s*(\w+)", text, re.MULTILINE)
    return any(setting.upper() in ("ON", "YES", "TRUE", "1") for setting in settings)


def refuse_online_shift(allow_remote: bool | None) -> None:
    if proj_is_online() and not allow_remote:
        raise MapError(
            "PROJ's network is on, by PROJ_NETWORK or proj.ini, so a change of CRS may fetch "
            f"grids.\nSet PROJ_NETWORK=OFF, or {REMOTE_FIX}"
        )
