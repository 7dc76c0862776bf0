import numpy as np
import pytest

import hexlos
from hexlos.grid import LAYOUTS


@pytest.fixture(scope="session")
def ridge(ridge_file):
    with hexlos.open(ridge_file) as los:
        yield los


@pytest.fixture(
    scope="session",
    params=[(layout, rows_from) for layout in LAYOUTS for rows_from in ("top", "bottom")],
    ids="-from-".join,
)
def hills(request, tmp_path_factory):
    """Nine columns by six rows numbered from 1, with a hole in a corner, in every arrangement."""
    layout, rows_from = request.param
    rng = np.random.default_rng(7)
    places = [(col, row) for col in range(1, 10) for row in range(1, 7)][1:]
    lines = [f"{col:02d}.{row:02d},{rng.integers(0, 5)}\n" for col, row in places]
    path = tmp_path_factory.mktemp("hills") / "hills.csv"
    path.write_text("hex,level\n" + "".join(lines))
    return hexlos.build(hexlos.load(path, layout=layout, rows_from=rows_from))


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    """A map whose labels and terrain a spreadsheet or a browser would like to run."""
    path = tmp_path_factory.mktemp("awkward") / "awkward.csv"
    path.write_text(
        "hex,col,row,level,terrain\n"
        "=1+1,0,0,0,@sum(a1)\n"
        "<script>,1,0,0,<script>\n"
        '"a,""b",2,0,0,łąka\n'
        "Żar,3,0,0,\n",
        encoding="utf-8",
    )
    terrain = {"@sum(a1)": 0, "<script>": 0, "łąka": 0}
    return hexlos.build(hexlos.load(path, position="col-row", terrain=terrain))
