// The panel's fields, kept the same as the view.

import { byId, html } from "./dom.js";
import { NUMBERS, typedNumber } from "./view.js";

/** After this pause in typing, a field is corrected to the number that applies. */
const TYPING_MS = 900;

const inputFor = (key) => byId(NUMBERS[key].name.replace("_", "-"));

export function listenToSettings(viewer) {
  for (const [key, { least, most, wraps }] of Object.entries(NUMBERS)) {
    const input = Object.assign(inputFor(key), wraps ? {} : { min: least, max: most });
    const correct = () => (input.value = viewer.view[key] ?? "");
    let typing = null;
    input.oninput = () => {
      viewer.change({ [key]: typedNumber(key, input.value) });
      clearTimeout(typing);
      if (!shows(input, viewer.view[key])) typing = setTimeout(correct, TYPING_MS);
    };
    input.onchange = input.onblur = correct;
  }
  byId("shows").onchange = ({ target }) => viewer.change({ show: target.value });
  byId("dead").onchange = ({ target }) => viewer.change({ dead: target.checked });
  byId("within").onchange = ({ target }) => viewer.change({ within: target.value || null });
  byId("from-zone").onchange = ({ target }) => viewer.lookFromZone(target.value || null);
  byId("ranking").ontoggle = ({ target }) =>
    target.open === viewer.view.ranking || viewer.change({ ranking: target.open });
}

const shows = (input, number) => input.value === String(number ?? "") && !input.validity.badInput;

/** Offers what this map and its rules have. */
export function offerSettings(map, rules) {
  byId("smoke-row").hidden = !rules.hindrance_limit;
  byId("zone-rows").hidden = !map.zones.size;
  byId("area-title").textContent = map.zones.size ? "Dead ground and zones" : "Dead ground";
  for (const select of [byId("from-zone"), byId("within")]) {
    const options = [...map.zones.keys()].map((name) => html("option", { value: name }, name));
    select.replaceChildren(select.options[0], ...options);
  }
  for (const [key, { usual }] of Object.entries(NUMBERS))
    if (usual !== undefined) inputFor(key).placeholder = usual;
}

export function showSettings(view) {
  document.querySelector(`[name=show][value=${view.show}]`).checked = true;
  byId("dead").checked = view.dead;
  byId("within").value = view.within ?? "";
  byId("from-zone").value = view.zones[0] ?? "";
  byId("ranking").open = view.ranking;
  for (const key in NUMBERS) {
    const input = inputFor(key);
    const beingTyped = input === document.activeElement && typedNumber(key, input.value) === view[key];
    if (!beingTyped) input.value = view[key] ?? "";
  }
  // A closed fold still tells what applies.
  const { fromHeight, toHeight, range, facing, dead, within, zones } = view;
  const tell = (id, ...facts) => (byId(id).textContent = facts.filter(Boolean).join(", "));
  tell(
    "units-set",
    (fromHeight || toHeight) && `${fromHeight ?? 0} to ${toHeight ?? 0}`,
    range && `range ${range}`,
    facing !== null && `${facing}°`,
    !byId("smoke-row").hidden && view.smokePoints && `smoke ${view.smokePoints} pt`,
  );
  tell("area-set", dead && "on", zones.length && `from ${zones.join(" and ")}`, within && `in ${within}`);
}
