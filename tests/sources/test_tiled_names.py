"""In a Tiled map, a name puts terrain in a hex only where it plainly says so."""

import json

import pytest

import hexlos


@pytest.fixture
def obstacle(load):
    """Of a map of one tile, which has a level."""

    def obstacle(tileset="set", layer="Ground", objects=None, **own):
        properties = [{"name": name, "value": value} for name, value in {"level": 1, **own}.items()]
        tiles = [{"id": 0, "properties": properties}]
        size = {"width": 1, "height": 1}
        layers = [{"type": "tilelayer", "name": layer, "data": [1], **size}]
        layers += [{"type": "objectgroup", "name": "Towns", "objects": objects or []}]
        tilesets = [{"firstgid": 1, "name": tileset, "tiles": tiles}]
        document = {"orientation": "hexagonal", "tilesets": tilesets, "layers": layers, **size}
        return load(json.dumps(document), "map.tmj").obstacle.item()

    return obstacle


@pytest.mark.parametrize(
    "given",
    [{"tileset": "woods"}, {"layer": "Pine forest"}, {"woods": 1}, {"is_forest": True}],
    ids=str,
)
def test_a_plain_name_is_terrain(obstacle, given):
    assert obstacle(**given) == 3


@pytest.mark.parametrize(
    "given",
    [
        *({"tileset": name} for name in ("Forest Tiles", "Belleau Wood")),
        *({"layer": name} for name in ("Ground without trees", "below trees")),
        *({name: True} for name in ("can_build_house", "near_town", "_woods")),
        {"place": "West Woods"},
        {"sprite_height": 64},
        {"objects": [{"text": {"text": "Sharpsburg"}}]},
    ],
    ids=str,
)
def test_a_name_that_only_mentions_terrain_is_flat(obstacle, given):
    assert obstacle(**given) == 0


def test_a_tick_box_that_may_be_terrain_is_refused(obstacle):
    with pytest.raises(hexlos.MapError, match="'spawns_tower' is not read; call it building"):
        obstacle(spawns_tower=True)
