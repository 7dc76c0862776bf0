"""Files whose map or rule is nonsense, with the right checksums."""

import random

import numpy as np

import hexlos
from tests.readers.conformance import TESTS
from tests.readers.forging import Forgery

ROWS, COLS = 6, 7
LAST = ROWS * COLS - 1
TYPES = {
    "rule/code": "<i4",
    "thresholds": "<i2",
    "map/level": "<i2",
    "map/obstacle": "<i2",
    "map/crest": "u1",
    "map/present": "u1",
    "map/hindrance": "u1",
    "map/walls": "<i4",
    "map/terrain": "<u2",
}


def build_with_everything(path, matrix):
    rng = np.random.default_rng(2)
    hexmap = hexlos.HexMap.from_arrays(rng.integers(0, 2, (ROWS, COLS))).replace(
        terrain={10: "woods", 17: "town"}, hindrance={10: 1}, walls={(8, 15): 2, (24, 31): 1}
    )
    rules = hexlos.Rules(
        "everything",
        slopes="formula",
        blocks={name: TESTS[name].format(k=2) for name in ("blind", "floors", "either-end")},
        tables={"shadow": [[0, 0], [1, 2]]},
        hindrance_limit=3,
        close_range=2,
    )
    hexlos.build(hexmap, path, rules=rules, matrix=matrix).close()
    return path


def values(path, name):
    file = Forgery(path)
    return np.frombuffer(file.dataset(file.named(name)), TYPES[name]).copy()


def with_values(path, name, changed):
    return Forgery(path).rewritten(name, np.asarray(changed).astype(TYPES[name]).tobytes())


def questions(rng):
    """They reach every part of the walk and of a game."""
    requests = ["live", "mark", "set 16 0 0 1 1 2 0 0 1 0", "set_wall 16 23 2"]
    for a in (0, COLS - 1, LAST, rng.randrange(LAST)):
        line = f"{a} {rng.randrange(LAST)} {rng.choice([0, 1, 900])} 0"
        requests += [f"viewshed_at {a} 1 0", f"explain {line}", f"hindrance {line}"]
        requests += [f"hex {a}", f"neighbours {a}", f"sector {a} 0 0 4 900 1200"]
    return [*requests, "undo 0", "viewshed 20"]


def random_requests(wholes, folder, count, seed):
    """About files that have a few values changed, or a dataset cut short."""
    rng, requests = random.Random(seed), []
    for number in range(count):
        whole, name = rng.choice(wholes), rng.choice([*TYPES, *["rule/code"] * 6])
        changed = values(whole, name).astype(np.int64)
        for at in rng.choices(range(len(changed)), k=rng.randint(1, 2)):
            extremes = -1, 0, 1, 2, 13, 16000, 16001, 32767, -32768, 2**31 - 1, -(2**31)
            changed[at] = rng.choice([changed[at] - 1, changed[at] + 1, rng.choice(extremes)])
        kept = len(changed) if rng.random() < 0.9 else rng.randrange(len(changed))
        path = with_values(whole, name, changed[:kept]).sealed().save(folder / f"{number}.h5")
        requests += [f"open {path}", *questions(rng)]
    return requests
