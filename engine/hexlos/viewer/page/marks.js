// Draws what stands on the ground: zones, smoke, the line, the observers and the cursor.

import {
  BLOCKED,
  CLEAR,
  INK,
  drawBlocker,
  drawObserver,
  drawPoints,
  drawSmoke,
  strokeEdged,
  tracePolygon,
} from "./glyphs.js";
import { NUMBERS } from "./view.js";

const RANK = "#7a3e00";

/** Outlines, by a zone's array of ids. */
const outlines = new WeakMap();

function drawZone(context, map, camera, name, colour) {
  const ids = map.zones.get(name);
  if (!outlines.has(ids)) outlines.set(ids, map.outline(ids));
  context.beginPath();
  for (const [start, end] of outlines.get(ids)) {
    context.moveTo(...camera.toScreen(...start));
    context.lineTo(...camera.toScreen(...end));
  }
  context.lineCap = "round";
  strokeEdged(context, colour, 2);
  context.lineCap = "butt";
}

/** A small fan, which shows where an observer faces. */
function drawFacing(context, x, y, radius, { facing, arc }) {
  const width = arc ?? NUMBERS.arc.usual;
  const [start, end] = [-1, 1].map((side) => ((facing - 90 + (side * width) / 2) * Math.PI) / 180);
  context.beginPath();
  context.moveTo(x, y);
  context.arc(x, y, radius, start, end);
  context.closePath();
  Object.assign(context, { fillStyle: `${CLEAR}30` }).fill();
  strokeEdged(context, CLEAR, 1.5);
}

/** Numbers the places from 1, leaving out those that a better one would overlap. */
function drawRanks(context, places, radius) {
  const drawn = [];
  places.forEach(([x, y], i) => {
    if (drawn.some((other) => Math.hypot(other[0] - x, other[1] - y) < 1.8 * radius)) return;
    drawPoints(context, x, y, radius, i + 1, RANK);
    drawn.push([x, y]);
  });
}

/** Returns the hexes that it has drawn over. */
export function drawMarks(context, map, camera, { view, line, ranked }) {
  const at = (id) => camera.toScreen(...map.centre(id));
  const sized = (share, least) => Math.max(share * camera.pitch, least);
  const traceHexes = (ids, least) => {
    context.beginPath();
    for (const id of ids) tracePolygon(context, map.corners, ...at(id), sized(1, least));
  };

  if (line && camera.pitch >= 9) {
    traceHexes(
      line.sight.line.map((hex) => hex.id),
      0,
    );
    Object.assign(context, { strokeStyle: `${INK}a0`, lineWidth: 1 }).stroke();
  }
  if (view.within) drawZone(context, map, camera, view.within, INK);
  for (const name of view.zones) drawZone(context, map, camera, name, CLEAR);
  if (view.facing !== null)
    for (const id of view.observers) drawFacing(context, ...at(id), sized(0.45, 22), view);
  const smokeRadius = Math.min(sized(0.4, 6), sized(0.24, 11));
  for (const id of view.smoke) drawSmoke(context, ...at(id), smokeRadius);
  drawRanks(context, ranked.map(at), sized(0.16, 7.5));
  if (line) {
    const { sight, from, to } = line;
    context.beginPath();
    context.moveTo(...at(from));
    context.lineTo(...at(to));
    strokeEdged(context, sight.clear ? CLEAR : BLOCKED, 2.5, sight.clear ? [] : [7, 5]);
    const blocker = sight.line.find((hex) => hex.label === sight.blocker);
    const beyond = sight.line.find((hex) => hex.label === sight.wall?.far) ?? blocker;
    if (blocker) {
      const [[x0, y0], [x1, y1]] = [at(blocker.id), at(beyond.id)];
      drawBlocker(context, (x0 + x1) / 2, (y0 + y1) / 2, sized(0.12, 5));
    }
  }
  if (view.target !== null) {
    context.beginPath();
    context.arc(...at(view.target), sized(0.14, 6), 0, 2 * Math.PI);
    strokeEdged(context, INK, 2.5);
  }
  for (const id of view.observers) drawObserver(context, ...at(id), sized(0.16, 7));
  if (view.cursor !== null) {
    traceHexes([view.cursor], 9);
    strokeEdged(context, INK, 1.5);
  }
  const crossed = line ? [line.from, line.to, ...line.sight.line.map((hex) => hex.id)] : [];
  const pinned = view.target === null ? [] : [view.target];
  return [...crossed, ...pinned, ...view.observers, ...view.smoke, ...ranked];
}
