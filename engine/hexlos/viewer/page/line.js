// The line's verdict and working, as `hexlos explain` gives them.

import { byId, html, slopeText } from "./dom.js";
import { profileShapes } from "./profile.js";

const ROWS_ABOVE_BLOCKER = 4;

/** What an end's height is made of, where it is more than its level. */
function endHeight(map, rules, label, height, unit) {
  const id = map.idOf(label);
  const extras = [map.crest[id] && "crest 1", rules.eye && `eye ${rules.eye}`, unit && `unit ${unit}`];
  const parts = [`level ${map.level[id]}`, ...extras.filter(Boolean)];
  return parts.length > 1 && `${label} is at ${height} (${parts.join(" + ")}).`;
}

function overall(map, { rules, chart_limits: chart }, sight) {
  const rise = sight.higher_height - sight.lower_height;
  const degrees = sight.overall_degrees === null ? "" : ` (${sight.overall_degrees.toFixed(1)}°)`;
  const slope = sight.by_slopes ? `, overall slope ${slopeText(sight.overall_slope)}${degrees}` : "";
  const offChart = sight.by_slopes && chart && (rise > chart[0] || sight.range > chart[1]);
  const sentences = [
    sight.close_range
      ? `Range ${sight.range} is close range, so slopes play no part.`
      : `From the lower end, ${sight.lower}: ${sight.by_slopes ? "rise" : "climb"} ${rise} over range ${sight.range}${slope}.`,
    offChart && `The chart stops at rise ${chart[0]} and run ${chart[1]}.`,
    rise === 0 && sight.by_slopes && "The ends are level, so the line must be clear from both.",
    endHeight(map, rules, sight.lower, sight.lower_height, sight.lower_unit_height),
    endHeight(map, rules, sight.higher, sight.higher_height, sight.higher_unit_height),
  ];
  return sentences.filter(Boolean).join(" ");
}

/** Of a hex's names, those that stand up. */
function obstacleName(map, id) {
  const tall = map.terrains.of(id).filter((look) => look.tall);
  return tall.map((look) => look.name).join(" and ") || map.kinds[map.terrain[id]] || "obstacle";
}

function causes(map, hex) {
  const { id, points } = hex;
  const notes = [
    map.obstacle[id] && `${obstacleName(map, id)} +${map.obstacle[id]}`,
    map.crest[id] && "crest +1",
    points && `${points} pt${hex.counted ? "" : " not counted"}`,
    hex.beside && `hexside with ${hex.beside}`,
    hex.fault,
  ];
  return notes.filter(Boolean).join(", ");
}

export function showLine(map, info, line) {
  byId("judgement").hidden = byId("line").hidden = !line;
  if (!line) return;
  const { sight } = line;
  const [word] = sight.verdict.match(/^\w+/); // Clear or Blocked, shown in bold
  for (const id of ["judgement", "line"]) byId(id).classList.toggle("blocked", !sight.clear);
  byId("line-ends").textContent = `${map.label(line.from)} to ${map.label(line.to)}`;
  byId("verdict").textContent = word;
  byId("why").textContent = sight.verdict.slice(word.length);
  // A page with no server has only the answer to a peak-to-peak line.
  byId("line").hidden = !sight.lower;
  if (!sight.lower) return;
  byId("profile").replaceChildren(...profileShapes(map, line));
  byId("overall").textContent = overall(map, info, sight);
  byId("slope-heading").textContent = sight.by_slopes ? "Slope" : "";

  const row = (blocks, { run, top }, name, slope, note) => {
    const cells = [name, run, top, top - sight.lower_height, slope, note];
    const className = blocks ? "blocker" : "";
    return html("tr", { className }, ...cells.map((cell) => html("td", {}, cell)));
  };
  const hexRow = (hex) => {
    const blocks = hex.label === sight.blocker && !sight.wall;
    return row(blocks, hex, hex.label, sight.by_slopes ? slopeText(hex.slope) : "", causes(map, hex));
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
  const rowHeight = box.querySelector("thead").offsetHeight;
  box.scrollTop = (box.querySelector(".blocker")?.offsetTop ?? 0) - ROWS_ABOVE_BLOCKER * rowHeight;
}
