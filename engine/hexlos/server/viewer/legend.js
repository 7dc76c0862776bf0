// What the colours and marks mean.

import { FADED, LEVEL_RAMP, SEEN, SHADOW, css, styleOf, tinted } from "./colours.js";
import { byId, counted, html } from "./dom.js";
import { drawBlocker, drawGlyph, drawObserver, drawPoints, drawSmoke, drawWalls } from "./glyphs.js";
import { VIRIDIS } from "./viridis.js";

const OPEN_GROUND = LEVEL_RAMP[1];

export function showTerrainLegend(map) {
  const names = new Map();
  for (let id = 0; id < map.size; id++) {
    const style = styleOf(map, id);
    if (!style || names.has(style)) continue;
    const own = map.kinds[map.terrain[id]].split("+");
    names.set(style, style.names.find((name) => own.includes(name)) ?? style.names[0]);
  }
  const glyph = (name) => (context) => name && drawGlyph(context, name, 10, 10, 5);
  show(map, "Level", LEVEL_RAMP, map.extent(map.level), [
    key("in sight", tinted(OPEN_GROUND, SEEN)),
    key(
      "hidden",
      OPEN_GROUND.map((value, i) => value * SHADOW[i]),
    ),
    ...[...names].map(([style, name]) => key(name, tinted(OPEN_GROUND, style), glyph(style.glyph))),
    ...(map.crest.includes(1) ? [key("crest", OPEN_GROUND, glyph("crest"))] : []),
  ]);
}

export function showExposureLegend(map, exposure) {
  const [, most] = map.extent(exposure);
  const ticks = [0, Math.round(most / 4), most]; // the scale is a square root
  show(map, "Hexes that see each hex, without smoke or night", VIRIDIS, ticks, [
    key("hidden", tinted(VIRIDIS[VIRIDIS.length >> 1], FADED)),
  ]);
}

function show(map, title, ramp, ticks, keys) {
  const wall = (context) => drawWalls(context, [[[4, 14], [16, 6]]], 3); // prettier-ignore
  const points = (context) => drawPoints(context, 10, 10, 6.5, 1);
  byId("ramp-title").textContent = title;
  byId("ramp").style.background = `linear-gradient(to right, ${ramp.map(css)})`;
  byId("ramp-ticks").replaceChildren(...ticks.map((tick) => html("span", {}, counted(tick))));
  byId("keys").replaceChildren(
    ...keys,
    ...(map.walls.length ? [key("wall", OPEN_GROUND, wall)] : []),
    ...(map.hindrance ? [key("points of hindrance", OPEN_GROUND, points)] : []),
    key("observer", OPEN_GROUND, (context) => drawObserver(context, 10, 10, 6)),
    key("blocker", OPEN_GROUND, (context) => drawBlocker(context, 10, 10, 5)),
    key("smoke", OPEN_GROUND, (context) => drawSmoke(context, 10, 10, 7)),
  );
}

function key(name, rgb, draw) {
  const swatch = html("canvas", { width: 60, height: 60 });
  swatch.style.background = css(rgb);
  const context = swatch.getContext("2d");
  context.scale(3, 3);
  context.fillStyle = "#14201a80";
  draw?.(context);
  return html("li", {}, swatch, name);
}
