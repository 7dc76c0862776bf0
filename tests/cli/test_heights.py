"""The commands, with unit heights, hindrance and walls."""

import json

import numpy as np
import pytest

from tests.walled import STORED, UNSTORED


@pytest.mark.parametrize("heights", [STORED, UNSTORED])
def test_every_question_takes_heights(cli, walled, tmp_path, heights):
    def run(command, *words):
        flags = ("--from-height", heights[0], "--to-height", heights[1], "--json")
        return json.loads(cli(command, walled.path, *words, *flags).stdout)

    seen, label = walled.viewshed(2, heights=heights), walled.map.label
    assert run("viewshed", "02.00")["hexes"] == [label(i) for i in np.flatnonzero(seen)]
    other = np.flatnonzero(seen & ~walled.viewshed(2))[0]
    assert run("sees", "02.00", label(other))["clear"]
    run("export", "--from", "02.00", "-o", tmp_path / "seen.npy")
    assert np.array_equal(np.load(tmp_path / "seen.npy").ravel(), seen)
    caption = run("render", "--from", "02.00", "-o", tmp_path / "a.png", "--width", 480)["caption"]
    assert caption.startswith(f"{seen.sum()} of")
    assert "From unit height {} to unit height {}.".format(*heights) in caption


def test_wrong_usage(cli, walled, tmp_path):
    for words, message in (
        (("sees", walled.path, "02.00", "03.00", "--to-height", -1), "--to-height"),
        (("render", walled.path, "-o", tmp_path / "a.png", "--to-height", 1), "need --from"),
    ):
        result = cli(*words)
        assert result.exit_code == 2
        assert message in result.stderr


def test_the_summary_counts_both_directions_between_unequal_heights(cli, walled):
    facts, count = json.loads(cli("info", walled.path, "--json").stdout), walled.map.hex_count
    for row, (low, high, repeats) in zip(
        facts["by_heights"], [(0, 0, 2), (0, 3, 1), (3, 3, 2)], strict=True
    ):
        assert (row["from_height"], row["to_height"]) == (low, high)
        assert row["pairs"] * repeats == count * (count - 1)
        assert row["visible_pairs"] * repeats == walled.matrix(heights=(low, high)).sum() - count
    assert "pairs, from height 0 to 3" in cli("info", walled.path).stdout
