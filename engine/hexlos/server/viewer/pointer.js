// Mouse, pen and touch on the map.

/** A press that moves less than this many pixels is a click. */
const CLICK_SLACK = 6;

export function listenToPointer(canvas, viewer) {
  const pressed = new Map();
  let travelled = 0;
  const position = (event) => [event.offsetX, event.offsetY];
  const hexUnder = (event) => viewer.map.idAt(...viewer.camera.toPage(...position(event)));

  /** The middle of the fingers, and how far apart they are. */
  function grip() {
    const [[ax, ay], [bx, by] = [ax, ay]] = pressed.values();
    return { x: (ax + bx) / 2, y: (ay + by) / 2, spread: Math.hypot(ax - bx, ay - by) };
  }

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button === 2 || event.ctrlKey) return; // the context menu's
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, position(event));
    travelled = pressed.size > 1 ? Infinity : 0;
  });

  canvas.addEventListener("pointermove", (event) => {
    if (!pressed.has(event.pointerId)) return viewer.pointAt(hexUnder(event));
    const before = grip();
    pressed.set(event.pointerId, position(event));
    const { x, y, spread } = grip();
    travelled += Math.hypot(x - before.x, y - before.y);
    if (travelled < CLICK_SLACK) return;
    viewer.moveCamera((camera) => {
      camera.pan(x - before.x, y - before.y);
      if (spread && before.spread) camera.zoom(spread / before.spread, x, y);
    });
  });

  canvas.addEventListener("pointerup", (event) => {
    const clicked =
      pressed.delete(event.pointerId) && travelled < CLICK_SLACK && event.button === 0;
    if (clicked) viewer.useTool(event.shiftKey ? "add" : viewer.tool, hexUnder(event));
  });

  canvas.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));

  canvas.addEventListener("contextmenu", (event) => {
    event.preventDefault();
    travelled = Infinity; // a long press is not a tap as well
    viewer.useTool("target", hexUnder(event));
  });

  const onWheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    const rate = event.ctrlKey ? 0.01 : 0.002; // a pinch on a touchpad comes as small Ctrl-wheels
    viewer.moveCamera((camera) => camera.zoom(Math.exp(-pixels * rate), ...position(event)));
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });
}
