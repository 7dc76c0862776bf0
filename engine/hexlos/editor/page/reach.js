// Which hexes and hexsides a stroke covers.

/** A drag is followed in steps of this many hexes, so that a quick one leaves no gaps. */
const STEP = 0.2;
/** A drag passes through a corner when it comes this near. */
const CORNER_REACH = 0.3;

/** The map as if it had no holes, since a level can be painted into one. */
export function withoutHoles(map) {
  return Object.create(map, { present: { value: new Uint8Array(map.size).fill(1) } });
}

export function* pointsBetween(from, to) {
  const steps = Math.ceil(Math.hypot(to.x - from.x, to.y - from.y) / STEP);
  for (let step = 1; step <= steps; step++)
    yield [from.x + ((to.x - from.x) * step) / steps, from.y + ((to.y - from.y) * step) / steps];
}

function neighbours(map, id) {
  const [x, y] = map.centre(id);
  const beyond = map.corners.map(([ax, ay], corner) => {
    const [bx, by] = map.corners[(corner + 1) % 6];
    return map.idAt(x + ax + bx, y + ay + by);
  });
  return beyond.filter((other) => other !== null);
}

/** The hexes up to `radius` steps from one, through those that `belongs` accepts. */
export function spread(map, first, radius, belongs = () => true) {
  const steps = new Map([[first, 0]]);
  for (const [id, step] of steps)
    for (const other of step < radius ? neighbours(map, id) : [])
      if (!steps.has(other) && belongs(other)) steps.set(other, step + 1);
  return [...steps.keys()];
}

/** The hexside nearest a point, as its two hexes; null at the map's edge. */
export function sideAt(map, x, y) {
  const id = map.idAt(x, y);
  if (id === null) return null;
  const [cx, cy] = map.centre(id);
  const away = Math.hypot(x - cx, y - cy) || 1;
  const other = map.idAt(cx + (x - cx) / away, cy + (y - cy) / away);
  return other === null || other === id ? null : [id, other];
}

/** The corner that a point is near, or null. */
export function cornerAt(map, x, y) {
  const id = map.idAt(x, y);
  const [cx, cy] = id === null ? [NaN, NaN] : map.centre(id);
  const corners = map.corners.map(([dx, dy]) => [cx + dx, cy + dy]);
  return corners.find(([px, py]) => Math.hypot(px - x, py - y) < CORNER_REACH) ?? null;
}

/** The hexsides of a path from one corner to another, so that a dragged wall is unbroken. */
export function sidesBetween(map, [x, y], [toX, toY]) {
  const sides = [];
  const gap = ([px, py]) => Math.hypot(toX - px, toY - py);
  while (gap([x, y]) > CORNER_REACH) {
    // From a corner, these steps lead in turn to another corner and to a hex's centre.
    const next = map.corners.map(([dx, dy]) => [x + dx, y + dy]).filter((at) => cornerAt(map, ...at));
    const [best] = next.sort((a, b) => gap(a) - gap(b));
    if (!best || gap(best) >= gap([x, y])) break;
    const [midX, midY, dx, dy] = [(x + best[0]) / 2, (y + best[1]) / 2, best[0] - x, best[1] - y];
    const side = [map.idAt(midX - dy, midY + dx), map.idAt(midX + dy, midY - dx)];
    if (!side.includes(null)) sides.push(side);
    [x, y] = best;
  }
  return sides;
}
