import json
import math

import numpy as np
import pytest

from hexlos import Rules, RulesError

# The publisher's Line of Battle chart: rise 0 to 10 down, run 1 to 16 across.
CHART = """
 0  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0
10  5  3  3  2  2  1  1  1  1  1  1  1  1  1  1
21 10  7  5  4  3  3  3  2  2  2  2  2  1  1  1
31 16 10  8  6  5  4  4  3  3  3  3  2  2  2  2
41 21 14 10  8  7  6  5  5  4  4  3  3  3  3  3
51 26 17 13 10  9  7  7  6  5  5  4  4  4  3  3
60 31 21 16 12 10  9  8  7  6  6  5  5  4  4  4
69 36 24 18 15 12 10  9  8  7  7  6  6  5  5  5
78 41 28 21 17 14 12 10  9  8  8  7  6  6  6  5
86 46 31 23 19 16 13 12 10  9  9  8  7  7  6  6
94 51 34 26 21 17 15 13 12 10  9  9  8  7  7  7
"""
CELLS = [[int(cell) for cell in line.split()] for line in CHART.strip().splitlines()]


@pytest.mark.parametrize("flags", [[], ["--rules", "lob", "--hex-size", "5m"]])
def test_the_table_is_the_printed_chart(cli, flags):
    assert np.shape(CELLS) == (11, 16)
    assert json.loads(cli("table", "--json", *flags).stdout)["values"] == CELLS
    printed = [line.split()[1:] for line in cli("table", *flags).stdout.splitlines()[2:]]
    assert printed == [[str(cell) for cell in row] for row in CELLS]


def test_the_chart_stops_at_its_edges():
    table = Rules("lob").rule_set.table(1, 1, 99)
    for rise in range(40):
        for run in range(1, 100):
            assert table.slope(rise, run) == CELLS[min(rise, 10)][min(run, 16) - 1]


@pytest.mark.parametrize(
    ("hex_size", "level_height"), [(330, 20), (30, 6), (1000, 1), (1, 1), (1, 90)]
)
def test_thresholds_follow_the_formula_at_any_scale(hex_size, level_height):
    table = Rules("slope").rule_set.table(hex_size, level_height, 6000)
    random = np.random.default_rng(0)
    for rise, run in (
        np.exp(random.random((4000, 2)) * np.log([32000, 6000])).astype(int)
    ).tolist():
        angle = math.degrees(math.atan(rise * level_height / (run * hex_size)))
        assert table.slope(rise, run) == math.floor(3 * angle + 0.5)
    assert table.slope(0, 1) == table.slope(-5, 1) == 0


def test_degrees_and_percent(cli):
    def cell(*flags):
        return json.loads(cli("table", "--json", *flags).stdout)["values"][3][5]

    assert cell("--as", "degrees") == pytest.approx(5 / 3)
    assert cell("--as", "percent") == pytest.approx(2.91, abs=0.01)
    assert cell("--rules", "exact") == 0.5
    assert cell("--rules", "exact", "--as", "percent") == pytest.approx(100 * 60 / 1980)


@pytest.mark.parametrize(
    "options",
    [
        {"name": "flat"},
        {"hexside": "any"},
        {"overtop": "no"},
        {"max_range": 0},
        {"max_range": 2.5},
        {"eye": -1},
        {"eye": True},
        {"sightline": "center"},
    ],
    ids=str,
)
def test_bad_rules_are_refused_with_the_value(options):
    with pytest.raises(RulesError, match=repr(*options.values())):
        Rules(**options)
