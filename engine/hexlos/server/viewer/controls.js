// The keyboard, and the buttons and fields around the map.

import { byId } from "./dom.js";
import { NUMBERS, inputFor, typedNumber } from "./view.js";

const ZOOM_STEP = 1.5;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function listenToControls(canvas, viewer) {
  const zoomIn = () => viewer.moveCamera((camera) => camera.zoom(ZOOM_STEP));
  const zoomOut = () => viewer.moveCamera((camera) => camera.zoom(1 / ZOOM_STEP));
  const fit = () => viewer.moveCamera((camera) => camera.fit());
  const clear = () => viewer.change({ observers: [], smoke: [], target: null, night: null });
  const atCursor = (tool) => viewer.useTool(tool, viewer.view.cursor);

  byId("zoom-in").onclick = zoomIn;
  byId("zoom-out").onclick = zoomOut;
  byId("fit").onclick = fit;
  byId("clear").onclick = clear;
  byId("shows").onchange = (event) => viewer.change({ show: event.target.value });
  for (const key in NUMBERS)
    inputFor(key).oninput = ({ target }) => viewer.change({ [key]: typedNumber(key, target.value) });
  byId("find").onsubmit = (event) => {
    event.preventDefault();
    viewer.find(byId("find-label").value);
  };

  const anywhere = {
    "+": zoomIn,
    "=": zoomIn,
    "-": zoomOut,
    0: fit,
    a: () => atCursor("add"),
    t: () => atCursor("target"),
    s: () => atCursor("smoke"),
    e: () => viewer.change({ show: viewer.view.show === "terrain" ? "exposure" : "terrain" }),
    "/": () => byId("find-label").select(),
    escape: clear,
  };

  /** Arrows and Enter belong to whichever control has the focus. */
  function onMap({ key, shiftKey }) {
    if (key in ARROWS) return () => viewer.moveCursor(...ARROWS[key], shiftKey ? 10 : 1);
    if (key === "Enter" || key === " ") return () => atCursor(shiftKey ? "add" : viewer.tool);
  }

  document.addEventListener("keydown", (event) => {
    const typing = event.target.matches("input:not([type=radio])");
    if (typing && event.key === "Escape") canvas.focus();
    if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
    const mapHasFocus = event.target === canvas || event.target === document.body;
    const action = (mapHasFocus && onMap(event)) || anywhere[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action();
  });
}
