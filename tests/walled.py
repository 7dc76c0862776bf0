"""A small map with walls and soft woods, and rules that store two heights."""

import numpy as np

import hexlos
from tests.server.serving import hills

RULES = hexlos.Rules(heights=(0, 3), hindrance_limit=3)
STORED, UNSTORED = (3, 0), (1, 5)


def walled_hills():
    hexmap = hills()
    rng = np.random.default_rng(1)
    ids = np.flatnonzero(hexmap.present)
    woods, walled = (rng.choice(ids, count, replace=False).tolist() for count in (50, 25))
    return hexmap.replace(
        obstacle=dict.fromkeys(woods, 3),
        hindrance={i: 1 + i % 2 for i in woods},
        walls={(i, int(rng.choice(hexmap.neighbours(i)))): 2 for i in walled},
    )
