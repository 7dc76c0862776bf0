// The Paint section: its buttons, and the settings and hint of the chosen brush.

import { byId, html } from "../viewer/dom.js";
import { chosenTool } from "../viewer/tools.js";

const plain = (text) => text.trim().toLowerCase();
export const terrainName = () => plain(byId("terrain-value").value) || "woods";
export const zoneName = () => plain(byId("zone-value").value).replace(/^@/, "");

const PANNING = "To pan, drag with Shift or with two fingers.";
const HINTS = {
  level: () => `Draw a contour, then fill it. ${PANNING}`,
  raise: () => PANNING,
  lower: () => PANNING,
  terrain: terrainHint,
  wall: () => "Click a hexside, or drag along several.",
  zone: (_, map) => {
    const count = map.zones.get(zoneName())?.length;
    return count ? `@${zoneName()} has ${count} ${count > 1 ? "hexes" : "hex"}.` : "Type a name, then paint its hexes.";
  },
};

function terrainHint({ terrain }) {
  const names = terrainName().split("+").map(plain);
  if (names.join() === "crest") return "A crest raises the ground by a level, under any terrain.";
  if (names.join() === "clear") return "Removes terrain and crests.";
  const unknown = names.find((name) => !Object.hasOwn(terrain, name) && name !== "crest");
  if (unknown) return `The file gives “${unknown}” no height, so it hides nothing.`;
  const height = Math.max(...names.map((name) => terrain[name] ?? 0));
  return `${height} ${height === 1 ? "level" : "levels"} high. “clear” removes it.`;
}

export function showDraft({ state, refusal, busy }) {
  byId("undo").disabled = !state.can_undo;
  byId("redo").disabled = !state.can_redo;
  byId("save").disabled = !state.unsaved;
  byId("save").textContent = state.unsaved ? "Save" : "Saved";
  byId("history").ariaBusy = String(busy);
  byId("refusal").hidden = !refusal;
  byId("refusal-text").textContent = refusal && `Not done: ${refusal.message.replaceAll("`", "")}.`;
  byId("merge").hidden = refusal?.code !== "changed";
}

export function showBrush({ state }, map) {
  const tool = chosenTool();
  for (const setting of document.querySelectorAll("[data-for]"))
    setting.hidden = !setting.dataset.for.split(" ").includes(tool);
  byId("brush-hint").textContent =
    HINTS[tool]?.(state, map) ?? "Choose a brush. The viewshed and the line follow each stroke.";
}

export function offerNames({ state }, map) {
  const tall = Object.keys(state.terrain).filter((name) => state.terrain[name]);
  offer("terrain-names", [...tall, "crest", "clear", ...map.kinds, ...Object.keys(state.terrain)]);
  offer("zone-names", [...map.zones.keys()]);
}

/** Replacing the options closes the list, so it is done only when they differ. */
function offer(id, names) {
  const [list, values] = [byId(id), [...new Set(names)].filter(Boolean)];
  if (String([...list.options].map((option) => option.value)) !== String(values))
    list.replaceChildren(...values.map((value) => html("option", { value })));
}
