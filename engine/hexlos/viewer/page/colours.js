// A colour for each hex, as RGBA bytes by id. What matters differs in lightness, not only in hue,
// so that it reads with any kind of colour vision.

import { LANE_SPACING } from "./hexmap.js";
import { LEVEL_RAMP, VIRIDIS } from "./tables.js"; // made in Python

export const SEEN = { rgb: [255, 238, 140], share: 0.32 };
/** What is left of red, green and blue out of sight. Scaling them keeps the relief readable. */
export const SHADOW = [0.55, 0.6, 0.73];
/** Over the shadow, where the ground that is hidden is what was asked for. */
export const DEAD = { rgb: [112, 52, 150], share: 0.4 };
/** What was not asked about; on the heat map, where dark has another meaning, also what is hidden. */
export const FADED = { rgb: [196, 199, 208], share: 0.84 };

/** The rest of a hex's colour shows its level. */
export const terrainTint = (look) => ({ rgb: look.colour, share: 0.85 });

export function css(rgb) {
  return `rgb(${rgb[0]},${rgb[1]},${rgb[2]})`;
}

export function tinted(rgb, tint) {
  return rgb.map((value, i) => value + (tint.rgb[i] - value) * tint.share);
}

export function terrainColours(map) {
  const [least, most] = map.extent(map.level);
  const colours = rampColours(
    map,
    LEVEL_RAMP,
    (id) => (map.level[id] - least) / (most - least || 1),
  );
  const light = relief(map);
  for (let id = 0; id < map.size; id++) {
    const look = map.present[id] && map.terrains.of(id)[0];
    if (look) tint(colours, id, terrainTint(look));
    for (let i = 4 * id; i < 4 * id + 3; i++) colours[i] *= light[id];
  }
  return colours;
}

/** On a square-root scale, or a few peaks would leave the rest of the map dark. */
export function exposureColours(map, exposure) {
  const [, most] = map.extent(exposure);
  return rampColours(map, VIRIDIS, (id) => Math.sqrt(exposure[id] / (most || 1)));
}

/**
 * A copy that sets apart the hexes that are `seen` or, if `dead`, those that are not. What is
 * outside the `area` fades. On the heat map, the hexes that were asked for keep their colours.
 */
export function withViewshed(colours, { seen, area, dead }, terrain) {
  const shaded = colours.slice();
  for (let id = 0; id < colours.length / 4; id++) {
    const inSight = hasBit(seen, id);
    if ((area && !hasBit(area, id)) || (!terrain && inSight === dead)) tint(shaded, id, FADED);
    else if (!terrain) continue;
    else if (inSight) tint(shaded, id, SEEN);
    else {
      for (let i = 0; i < 3; i++) shaded[4 * id + i] *= SHADOW[i];
      if (dead) tint(shaded, id, DEAD);
    }
  }
  return shaded;
}

const hasBit = (bits, id) => Boolean((bits[id >> 3] >> (id & 7)) & 1);

function tint(colours, id, { rgb, share }) {
  for (let i = 0; i < 3; i++) colours[4 * id + i] += (rgb[i] - colours[4 * id + i]) * share;
}

function rampColours(map, ramp, shareOf) {
  const colours = new Uint8ClampedArray(4 * map.size);
  for (let id = 0; id < map.size; id++) {
    if (!map.present[id]) continue;
    const place = shareOf(id) * (ramp.length - 1);
    const stop = Math.min(Math.floor(place), ramp.length - 2);
    for (let i = 0; i < 3; i++) {
      colours[4 * id + i] = ramp[stop][i] + (ramp[stop + 1][i] - ramp[stop][i]) * (place - stop);
    }
    colours[4 * id + 3] = 255;
  }
  return colours;
}

/** Brightness by id, under a light from the top left, scaled to the map's own steepness. */
function relief(map) {
  const facing = new Float32Array(map.size);
  let squares = 0;
  for (let lane = 0; lane < map.lanes; lane++) {
    const beside = map.shift(lane) > map.shift(lane + 1) ? 0 : -1;
    for (let step = 0; step < map.laneLength; step++) {
      const id = map.idInLane(lane, step);
      if (id === null) continue;
      const level = (lanes, steps) => map.level[map.idInLane(lane + lanes, step + steps) ?? id];
      const across =
        level(1, beside) + level(1, beside + 1) - level(-1, beside) - level(-1, beside + 1);
      facing[id] = across / (4 * LANE_SPACING) + (level(0, 1) - level(0, -1)) / 2;
      squares += facing[id] ** 2;
    }
  }
  const typical = Math.max(Math.sqrt(squares / map.size), 0.7);
  return facing.map((slope) => 0.96 + (slope > 0 ? 0.13 : 0.3) * Math.tanh(slope / (2 * typical)));
}
