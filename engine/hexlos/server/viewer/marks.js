// Draws what stands on the ground: smoke, the line, the observers and the cursor.

import {
  BLOCKED,
  CLEAR,
  drawBlocker,
  drawObserver,
  drawSmoke,
  strokeEdged,
  tracePolygon,
} from "./glyphs.js";

export function drawMarks(context, map, camera, view, line) {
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
    Object.assign(context, { strokeStyle: "#1d2433a0", lineWidth: 1 }).stroke();
  }
  for (const id of view.smoke) drawSmoke(context, ...at(id), sized(0.4, 6));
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
    strokeEdged(context, "#1d2433", 2.5);
  }
  for (const id of view.observers) drawObserver(context, ...at(id), sized(0.16, 7));
  if (view.cursor !== null) {
    traceHexes([view.cursor], 9);
    strokeEdged(context, "#1d2433", 1.5);
  }
}
