"""GeoJSON polygons as terrain, and lines as walls."""

import json

import numpy as np
import pyproj
import pytest
import shapely
from rasterio.transform import from_origin

import hexlos
from hexlos.grid import LAYOUTS
from tests.walled import RULES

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


@pytest.mark.parametrize(
    ("shape", "properties", "doubt"),
    [
        (shapely.box(5000, 0, 6000, 90), {"terrain": "town"}, "do nothing: town"),
        (shapely.box(1, 1, 5, 5), {"terrain": "town"}, "do nothing: town"),
        (shapely.box(0, 0, 90, 90), {"natural": "wood"}, r"adds no height: wood \(woods\?\)"),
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


def test_a_group_that_draws_nothing_warns(flat, write):
    parts = [{"type": "Point", "coordinates": [9, 60]}, {"type": "Polygon", "coordinates": []}]
    file = write(lone({"type": "GeometryCollection", "geometries": parts}), "f.geojson")
    with pytest.warns(hexlos.MapWarning, match="do nothing: woods"):
        hexlos.load(flat, features=file)
