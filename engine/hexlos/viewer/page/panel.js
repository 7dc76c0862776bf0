// The words and numbers around the map.

import { byId, counted, html, rounded } from "./dom.js";
import { hasReach } from "./requests.js";
import { hasMarks } from "./view.js";

/** A multiple of a length such as "330ft" or "100.584m", as a number and a unit of that kind. */
function measured(length, times = 1) {
  const [small, large, ratio] = length.endsWith("ft") ? ["ft", "mi", 5280] : ["m", "km", 1000];
  const amount = parseFloat(length) * times;
  return amount >= ratio ? [amount / ratio, large] : [amount, small];
}

const written = ([amount, unit]) => `${rounded(amount)} ${unit}`;

export function showFile(info, map, drawing) {
  const { name, sightline, max_range: range, eye, hindrance_limit: limit } = info.rules;
  const facts = [
    `${counted(info.hexes)} hexes`,
    `${written(measured(map.hexSize))} a hex`,
    map.contours.length ? "uneven contours" : `${written(measured(drawing.level_height))} a level`,
    `${name} rules`,
    sightline === "peak" && "peak to peak",
    eye && `eye ${eye}`,
    range && `max range ${range}`,
    limit && `hindrance limit ${limit}`,
  ];
  document.title = `${info.file} · hexlos`;
  byId("file").textContent = info.file;
  byId("facts").textContent = facts.filter(Boolean).join(" · ");
  byId("find-label").placeholder = `Hex, such as ${map.label(map.present.lastIndexOf(1))}`;
}

export function showStatus(problem, waiting) {
  // A screen reader would repeat an alert that is written again.
  if (byId("problem").textContent !== (problem ?? "")) byId("problem").textContent = problem ?? "";
  byId("problem").hidden = !problem;
  byId("waiting").hidden = Boolean(problem) || !waiting;
}

export function showScale(map, camera) {
  const [most, unit] = measured(map.hexSize, 100 / camera.pitch);
  const power = 10 ** Math.floor(Math.log10(most));
  const amount = power * ([5, 2].find((step) => step * power <= most) ?? 1);
  byId("scale-bar").style.width = `${(100 * amount) / most}px`;
  byId("scale-text").textContent = written([amount, unit]);
}

export function showHex(map, id, exposure) {
  byId("here").hidden = id === null;
  if (id === null) return;
  const facts = [
    map.label(id),
    `level ${map.level[id]}`,
    map.kinds[map.terrain[id]],
    map.obstacle[id] && `obstacle ${map.obstacle[id]}`,
    map.crest[id] && "crest",
    map.hindrance?.[id] && `hindrance ${map.hindrance[id]}`,
    ...map.walls
      .filter(([a, b]) => a === id || b === id)
      .map(([a, b, levels]) => `wall ${levels} to ${map.label(a === id ? b : a)}`),
    ...[...map.zones].filter(([, ids]) => ids.includes(id)).map(([name]) => `@${name}`),
    exposure && `seen from ${counted(exposure[id])}`,
  ];
  byId("here").textContent = facts.filter(Boolean).join(" · ");
}

export function showSeen({ answer, asked, busy, problem }, hexes, wantsDead) {
  let words = problem ? "No answer." : busy ? "Working it out…" : "";
  if (answer) {
    const all = answer.area ?? hexes;
    const zone = asked.within ? ` of ${asked.within.slice(1)}` : "";
    const limited = hasReach(asked) ? " in reach" : "";
    const dead = wantsDead && asked.hidden;
    const count = asked.hidden && !dead ? all - answer.count : answer.count;
    const share = `${counted(count)} of ${counted(all)} hexes${zone}${limited}`;
    const percent = ((100 * count) / (all || 1)).toFixed(1);
    words = `${share} ${dead ? "are dead ground" : limited ? "are seen" : "in sight"} (${percent}%)`;
  }
  if (byId("seen").textContent !== words) byId("seen").textContent = words;
  byId("hint").hidden = Boolean(words);
}

/** Each button keeps its place, so that the second click of a pair cannot land on the other. */
export function showClear(view, canRestore) {
  const marked = hasMarks(view);
  Object.assign(byId("clear"), { hidden: !marked && !canRestore, disabled: !marked });
  byId("restore").hidden = !canRestore;
}

/** On a small screen the panel scrolls, and the line's working may be out of sight. */
export function revealLine() {
  const [line, panel] = [byId("line"), document.querySelector("aside")];
  const above = byId("judgement").offsetHeight; // it sticks to the top
  const [box, room] = [line, panel].map((element) => element.getBoundingClientRect());
  if (!line.hidden && (box.top < room.top + above || box.top > room.bottom - above))
    panel.scrollTop += box.top - room.top - above;
}

/** Replaces a row of buttons. The focus stays at its place among them, or else goes to the map. */
function replaceButtons(box, children) {
  const place = [...box.querySelectorAll("button")].indexOf(document.activeElement);
  box.replaceChildren(...children);
  const buttons = box.querySelectorAll("button");
  if (place >= 0) (buttons[Math.min(place, buttons.length - 1)] ?? byId("map")).focus();
}

/** A button for each mark, which removes it. */
export function showChips(map, view, change) {
  const chip = (name, className, changes) => {
    const onclick = () => change(changes());
    return html("button", { className, onclick, ariaLabel: `Remove ${name}` }, `${name} ×`);
  };
  const chips = (key, className, nameOf) =>
    view[key].map((mark) =>
      chip(nameOf(mark), className, () => ({ [key]: view[key].filter((other) => other !== mark) })),
    );
  const unpin = () => ({ target: null, cursor: null });
  replaceButtons(byId("chips"), [
    ...chips("zones", "observer", (name) => `@${name}`),
    ...chips("observers", "observer", (id) => map.label(id)),
    ...(view.target === null ? [] : [chip(`target ${map.label(view.target)}`, "", unpin)]),
    ...chips("smoke", "", (id) => `smoke ${map.label(id)}`),
  ]);
}

export function showCommanding(map, ids, counts, zone, choose) {
  const item = (id, place) => {
    const parts = [
      html("span", { className: "rank" }, place + 1),
      html("span", {}, map.label(id)),
      html("span", { className: "quiet" }, counted(counts[place])),
    ];
    return html("li", {}, html("button", { onclick: () => choose(id) }, ...parts));
  };
  replaceButtons(byId("commanding"), ids.map(item));
  const area = zone ? ` of ${zone.slice(1)}` : "";
  byId("ranked-by").textContent = `How many hexes${area} each sees, with no smoke, range or facing.`;
}
