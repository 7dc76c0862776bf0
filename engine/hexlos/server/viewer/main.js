// Loads the map and starts the viewer.

import { ask, unpack } from "./api.js";
import { listenToControls } from "./controls.js";
import { byId } from "./dom.js";
import { HexMap } from "./hexmap.js";
import { showProblem } from "./panel.js";
import { listenToPointer } from "./pointer.js";
import { Viewer } from "./viewer.js";

try {
  const requests = [{ op: "info" }, { op: "map", packed: true }, { op: "exposure", packed: true }];
  const [info, facts, { exposure }] = await Promise.all(requests.map(ask));
  if (!info.rules.hindrance_limit) delete facts.hindrance; // these rules ignore it
  const canvas = byId("map");
  const viewer = new Viewer(canvas, info, new HexMap(facts), unpack(exposure, Int32Array));
  await viewer.followAddress();
  addEventListener("hashchange", () => viewer.followAddress());
  listenToPointer(canvas, viewer);
  listenToControls(canvas, viewer);
  const resize = () =>
    viewer.moveCamera((camera) => camera.resize(canvas.clientWidth, canvas.clientHeight));
  new ResizeObserver(resize).observe(canvas);
} catch (error) {
  showProblem(error.message);
}
