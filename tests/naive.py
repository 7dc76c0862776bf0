"""The sight rule, written out plainly. It shares no code with the engine, which must match it."""

import ctypes
import math
from functools import cache, partial

import numba
import numpy as np

NAMES = ("slope", "lob", "exact", "battletech", "battletech-diagram")
SLOPE, LOB, EXACT, BATTLETECH, DIAGRAM, OWN = range(6)
Q, R, LEVEL, CREST, OBSTACLE, PRESENT, OPAQUE, ENEMY, FRIENDLY = range(9)
HINDRANCE, SMOKE_LEVELS, SMOKE_POINTS, WALLS = range(9, 13)
"""The columns of `hexes`. From WALLS on, there is one for each of AROUND."""
AROUND = ((1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1))
BLOCKED = -1

part = numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True)
"""For what only compiled code calls. It compiles sooner."""


@part
def slope(rule, scale, rise, run):
    if rise <= 0:
        return 0.0
    if rule == EXACT:
        return rise / run  # correctly rounded, so equal ratios are equal and unequal ones differ
    if rule == LOB:
        rise, run, scale = min(rise, 10), min(run, 16), 20 / 330
    return math.floor(3 * math.degrees(math.atan(rise * scale / run)) + 0.5)


@part
def distance(hexes, a, b):
    q, r = hexes[a, Q] - hexes[b, Q], hexes[a, R] - hexes[b, R]
    return max(abs(q), abs(r), abs(q + r))


@part
def aside(hexes, low, high, q, r):
    """How far a point lies to one side of the line: the cross product."""
    dq, dr = hexes[high, Q] - hexes[low, Q], hexes[high, R] - hexes[low, R]
    return dq * (r - hexes[low, R]) - dr * (q - hexes[low, Q])


@part
def gap(hexes, low, high, x):
    """Negative if the line cuts through a hex, and 0 if it touches a corner or a side."""
    dq, dr = hexes[high, Q] - hexes[low, Q], hexes[high, R] - hexes[low, R]
    width = max(abs(dq - dr), abs(2 * dq + dr), abs(dq + 2 * dr))
    return 3 * abs(aside(hexes, low, high, hexes[x, Q], hexes[x, R])) - width


@part
def on_hexside(hexes, low, high, x):
    """Whether the line runs along a side of a hex."""
    dq, dr = hexes[high, Q] - hexes[low, Q], hexes[high, R] - hexes[low, R]
    return (dq == dr or dq == -2 * dr or dr == -2 * dq) and gap(hexes, low, high, x) == 0


@part
def in_order(items):
    """Sorted by their first values, which takes far less compiling than `sorted`."""
    for i in range(len(items)):
        while i > 0 and items[i - 1][0] > items[i][0]:
            items[i - 1], items[i], i = items[i], items[i - 1], i - 1
    return items


@part
def centre_line(hexes, low, high, corners):
    """(progress, id, level) of the hexes on the line. A hexside's two have the same progress."""
    dq, dr = hexes[high, Q] - hexes[low, Q], hexes[high, R] - hexes[low, R]
    span = distance(hexes, low, high)
    found = []
    for x in range(len(hexes)):
        q, r = hexes[x, Q] - hexes[low, Q], hexes[x, R] - hexes[low, R]
        away = gap(hexes, low, high, x)
        if (
            (away < 0 or (away == 0 and (corners or on_hexside(hexes, low, high, x))))
            and hexes[x, PRESENT]
            and max(distance(hexes, x, low), distance(hexes, x, high)) < span
        ):
            found.append((2 * q * dq + 2 * r * dr + q * dr + r * dq, x, hexes[x, LEVEL]))
    return in_order(found)


@part
def peak_line(hexes, cells, low, high):
    """The same for raster cells: each hex once, where the line enters it, at its highest cell."""
    level, owner, peak = cells
    y0, x0 = divmod(peak[low], level.shape[1])
    y1, x1 = divmod(peak[high], level.shape[1])
    under = []
    for y in range(min(y0, y1), max(y0, y1) + 1):
        for x in range(min(x0, x1), max(x0, x1) + 1):
            crossed = 2 * abs((y1 - y0) * (x - x0) - (x1 - x0) * (y - y0)) < abs(y1 - y0) + abs(
                x1 - x0
            )
            hex_id = owner[y, x]
            if (
                crossed
                and hex_id not in (-1, low, high)
                and hexes[hex_id, PRESENT]
                and level[y, x] > -32768
            ):
                under.append((abs(y - y0) + abs(x - x0), hex_id, level[y, x]))
    return [
        (progress, hex_id, max([cell[2] for cell in under if cell[1] == hex_id]))
        for progress, hex_id, _ in in_order(under)
        if progress == min([cell[0] for cell in under if cell[1] == hex_id])
    ]


@part
def ground(hexes, x):
    return hexes[x, LEVEL] + hexes[x, CREST]


@part
def in_the_way(view, top, run):
    rule, overtop, scale, low_end, high_end, span, close_range, own_test = view
    if span <= close_range:
        return True
    if rule == OWN:
        rise, climb = top - low_end, high_end - low_end
        return rise > 0 and ((overtop != 0 and rise > climb) or own_test(rise, climb, run, span))
    if rule == BATTLETECH:
        return top > high_end or (run == 1 and top > low_end)
    if rule == DIAGRAM:
        return (top - 1) * span >= low_end * (span - run) + high_end * run
    overall = slope(rule, scale, high_end - low_end, span)
    return slope(rule, scale, top - low_end, run) > overall or (overtop != 0 and top > high_end)


@part
def wall_in_the_way(hexes, view, low, high, x, y):
    """For two hexes on the line: whether it meets a wall between them, and that is in the way."""
    if distance(hexes, x, y) != 1:
        return False
    for side in range(6):
        height = hexes[x, WALLS + side]
        if height and (hexes[y, Q] - hexes[x, Q], hexes[y, R] - hexes[x, R]) == AROUND[side]:
            # Each end of the side is the mean of the three hexes that meet there.
            corners = 1
            for q, r in (AROUND[(side + 1) % 6], AROUND[(side + 5) % 6]):
                three = (
                    aside(hexes, low, high, hexes[x, Q], hexes[x, R])
                    + aside(hexes, low, high, hexes[y, Q], hexes[y, R])
                    + aside(hexes, low, high, hexes[x, Q] + q, hexes[x, R] + r)
                )
                corners *= three
            top = max(ground(hexes, x), ground(hexes, y)) + height
            run = min(distance(hexes, low, x), distance(hexes, low, y))
            return corners <= 0 and in_the_way(view, top, run)
    return False


@part
def walled(hexes, view, both, low, high):
    line = centre_line(hexes, low, high, False)  # without its ends, whose walls never block
    inner = [x for _, x, _ in line if not on_hexside(hexes, low, high, x)]
    for progress, x, _ in line:
        step = [other[1] for other in line if other[0] == progress]
        barred = 0
        for way in step:
            meets = False
            for y in inner:
                meets |= wall_in_the_way(hexes, view, low, high, way, y)
            barred += meets
        if barred >= (len(step) if both else 1):
            return True
        if wall_in_the_way(hexes, view, low, high, x, step[0]):
            return True
    return False


@part
def total_of(greatest, points, more):
    return max(points, more) if greatest else points + more


@part
def points_upward(hexes, cells, rules, scale, own_test, low, high, low_end, high_end):
    rule, both, overtop, _, _, peaks, limit, has_walls = rules[:8]
    corners, close_range, greatest, units_block = rules[8:]
    span = distance(hexes, low, high)
    view = (rule, overtop, scale, low_end, high_end, span, close_range, own_test)
    if peaks:
        line = peak_line(hexes, cells, low, high)
    else:
        line = centre_line(hexes, low, high, corners != 0)
    blocking, points = [], []
    for progress, x, level in line:
        run, soft = distance(hexes, low, x), limit > 0 and hexes[x, HINDRANCE] > 0
        cover = hexes[x, CREST] + (0 if soft else hexes[x, OBSTACLE])
        if span <= close_range:
            same_hill = high_end >= level
            for later in line:
                if later[0] > progress:
                    levels = [other[2] for other in line if other[0] == later[0]]
                    same_hill &= (min(levels) if both else max(levels)) >= level
            blocks = cover > 0 or (level > low_end and not same_hill)
        else:
            blocks = in_the_way(view, level + cover, run)
        blocking.append(blocks or hexes[x, OPAQUE] != 0)
        own = 0
        if soft and in_the_way(view, ground(hexes, x) + hexes[x, OBSTACLE], run):
            own += hexes[x, HINDRANCE]
        if limit and in_the_way(view, ground(hexes, x) + hexes[x, SMOKE_LEVELS], run):
            own = total_of(greatest, own, hexes[x, SMOKE_POINTS])
        points.append(own)
    left = right = 0
    for i in range(len(line)):
        beside = -1  # the other hex of a hexside
        for j in (i - 1, i + 1):
            if 0 <= j < len(line) and line[j][0] == line[i][0]:
                beside = j
        if blocking[i] and not (both and beside >= 0 and not blocking[beside]):
            return BLOCKED
        x = line[i][1]
        if span <= units_block and hexes[x, ENEMY]:
            return BLOCKED
        if span <= units_block and hexes[x, FRIENDLY]:
            held = beside >= 0 and hexes[line[beside][1], FRIENDLY]
            if held or peaks or not on_hexside(hexes, low, high, x):
                return BLOCKED
        alone = beside < 0 or blocking[beside]
        is_left = aside(hexes, low, high, hexes[x, Q], hexes[x, R]) > 0
        left = total_of(greatest, left, points[i] * (alone or is_left))
        right = total_of(greatest, right, points[i] * (alone or not is_left))
    total = min(left, right) if both else max(left, right)
    if (limit and total >= limit) or (has_walls and walled(hexes, view, both, low, high)):
        return BLOCKED
    return total


@numba.njit(cache=True)
def count_lines(hexes, cells, rules, scale, own_test, lines):
    answers = np.full(len(lines), BLOCKED)
    for i in range(len(lines)):
        a, b, a_height, b_height = lines[i]
        span = distance(hexes, a, b)
        if hexes[a, PRESENT] and hexes[b, PRESENT] and span <= rules[3]:
            a_end = ground(hexes, a) + rules[4] + a_height
            b_end = ground(hexes, b) + rules[4] + b_height
            there = back = 0
            if span > 1 and a_end <= b_end:
                there = points_upward(hexes, cells, rules, scale, own_test, a, b, a_end, b_end)
            if span > 1 and b_end <= a_end:
                back = points_upward(hexes, cells, rules, scale, own_test, b, a, b_end, a_end)
            answers[i] = BLOCKED if min(there, back) == BLOCKED else max(there, back)
    return answers


def entry(table, *indices):
    for index in indices:
        table = table[min(max(index, 1), len(table)) - 1]
    return table


def own_test(rules, scale):
    """A user's slopes and tests, as Python itself works them."""
    names = {name: partial(entry, table) for name, table in (rules.tables or {}).items()}
    tests = [f"({text})" for text in (rules.blocks or {}).values()]
    if isinstance(rules.slopes, str):
        names["slope_of"] = partial(
            slope.py_func, SLOPE if rules.slopes == "formula" else EXACT, scale
        )
    else:
        names["slope_of"] = lambda rise, run: entry(rules.slopes, rise, run) if rise else 0
    tests += ["slope_of(rise, run) > slope_of(climb, range)"] * bool(rules.slopes)
    return cache(eval(f"lambda rise, climb, run, range: {' or '.join(tests) or False}", names))


def axial(hexmap):
    row, col = np.indices(hexmap.shape).reshape(2, -1)
    from_top = hexmap.grid.rows_from == "top"
    row_number = hexmap.first_row + (row if from_top else hexmap.shape[0] - 1 - row)
    shoved_parity = 1 if hexmap.layout.startswith("odd") else 0
    if hexmap.layout.endswith("q"):
        half_hexes_down = 2 * row + ((hexmap.first_col + col) % 2 == shoved_parity)
        return col, (half_hexes_down - col - half_hexes_down[0]) // 2
    half_hexes_right = 2 * col + (row_number % 2 == shoved_parity)
    return (half_hexes_right - row - half_hexes_right[0]) // 2, row


def hex_table(hexmap, opaque=(), enemy=(), friendly=(), smoke=None):
    columns = (*axial(hexmap), hexmap.level, hexmap.crest, hexmap.obstacle, hexmap.present)
    layers = [np.isin(np.arange(hexmap.level.size), list(ids)) for ids in (opaque, enemy, friendly)]
    hexes = np.stack([*columns, *layers, hexmap.hindrance], axis=1).astype(np.int64)
    hexes = np.pad(hexes, ((0, 0), (0, 2 + len(AROUND))))
    for x, cloud in (smoke or {}).items():
        hexes[x, SMOKE_LEVELS:WALLS] = cloud
    for side, height in hexmap.walls.items():
        for x, y in (side, side[::-1]):
            hexes[x, WALLS + AROUND.index(tuple(hexes[y, :2] - hexes[x, :2]))] = height
    return hexes


def points(hexmap, rules, firsts, seconds, heights=(0, 0), **layers):
    """The points between ids, or -1, as at a hole. Ids and heights are broadcast together.

    `opaque`, `enemy` and `friendly` are lists of ids, and `smoke` is {id: (levels, points)}.
    """
    peaks = rules.sightline == "peak"
    fine = hexmap.fine
    cells = (fine.level, fine.owner, fine.peak) if peaks else ([[0]], [[0]], [0])
    numbers = (
        NAMES.index(rules.name) if rules.name in NAMES else OWN,
        int(rules.hexside == "both"),
        int(rules.overtop),
        rules.max_range or 10**9,
        rules.eye,
        int(peaks),
        rules.hindrance_limit or 0,
        len(hexmap.walls),
        int(rules.name in NAMES[BATTLETECH:] or bool(rules.corners)),
        4 if rules.name == "lob" else rules.close_range or 0,
        int(rules.hindrance_total == "max"),
        10**9 if rules.units_block == "any" else rules.units_block,
    )
    scale = hexmap.level_height / hexmap.hex_size
    lines = np.stack(np.broadcast_arrays(firsts, seconds, *heights), axis=-1).astype(np.int64)
    return count_lines(
        hex_table(hexmap, **layers),
        tuple(np.array(part, np.int64) for part in cells),
        numbers,
        scale,
        ctypes.CFUNCTYPE(ctypes.c_bool, *[ctypes.c_int64] * 4)(own_test(rules, scale)),
        np.ascontiguousarray(lines.reshape(-1, 4)),
    ).reshape(lines.shape[:-1])


def all_points(hexmap, rules, heights=(0, 0), **layers):
    """Every ordered pair. Either height may be an array, by id."""
    ids = np.arange(hexmap.level.size)
    if np.array_equal(*heights) and not np.ndim(heights[0]):  # the ends can be swapped
        found, (a, b) = np.empty((len(ids), len(ids)), np.int64), np.triu_indices(len(ids))
        found[a, b] = found[b, a] = points(hexmap, rules, a, b, heights, **layers)
        return found
    ends = np.reshape(heights[0], (-1, 1)), heights[1]
    return points(hexmap, rules, ids[:, None], ids, ends, **layers)


def sees(*arguments, **layers):
    return points(*arguments, **layers) != BLOCKED


def matrix(*arguments, **layers):
    return all_points(*arguments, **layers) != BLOCKED
