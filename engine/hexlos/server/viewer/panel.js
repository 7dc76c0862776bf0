// The words and numbers around the map.

import { byId, counted, html, rounded } from "./dom.js";
import { profileShapes } from "./profile.js";
import { NUMBERS, inputFor } from "./view.js";

const length = (metres) =>
  metres >= 1000 ? `${rounded(metres / 1000)} km` : `${rounded(metres)} m`;

export function showFile(info, map) {
  const { name, sightline, max_range: range, eye, hindrance_limit: limit } = info.rules;
  const facts = [
    `${counted(info.hexes)} hexes`,
    `${length(map.hexSize)} a hex`,
    `${length(map.levelHeight)} a level`,
    `${name} rules`,
    sightline === "peak" && "peak to peak",
    eye && `eye ${eye}`,
    range && `max range ${range}`,
    limit && `hindrance limit ${limit}`,
  ];
  byId("smoke-row").hidden = !limit;
  document.title = `${info.file} · hexlos`;
  byId("file").textContent = info.file;
  byId("facts").textContent = facts.filter(Boolean).join(" · ");
  byId("find-label").placeholder = `Hex, such as ${map.label(map.present.lastIndexOf(1))}`;
}

export function showProblem(message) {
  Object.assign(byId("problem"), { textContent: message ?? "", hidden: !message });
}

export function showSettings(view) {
  document.querySelector(`[name=show][value=${view.show}]`).checked = true;
  for (const key in NUMBERS)
    if (document.activeElement !== inputFor(key)) inputFor(key).value = view[key] ?? "";
}

export function showScale(map, camera) {
  const most = (100 * map.hexSize) / camera.pitch;
  const power = 10 ** Math.floor(Math.log10(most));
  const metres = power * ([5, 2].find((step) => step * power <= most) ?? 1);
  byId("scale-bar").style.width = `${(100 * metres) / most}px`;
  byId("scale-text").textContent = length(metres);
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
    exposure && `seen from ${counted(exposure[id])}`,
  ];
  byId("here").textContent = facts.filter(Boolean).join(" · ");
}

/** `count` is null without observers. */
export function showSeen(count, hexes) {
  byId("seen").textContent =
    count === null
      ? "Click a hex to see what it sees, then point at another for the line."
      : `${counted(count)} of ${counted(hexes)} hexes in sight (${((100 * count) / hexes).toFixed(1)}%)`;
}

/** A button for each observer and each smoke, which removes it with the tool that placed it. */
export function showChips(map, view, useTool) {
  const chip = (id, tool, className, prefix) => {
    const name = prefix + map.label(id);
    const onclick = () => useTool(tool, id);
    return html("button", { className, onclick, ariaLabel: `Remove ${name}` }, `${name} ×`);
  };
  byId("chips").replaceChildren(
    ...view.observers.map((id) => chip(id, "add", "observer", "")),
    ...(view.target === null ? [] : [chip(view.target, "target", "", "target ")]),
    ...view.smoke.map((id) => chip(id, "smoke", "", "smoke ")),
  );
}

function overall(sight) {
  const rise = sight.higher_height - sight.lower_height;
  const units = [sight.lower_unit_height, sight.higher_unit_height];
  const heights = units.some(Boolean)
    ? ` Unit heights: ${units[0]} at ${sight.lower}, ${units[1]} at ${sight.higher}.`
    : "";
  if (sight.close_range)
    return `Range ${sight.range} is close range, so slopes play no part.${heights}`;
  const slope = sight.by_slopes
    ? `, overall slope ${rounded(sight.overall_slope)} (${sight.overall_degrees.toFixed(1)}°)`
    : "";
  const climb = `rise ${rise} over range ${sight.range}`;
  return `From the lower end, ${sight.lower}: ${climb}${slope}.${heights}`;
}

export function showLine(map, line) {
  byId("line").hidden = !line;
  if (!line) return;
  const { sight } = line;
  const [word] = sight.verdict.match(/^\w+/); // Clear or Blocked, shown in bold
  byId("line").classList.toggle("blocked", !sight.clear);
  byId("line-ends").textContent = `${map.label(line.from)} to ${map.label(line.to)}`;
  byId("verdict").textContent = word;
  byId("why").textContent = sight.verdict.slice(word.length);
  byId("profile").replaceChildren(...profileShapes(map, line));
  byId("overall").textContent = overall(sight);
  byId("slope-heading").textContent = sight.by_slopes ? "Slope" : "";

  const row = (blocks, { run, top }, name, slope, note) => {
    const cells = [name, run, top, top - sight.lower_height, slope, note];
    const className = blocks ? "blocker" : "";
    return html("tr", { className }, ...cells.map((cell) => html("td", {}, cell)));
  };
  const hexRow = (hex) => {
    const points = hex.points && `${hex.points} pt${hex.counted ? "" : " not counted"}`;
    const note = [points, hex.fault].filter(Boolean).join(", ") || (hex.beside ? "hexside" : "");
    const blocks = hex.label === sight.blocker && !sight.wall;
    return row(blocks, hex, hex.label, sight.by_slopes ? rounded(hex.slope) : "", note);
  };
  const wallRow = (wall) => {
    const note = `to ${wall.far}${wall.own ? ", an end's" : wall.blocks ? ", too high" : ""}`;
    const blocks = wall.near === sight.wall?.near && wall.far === sight.wall.far;
    return row(blocks, wall, "wall", "", note);
  };
  const wallsAfter = (label) => sight.walls.filter((wall) => wall.near === label).map(wallRow);
  const rows = [
    ...wallsAfter(sight.lower),
    ...sight.line.flatMap((hex) => [hexRow(hex), ...wallsAfter(hex.label)]),
  ];
  byId("steps").replaceChildren(...rows);
  const box = Object.assign(byId("steps-box"), { hidden: !rows.length });
  box.scrollTop = (box.querySelector(".blocker")?.offsetTop ?? 0) - box.clientHeight / 2;
}
