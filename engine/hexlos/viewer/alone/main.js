// Starts the viewer on the map that the page itself holds.

import { LineOfSight } from "../../readers/hexlos.mjs";
import { unpack } from "../page/api.js";
import { byId } from "../page/dom.js";
import { showStatus } from "../page/panel.js";
import { startViewer } from "../page/start.js";
import { Reader } from "./reader.js";

function unzipped(id) {
  const zipped = new Blob([unpack(byId(id).textContent)]).stream();
  return new Response(zipped.pipeThrough(new DecompressionStream("gzip")));
}

try {
  const los = LineOfSight.fromBytes(await unzipped("built-file").arrayBuffer());
  await startViewer(new Reader(los, await unzipped("map-facts").json()));
} catch (error) {
  showStatus(`This page is damaged, or this browser is too old for it: ${error.message}`, false);
}
