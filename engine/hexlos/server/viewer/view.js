// What the user has chosen, and its form in the address bar. Hexes are ids here, and labels
// there, so that a link survives a rebuild that changes the map's size.

import { ask } from "./api.js";
import { byId } from "./dom.js";

/** The view's numbers: each one's name in the address, and its greatest value. */
export const NUMBERS = {
  night: { name: "night", most: 9999 },
  fromHeight: { name: "from_height", most: 9999 },
  toHeight: { name: "to_height", most: 9999 },
  smokePoints: { name: "smoke_points", most: 255 },
  smokeLevels: { name: "smoke_levels", most: 9999 },
};

export const inputFor = (key) => byId(NUMBERS[key].name.replace("_", "-"));

const eachNumber = (value) =>
  Object.fromEntries(Object.keys(NUMBERS).map((key) => [key, value(key)]));

export function emptyView() {
  const numbers = eachNumber(() => null);
  return { observers: [], smoke: [], target: null, cursor: null, show: "terrain", ...numbers };
}

/** One of the view's numbers from what was typed, or null for none. */
export function typedNumber(key, text) {
  const number = Math.floor(Number(text));
  return number >= 1 ? Math.min(number, NUMBERS[key].most) : null;
}

export function writeAddress(map, view, camera) {
  const fields = new URLSearchParams();
  for (const id of view.observers) fields.append("from", map.label(id));
  if (view.target !== null) fields.set("to", map.label(view.target));
  for (const id of view.smoke) fields.append("smoke", map.label(id));
  for (const [key, { name }] of Object.entries(NUMBERS)) if (view[key]) fields.set(name, view[key]);
  if (view.show !== "terrain") fields.set("show", view.show);
  if (!camera.fitted)
    fields.set(
      "at",
      [camera.x, camera.y, camera.pitch].map((n) => +n.toFixed(3)),
    );
  const hash = fields.toString().replaceAll("%2C", ",");
  history.replaceState(null, "", hash ? `#${hash}` : location.pathname);
}

/** The view, the camera's place if one is given, and a message if a label names no hex. */
export async function readAddress(limits) {
  const fields = new URLSearchParams(location.hash.slice(1));
  let problem = null;
  const ids = async (name) => {
    const labels = fields.getAll(name).slice(0, limits.batch_requests);
    const hexes = labels.length ? await ask(labels.map((hex) => ({ op: "hex", hex }))) : [];
    problem ??= hexes.find((hex) => hex.error)?.error.message;
    return [...new Set(hexes.filter((hex) => !hex.error).map((hex) => hex.id))];
  };
  const [observers, [target = null], smoke] = await Promise.all(["from", "to", "smoke"].map(ids));
  const numbers = eachNumber((key) => typedNumber(key, fields.get(NUMBERS[key].name)));
  const show = fields.get("show") === "exposure" ? "exposure" : "terrain";
  const at = (fields.get("at") ?? "").split(",").map(Number);
  return {
    view: { ...emptyView(), observers, target, smoke, show, ...numbers },
    at: at.length === 3 && at.every(Number.isFinite) ? at : null,
    problem,
  };
}
