"""The sight rule, written out plainly. It shares no code with the engine, which must match it."""

import math

import numba
import numpy as np

SLOPE, LOB, EXACT = 0, 1, 2
OPAQUE, ENEMY, FRIENDLY = 6, 7, 8


@numba.njit(cache=True)
def slope(rule, scale, rise, run):
    if rise <= 0:
        return 0.0
    if rule == EXACT:
        return rise / run  # correctly rounded, so equal ratios are equal and unequal ones differ
    if rule == LOB:
        rise, run, scale = min(rise, 10), min(run, 16), 20 / 330
    return math.floor(3 * math.degrees(math.atan(rise * scale / run)) + 0.5)


@numba.njit(cache=True)
def distance(hexes, a, b):
    q, r = hexes[a, 0] - hexes[b, 0], hexes[a, 1] - hexes[b, 1]
    return max(abs(q), abs(r), abs(q + r))


@numba.njit(cache=True)
def centre_line(hexes, low, high):
    """(progress, id, level) of the hexes on the line. A hexside's two have the same progress."""
    dq, dr = hexes[high, 0] - hexes[low, 0], hexes[high, 1] - hexes[low, 1]
    width = max(abs(dq - dr), abs(2 * dq + dr), abs(dq + 2 * dr))
    hexside = dq == dr or dq == -2 * dr or dr == -2 * dq
    span = distance(hexes, low, high)
    found = []
    for x in range(len(hexes)):
        q, r = hexes[x, 0] - hexes[low, 0], hexes[x, 1] - hexes[low, 1]
        cross = 3 * abs(dq * r - dr * q)
        crossed = cross < width or (hexside and cross == width)
        if (
            crossed
            and hexes[x, 5]
            and max(distance(hexes, x, low), distance(hexes, x, high)) < span
        ):
            found.append((2 * q * dq + 2 * r * dr + q * dr + r * dq, x, hexes[x, 2]))
    return sorted(found)


@numba.njit(cache=True)
def on_hexside(hexes, low, high, x):
    """For a hex on the line: whether the line only runs along its side."""
    dq, dr = hexes[high, 0] - hexes[low, 0], hexes[high, 1] - hexes[low, 1]
    q, r = hexes[x, 0] - hexes[low, 0], hexes[x, 1] - hexes[low, 1]
    return 3 * abs(dq * r - dr * q) == max(abs(dq - dr), abs(2 * dq + dr), abs(dq + 2 * dr))


@numba.njit(cache=True)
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
                and hexes[hex_id, 5]
                and level[y, x] > -32768
            ):
                under.append((abs(y - y0) + abs(x - x0), hex_id, level[y, x]))
    return [
        (progress, hex_id, max([cell[2] for cell in under if cell[1] == hex_id]))
        for progress, hex_id, _ in sorted(under)
        if progress == min([cell[0] for cell in under if cell[1] == hex_id])
    ]


@numba.njit(cache=True)
def clear_upward(hexes, cells, rules, scale, low, high):
    rule, both, overtop, _, eye, peaks = rules
    span = distance(hexes, low, high)
    low_end = hexes[low, 2] + hexes[low, 3] + eye
    high_end = hexes[high, 2] + hexes[high, 3] + eye
    line = peak_line(hexes, cells, low, high) if peaks else centre_line(hexes, low, high)
    blocking = []
    for progress, x, level in line:
        if rule == LOB and span <= 4:
            same_hill = high_end >= level
            for later in line:
                if later[0] > progress:
                    levels = [other[2] for other in line if other[0] == later[0]]
                    same_hill &= (min(levels) if both else max(levels)) >= level
            blocks = hexes[x, 3] + hexes[x, 4] > 0 or (level > low_end and not same_hill)
        else:
            top = level + hexes[x, 3] + hexes[x, 4]
            overall = slope(rule, scale, high_end - low_end, span)
            blocks = slope(rule, scale, top - low_end, distance(hexes, low, x)) > overall
            blocks |= overtop != 0 and top > high_end
        blocking.append(blocks or hexes[x, OPAQUE] != 0)
    for i in range(len(line)):
        beside = [j for j in (i - 1, i + 1) if 0 <= j < len(line) and line[j][0] == line[i][0]]
        if blocking[i] and not (both and len(beside) and not blocking[beside[0]]):
            return False
        x = line[i][1]
        if span <= 4 and hexes[x, ENEMY]:
            return False
        if span <= 4 and hexes[x, FRIENDLY]:
            held = len(beside) and hexes[line[beside[0]][1], FRIENDLY]
            if held or peaks or not on_hexside(hexes, low, high, x):
                return False
    return True


@numba.njit(cache=True)
def see_pairs(hexes, cells, rules, scale, firsts, seconds):
    answers = np.zeros(len(firsts), np.bool_)
    for i in range(len(firsts)):
        a, b = firsts[i], seconds[i]
        span = distance(hexes, a, b)
        if hexes[a, 5] and hexes[b, 5] and span <= rules[3]:
            rise = hexes[b, 2] + hexes[b, 3] - hexes[a, 2] - hexes[a, 3]
            answers[i] = span <= 1 or (
                (rise < 0 or clear_upward(hexes, cells, rules, scale, a, b))
                and (rise > 0 or clear_upward(hexes, cells, rules, scale, b, a))
            )
    return answers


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


def sees(hexmap, rules, firsts, seconds, opaque=(), enemy=(), friendly=()):
    """Whether each first id sees each second id. A hole sees nothing. The rest are lists of ids."""
    columns = (*axial(hexmap), hexmap.level, hexmap.crest, hexmap.obstacle, hexmap.present)
    layers = [np.isin(np.arange(hexmap.level.size), ids) for ids in (opaque, enemy, friendly)]
    hexes = np.stack([*columns, *layers], axis=1).astype(np.int64)
    peaks = rules.sightline == "peak"
    fine = hexmap.fine
    cells = (fine.level, fine.owner, fine.peak) if peaks else ([[0]], [[0]], [0])
    numbers = (
        ("slope", "lob", "exact").index(rules.name),
        int(rules.hexside == "both"),
        int(rules.overtop),
        rules.max_range or 10**9,
        rules.eye,
        int(peaks),
    )
    return see_pairs(
        hexes,
        tuple(np.array(part, np.int64) for part in cells),
        numbers,
        hexmap.level_height / hexmap.hex_size,
        np.array(firsts, np.int64),
        np.array(seconds, np.int64),
    )


def matrix(hexmap, rules, **layers):
    """Every ordered pair, each worked by itself."""
    count = hexmap.level.size
    pairs = np.indices((count, count)).reshape(2, -1)
    return sees(hexmap, rules, *pairs, **layers).reshape(count, count)
