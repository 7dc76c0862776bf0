"""Pins the public interface, a promise a line, in interface.txt.

A line may be added to that file, never changed or taken out.
"""

import dataclasses
import inspect
import json
from importlib import import_module
from itertools import product
from pathlib import Path

import click

import hexlos
from hexlos.cli import main
from hexlos.protocol.ops import OPS
from hexlos.protocol.refusals import STATUSES
from tests.walled import RULES

PINNED = Path(__file__).with_name("interface.txt")
MODULES = ("hexlos", "hexlos.jit", "hexlos.pictures", "hexlos.tactics")
QUERIES = "sees sees_many viewshed seen_by count_seen_by exposure matrix explain overlay map "
QUERIES += "hindrance visible_ids viewsheds compiled rules path"
DOCUMENTED_MEMBERS = {
    "HexMap": "from_arrays replace shape layout first_col first_row hex_count hex_size "
    "level_height level obstacle crest present ground top notes rules id ids label distance "
    "neighbours line steps xy hindrance walls zones bearing centres neighbour_table",
    "LineOfSight": f"{QUERIES} live close fingerprint format_version",
    "Overlay": QUERIES,
    "Game": f"{QUERIES} set set_wall mark undo copy",
    "Watch": "ids area counts mask share commanding title conditions summary sentence",
    "Difference": "old new heights hexes walls rules gained lost opened closed changes",
    "Sight": "by_slopes verdict close_range",
}

REPORTING_COMMANDS = """
build {maps}/ridge.csv -o r.h5
build {maps}/jacksboro.tif --hex-size 2km -o j.h5
sees r.h5 38.07 44.05
explain r.h5 38.07 44.05
viewshed r.h5 38.07
viewshed r.h5 38.07 --hidden --within 44.05 --max-range 9 --facing 60 --arc 90
commanding r.h5
info r.h5
build {maps}/ridge.csv -o b.h5 --rules battletech --heights 0,1 --max-range 8
sees b.h5 38.07 44.05 --from-height 1
viewshed b.h5 38.07 --to-height 1
table --rules battletech
diff r.h5 b.h5
info {maps}/ridge.csv
verify r.h5
update r.h5 {maps}/ridge.toml
convert {maps}/ridge.csv list.csv
new blank.csv --size 2x2
table
render r.h5 -o r.png --from 38.07 --to 44.05 --width 800 --from-height 1
render r.h5 -o r.pdf --around 38.07 --radius 1
export j.h5 -o j.npy --from-height 1
tactics move {tactics}/move-no-room.toml
tactics charge {tactics}/charge-flank.toml
tactics charge {tactics}/charge-phase.toml
tactics melee {tactics}/melee-waterloo.toml
"""
LAYERS = {"obstacles": {"01.01": 1}, "opaque": [], "max_range": 9, "enemy": [], "friendly": []}
REQUESTS = [
    *(
        {"op": op, "from": "20.18", "within": "25.16", "hidden": True}
        | {"max_range": 9, "facing": 60, "arc": 90}
        for op in ("viewshed", "seen_by", "commanding")
    ),
    {"op": "commanding", "most": 2, "within_id": [5]},
    {"op": "set", "hex": "20.18", "smoke": [0, 0], "level": 1, "obstacle": 1, "hindrance": 1}
    | dict.fromkeys(("crest", "opaque", "enemy", "friendly"), True),
    {"op": "set_wall", "from": "20.18", "to": "20.19", "levels": 1},
    {"op": "mark"},
    {"op": "reset"},
    {"op": "sees", "from": "38.07", "to": "44.05", "tag": 7, "overlay": LAYERS},
    {"op": "sees", "from_id": 0, "to_id": -1},
    {"op": "sees_many", "from_id": [0], "to_id": [1]},
    {"op": "viewshed", "from": "38.07"},
    {"op": "viewshed", "from_id": 0},
    {"op": "seen_by", "from": ["38.07"], "packed": True},
    {"op": "explain", "from": "38.07", "to": "44.05"},
    {"op": "exposure"},
    {"op": "hindrance", "from": "38.07", "to": "44.05"},
    *(
        {"op": op, **ends, "from_height": 0, "to_height": 0}
        for ops, ends in (
            (("sees", "sees_many", "hindrance", "explain"), {"from_id": 0, "to_id": 1}),
            (("viewshed", "seen_by"), {"from_id": 0}),
            (("exposure",), {}),
        )
        for op in ops
    ),
    {"op": "sees", "from_id": 0, "to_id": 1, "overlay": {"smoke": {}}},
    {"op": "sees", "from_id": 0, "to_id": 1, "overlay": {"smoke_id": []}},
    {"op": "hex", "hex": "38.07"},
    {"op": "map"},
    {"op": "info"},
]
ABOUT_WALLS = [
    {"op": "explain", "from_id": 0, "to_id": 3},
    {"op": "hex", "hex_id": 1},
    {"op": "map"},
]


def arguments(name, function):
    yield name
    for position, argument in enumerate(inspect.signature(function).parameters.values()):
        by_position = argument.kind in (argument.POSITIONAL_ONLY, argument.POSITIONAL_OR_KEYWORD)
        plain = isinstance(argument.default, str | int | float | tuple | None)
        default = (
            ""
            if argument.default is argument.empty
            else f"={argument.default!r}"
            if plain
            else "=..."
        )
        if argument.name != "self" and not argument.name.startswith("_"):
            yield f"{name}({f'{position}: ' * by_position}{argument.name}{default})"


def instances():
    """One of each class whose members are pinned, since some members exist only on an instance."""
    los = hexlos.build(hexlos.HexMap.from_arrays([[0, 0, 0]]))
    sight = los.explain(0, 2)
    views = {"LineOfSight": los, "Overlay": los.overlay(), "Game": los.live()}
    views |= {"Watch": hexlos.Watch(los), "Difference": hexlos.diff(los, los)}
    return {"HexMap": los.map, "Sight": sight, **views}


def python_names():
    examples = instances()
    for module in map(import_module, MODULES):
        for short_name in module.__all__:
            name, value = f"{module.__name__}.{short_name}", getattr(module, short_name)
            if isinstance(value, type) and issubclass(value, Exception):
                yield from (f"{name} is a {base.__name__}" for base in value.__mro__[1:-2])
            elif short_name in DOCUMENTED_MEMBERS:
                yield name
                if short_name in ("Sight", "Watch"):
                    yield from arguments(name, value)
                for member in DOCUMENTED_MEMBERS[short_name].split():
                    found = getattr(value, member, None)
                    if callable(found):
                        yield from arguments(f"{name}.{member}", found)
                    elif hasattr(examples[short_name], member):
                        yield f"{name}.{member}"
            elif dataclasses.is_dataclass(value) or inspect.isfunction(
                getattr(value, "py_func", value)
            ):
                yield from arguments(name, getattr(value, "py_func", value))
            else:
                yield name


def flags(command, path):
    yield path
    for position, param in enumerate(p for p in command.params if isinstance(p, click.Argument)):
        yield f"{path} argument {position}: {param.human_readable_name}"
    for option in (param for param in command.params if isinstance(param, click.Option)):
        for flag in option.opts + option.secondary_opts:
            yield f"{path} {flag}"
            yield from (f"{path} {flag} {choice}" for choice in getattr(option.type, "choices", ()))
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from flags(command.get_command(context, name), f"{path} {name}")


def fields(value, path):
    if isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            # The keys of these objects are the user's own names.
            if key not in ("terrain", "obstacles", "walls") or isinstance(item, list):
                yield from fields(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from fields(item, f"{path}[]")


def json_fields(cli, root):
    folders = {"maps": root / "maps", "tactics": root / "examples" / "tactics"}
    for line in REPORTING_COMMANDS.strip().splitlines():
        words = line.split()
        result = cli(*(word.format(**folders) for word in words), "--json")
        name = " ".join(words[: 2 if words[0] == "tactics" else 1])
        yield from fields(json.loads(result.stdout), f"json {name} ")
    lane = hexlos.HexMap.from_arrays([[0] * 4], obstacle=[[0, 1, 0, 0]], layout="odd-r")
    hexlos.build(lane.replace(hindrance={1: 1}, walls={(1, 2): 9}), "w.h5", rules=RULES).close()
    for file, request in [*product(["r.h5"], REQUESTS), *product(["w.h5"], ABOUT_WALLS)]:
        answer = json.loads(cli("query", file, input=json.dumps(request)).stdout)
        yield from fields(request, f"request {request['op']} ")
        yield from fields(answer, f"answer {request['op']} ")
    yield from (f"route /api/{op}" for op in ("query", *OPS))
    yield from (f"error {code}: {status}" for code, status in STATUSES.items())


def current_interface(cli, root):
    return {*python_names(), *flags(main, "hexlos"), *json_fields(cli, root)}


def test_the_interface_is_the_pinned_one(cli, sample_maps, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    current, pinned = (
        current_interface(cli, sample_maps.parent),
        set(PINNED.read_text().splitlines()),
    )
    (tmp_path / PINNED.name).write_text("".join(f"{line}\n" for line in sorted(current | pinned)))
    assert sorted(pinned - current) == [], "these promises are broken"
    assert sorted(current - pinned) == [], f"to promise these too, copy {tmp_path / PINNED.name}"
    assert all(hasattr(hexlos, name) for name in hexlos.__all__)
