// The map's own settings: its grid, its scale, its rules, and the traits of a terrain.

import { byId, html } from "../viewer/dom.js";
import { numberIn, terrainName } from "./panel.js";

/** Each field has the name of its setting, and `data-sets` names the action that takes it. */
const fields = () => document.querySelectorAll("[data-sets]");

function valueOf(field) {
  if (field.type === "checkbox") return field.checked;
  if (field.type === "number") return field.value || field.required ? numberIn(field) : null;
  if (!field.value.trim()) throw new Error(`type ${field.ariaLabel.toLowerCase()}`);
  return field.value.trim();
}

/** For each action: what it sends, once a field has changed. */
const VALUES = {
  options: (field) => ({ [field.name]: valueOf(field) }),
  rules: (field) => ({ [field.name]: valueOf(field) }),
  resize: () => {
    const [columns, rows, first] = ["columns", "rows", "first"].map((id) => numberIn(byId(id)));
    return { size: `${columns}x${rows}`, first_col: first, first_row: first };
  },
};

export function listenToSetup(draft) {
  /** A field that is being typed in is left alone, until it is sent. */
  const onEntry = (field, send) => {
    field.oninput = () => (field.dataset.typing = "true");
    field.onblur = () => delete field.dataset.typing;
    field.onchange = async () => {
      delete field.dataset.typing;
      try {
        await send();
      } catch (error) {
        draft.refuse(error.message);
      }
      if (draft.refusal) byId("refusal").scrollIntoView({ block: "nearest" });
    };
  };
  for (const field of fields()) {
    const action = field.dataset.sets;
    onEntry(field, () => draft.ask(action, { values: VALUES[action](field) }));
  }
  for (const field of [byId("terrain-height"), byId("terrain-points")]) {
    onEntry(field, () => {
      const [height, hindrance] = ["terrain-height", "terrain-points"].map((id) => numberIn(byId(id)));
      // A height alone would take the name's points away.
      const traits = hindrance || field.id === "terrain-points" ? { height, hindrance } : { height };
      return draft.ask("options", { values: { terrain: { [terrainName()]: traits } } });
    });
  }
  onEntry(byId("rule-file"), async () => {
    const chosen = [...byId("rule-file").files];
    const files = await Promise.all(chosen.map(async (file) => [file.name, await inBase64(file)]));
    byId("rule-file").value = ""; // so that the same file can be chosen again
    if (files.length) await draft.ask("rule_file", { files: Object.fromEntries(files) });
  });
}

function inBase64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(new Error(`${file.name} cannot be read`));
    reader.readAsDataURL(file);
  });
}

export function showSetup({ state, busy }) {
  if (busy) return; // the fields hold what has just been asked for
  const { settings, rule_sets: sets, brush } = state;
  const names = [...new Set([...sets, settings.name])];
  if (String([...byId("rule-set").options].map((option) => option.value)) !== String(names))
    byId("rule-set").replaceChildren(...names.map((value) => html("option", { value }, value)));
  byId("new-size").hidden = !state.is_new;
  byId("setup-set").textContent = `${settings.layout}, ${settings.name}`;
  const show = (field, value) => {
    if (field.type === "checkbox") field.checked = value;
    else if (!field.dataset.typing) field.value = value ?? "";
  };
  for (const field of fields()) show(field, settings[field.name]);
  const [, height, points] = brush.traits[0] ?? [];
  show(byId("terrain-height"), height);
  show(byId("terrain-points"), points);
}
