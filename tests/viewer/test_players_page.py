"""The exported page, from a file and with no server, against the server's answers."""

import dataclasses
import json

import numpy as np
import pytest

import hexlos
from hexlos.protocol.messages import reply_to_bytes
from tests.server.serving import hills
from tests.viewer.browsing import HEDGEROWS, PHONE, Viewer
from tests.walled import walled_hills

RULES = {
    "slope": hexlos.Rules(hindrance_limit=3, hexside="both", max_range=14),
    "lob": hexlos.Rules("lob", eye=1),
    "exact": hexlos.Rules("exact", overtop=False, hindrance_limit=2, hindrance_total="max"),
    "battletech": hexlos.Rules("battletech"),
    "tests": HEDGEROWS,
    "chart": hexlos.Rules(
        slopes=[[400, 300, 9], [900, 400, 300], [2000, 900, 400]],
        blocks={"near": "rise > steps((run - 9) // 2 + 5) if range % 2 == 0 else run - climb == 1"},
        tables={"steps": [1, 2, 4]},
    ),
}
ASK = """async (requests) => {
    const [{ LineOfSight }, { Reader }] = [await import("hexlos.mjs"), await import("reader.js")];
    const { unpack } = await import("api.js");
    const read = (id) => new Response(new Blob([unpack(document.getElementById(id).textContent)])
        .stream().pipeThrough(new DecompressionStream("gzip")));
    const los = LineOfSight.fromBytes(await read("built-file").arrayBuffer());
    const reader = new Reader(los, await read("map-facts").json());
    const answers = [];
    for (const request of JSON.parse(requests)) answers.push(await reader.ask(request));
    return JSON.stringify(answers);
}"""


@pytest.fixture
def players(browser, tmp_path):
    def export(los, **window):
        link = hexlos.export(los, tmp_path / "map.html").path.as_uri()
        return Viewer(browser(link, **window), link, los)

    return export


def random_requests(hexmap, has_points):
    """Of the kinds that the viewer makes."""
    random, ids = np.random.default_rng(1), np.flatnonzero(hexmap.present)
    for number in range(300):
        a, b, *smoky = random.choice(ids, 12, replace=False).tolist()
        heights = dict(
            zip(("from_height", "to_height"), random.choice([0, 0, 1, 6], 2).tolist(), strict=True)
        )
        smoke = (
            {"smoke_id": [[i, [3, 1]] for i in smoky]}
            if has_points and number % 2
            else {"opaque_id": smoky}
        )
        overlay = smoke | {"max_range": [None, 9][number % 4 == 0]} if number % 3 == 0 else None
        common = {**heights, "overlay": overlay}
        yield {"op": "explain", "from_id": a, "to_id": b, **common}
        if number < 24:
            limits = [{}, {"max_range": 5}, {"facing": 30 * number, "arc": 60}, {"within": "@east"}]
            looking = [hexmap.label(a), "@camp"][: 1 + number // 12]
            asked = {"from": looking, **limits[number % 4], "hidden": number % 4 > 0}
            yield {"op": "seen_by", **asked, **common, "packed": True}
        if number < 4:
            yield {"op": "exposure", **heights, "packed": True}
            yield {
                "op": "commanding",
                **heights,
                "within": [None, "@east"][number % 2],
                "apart": number + 1,
            }


def assert_among(own, servers):
    """The page's answer leaves out what the viewer does not show."""
    if isinstance(own, dict):
        for key, value in own.items():
            assert_among(value, servers[key])
    elif isinstance(own, list):
        for item, other in zip(own, servers, strict=True):
            assert_among(item, other)
    else:
        assert own == (pytest.approx(servers) if isinstance(servers, float) else servers)


@pytest.mark.parametrize("name", RULES)
def test_every_answer_and_every_word_is_the_servers(players, name):
    hexmap = walled_hills()
    ids = np.flatnonzero(hexmap.present)
    hexmap = dataclasses.replace(hexmap, zones={"camp": ids[:3], "east": ids[ids % 19 > 9]})
    los = hexlos.build(hexmap, rules=RULES[name])
    requests = json.dumps(list(random_requests(hexmap, los.rules.hindrance_limit)))
    answers = json.loads(players(los).open().page.evaluate(ASK, requests))
    servers = json.loads(reply_to_bytes(los, requests.encode()).body)
    assert len({answer.get("reason") for answer in answers}) > 4
    for own, server in zip(answers, servers, strict=True):
        assert own.keys() & {"verdict", "bits", "exposure", "ids"}
        assert_among(own, server)


def test_on_a_phone_and_with_markup_in_the_map(players, tmp_path):
    labels, name = ["</script><script>a()</script>", "<img src=x>", "<!--"], "<b>lava</b>"
    lines = (f"{label},{col},0,{9 * (col == 1)},{name}" for col, label in enumerate(labels))
    (source := tmp_path / "odd.csv").write_text("\n".join(["hex,col,row,level,terrain", *lines]))
    with pytest.warns(hexlos.MapWarning):
        hexmap = hexlos.load(source, layout="odd-r")
    hexmap = dataclasses.replace(hexmap, zones={"<i>": [1]})
    rules = hexlos.Rules("<i>own</i>", blocks={"any": "rise > 0"})
    viewer = players(hexlos.build(hexmap, rules=rules), **PHONE).open(100)
    for tool, label in (("Observe", labels[0]), ("Target", labels[2])):
        viewer.page.get_by_role("radio", name=tool).tap()
        viewer.page.touchscreen.tap(*viewer.xy(label))
    assert viewer.text("#line-ends") == f"{labels[0]} to {labels[2]}"
    assert viewer.text("#why").startswith(f" by {labels[1]}") and name in viewer.text("#keys")
    assert viewer.page.locator("body :is(script, img, b, i)").count() == 0
    assert viewer.page.evaluate("document.documentElement.scrollWidth") == 390
    viewer.page.keyboard.type("/nowhere\n")
    assert viewer.text("#problem") == "No such hex: nowhere."


def test_a_peak_to_peak_page_has_the_stored_answers(players, sample_maps, monkeypatch, tmp_path):
    hexmap = hexlos.load(sample_maps / "jacksboro.tif", hex_size="2km")
    los = hexlos.build(hexmap, rules=hexlos.Rules(sightline="peak"))
    viewer = players(los).open(30, **{"from": "03.03", "to": "09.09"})
    assert viewer.text("#seen").startswith(f"{los.viewshed('03.03').sum()} of")
    assert viewer.text("#verdict") == ("Clear" if los.sees("03.03", "09.09") else "Blocked")
    assert "cannot have smoke" in viewer.follow(smoke="04.04", **{"from": "03.03"}).text("#problem")
    monkeypatch.setattr("hexlos.exports.page.MAX_PAGE_MATRIX_BYTES", 1000)
    with pytest.raises(hexlos.FileError, match=r"lines between centres.*would fit"):
        hexlos.export(los, tmp_path / "large.html")


def test_what_a_page_cannot_hold_is_refused(tmp_path):
    large = hexlos.build(hexlos.HexMap.from_arrays(np.zeros((1024, 1024))), matrix=False)
    with pytest.raises(hexlos.FileError, match="512 columns by 512 rows would fit"):
        hexlos.export(large, tmp_path / "map.html")
    los = hexlos.build(hills())
    with pytest.raises(hexlos.QueryError, match="not a game"):
        hexlos.export(los.overlay(max_range=3), tmp_path / "map.html")
    with pytest.raises(hexlos.QueryError, match="its own questions"):
        hexlos.export(los, tmp_path / "map.html", observers="00.00")
    assert not list(tmp_path.iterdir())
