// The Paint section: its buttons, and the settings and hint of the chosen brush.

import { byId, html } from "../viewer/dom.js";
import { chosenTool } from "../viewer/tools.js";

const plain = (text) => text.trim().toLowerCase();
export const terrainName = () => plain(byId("terrain-value").value) || "woods";
export const zoneName = () => plain(byId("zone-value").value).replace(/^@/, "");

/** Throws if the field holds no number. */
export function numberIn(field) {
  if (Number.isNaN(field.valueAsNumber)) throw new Error(`type a number for ${field.ariaLabel.toLowerCase()}`);
  return field.valueAsNumber;
}

const PANNING = "To pan, drag with Shift or with two fingers.";
const HINTS = {
  level: () => `Draw a contour, then fill it. ${PANNING}`,
  raise: () => PANNING,
  lower: () => PANNING,
  terrain: terrainHint,
  wall: () => "Click a hexside, or drag along several. Enter takes the chosen side of the cursor's hex.",
  hole: () => "Removes hexes. Sight passes through a hole, and Level makes it a hex again.",
  zone: (_, map) => {
    const count = map.zones.get(zoneName())?.length;
    return count ? `@${zoneName()} has ${count} ${count > 1 ? "hexes" : "hex"}.` : "Type a name, then paint its hexes.";
  },
};

function terrainHint({ brush, settings }) {
  if (terrainName() === "crest") return "A crest raises the ground by a level, under any terrain.";
  if (terrainName() === "clear") return "Removes terrain and crests.";
  if (brush.warning) return "This name is unknown, so it is flat until you give it levels.";
  if (!settings.hindrance_limit && brush.traits.some(([, , points]) => points))
    return "Points count once the rules have a hindrance limit.";
  return "Its height and points hold for the whole map. “clear” removes terrain.";
}

/** The server's messages name options in backticks, and have no capital or full stop. */
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1).replaceAll("`", "")}.`;

const forThePage = (warning) =>
  sentence(warning.replace(/(?<=^unknown terrain.*; )set heights.*/, "give it one under the Terrain brush"));

function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text; // or a screen reader repeats it
}

export function showDraft({ state, refusal, busy }, file) {
  byId("history").ariaBusy = String(busy);
  byId("refusal").hidden = !refusal;
  setText("refusal", refusal ? `Not done: ${refusal.message.replaceAll("`", "")}.` : "");
  if (!state) return;
  byId("undo").disabled = !state.can_undo;
  byId("redo").disabled = !state.can_redo;
  byId("save").disabled = !state.unsaved;
  byId("save").textContent = state.unsaved ? "Save" : "Saved";

  const missing = state.is_new
    ? `${file} does not exist yet, so this is a new map. Save makes the file.`
    : `${file} has been deleted or moved. Save makes it again.`;
  const changed = state.outdated && `${state.outdated}.`;
  byId("outside").hidden = !changed && state.is_there;
  byId("merge").hidden = !changed;
  byId("download-mine").hidden = state.is_new && !changed;
  setText("outside-text", changed || missing);

  byId("notice").hidden = !state.notice && !state.set_aside;
  byId("download-earlier").hidden = !state.set_aside;
  setText("notice-text", state.notice?.replaceAll("`", "") ?? "Earlier work has been set aside.");

  byId("warnings").hidden = !state.warnings.length;
  setText("warnings", state.warnings.map(forThePage).join("\n"));
}

export function showBrush({ state }, map) {
  const tool = chosenTool();
  for (const setting of document.querySelectorAll("[data-for]"))
    setting.hidden = !setting.dataset.for.split(" ").includes(tool);
  const hasTraits = state.brush.traits.length === 1 && !["crest", "clear"].includes(terrainName());
  byId("traits").hidden = tool !== "terrain" || !hasTraits;
  const sides = map.flatTopped ? ["N", "NE", "SE", "S", "SW", "NW"] : ["NE", "E", "SE", "SW", "W", "NW"];
  sides.forEach((side, i) => (byId("wall-side").options[i].text = `${side} side`));
  setText("brush-hint", HINTS[tool]?.(state, map) ?? "Choose a brush. The viewshed and the line follow each stroke.");
}

export function offerNames({ state }, map) {
  offer("terrain-names", [...map.kinds, ...state.terrain_names, "crest"]);
  offer("zone-names", [...map.zones.keys()]);
}

/** Replacing the options closes the list, so it is done only when they differ. */
function offer(id, names) {
  const [list, values] = [byId(id), [...new Set(names)].filter(Boolean)];
  if (String([...list.options].map((option) => option.value)) !== String(values))
    list.replaceChildren(...values.map((value) => html("option", { value })));
}
