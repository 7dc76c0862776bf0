"""A small bot: where to post observers, and how to cross the map unseen.

    python examples/bot.py
    python examples/bot.py maps/ridge.csv --posts 2 --enemy 30.12 --start 02.02 --goal 60.30

It reads a map, or a built .h5 file.
"""

import argparse
import heapq
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import hexlos

RIDGE = Path(__file__).resolve().parents[1] / "maps" / "ridge.csv"


@dataclass(frozen=True)
class Posts:
    ids: tuple[int, ...]
    seen: int
    """How many hexes they see together."""
    proven: bool = True
    """False if the search gave up before it had ruled out every other choice."""


def best_posts(los: hexlos.LineOfSight, count: int, patience: int = 5_000_000) -> Posts:
    """At most `count` hexes that together see the most, by branch and bound.

    The first choice that it tries is the greedy one. It stops looking for better ones once it has
    weighed `patience` viewsheds.
    """
    # As one long integer, a viewshed takes a single | to join and a bit_count to weigh.
    views = {
        hex_id: int.from_bytes(np.packbits(los.viewshed(hex_id)).tobytes())
        for hex_id in np.flatnonzero(los.map.present).tolist()
    }
    best, proven = Posts((), 0), True

    def extend(chosen: tuple[int, ...], covered: int, candidates: list[int]) -> None:
        nonlocal best, proven, patience
        seen, left = covered.bit_count(), count - len(chosen)
        if seen > best.seen:
            best = Posts(chosen, seen)
        if left == 0:
            return
        patience -= len(candidates)
        unseen = ~covered
        gains = {hex_id: (views[hex_id] & unseen).bit_count() for hex_id in candidates}
        ranked = sorted(candidates, key=gains.__getitem__, reverse=True)
        for rank, hex_id in enumerate(ranked):
            # A post adds no more later than it would now, so the best gains bound any finish.
            bound = [gains[other] for other in ranked[rank : rank + left]]
            spare = seen + sum(bound) - best.seen
            if spare <= 0 or gains[hex_id] == 0:
                return
            if patience < 0 and rank > 0:
                proven = False
                return
            useful = [other for other in ranked[rank + 1 :] if gains[other] > bound[-1] - spare]
            extend((*chosen, hex_id), covered | views[hex_id], useful)

    extend((), 0, list(views))
    return Posts(best.ids, best.seen, proven)


def least_seen_route(
    los: hexlos.LineOfSight, start: int, goal: int, enemies: list[int]
) -> list[int] | None:
    """The route with the fewest sightings, and the shortest of those; None if there is no route.

    Each enemy that sees a hex of the route is one sighting. The route enters no enemy's hex.
    """
    watchers = los.count_seen_by(enemies).tolist()
    came_from: dict[int, int] = {}
    frontier = [(watchers[start], 0, start, start)]
    while frontier and goal not in came_from:
        sightings, steps, hex_id, previous = heapq.heappop(frontier)
        if hex_id in came_from or hex_id in enemies:
            continue
        came_from[hex_id] = previous
        for beside in los.map.neighbours(hex_id).tolist():
            heapq.heappush(frontier, (sightings + watchers[beside], steps + 1, beside, hex_id))
    if goal not in came_from:
        return None
    route = [goal]
    while route[-1] != start:
        route.append(came_from[route[-1]])
    return route[::-1]


def report(los: hexlos.LineOfSight, arguments: argparse.Namespace) -> None:
    hexmap = los.map

    def labels(ids: list[int] | tuple[int, ...]) -> str:
        return " ".join(hexmap.label(hex_id) for hex_id in ids)

    hexes = np.flatnonzero(hexmap.present).tolist()
    start, goal = hexmap.id(arguments.start or hexes[0]), hexmap.id(arguments.goal or hexes[-1])
    enemies = [hexmap.id(label) for label in arguments.enemy or ()]

    posts = best_posts(los, arguments.posts)
    verdict = "no other choice sees more" if posts.proven else "the best found"
    print(f"Posts: {labels(posts.ids)}")
    print(f"They see {posts.seen} of {len(hexes)} hexes; {verdict}.")

    enemies = enemies or list(posts.ids)
    print(f"Enemy: {labels(enemies)}")
    route = least_seen_route(los, start, goal, enemies)
    if route is None:
        print(f"There is no route from {hexmap.label(start)} to {hexmap.label(goal)}.")
        return
    print(f"Route: {labels(route)}")
    print(f"It has {len(route) - 1} steps and {los.count_seen_by(enemies)[route].sum()} sightings.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("map", nargs="?", type=Path, default=RIDGE, help="default: the ridge map")
    parser.add_argument("--posts", type=int, default=3, metavar="N", help="default: 3")
    parser.add_argument("--enemy", nargs="+", metavar="HEX", help="default: the posts")
    parser.add_argument("--start", metavar="HEX", help="default: the top left hex")
    parser.add_argument("--goal", metavar="HEX", help="default: the bottom right hex")
    arguments = parser.parse_args()
    if not 1 <= arguments.posts <= 100:
        parser.error("--posts must be from 1 to 100")
    try:
        path = arguments.map
        with hexlos.open(path) if path.suffix == ".h5" else hexlos.build(hexlos.load(path)) as los:
            report(los, arguments)
    except hexlos.HexlosError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
