"""Sketch: a map that answers with no build."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from hexlos.lookup.explaining import explain_line
from hexlos.lookup.heights import ON_THE_GROUND, Heights, single_heights
from hexlos.lookup.overlay import Overlayable
from hexlos.lookup.queries import Answer
from hexlos.matrix import Matrix, Tiling
from hexlos.matrix.interface import TILE_RECORD
from hexlos.matrix.packed import PackedMatrix
from hexlos.rules import Sight
from hexlos.store import Contents
from hexlos.terrain import Hex

if TYPE_CHECKING:
    from hexlos.lookup.scene import Scene


class Sketch(Overlayable):
    """It walks every line that it is asked about, so it suits a few viewsheds and not exposure."""

    def __init__(self, contents: Contents, path: Path) -> None:
        self._contents, self.rules, self.path = contents, contents.rules, path

    @property
    def contents(self) -> Contents:
        return self._contents

    @property
    def fingerprint(self) -> str:
        """That of the file which a build would write."""
        return self._contents.fingerprint.hex()

    def explain(self, a: Hex, b: Hex, heights: Heights = ON_THE_GROUND) -> Sight:
        ends = self.map.id(a), self.map.id(b)
        return explain_line(self.contents, self._added, *ends, single_heights(heights))

    def _layers_of(self, heights: Heights) -> None:
        return None

    @cached_property
    def _scene(self) -> "Scene":
        from hexlos.lookup.scene import Scene

        return Scene.as_built(self.contents, self._matrix, heights=())

    @cached_property
    def _matrix(self) -> Matrix:
        """Never read, but compiled code takes one."""
        tiers, exposure = np.zeros(1, TILE_RECORD), np.zeros(1, np.uint32)
        return PackedMatrix(Tiling(1, 1), tiers, exposure, PackedMatrix.SHARED.copy())

    def _read(self, method: Callable[..., Answer], *arguments: Any) -> Answer:
        return method(*arguments)
