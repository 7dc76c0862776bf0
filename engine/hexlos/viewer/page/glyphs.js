// Small shapes, added to a context's path or drawn around the screen point (x, y).

import { FILLED, STROKED } from "./tables.js"; // made in Python

export const CLEAR = "#0b5fa5";
export const BLOCKED = "#d55e00";
export const INK = "#1d2433";
export const CREST = { symbol: "crest", tall: true };
const WALL = "#70285c";
const POINTS = "#144a30";

const paths = (shapes) =>
  new Map(Object.entries(shapes).map(([name, parts]) => [name, new Path2D(`M${parts.join("M")}`)]));
const [FILLS, STROKES] = [paths(FILLED), paths(STROKED)];

export function tracePolygon(context, points, x, y, size) {
  context.moveTo(x + points[0][0] * size, y + points[0][1] * size);
  for (let i = 1; i < points.length; i++)
    context.lineTo(x + points[i][0] * size, y + points[i][1] * size);
  context.closePath();
}

/** A terrain's shape or letters, up to three times `size` wide. */
export function drawSymbol(context, { symbol, tall }, x, y, size) {
  context.save();
  context.fillStyle = context.strokeStyle = tall ? "#14201a90" : "#14201a68";
  if (!FILLS.has(symbol) && !STROKES.has(symbol)) {
    Object.assign(context, { textAlign: "center", textBaseline: "middle", fillStyle: "#14201a99" });
    context.font = `600 ${2.1 * size}px system-ui, sans-serif`;
    context.fillText(symbol, x, y + 0.12 * size, 2.4 * size);
  } else {
    context.transform(size, 0, 0, size, x, y);
    Object.assign(context, { lineWidth: 0.24, lineCap: "round", lineJoin: "round" });
    if (FILLS.has(symbol)) context.fill(FILLS.get(symbol));
    else context.stroke(STROKES.get(symbol));
  }
  context.restore();
}

/** Strokes the path over a white edge, so that it shows on any ground. */
export function strokeEdged(context, colour, width, dashes = []) {
  context.save();
  context.lineJoin = "round";
  Object.assign(context, { strokeStyle: "#fff", lineWidth: width + 2.5 }).stroke();
  context.setLineDash(dashes);
  Object.assign(context, { strokeStyle: colour, lineWidth: width }).stroke();
  context.restore();
}

export function drawObserver(context, x, y, radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  Object.assign(context, { fillStyle: CLEAR, strokeStyle: "#fff", lineWidth: 2 });
  context.fill();
  context.stroke();
}

/** A badge with the number of points, or where it is too small for that, a dot. */
export function drawPoints(context, x, y, radius, points, colour = POINTS) {
  context.save();
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  Object.assign(context, { fillStyle: colour }).fill();
  Object.assign(context, { fillStyle: "#fff", textAlign: "center", textBaseline: "middle" });
  context.font = `600 ${1.6 * radius}px system-ui, sans-serif`;
  if (radius >= 5) context.fillText(points, x, y + 0.1 * radius, 1.7 * radius);
  context.restore();
}

/** Each wall is its two ends. */
export function drawWalls(context, walls, width) {
  context.save();
  context.beginPath();
  for (const [start, end] of walls) {
    context.moveTo(...start);
    context.lineTo(...end);
  }
  Object.assign(context, { lineCap: "round", strokeStyle: "#fff", lineWidth: 1.5 * width }).stroke();
  Object.assign(context, { strokeStyle: WALL, lineWidth: width }).stroke();
  context.restore();
}

export function drawBlocker(context, x, y, radius) {
  context.beginPath();
  for (const side of [-radius, radius]) {
    context.moveTo(x - radius, y - side);
    context.lineTo(x + radius, y + side);
  }
  strokeEdged(context, BLOCKED, 3);
}

export function drawSmoke(context, x, y, radius) {
  context.beginPath();
  for (const [dx, dy, size] of [
    [-0.5, 0.2, 0.5],
    [0.5, 0.2, 0.5],
    [0, -0.15, 0.62],
    [0, 0.25, 0.45],
  ]) {
    context.moveTo(x + (dx + size) * radius, y + dy * radius);
    context.arc(x + dx * radius, y + dy * radius, size * radius, 0, 2 * Math.PI);
  }
  Object.assign(context, { fillStyle: "#f4f5f8", strokeStyle: "#394153", lineWidth: 2.5 });
  context.stroke();
  context.fill();
}
