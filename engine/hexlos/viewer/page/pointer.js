// Mouse, pen and touch on the map.

import { chosenTool, click } from "./tools.js";

/** A press that moves less than this many pixels is a click. */
const CLICK_SLACK = 6;
/** A pointer that is still for this long means the hex under it. */
const REST_MS = 200;

export function listenToPointer(viewer, tools) {
  const { stage } = viewer;
  const { canvas, camera } = stage;
  const pressed = new Map();
  let travelled = 0;
  /** The drag that a tool has taken over, or null. */
  let stroke = null;
  const position = (event) => [event.offsetX, event.offsetY];
  const point = (event) => {
    const [x, y] = camera.toPage(...position(event));
    return { x, y, id: viewer.map.idAt(x, y) };
  };
  const hover = hovering(viewer);

  /** The middle of the fingers, and how far apart they are. */
  function grip() {
    const [[ax, ay], [bx, by] = [ax, ay]] = pressed.values();
    return { x: (ax + bx) / 2, y: (ay + by) / 2, spread: Math.hypot(ax - bx, ay - by) };
  }

  function cancelStroke() {
    stroke?.cancel();
    stroke = null;
  }

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button === 2 || event.ctrlKey) return; // the context menu's
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, position(event));
    cancelStroke();
    if (pressed.size === 1 && event.button === 0 && !event.shiftKey)
      stroke = tools[chosenTool()].drag?.(point(event)) ?? null;
    travelled = pressed.size > 1 || stroke ? Infinity : 0;
  });

  canvas.addEventListener("pointermove", (event) => {
    if (!pressed.has(event.pointerId)) return hover.move(point(event).id, event);
    const before = grip();
    pressed.set(event.pointerId, position(event));
    if (stroke) return stroke.move(point(event));
    const { x, y, spread } = grip();
    travelled += Math.hypot(x - before.x, y - before.y);
    if (travelled < CLICK_SLACK) return;
    stage.moveCamera(() => {
      camera.pan(x - before.x, y - before.y);
      if (spread && before.spread) camera.zoom(spread / before.spread, x, y);
    });
  });

  canvas.addEventListener("pointerup", (event) => {
    if (!pressed.delete(event.pointerId)) return;
    stroke?.end();
    stroke = null;
    if (travelled < CLICK_SLACK && event.button === 0) {
      const tool = tools[event.shiftKey ? "add" : chosenTool()];
      click(tool, point(event).id);
      tool.pick?.(point(event));
    }
    hover.rest();
  });

  canvas.addEventListener("pointercancel", (event) => {
    pressed.delete(event.pointerId);
    cancelStroke();
  });

  canvas.addEventListener("pointerleave", (event) => hover.move(null, event));

  canvas.addEventListener("contextmenu", (event) => {
    event.preventDefault();
    if (stroke) return;
    travelled = Infinity; // a long press is not a tap as well
    click(tools.target, point(event).id);
  });

  const onWheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    const rate = event.ctrlKey ? 0.01 : 0.002; // a pinch on a touchpad comes as small Ctrl-wheels
    stage.moveCamera(() => camera.zoom(Math.exp(-pixels * rate), ...position(event)));
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });
}

/**
 * The cursor follows the pointer. Off the map it goes back to where the pointer last rested, so
 * the hexes crossed on the way to the panel do not replace the line that was chosen.
 */
function hovering(viewer) {
  let [restedLabel, lastMoved] = [null, -Infinity];
  const rest = () => {
    const { cursor } = viewer.view;
    restedLabel = cursor === null ? null : viewer.map.label(cursor);
  };
  const move = (id, { timeStamp }) => {
    if (timeStamp - lastMoved >= REST_MS) rest();
    lastMoved = timeStamp;
    viewer.pointAt(id ?? (restedLabel && viewer.map.idOf(restedLabel)));
  };
  return { move, rest };
}
