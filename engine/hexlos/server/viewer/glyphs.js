// Small shapes, added to a context's path or drawn around the screen point (x, y).

export const CLEAR = "#0b5fa5";
export const BLOCKED = "#d55e00";
export const WALL = "#70285c";
const POINTS = "#144a30";

const GLYPHS = {
  tree: new Path2D("M0 -1 .85 .7H-.85z"),
  house: new Path2D("M0 -.95 .75 -.2V.7H-.75V-.2z"),
  diamond: new Path2D("M0 -.85 .7 0 0 .85 -.7 0z"),
  crest: new Path2D("M-1.2 .5 0 -.5 1.2 .5H.7L0 -.05 -.7 .5z"),
  dots: new Path2D("M-.85 .1h.6v.6h-.6z M.25 .1h.6v.6h-.6z M-.3 -.8h.6v.6h-.6z"),
};

export function tracePolygon(context, points, x, y, size) {
  context.moveTo(x + points[0][0] * size, y + points[0][1] * size);
  for (let i = 1; i < points.length; i++)
    context.lineTo(x + points[i][0] * size, y + points[i][1] * size);
  context.closePath();
}

export function drawGlyph(context, name, x, y, size) {
  context.save();
  context.transform(size, 0, 0, size, x, y);
  context.fill(GLYPHS[name]);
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
export function drawPoints(context, x, y, radius, points) {
  context.save();
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  Object.assign(context, { fillStyle: POINTS }).fill();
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
