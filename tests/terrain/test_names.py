"""Terrain names mean what they say, and a rule's table fills in what a map left open."""

import warnings

import numpy as np
import pytest

import hexlos
from hexlos.terrain.edits import with_default_terrain
from hexlos.terrain.known import TERRAINS, known
from hexlos.terrain.looks import map_looks
from hexlos.terrain.symbols import FILLED, STROKED

RULE = {
    "woods": {"height": 2, "hindrance": 1},
    "heavy woods": {"height": 2, "hindrance": 2},
    "smoke": {"height": 2, "hindrance": 1},
}


@pytest.fixture
def row(tmp_path):
    """A map of one row, with these cells of terrain and obstacle."""

    def row(*cells, **options):
        lines = [f"{col},0,0,{cell}" for col, cell in enumerate(cells)]
        (tmp_path / "row.csv").write_text("\n".join(["col,row,level,terrain,obstacle", *lines]))
        with warnings.catch_warnings():
            warnings.simplefilter("error", hexlos.MapWarning)
            return hexlos.load(tmp_path / "row.csv", **options)

    return row


def effects(hexmap):
    return list(zip(hexmap.obstacle.tolist(), hexmap.hindrance.tolist(), strict=True))


@pytest.mark.parametrize(
    ("height", "names"),
    [
        (3, ["forest", "wood", "Light Woods", "woods (heavy)", "pine_forest", '"woods, light"']),
        (3, ['"woods,road"', "road/woods", "Trees_02", "forest road", "tree_row"]),
        (2, ["village", "building", "Buildings", "stone house", "cities"]),
        (1, ["hedge", "wall", "stone wall", "vineyard"]),
        (0, ["meadow", "deep water", "planted_fields", "dirt road"]),
    ],
)
def test_common_words_have_their_heights(row, height, names):
    assert row(*names).obstacle.tolist() == [height] * len(names)


def test_a_list_of_names_is_several(row):
    assert row('"woods,road"').terrain.name(0) == "woods+road"


def test_a_height_holds_for_synonyms_and_kinds_unless_they_have_their_own(row):
    hexmap = row("woods", "forest", "jungle", "light woods", terrain={"woods": 5, "jungle": 1})
    assert hexmap.obstacle.tolist() == [5, 5, 1, 5]


@pytest.mark.parametrize("name", ["lava", "no woods", "woodpile"])
def test_an_unknown_name_is_flat_with_a_warning_in_replace_too(name):
    flat = hexlos.HexMap.from_arrays([[0, 0]])
    with pytest.warns(hexlos.MapWarning, match=f"unknown terrain adds no height: {name}"):
        assert flat.replace(terrain={0: name}).obstacle.tolist() == [0, 0]


def test_what_is_drawn_as_trees_or_houses_stands_in_the_way(row):
    words = [w for t in TERRAINS for w in (t.name, *t.synonyms.split(), *t.kinds.split())]
    assert len(words) == len(set(words))
    for word, height in zip(words, row(*words).obstacle, strict=True):
        assert known(word).symbol in {"", *FILLED, *STROKED}
        assert height or known(word).symbol not in ("trees", "houses")


def test_each_name_has_a_symbol_of_its_own(row):
    looks = map_looks(row("woods", "woods", "forest", "hedge", ",2", "clear")).looks
    symbols = {look.name: look.symbol for look in looks}
    assert symbols == {"woods": "trees", "forest": "F", "hedge": "H", "obstacle": "obstacle"}


def test_a_rules_table_holds_for_defaults_and_their_synonyms(row):
    hexmap = row("woods", "forest", "dense forest", "woods+smoke", "town", "woods,3", ",4")
    ruled = with_default_terrain(hexmap, RULE)
    assert effects(ruled) == [(2, 1), (2, 1), (2, 2), (2, 2), (2, 0), (3, 0), (4, 0)]
    assert effects(ruled.replace(terrain={4: "trees"}))[4] == (2, 1)
    assert effects(with_default_terrain(ruled, None)) == effects(hexmap)


def test_the_maps_own_heights_and_points_win(row):
    hexmap = row("woods", "forest", "smoke", terrain={"woods": 3, "smoke.hindrance": 5})
    assert effects(with_default_terrain(hexmap, RULE)) == [(3, 0), (3, 0), (2, 5)]
    edited = row("woods", "woods").replace(obstacle={0: 3})
    assert effects(with_default_terrain(edited, RULE)) == [(3, 0), (2, 1)]


@pytest.mark.parametrize("layout", ["odd-q", "even-r"])
def test_arrays_keep_their_stagger_with_their_numbering(row, layout, tmp_path):
    (tmp_path / "a.csv").write_text("0,1,2\n3,4,5\n6,7,8\n")
    old = hexlos.load(tmp_path / "a.csv", layout=layout, first_col=1, first_row=1)
    new = hexlos.HexMap.from_arrays(
        old.level.reshape(old.shape), layout=old.layout, first_col=1, first_row=1
    )
    assert np.array_equal(new.neighbour_table, old.neighbour_table)
    assert new.level[new.id("03.02")] == 5
