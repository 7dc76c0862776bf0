// The viewer, with brushes, a scan beneath it, and Save.

import { byId } from "../viewer/dom.js";
import { startViewer } from "../viewer/start.js";
import { addBrushes } from "./brushes.js";
import { Draft } from "./draft.js";
import { offerNames, showBrush, showDraft } from "./panel.js";
import { addScan } from "./scan.js";

const { viewer, stage, tools } = await startViewer();
const draft = new Draft(viewer, () => {
  showDraft(draft);
  offerNames(draft, viewer.map);
  showBrush(draft, viewer.map);
  stage.redraw();
});
addBrushes(viewer, tools, draft);
for (const action of ["undo", "redo", "save", "merge"]) byId(action).onclick = () => draft.ask(action);
for (const kind of ["input", "change"]) document.addEventListener(kind, draft.onChange);

document.addEventListener("keydown", (event) => {
  const [key, command] = [event.key.toLowerCase(), event.ctrlKey || event.metaKey];
  const typing = event.target.matches("input:not([type])");
  if (command && key === "s") draft.unsaved && draft.ask("save");
  else if (typing) return;
  else if (command && (key === "z" || key === "y")) draft.ask(key === "y" || event.shiftKey ? "redo" : "undo");
  else if (key === "[" || key === "]") byId("level-value").stepUp(key === "]" ? 1 : -1);
  else return;
  event.preventDefault();
});
addEventListener("beforeunload", (event) => draft.unsaved && event.preventDefault());

await draft.ask("state");
if (draft.state.scan) await addScan(viewer, tools, draft);
byId("paint").ariaBusy = "false";
