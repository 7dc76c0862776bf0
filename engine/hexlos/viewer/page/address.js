// The view in the address bar. Hexes are labels there, so that a link survives a rebuild that
// changes the map's size.

import { NUMBERS, eachNumber, emptyView, lineEnds, typedNumber } from "./view.js";

export function writeAddress(map, view, camera) {
  const fields = new URLSearchParams();
  const target = view.target ?? lineEnds(view)?.[1] ?? null;
  for (const name of view.zones) fields.append("from", `@${name}`);
  for (const id of view.observers) fields.append("from", map.label(id));
  if (target !== null) fields.set("to", map.label(target));
  for (const id of view.smoke) fields.append("smoke", map.label(id));
  for (const [key, { name, usual }] of Object.entries(NUMBERS))
    if (view[key] !== null && view[key] !== usual) fields.set(name, view[key]);
  if (view.within) fields.set("within", `@${view.within}`);
  if (view.dead) fields.set("hidden", 1);
  if (view.ranking) fields.set("commanding", 1);
  if (view.show !== "terrain") fields.set("show", view.show);
  const at = [camera.x, camera.y, camera.pitch].map((number) => +number.toFixed(3));
  if (!camera.fitted) fields.set("at", at);
  const hash = fields.toString().replaceAll("%2C", ",").replaceAll("%40", "@");
  // A copied link has no state, so whoever opens it gets the line pinned.
  const state = { pointed: view.target === null };
  history.replaceState(state, "", hash ? `#${hash}` : location.pathname + location.search);
}

/** Leaves the present view in the history, for Back to return to. */
export function keepInHistory() {
  history.pushState(history.state, "");
}

/**
 * The view, the camera's place if one is given, whether the link comes from elsewhere, and a
 * message if it names what the map lacks. `currentMap` is called after the server has answered.
 */
export async function readAddress(server, limits, currentMap) {
  const [fields, { state }] = [new URLSearchParams(location.hash.slice(1)), history];
  const named = ["from", "to", "smoke"].flatMap((field) =>
    fields.getAll(field).slice(0, limits.batch_requests).map((name) => ({ field, name })),
  );
  // The server knows every way to type a label.
  const answers = [];
  for (let first = 0; first < named.length; first += limits.batch_requests) {
    const batch = named.slice(first, first + limits.batch_requests);
    answers.push(...(await server.askPatiently(batch.map(({ name }) => ({ op: "hex", hex: name })))));
  }
  const map = currentMap();
  let problem = null;
  const zoneOf = (text) => {
    const name = text.replace(/^@/, "");
    if (map.zones.has(name)) return name;
    problem ??= `This map has no zone @${name}.`;
    return null;
  };
  const found = { from: [], to: [], smoke: [], zones: [] };
  named.forEach(({ field, name }, i) => {
    if (!answers[i].error) found[field].push(map.idOf(answers[i].label));
    else if (field === "from" && name.startsWith("@")) found.zones.push(zoneOf(name));
    else problem ??= answers[i].error.message;
  });
  const distinct = (values) => [...new Set(values)].filter((value) => value !== null);
  const view = {
    ...emptyView(),
    ...eachNumber((key) => typedNumber(key, fields.get(NUMBERS[key].name))),
    observers: distinct(found.from),
    zones: distinct(found.zones),
    smoke: distinct(found.smoke),
    [state?.pointed ? "cursor" : "target"]: found.to[0] ?? null,
    within: fields.get("within") ? zoneOf(fields.get("within")) : null,
    dead: fields.get("hidden") === "1",
    ranking: fields.get("commanding") === "1",
    show: fields.get("show") === "exposure" ? "exposure" : "terrain",
  };
  const at = (fields.get("at") ?? "").split(",").map(Number);
  const usable = at.length === 3 && at.every(Number.isFinite);
  return { view, at: usable ? at : null, foreign: state === null, problem };
}
