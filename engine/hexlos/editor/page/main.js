// The viewer, with brushes, the map's settings, a scan beneath it, and Save.

import { byId } from "../viewer/dom.js";
import { startViewer } from "../viewer/start.js";
import { addBrushes } from "./brushes.js";
import { listenToDownloads } from "./downloads.js";
import { Draft } from "./draft.js";
import { offerNames, showBrush, showDraft, terrainName } from "./panel.js";
import { addScan } from "./scan.js";
import { listenToSetup, showSetup } from "./setup.js";

/** How often to ask whether another tab, or another program, has changed the map. */
const POLL_MS = 2000;

const { viewer, stage, tools } = await startViewer();
const draft = new Draft(viewer, terrainName, () => {
  showDraft(draft, viewer.info.file);
  if (!draft.state) return;
  offerNames(draft, viewer.map);
  showBrush(draft, viewer.map);
  showSetup(draft);
});
const poll = () => document.hidden || draft.busy || draft.ask("state");

addBrushes(viewer, tools, draft);
listenToSetup(draft);
listenToDownloads(draft, viewer);
for (const action of ["undo", "redo", "save", "merge", "dismiss"])
  byId(action).onclick = () => draft.ask(action);
byId("terrain-value").oninput = () => draft.ask("state");
for (const kind of ["input", "change"])
  document.addEventListener(kind, () => {
    if (draft.state) showBrush(draft, viewer.map);
    stage.redraw();
  });

document.addEventListener("keydown", (event) => {
  const [key, command] = [event.key.toLowerCase(), event.ctrlKey || event.metaKey];
  const typing = event.target.matches("input:not([type])");
  if (command && key === "s") {
    event.target.blur(); // a field that is being typed in takes effect first
    event.target.focus();
    draft.ask("save");
  } else if (typing) return;
  else if (command && (key === "z" || key === "y")) draft.ask(key === "y" || event.shiftKey ? "redo" : "undo");
  else if (key === "[" || key === "]") byId("level-value").stepUp(key === "]" ? 1 : -1);
  else return;
  event.preventDefault();
});
addEventListener("beforeunload", (event) => draft.unsaved && event.preventDefault());
document.addEventListener("visibilitychange", poll);
setInterval(poll, POLL_MS);

await draft.ask("state");
byId("setup").open = Boolean(draft.state?.is_new);
if (draft.state?.scan) await addScan(viewer, tools, draft);
byId("paint").ariaBusy = "false";
