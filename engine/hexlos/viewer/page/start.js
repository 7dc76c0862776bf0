// Loads the map and puts the viewer together.

import { Server, pause } from "./api.js";
import { listenToControls } from "./controls.js";
import { byId } from "./dom.js";
import { showStatus } from "./panel.js";
import { listenToPointer } from "./pointer.js";
import { Stage } from "./stage.js";
import { markingTools } from "./tools.js";
import { Viewer } from "./viewer.js";

const HEARTBEAT_MS = 2000;

/** Returns the running parts, for a page that builds on them. */
export async function startViewer(server = new Server()) {
  server.onProblem = () => showStatus(server.problem, false);
  const stage = new Stage(byId("map"));
  const viewer = new Viewer(server, stage, await server.fetchMap());
  const tools = markingTools(viewer);
  await viewer.followAddress();
  stage.start();
  addEventListener("popstate", () => viewer.followAddress());
  listenToPointer(viewer, tools);
  listenToControls(viewer, tools);
  if (server instanceof Server) keepInTouch(server);
  return { server, stage, viewer, tools };
}

/** Any answer tells whether the server has another map. */
async function keepInTouch(server) {
  for (;;) {
    await pause(HEARTBEAT_MS);
    if (!document.hidden) await server.askPatiently({ op: "info" }).catch(console.warn);
  }
}
