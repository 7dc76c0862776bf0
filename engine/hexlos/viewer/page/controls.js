// The keyboard, and the buttons around the map.

import { byId } from "./dom.js";
import { listenToSettings } from "./settings.js";
import { chosenTool, click } from "./tools.js";

const ZOOM_STEP = 1.5;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function listenToControls(viewer, tools) {
  const { stage } = viewer;
  const { canvas } = stage;
  const zoomIn = () => stage.moveCamera((camera) => camera.zoom(ZOOM_STEP));
  const zoomOut = () => stage.moveCamera((camera) => camera.zoom(1 / ZOOM_STEP));
  const fit = () => stage.moveCamera((camera) => camera.fit());
  const atCursor = (tool) => click(tools[tool], viewer.view.cursor);

  byId("zoom-in").onclick = zoomIn;
  byId("zoom-out").onclick = zoomOut;
  byId("fit").onclick = fit;
  byId("clear").onclick = () => viewer.clear();
  // The second click of a pair would go back further, and perhaps off the page.
  byId("restore").onclick = ({ detail }) => detail > 1 || history.back();
  byId("find").onsubmit = (event) => {
    event.preventDefault();
    viewer.find(byId("find-label").value);
  };
  listenToSettings(viewer);

  const anywhere = {
    "+": zoomIn,
    "=": zoomIn,
    "-": zoomOut,
    0: fit,
    a: () => atCursor("add"),
    t: () => atCursor("target"),
    s: () => atCursor("smoke"),
    d: () => viewer.change({ dead: !viewer.view.dead }),
    e: () => viewer.change({ show: viewer.view.show === "terrain" ? "exposure" : "terrain" }),
    "/": () => byId("find-label").select(),
    escape: () => viewer.clear(),
  };

  /** Arrows and Enter belong to whichever control has the focus. */
  function onMap({ key, shiftKey }) {
    if (key in ARROWS) return () => viewer.moveCursor(...ARROWS[key], shiftKey ? 10 : 1);
    if (key === "Enter" || key === " ") return () => atCursor(shiftKey ? "add" : chosenTool());
  }

  document.addEventListener("keydown", (event) => {
    const typing = event.target.matches("select, input:not([type=radio], [type=checkbox])");
    if (typing && event.key === "Escape") canvas.focus();
    if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
    const mapHasFocus = event.target === canvas || event.target === document.body;
    const action = (mapHasFocus && onMap(event)) || anywhere[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action();
  });
}
