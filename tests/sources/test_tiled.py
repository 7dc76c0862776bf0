"""Tiled maps, written from its format reference, give the map of their CSV twins."""

import base64
import gzip
import json
import zlib
from xml.sax.saxutils import quoteattr

import numpy as np
import pytest

import hexlos
from hexlos.sources.tiled.data import zstd

TILES = [
    {"level": 0},
    {"Level": 2, "terrain": "woods"},
    {"elevation": -1, "obstacle": 4, "hindrance": 2, "crest": True},
]
GIDS = [[1, 2, 3], [3, 1, 0]]
TWIN = """\
col,row,level,terrain,obstacle,hindrance,crest
0,0,0
1,0,2,woods
2,0,-1,,4,2,1
0,1,-1,,4,2,1
1,1,0
"""
PACKERS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstd.compress}
TAGS = {"tilesets": "tileset", "tiles": "tile", "objects": "object", "chunks": "chunk"}


def props(**values):
    return {"properties": [{"name": name, "value": value} for name, value in values.items()]}


def tileset(tiles=TILES, **more):
    listed = [{"id": number, **props(**tile)} for number, tile in enumerate(tiles)]
    return {"name": "ground", "firstgid": 1, "tilecount": len(tiles), "tiles": listed, **more}


def layer(gids=GIDS, name="Tile Layer 1", compression=None, **more):
    gids = np.array(gids, "<u4")
    data = {"encoding": "csv", "data": gids.ravel().tolist()}
    if compression is not None:
        text = base64.b64encode(PACKERS[compression](gids.tobytes())).decode()
        data = {"encoding": "base64", "compression": compression, "data": text}
    size = {"width": gids.shape[1], "height": gids.shape[0]}
    return {"type": "tilelayer", "name": name, **size, **data, **more}


def document(*layers, **more):
    shape = {"orientation": "hexagonal", "staggeraxis": "x", "staggerindex": "odd"}
    content = {"tilesets": [tileset()], "layers": list(layers or [layer()])}
    return {**shape, "width": 3, "height": 2, **content, **more}


def as_xml(node, tag="map"):
    node, inside = dict(node), ""
    if tag == "layer":
        tag = node.pop("type").removeprefix("tile")
    if tag == "layer":
        keys = [key for key in ("encoding", "compression", "data", "chunks") if key in node]
        inside = as_xml({key: node.pop(key) for key in keys}, "data")
    attributes = ""
    for key, value in node.items():
        if key == "properties":
            inside += f"<properties>{''.join(as_xml(p, 'property') for p in value)}</properties>"
        elif key == "image":
            inside += f"<image source={quoteattr(value)}/>"
        elif key == "data":
            inside += f"\n  {value if isinstance(value, str) else ','.join(map(str, value))}\n"
        elif isinstance(value, list):
            inside += "".join(as_xml(child, TAGS.get(key, "layer")) for child in value)
        else:
            if isinstance(value, bool):
                value = str(value).lower() if tag == "property" else int(value)
            attributes += f" {key}={quoteattr(str(value))}"
    return f"<{tag}{attributes}>{inside}</{tag}>\n"


@pytest.fixture(params=["tmx", "tmj"])
def tiled(request, write):
    as_text = as_xml if request.param == "tmx" else json.dumps
    return lambda *layers, **more: write(as_text(document(*layers, **more)), f"m.{request.param}")


@pytest.fixture
def whole(ground):
    def whole(hexmap):
        names = [hexmap.terrain.name(i) for i in range(hexmap.grid.size)]
        return ground(hexmap), hexmap.hindrance.tolist(), names

    return whole


@pytest.mark.parametrize(
    ("axis", "index", "layout", "shifted"),
    [
        ("x", "odd", "odd-q", "01.00"),
        ("x", "even", "even-q", "00.00"),
        ("y", "odd", "odd-r", "00.01"),
        ("y", "even", "even-r", "00.00"),
    ],
)
def test_each_stagger_is_the_map_of_its_csv_twin(tiled, load, whole, axis, index, layout, shifted):
    hexmap = hexlos.load(tiled(staggeraxis=axis, staggerindex=index))
    assert whole(hexmap) == whole(load(TWIN, layout=layout))
    # Tiled moves the staggered columns down, and the staggered rows to the right.
    along = hexmap.centres[:, int(axis == "x")]
    assert along[hexmap.id(shifted)] - along.min() == pytest.approx(0.5)


@pytest.mark.parametrize("compression", [None, *PACKERS])
def test_every_encoding_with_every_flip(tiled, load, whole, compression):
    flips = np.array([[8, 4, 2], [1, 15, 0]]) << 28
    assert whole(hexlos.load(tiled(layer(GIDS | flips, "a", compression)))) == whole(load(TWIN))


def test_an_old_map_with_a_doctype_and_an_element_for_each_tile(load):
    text = """<?xml version="1.0" encoding="UTF-8"?>
    <!DOCTYPE map SYSTEM "map.dtd">
    <map version="1.0" orientation="hexagonal" width="3" height="1" hexsidelength="8">
     <tileset firstgid="1" name="t"><image source="absent.png"/>
      <tile id="1"><properties><property name="level">4</property></properties></tile>
     </tileset>
     <layer name="a" width="3" height="1"><data><tile gid="2"/><tile/><tile gid="2"/></data></layer>
    </map>"""
    hexmap = load(text, "old.tmx")
    assert (hexmap.layout, hexmap.level.tolist(), hexmap.hex_count) == ("odd-r", [4, 0, 4], 2)


def test_tilesets_in_files_of_either_kind(tiled, write, load, whole):
    write(as_xml(tileset(TILES[:2]), "tileset"), "sets/a.tsx")
    write(json.dumps(tileset(TILES[2:])), "b.tsj")
    sources = {3: "b.tsj", 1: "sets\\a.tsx", 9: ":/automap-tiles.tsx"}
    path = tiled(tilesets=[{"firstgid": n, "source": name} for n, name in sources.items()])
    assert whole(hexlos.load(path)) == whole(load(TWIN))


def test_layers_groups_and_classes_give_levels_and_terrain(tiled, load, whole):
    art = tileset([{}, {}, {"level": 7}])
    art["tiles"][1]["type"] = "Road"
    trees = [layer([[0, 1, 1], [0, 0, 0]], "Woods"), layer([[0, 0, 0], [1, 0, 0]], "Town")]
    hexmap = hexlos.load(
        tiled(
            layer([[1, 1, 2], [1, 1, 1]], "Level 1"),
            layer([[0, 1, 0], [0, 0, 3]], "hill", visible=False, **props(level=3)),
            {"type": "group", "name": "cover", "layers": trees, **props(hindrance=1)},
            {"type": "imagelayer", "name": "scan"},
            tilesets=[art],
            **props(hex_size="50m"),
        )
    )
    twin = "col,row,level,terrain,hindrance\n0,0,1\n1,0,3,woods,1\n2,0,1,road+woods,1\n"
    assert whole(hexmap) == whole(load(f"{twin}0,1,1,town,1\n1,1,1\n2,1,7", hex_size="50m"))
    assert "layer 'hill' is hidden, and counts all the same" in hexmap.notes


def test_an_infinite_map_keeps_tileds_numbers(tiled, load, whole):
    def chunk(x, gids):
        return {"x": x, "y": -2, "width": 2, "height": 2, "data": layer(gids, "", "zlib")["data"]}

    chunks = [chunk(-2, [[0, 0], [0, 2]]), chunk(0, [[0, 0], [1, 0]])]
    ground = {"type": "tilelayer", "encoding": "base64", "compression": "zlib"}
    empty = {**ground, "width": 3, "height": 2, "chunks": []}
    hexmap = hexlos.load(tiled({**ground, "chunks": chunks}, empty, infinite=True))
    assert whole(hexmap) == whole(load("col,row,level,terrain\n-1,-1,2,woods\n0,-1,0"))


@pytest.mark.parametrize("axis", "xy")
def test_other_numbers_move_no_hex(tiled, refusal, axis):
    path = tiled(staggeraxis=axis)
    plain, renumbered = hexlos.load(path), hexlos.load(path, first_col=1, rows_from="bottom")
    assert renumbered.label(0) == "01.01"
    assert renumbered.level.tolist() == plain.level.tolist()
    assert renumbered.centres == pytest.approx(plain.centres)
    assert "leave out `layout`" in refusal(path, layout="even-q")


def pictures(*names, name="art"):
    tiles = [{"id": number, "image": f"..\\art/{each}.png"} for number, each in enumerate(names)]
    return {"name": name, "firstgid": 1, "tiles": tiles}


def test_a_tile_is_known_by_its_picture_or_named_by_the_user(tiled, cli, refusal):
    path = tiled(tilesets=[pictures("tileGrass_01", "hexPineForest03", "rocks")])
    with pytest.warns(hexlos.MapWarning, match="are flat: rocks; .*'rocks=woods'"):
        assert hexlos.load(path).obstacle.tolist() == [0, 3, 0, 0, 0, 0]
    hexmap = hexlos.load(path, tile={"Rocks": "2 town", "art:1": "orchard", "art": 1})
    assert hexmap.level.tolist() == [1, 1, 2, 2, 1, 0]
    assert hexmap.obstacle.tolist() == [0, 1, 2, 2, 0, 0]
    assert "town" in cli("info", path, "--no-estimate", "--tile", "rocks=town").stdout
    assert "no placed tile is called 'roks' (rocks?)" in refusal(path, tile={"roks": "town"})


def test_a_scenario_names_tiles(tiled, load):
    path = tiled(tilesets=[tileset([{}, {}, {}])])
    text = f'[map]\nsource = "{path.name}"\n[tile]\nground = 0\n"ground:1" = "woods"'
    assert load(text, "s.toml").obstacle.tolist() == [0, 3, 0, 0, 0, 0]


def test_a_tileset_that_tells_some_terrain_is_not_all_of_its_name(tiled):
    hexmap = hexlos.load(tiled(tilesets=[tileset(name="forest")]))
    assert hexmap.obstacle.tolist() == [0, 3, 4, 4, 0, 0]


def test_walls_of_tiles_stand_between_hexes(tiled, refusal):
    tiles = [{"level": 0, "walls": "N=1 S=1"}, {"level": 0}, {"level": 0, "walls": "N=hedge S=2"}]
    assert hexlos.load(tiled(layer([[3, 1, 2], [1, 2, 0]]), tilesets=[tileset(tiles)])).walls == {
        (0, 3): 2,
        (1, 4): 1,
    }
    flipped = tiled(layer([[1 | 1 << 31, 1, 2], [1, 2, 0]]), tilesets=[tileset(tiles)])
    assert "has walls, and is flipped" in refusal(flipped)


def test_members_of_a_class_and_tick_boxes_count(write):
    tiles = [{"level": 0, "lever": True, "chest": True, "cost": 2, "_height": 9}]
    tiles += [{"hex": {"level": 3}}, {"level": 0, "Forest": True, "town": False}]
    hexmap = hexlos.load(write(json.dumps(document(tilesets=[tileset(tiles)])), "m.tmj"))
    assert hexmap.top.tolist() == [0, 3, 3, 3, 0, 0]


def test_units_and_hidden_objects_do_no_harm(tiled):
    units = {"type": "objectgroup", "objects": [{"gid": 1, **props(level=5, height=2)}]}
    hidden = {"type": "objectgroup", "visible": False, "objects": [{"gid": 2}]}
    assert hexlos.load(tiled(layer(), units, hidden)).hex_count == 5


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"layers": [layer(**props(height=1))]}, "'height' is not read; call it level"),
        ({"layers": [layer(**props(obstacel=1))]}, "call it obstacle"),
        ({"layers": [layer(**props(blocksSight=True))]}, "call it obstacle"),
        ({"layers": [layer(**props(biome="forest"))]}, "call it terrain"),
        (props(scale="50m"), "call it hex_size"),
        ({"layers": [layer(), {"type": "objectgroup", "objects": [{"gid": 2}]}]}, "hide the layer"),
        ({"orientation": "staggered"}, "must be Hexagonal"),
        ({"tilesets": [tileset([{}, {}, {}])]}, "a property called level"),
        ({"tilesets": [tileset([{"level": 1.5}] * 3)]}, "tile 0 of 'ground': level is"),
        ({"tilesets": [tileset(TILES[:2])]}, "there is no tile 2 of 'ground'"),
        ({"tilesets": []}, "in no tileset"),
        ({"tilesets": [{"firstgid": 1, "source": "a.tsx"}]}, "tileset 'a.tsx': no such file"),
        ({"layers": [layer(width=2)]}, "6 tiles cannot fill 2 by 2"),
        ({"layers": [layer([[0]])]}, "no hexes"),
        ({"layers": [layer(compression="zlib", data="AAAA")]}, "damaged"),
        ({"layers": [layer(width=4096, height=4096)] * 5}, "cells in all; the limit"),
        ({"width": 2}, "beyond the map's 2 by 2"),
        ({"width": 5000}, "4,096"),
    ],
)
def test_a_faulty_map_is_refused_with_the_cause(tiled, refusal, more, message):
    assert message in refusal(tiled(**more))


@pytest.mark.parametrize("compression", ["zlib", "gzip", "zstd"])
def test_a_layer_that_swells_is_refused(tiled, refusal, compression):
    swollen = layer(np.zeros((500, 500)), "a", compression, width=3, height=2)
    assert "swells beyond its 6 tiles" in refusal(tiled(swollen))


@pytest.mark.parametrize("source", ["file:a.tsx", "/vsizip/a.zip/a.tsx"])
def test_a_tileset_is_only_ever_a_plain_path(tiled, refusal, source):
    path = tiled(tilesets=[{"firstgid": 1, "source": source}])
    assert "not a local file" in refusal(path, allow_remote=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<!DOCTYPE map [<!ENTITY a "b">]><map>&a;</map>', "XML entities"),
        ('<!DOCTYPE map [<!ENTITY a SYSTEM "a.txt">]><map>&a;</map>', "XML entities"),
        ("<group>" * 5000 + "</group>" * 5000, "nested too deeply"),
        ("[" * 100_000, "nested too deeply"),
        ("[]", "not Tiled's"),
        ("<tileset/>", "not a Tiled map"),
    ],
    ids=range(6),
)
def test_other_documents_are_refused(write, refusal, text, message):
    assert message in refusal(write(text, "a.tmx"))


def test_a_layer_of_an_unknown_type_is_not_passed_over(write, refusal):
    text = json.dumps(document(layer(), layer(type="tiles")))
    assert "its type is 'tiles'" in refusal(write(text, "m.tmj"))
