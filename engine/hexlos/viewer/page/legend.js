// What the colours and marks mean.

import { DEAD, FADED, SEEN, SHADOW, css, terrainTint, tinted } from "./colours.js";
import { byId, counted, html } from "./dom.js";
import {
  CREST,
  drawBlocker,
  drawObserver,
  drawPoints,
  drawSmoke,
  drawSymbol,
  drawWalls,
} from "./glyphs.js";
import { LEVEL_RAMP, VIRIDIS } from "./tables.js";

const OPEN_GROUND = LEVEL_RAMP[1];
const MOST_TERRAINS = 200;
const MOST_CONTOURS = 24;

let shown = [];

/** `exposure` is null where the colours show terrain, and `viewshed` where there is none. */
export function showLegend(map, exposure, viewshed) {
  const [dead, unasked] = [Boolean(viewshed?.dead), viewshed?.unasked];
  const wanted = [map, exposure, dead, unasked];
  if (wanted.every((part, i) => part === shown[i])) return;
  shown = wanted;
  if (exposure) showExposure(map, exposure, dead);
  else showTerrain(map, dead, unasked);
  byId("contours").textContent = exposure ? "" : contourWords(map);
}

/** Level 1 starts at the first contour. Of many, those on the map are named. */
function contourWords(map) {
  const [least, most] = map.extent(map.level);
  const starts = map.contours.map((height, i) => `${i + 1} from ${height}`);
  const shown = starts.length > MOST_CONTOURS ? starts.slice(Math.max(least - 1, 0), most) : starts;
  const step = Math.ceil(shown.length / MOST_CONTOURS);
  return shown.length ? `Level ${shown.filter((_, i) => i % step === 0).join(", ")}` : "";
}

function showTerrain(map, dead, unasked) {
  const symbol = (look) => (context) => drawSymbol(context, look, 10, 10, 5.5);
  const { all } = map.terrains;
  const shadow = OPEN_GROUND.map((value, i) => value * SHADOW[i]);
  show(map, "Level", LEVEL_RAMP, map.extent(map.level), [
    key("in sight", tinted(OPEN_GROUND, SEEN)),
    dead ? key("dead ground", tinted(shadow, DEAD)) : key("hidden", shadow),
    unasked && key(unasked, tinted(OPEN_GROUND, FADED)),
    ...all
      .slice(0, MOST_TERRAINS)
      .map((look) => key(look.name, tinted(OPEN_GROUND, terrainTint(look)), symbol(look))),
    all.length > MOST_TERRAINS && html("li", {}, `and ${counted(all.length - MOST_TERRAINS)} more`),
    map.crest.includes(1) && key("crest", OPEN_GROUND, symbol(CREST)),
  ]);
}

function showExposure(map, exposure, dead) {
  const [, most] = map.extent(exposure);
  const ticks = [0, Math.round(most / 4), most]; // the scale is a square root
  show(map, "Hexes that see each hex, without smoke or night", VIRIDIS, ticks, [
    key(dead ? "not dead ground" : "hidden", tinted(VIRIDIS[VIRIDIS.length >> 1], FADED)),
  ]);
}

function show(map, title, ramp, ticks, keys) {
  const wall = (context) => drawWalls(context, [[[4, 14], [16, 6]]], 3);
  const points = (context) => drawPoints(context, 10, 10, 6.5, 1);
  byId("ramp-title").textContent = title;
  byId("ramp").style.background = `linear-gradient(to right, ${ramp.map(css)})`;
  byId("ramp-ticks").replaceChildren(...ticks.map((tick) => html("span", {}, counted(tick))));
  byId("keys").replaceChildren(
    ...keys.filter(Boolean),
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
  draw?.(context);
  return html("li", {}, swatch, name);
}
