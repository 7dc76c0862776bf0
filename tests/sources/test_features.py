"""GeoJSON polygons as terrain, and lines as walls."""

import json
import tracemalloc
from pathlib import Path

import numpy as np
import pyproj
import pytest
import shapely
from rasterio.transform import from_origin

import hexlos
from hexlos.grid import LAYOUTS
from hexlos.terrain.edits import with_default_terrain
from tests.walled import RULES

MAPS = Path(__file__).with_name("maps")
WEST, NORTH = 500_000, 6_650_000
DEGREES = pyproj.Transformer.from_crs(32632, 4326, always_xy=True)
UTM = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::32632"}}


def placed(wkt):
    """A shape that is given in metres right and down from the raster's corner."""
    return shapely.transform(shapely.from_wkt(str(wkt)), lambda xy: xy * (1, -1) + (WEST, NORTH))


def collection(*features, crs=None):
    def feature(wkt, properties):
        shape = placed(wkt)
        if crs is None:
            shape = shapely.transform(shape, DEGREES.transform, interleaved=False)
        return {"type": "Feature", "properties": properties, "geometry": shape.__geo_interface__}

    listed = [feature(*each) for each in features]
    return json.dumps({"type": "FeatureCollection", "crs": crs, "features": listed})


@pytest.fixture
def flat(raster):
    return raster(np.full((60, 60), 3.0))


@pytest.fixture
def drawn(flat, write):
    def drawn(*features, crs=None, **options):
        file = write(collection(*features, crs=crs), "features.geojson")
        return hexlos.load(flat, features=file, hex_size=50, **options)

    return drawn


def names(hexmap):
    return [hexmap.terrain.name(i) for i in range(hexmap.grid.size)]


def centres(hexmap):
    return shapely.points([hexmap.xy(i) for i in np.flatnonzero(hexmap.present)])


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("crs", [None, UTM])
def test_polygons_take_the_hexes_whose_centres_they_hold(drawn, layout, crs):
    woods = shapely.box(-900, 40, 410, 440).difference(shapely.box(110, 110, 290, 290))
    woods = woods.union(shapely.Point(520, 520).buffer(70))
    town = shapely.Polygon([(301, 3), (590, 60), (333, 380)])
    hexmap = drawn(
        (woods, {"terrain": "Woods"}),
        (shapely.GeometryCollection([town, shapely.Point(9, 9)]), {"TERRAIN": "town"}),
        crs=crs,
        layout=layout,
        terrain={"woods": {"height": 4, "hindrance": 1}},
    )
    in_woods, in_town = (placed(shape).contains(centres(hexmap)) for shape in (woods, town))
    assert (in_woods & in_town).any()
    assert np.array_equal(hexmap.obstacle[hexmap.present], np.maximum(4 * in_woods, 2 * in_town))
    assert np.array_equal(hexmap.hindrance[hexmap.present], in_woods & ~in_town)
    assert set(names(hexmap)) == {"", "woods", "town", "town+woods"}


def test_features_give_the_map_of_their_csv_twin(raster, write, load, ground):
    features = collection(
        (shapely.box(0, 0, 45, 100), {"terrain": "woods"}),
        ("LINESTRING (90 0, 90 160)", {"terrain": "hedge"}),
    )
    options = {"hex_size": 50, "size": "3x2", "terrain": {"hedge": 1}}
    dem = raster(np.full((20, 20), 3.0))
    hexmap = hexlos.load(dem, features=write(features, "f.geojson"), **options)
    twin = load(
        "hex,level,terrain,walls\n00.00,0,woods,\n00.01,0,woods,\n01.00,0,,NE=1 SE=1\n"
        "01.01,0,,NE=1\n02.00,0,,\n02.01,0,,\n",
        hex_size=50,
    )
    assert (ground(hexmap), hexmap.walls, names(hexmap)) == (ground(twin), twin.walls, names(twin))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_ring_has_a_wall_wherever_it_parts_two_hexes(drawn, layout):
    random = np.random.default_rng(3)
    for _ in range(6):
        ring = shapely.MultiPoint(random.uniform(-80, 680, (5, 2))).convex_hull
        options = {"layout": layout, "first_col": 1, "first_row": 3, "terrain": {"wall": 2}}
        hexmap = drawn((ring.exterior, {"terrain": "wall"}), crs=UTM, **options)
        ids, points = np.flatnonzero(hexmap.present).tolist(), centres(hexmap)
        at = dict(zip(ids, shapely.get_coordinates(points), strict=True))
        sides = [(a, b) for a in ids for b in hexmap.neighbour_table[a].tolist() if b > a]
        crossed = placed(ring.exterior).intersects(
            shapely.linestrings([(at[a], at[b]) for a, b in sides])
        )
        assert hexmap.walls == {side: 2 for side, cut in zip(sides, crossed, strict=True) if cut}


@pytest.mark.parametrize(
    "line", ["LINESTRING (-50 -20, 200 330, 410 270, 650 640)", "LINESTRING (-50 275, 650 275)"]
)
def test_no_sight_slips_through_a_line_even_one_drawn_through_centres(drawn, line):
    hexmap = drawn((line, {"barrier": "wall"}), crs=UTM, terrain={"wall": 30})
    corners = [*shapely.from_wkt(line).coords, (650, 900), (-50, 900)]
    below = placed(shapely.Polygon(corners)).buffer(1e-4).contains(centres(hexmap))
    ids = np.flatnonzero(hexmap.present)
    # The rule lets a unit see over a wall of its own hex.
    away = ~np.isin(ids, list(hexmap.walls))
    with hexlos.build(hexmap, rules=RULES) as los:
        seen = los.viewsheds(ids[below & away])
        assert seen[:, ids[below]].any(axis=1).all()
        assert not seen[:, ids[~below & away]].any()


def test_openstreetmap_tags_name_the_terrain(drawn):
    hexmap = drawn(
        (shapely.box(0, 0, 90, 90), {"tags": {"building": "church"}}),
        (
            shapely.box(200, 200, 400, 400),
            {"landuse": "meadow", "barrier": "hedge", "building": None},
        ),
        (shapely.box(500, 0, 600, 90), {"barrier": "hedge", "area": "yes"}),
        ("POINT (9 9)", {"natural": "tree"}),
        terrain={"building": 2, "hedge": 1},
    )
    assert set(names(hexmap)) == {"", "building", "meadow", "hedge"}
    meadow = np.array(names(hexmap)) == "meadow"
    assert all(
        hexmap.walls.between(a, b)
        for a in np.flatnonzero(meadow)
        for b in hexmap.neighbour_table[a]
        if not meadow[b]
    )


def test_a_scenario_chooses_properties_and_features_add_to_cover(flat, raster, write):
    raster(np.full((60, 60), 7, np.uint8), "cover.tif")
    square = shapely.box(0, 0, 200, 200)
    write(collection((square, {"Kind": None, "code": 41.0, "terrain": "town"})), "f.geojson")
    text = (
        '[map]\nsource = "dem.tif"\ncover = "cover.tif"\nfeatures = "f.geojson"\n'
        'feature_property = "kind, code"\n[cover]\n7 = "orchard+crest"\n[terrain]\n41 = 5\n'
    )
    hexmap = hexlos.load(write(text, "s.toml"))
    assert (names(hexmap)[0], hexmap.obstacle[0], hexmap.crest[0]) == ("orchard+41", 5, True)


def test_woods_that_are_drawn_twice_have_their_points_once(drawn, raster):
    cover = {"cover": raster(np.full((60, 60), 7, "u1"), "c.tif"), "cover_classes": {7: "woods"}}
    square, soft = shapely.box(0, 0, 200, 200), {"woods.hindrance": 1}
    woods, crested = (square, {"terrain": "woods"}), (square, {"terrain": "woods", "crest": True})
    for hexmap in (drawn(woods, terrain=soft, **cover), drawn(woods, crested, terrain=soft)):
        assert (names(hexmap)[0], hexmap.obstacle[0], hexmap.hindrance[0]) == ("woods", 3, 1)


@pytest.mark.parametrize(
    ("properties", "points"),
    [
        ({"terrain": "woods+road"}, 1),
        ({"terrain": "woods+smoke"}, 3),
        ({"landuse": "forest"}, 1),
        ({"terrain": "road+woods", "obstacle": 5}, 1),
    ],
)
def test_woods_under_another_name_have_their_points_once(drawn, raster, properties, points):
    cover = {"cover": raster(np.full((60, 60), 7, "u1"), "c.tif"), "cover_classes": {7: "woods"}}
    soft = {"woods.hindrance": 1} | ({"smoke.hindrance": 2} if points > 1 else {})
    hexmap = drawn((shapely.box(0, 0, 200, 200), properties), terrain=soft, **cover)
    assert hexmap.hindrance[0] == hexmap.terrain.implied()["hindrance"][0] == points


@pytest.mark.parametrize(
    ("shape", "properties", "doubt"),
    [
        (shapely.box(0, 0, 90, 90), {"natural": "scrub"}, "adds no height: scrub"),
        (shapely.box(0, 0, 90, 90), {"building": "yes", "height": "tall"}, "not a height"),
        (shapely.box(0, 0, 90, 90), {"terrain": "woods", "obstacle": "log"}, "not a number"),
        ("LINESTRING (0 0, 300 200)", {"barrier": "fence"}, "make no walls: fence"),
        ("LINESTRING (0 0, 300 200)", {"highway": "path"}, "left out: 1 feature, .* highway"),
    ],
)
def test_a_feature_that_does_nothing_warns(drawn, shape, properties, doubt):
    with pytest.warns(hexlos.MapWarning, match=doubt):
        drawn((shapely.box(300, 300, 500, 500), {"terrain": "woods"}), (shape, properties))


def lone(geometry, **members):
    return json.dumps({"properties": {"terrain": "woods"}, "geometry": geometry, **members})


def test_shapes_that_span_the_globe_or_180_degrees(flat, raster, write):
    world = write(lone(shapely.box(-180, -90, 180, 90).__geo_interface__), "world.json")
    hexmap = hexlos.load(flat, features=world)
    assert (hexmap.obstacle[hexmap.present] == 3).all()
    fiji = raster(
        np.ones((40, 60)), crs="EPSG:4326", transform=from_origin(179.97, -16, 1e-3, 1e-3)
    )
    east = write(lone(shapely.box(-180, -17, -179, -15).__geo_interface__), "east.json")
    hexmap = hexlos.load(fiji, features=east, hex_size=400)
    assert np.array_equal(hexmap.obstacle[hexmap.present] > 0, shapely.get_x(centres(hexmap)) > 180)


def test_a_polygon_that_crosses_itself_keeps_both_halves(drawn):
    hexmap = drawn(("POLYGON ((0 0, 600 600, 600 0, 0 600, 0 0))", {"terrain": "woods"}))
    assert hexmap.obstacle.reshape(hexmap.shape)[5, [1, -2]].tolist() == [3, 3]


LINE = {"type": "LineString", "coordinates": [[9, 59.98], [9.01, 59.99]]}
LINK = {"type": "link", "properties": {"href": "http://127.0.0.1:9/crs"}}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"features": [\n{]}', "line 2 is not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
        ('{"elements": []}', "Overpass"),
        ((MAPS / "esri.json").read_text(), "Esri's own JSON"),
        (lone(LINE, crs="EPSG:5703"), "is not a map's"),
        ('{"type": "Topology"}', "not a Feature"),
        (lone({"type": "Point", "coordinates": [9, 60]}), "no polygon or line"),
        (lone({"type": "Polygon", "coordinates": [[1, 2]]}), "feature 1 has a bad geometry"),
        (lone(LINE).replace("9.01", "NaN"), "not a usable number"),
        (lone(LINE).replace("59.98", "6650000"), "not longitude and latitude"),
        (lone(LINE, properties={"kind": "woods"}), "`feature_property`: they have kind"),
        (lone(LINE, crs=LINK), "save it with an EPSG code"),
        (lone(LINE, crs="EPSG:1"), "EPSG:1, is unknown"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_files_are_refused_with_the_cause(flat, write, refusal, text, cause):
    assert cause in refusal(flat, features=write(text, "f.geojson"))


def test_features_never_use_the_network(flat, write, refusal, monkeypatch):
    assert "local file" in refusal(flat, features="http://127.0.0.1:9/f.geojson")
    monkeypatch.setenv("PROJ_NETWORK", "ON")
    assert "allow_remote" in refusal(flat, features=write(lone(LINE), "f.geojson"))


def test_features_that_all_miss_the_raster_are_refused_but_not_for_a_part_of_it(
    flat, write, refusal
):
    swapped = write(lone(shapely.box(59.9, 8.9, 60.1, 9.1).__geo_interface__), "f.geojson")
    assert "longitude comes first" in refusal(flat, features=swapped)
    part = hexlos.load(flat, features=swapped, size="2x2")
    assert "features that are all off the map: woods" in part.notes


SQUARE = shapely.box(100, 100, 300, 300)


@pytest.mark.parametrize(
    ("properties", "obstacle", "hindrance"),
    [
        ({"terrain": "woods", "Obstacle": "9.0", "hindrance": 2.0, "height": 40}, 9, 2),
        ({"terrain": "woods", "obstacle": 0}, 0, 0),
        ({"terrain": "woods", "obstacle": None, "height": "NaN", "weight": 4}, 3, 0),
        ({"obstacle": 4}, 4, 0),
        ({"height": 8.2, "confidence": -1}, 4, 0),
        ({"building": "yes", "height": -1}, 2, 0),
        ({"building": "yes", "height": "12,4 m", "building:levels": "9"}, 6, 0),
        ({"building": "yes", "height": "40'"}, 6, 0),
        ({"building": "yes", "height": "26'3\""}, 4, 0),
        ({"building": "yes", "height_ft": 40}, 6, 0),
        ({"building": "yes", "building:levels": "4"}, 6, 0),
        ({"building": "yes", "building:levels": "2;4"}, 6, 0),
        ({"building": "yes", "building:levels": "3-4"}, 6, 0),
        ({"natural": "water", "height": 412}, 0, 0),
        ({"building": 0, "natural": "water"}, 0, 0),
    ],
    ids=str,
)
def test_a_features_own_values_count(drawn, properties, obstacle, hindrance):
    hexmap = drawn((SQUARE, properties), level_height=2)
    middle = hexmap.id(x=WEST + 200, y=NORTH - 200)
    assert (hexmap.obstacle[middle], hexmap.hindrance[middle]) == (obstacle, hindrance)
    assert not hexmap.obstacle[0]


@pytest.mark.parametrize(
    ("properties", "cause"),
    [
        ({"obstacle": 2.5}, "feature 1: obstacle is 2.5"),
        ({"height": 1e8}, "height 100000000.0, in levels"),
        ({"hieght": "12"}, "if it is height, spell it so"),
        ({"hindrence": 1}, "if it is hindrance, spell it so"),
    ],
)
def test_an_own_value_that_would_be_lost_is_refused(drawn, properties, cause):
    with pytest.raises(hexlos.MapError, match=cause):
        drawn((SQUARE, {"terrain": "woods", **properties}))


def test_an_own_height_outlasts_a_rules_terrain_even_if_it_is_the_usual_one(drawn):
    plain = (shapely.box(400, 400, 600, 600), {"terrain": "woods"})
    hexmap = drawn((SQUARE, {"terrain": "woods", "obstacle": 3}), plain)
    ids = [hexmap.id(x=WEST + at, y=NORTH - at) for at in (200, 500)]
    assert with_default_terrain(hexmap, {"woods": {"height": 2, "hindrance": 1}}).obstacle[
        ids
    ].tolist() == [3, 2]


def test_lines_have_their_own_heights(drawn):
    heights = {"kerb": 0.12, "fence": 1.8, "wall": 20}
    lines = [
        (f"LINESTRING (0 {110 * row}, 600 {110 * row})", {"barrier": name, "height": metres})
        for row, (name, metres) in enumerate(heights.items(), 1)
    ]
    assert set(drawn(*lines, level_height=5).walls.values()) == {1, 4}
    field = drawn((SQUARE, {"landuse": "meadow", "barrier": "hedge", "height": 10}), level_height=5)
    assert (set(field.walls.values()), field.obstacle.max()) == ({2}, 0)


def test_of_one_name_the_tallest_counts_and_different_names_add_up(drawn, tmp_path):
    low, tall = ({"terrain": "woods", "obstacle": n, "hindrance": 1} for n in (2, 7))
    smoke = {"terrain": "smoke", "hindrance": 2, "crest": True}
    hexmap = drawn((SQUARE, low), (SQUARE, tall), (SQUARE, low), (SQUARE, smoke))
    middle = hexmap.id(x=WEST + 200, y=NORTH - 200)
    assert (hexmap.obstacle[middle], hexmap.hindrance[middle], hexmap.crest[middle]) == (7, 3, True)


@pytest.mark.parametrize("layout", ["odd-q", "even-r"])
def test_a_house_smaller_than_a_hex_stands_in_the_hex_under_its_middle(drawn, layout):
    middles = np.random.default_rng(4).uniform(70, 560, (100, 2))
    houses = [(shapely.box(*xy - 10, *xy + 10), {"building": "house"}) for xy in middles]
    shed = (shapely.box(9, 9, 14, 14), {"building": "shed"})
    hexmap = drawn(*houses, shed, layout=layout)
    under = {hexmap.id(x=WEST + x, y=NORTH - y) for x, y in middles}
    assert set(np.flatnonzero(hexmap.obstacle).tolist()) == under
    assert "left out as under a quarter of a hex wide: 1 polygon" in hexmap.notes


@pytest.mark.parametrize("layout", ["odd-q", "even-r"])
def test_a_terrace_between_the_centres_has_no_gap(drawn, layout):
    random = np.random.default_rng(2)
    for start, end in [(133, 133), (111, 111), (100, 100), *random.uniform(100, 500, (5, 2))]:
        line = shapely.LineString([(start, -60), (end, 660)])
        hexmap = drawn((line.buffer(9), {"building": "terrace"}), layout=layout)
        reached, open_ground = {0}, hexmap.present & (hexmap.obstacle == 0)
        for _ in range(40):
            beside = hexmap.neighbour_table[list(reached)].ravel()
            reached |= set(beside[(beside >= 0) & open_ground[beside]].tolist())
        assert hexmap.id(x=WEST + 570, y=NORTH - 300) not in reached
        assert (
            shapely.distance(placed(line), centres(hexmap)[~open_ground[hexmap.present]]).max() < 30
        )


def test_memory_follows_the_map_however_polygons_overlap(raster, write):
    dem = raster(np.zeros((200, 200)))
    boxes = [(shapely.box(n, n, 1900, 1900), {"terrain": "woods"}) for n in range(60)]
    peaks = []
    for count in (1, 1, 60):  # the first imports
        file = write(collection(*boxes[:count], crs=UTM), "f.geojson")
        tracemalloc.start()
        hexlos.load(dem, features=file, hex_size=12)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


def over_flat(name, **options):
    scale = {"crs": "EPSG:32632", "hex_size": "20m", "level_height": "2m"}
    return hexlos.load(MAPS / "flat.asc", features=MAPS / name, **scale, **options)


@pytest.mark.parametrize(
    ("name", "woods", "buildings"),
    [
        ("compound-crs.geojson", 17, 0),
        ("measures.geojson", 17, 0),
        ("lines.geojsonl", 20, 0),
        ("nan-building.geojson", 0, 3),
        ("underground.geojson", 0, 3),
    ],
)
def test_files_as_exporters_write_them(name, woods, buildings):
    hexmap = over_flat(name)
    assert (names(hexmap).count("woods"), names(hexmap).count("building")) == (woods, buildings)
    assert hexmap.obstacle[hexmap.line("05.00", "05.09")].any() == bool(woods)


def test_a_closed_way_is_an_area_and_counts_once(drawn, ground):
    wood = {"terrain": {"wood": {"height": 8, "hindrance": 1}}}
    twice, once = (over_flat(f"{n}.geojson", **wood) for n in ("osmium-wood", "wood-control"))
    assert (ground(twice), twice.walls) == (ground(once), {})
    assert (
        hexlos.build(twice, rules=hexlos.Rules(hindrance_limit=6)).hindrance("05.00", "05.09") == 3
    )
    ring, ours = SQUARE.exterior.wkt.replace("LINEARRING", "LINESTRING"), {"terrain": "woods"}
    assert ground(drawn((ring, {"landuse": "forest"}))) == ground(drawn((SQUARE, ours)))
    assert not drawn((ring, ours), (SQUARE, ours)).walls
    assert drawn((ring, {"natural": "tree_row"})).walls == drawn((ring, ours)).walls != {}


def test_a_collection_is_its_parts_and_a_file_may_give_heights():
    fenced = over_flat("collection.geojson", terrain={"wood": 8, "fence": 1})
    assert (names(fenced).count("wood"), len(fenced.walls)) == (17, 32)
    own = over_flat("own-height.geojson")
    assert (own.obstacle.sum(), own.hindrance.sum()) == (17 * 9, 17 * 2)


def test_a_sequence_may_have_record_separators(write, ground):
    lines = (MAPS / "lines.geojsonl").read_text().splitlines()
    path = write("".join(f"\x1e{line}\n" for line in lines), "a.geojsonseq")
    assert ground(over_flat(path)) == ground(over_flat("lines.geojsonl"))


@pytest.mark.parametrize("ground", [{"leisure": "park"}, {"landuse": "allotments"}, {}])
@pytest.mark.parametrize("own", [{"height": 10}, {"obstacle": 2}])
def test_the_height_of_walled_ground_is_its_walls(drawn, ground, own):
    flat = dict.fromkeys(ground.values(), 0)
    hexmap = drawn((SQUARE, {"barrier": "wall"} | ground | own), level_height=5, terrain=flat)
    assert (set(hexmap.walls.values()), hexmap.obstacle.max()) == ({2}, 0)


def test_a_tall_tag_comes_before_a_flat_one(drawn):
    swamp = {"natural": "wetland", "landuse": "forest"}
    assert set(names(drawn((SQUARE, swamp)))) == {"", "forest"}
    assert set(names(drawn((SQUARE, swamp | {"terrain": "marsh"})))) == {"", "marsh"}
    assert set(names(drawn((SQUARE, swamp), feature_property="natural,landuse"))) == {"", "wetland"}


def test_an_unknown_name_with_its_own_height_is_not_called_flat(drawn):
    hexmap = drawn((SQUARE, {"terrain": "gasometer", "height": 40}), level_height=5)
    assert hexmap.obstacle.max() == 8
