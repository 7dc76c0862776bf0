"""`build`: the main job."""

import os
from pathlib import Path
from typing import Any

from hexlos.checks import switch
from hexlos.errors import BuildError
from hexlos.files.inputs import refuse_input
from hexlos.lookup import LineOfSight
from hexlos.precompute.pipeline import Progress, Run
from hexlos.precompute.plan import Plan, thread_count
from hexlos.precompute.workspace import Workspace
from hexlos.rules import Rules
from hexlos.store import StoredFile, contents_for
from hexlos.terrain import HexMap


def build(
    hexmap: HexMap,
    path: str | os.PathLike[str] | None = None,
    *,
    rules: Rules | None = None,
    threads: int | None = None,
    executor: Any = None,
    progress: Progress | None = None,
    force: bool = False,
    matrix: bool = True,
) -> LineOfSight:
    """Works out sight between every pair of hexes, and returns the result, open.

    path      the file to write; without one, the result stays in memory
    rules     by default the map's own, else `Rules()`
    threads   by default, one for each core
    executor  a `concurrent.futures.Executor` or a Dask client, to sweep on instead
    progress  called as `progress(done, total)`; an exception raised there stops the build
    force     replace `path` even if it is not a hexlos file, unless the map was read from it
    matrix    False keeps only the map and the rules: queries then work each line out

    An earlier file stays as it was until the new one is whole. After an interruption, the same
    call resumes from the tiles that were finished. Raises RulesError if the rules do not suit the
    map, BuildError if the result cannot fit or a cluster fails, and FileError if it cannot write.

    >>> with hexlos.build(hexlos.load("maps/ridge.csv"), "ridge.h5") as los:
    ...     los.sees("38.07", "40.06")
    True
    """
    contents = contents_for(hexmap, rules, switch(matrix, "matrix", BuildError))
    run = Run(Plan(contents), thread_count(threads), executor, progress)
    if path is None:
        return LineOfSight(contents, run.in_memory() if matrix else None)
    refuse_input(Path(path), *(hexmap.recipe.inputs if hexmap.recipe else ()))
    with Workspace(path, force) as space:
        if not matrix:
            with space.writing(contents) as writer:
                writer.finish_without_matrix()
        elif not space.has_finished(contents):
            run.to_file(space)
        space.publish()
        # Under the lock, so that it is this build's file and not the next's.
        return LineOfSight(StoredFile(space.path, space.name))
