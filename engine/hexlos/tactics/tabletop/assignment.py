"""The bottleneck assignment problem: send models to places so that the longest walk is least."""

import numpy as np

from hexlos.grid.layout import Floats

_NOBODY = -1


def longest_walk(models: Floats, places: Floats) -> float:
    """The furthest that any model must go, under the best assignment of models to places.

    Models are seated one at a time. A newcomer may take a seated model's place if that one can
    move on to another, and so on until a free place is reached: an augmenting path. The limit
    on a walk is raised only when there is none, so it ends as the least that seats everyone.
    """
    walks = np.linalg.norm(models[:, None] - places, axis=-1)
    limit = max(walks.min(axis=0).max(), walks.min(axis=1).max())
    holder = np.full(len(places), _NOBODY)
    seat = np.full(len(models), _NOBODY)
    for newcomer in range(len(models)):
        # For each place, the shortest walk to it by a model on some path, and that model.
        shortest, walker = walks[newcomer].copy(), np.full(len(places), newcomer)
        unreached = np.ones(len(places), np.bool_)
        while True:
            limit = max(limit, shortest[unreached].min())
            reached = np.flatnonzero(unreached & (shortest <= limit))
            unreached[reached] = False
            movers = holder[reached]
            if (movers == _NOBODY).any():
                break
            nearest = walks[movers].min(axis=0)
            better = unreached & (nearest < shortest)
            shortest[better] = nearest[better]
            walker[better] = movers[walks[movers].argmin(axis=0)][better]
        place = reached[movers == _NOBODY][0]
        while place != _NOBODY:
            model = walker[place]
            holder[place] = model
            seat[model], place = place, seat[model]
    return float(limit)
