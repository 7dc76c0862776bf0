// The line from the side, with the observer on the left.

import { svg } from "./dom.js";

const [LEFT, RIGHT, TOP, BOTTOM] = [30, 316, 10, 122];

export function profileShapes(map, { sight, from, to, smoke, clouds }) {
  const fromLower = map.label(from) === sight.lower;
  const heights = [sight.lower_height, sight.higher_height];
  const [start, end] = fromLower ? heights : heights.reverse();
  const endHex = (id, place) => ({
    id,
    place,
    label: map.label(id),
    level: map.level[id],
    top: map.level[id] + map.crest[id],
  });
  const hexes = [
    endHex(from, 0),
    ...sight.line.map((hex) => ({ ...hex, place: fromLower ? hex.run : sight.range - hex.run })),
    endHex(to, sight.range),
  ];

  const least = Math.min(...hexes.map((hex) => hex.level));
  const between = hexes.slice(1, -1);
  const groundOf = (hex) => map.level[hex.id] + map.crest[hex.id];
  const isSoft = (hex) => map.hindrance?.[hex.id] > 0;
  const solidTop = (hex) => (isSoft(hex) ? groundOf(hex) : hex.top);
  const smoky = between.filter((hex) => clouds.has(hex.id));
  const smokeTop = (hex) => groundOf(hex) + clouds.get(hex.id)[0];
  const tops = [...hexes, ...sight.walls].map((thing) => thing.top);
  const most = Math.max(sight.higher_height, least + 1, ...tops, ...smoky.map(smokeTop));
  const floor = least - (most - least) / 8;
  const width = (RIGHT - LEFT) / (sight.range + 1);
  const x = (place) => LEFT + (place + 0.5) * width;
  const y = (height) => BOTTOM - ((height - floor) / (most - floor)) * (BOTTOM - TOP);
  const bars = (kind, some, high) => {
    const bar = (hex) =>
      `M${x(hex.place - 0.35)} ${BOTTOM}V${y(high(hex))}h${0.7 * width}V${BOTTOM}z`;
    return svg("path", { class: kind, d: some.map(bar).join("") });
  };
  const text = (words, x, y, anchor) => svg("text", { x, y, "text-anchor": anchor }, words);
  const post = (kind, place, foot, top) =>
    svg("line", { class: kind, x1: x(place), x2: x(place), y1: y(foot), y2: y(top) });
  const placeOf = (label) => hexes.find((hex) => hex.label === label).place;
  const wallPost = ({ near, far, top, height }) => {
    const kind = near === sight.wall?.near && far === sight.wall.far ? "wall blocks" : "wall";
    return post(kind, (placeOf(near) + placeOf(far)) / 2, top - height, top);
  };
  const units = [sight.lower_unit_height, sight.higher_unit_height];
  const [startUnit, endUnit] = fromLower ? units : units.reverse();
  // The rule tests each hex at its centre, so the ground joins centres; holes leave gaps in it.
  const levels = new Array(sight.range + 1).fill(floor);
  for (const hex of hexes) levels[hex.place] = Math.max(levels[hex.place], hex.level);
  const skyline = levels.map((level, place) => `L${x(place)} ${y(level)}`).join("");
  const ground = `M${LEFT} ${BOTTOM}V${y(levels[0])}${skyline}H${RIGHT}V${BOTTOM}z`;

  return [
    ...[least, most].flatMap((height) => [
      svg("line", { class: "rule", x1: LEFT, x2: RIGHT, y1: y(height), y2: y(height) }),
      text(height, LEFT - 4, y(height) + 3, "end"),
    ]),
    bars(
      "smoke",
      between.filter((hex) => smoke.includes(hex.id)),
      () => most,
    ),
    bars("smoke", smoky, smokeTop),
    bars("soft", between.filter(isSoft), (hex) => hex.top),
    bars(
      "cover",
      hexes.filter((hex) => solidTop(hex) > hex.level),
      solidTop,
    ),
    svg("path", { class: "level", d: ground }),
    bars(
      "blocker",
      between.filter((hex) => hex.label === sight.blocker && !sight.wall),
      (hex) => hex.top,
    ),
    ...sight.walls.map(wallPost),
    post("unit", 0, start - startUnit, start),
    post("unit", sight.range, end - endUnit, end),
    svg("line", { class: "sight", x1: x(0), y1: y(start), x2: x(sight.range), y2: y(end) }),
    svg("circle", { class: "end", cx: x(0), cy: y(start), r: 4 }),
    svg("circle", { class: "end", cx: x(sight.range), cy: y(end), r: 4 }),
    text(map.label(from), LEFT, BOTTOM + 13, "start"),
    text(map.label(to), RIGHT, BOTTOM + 13, "end"),
  ];
}
