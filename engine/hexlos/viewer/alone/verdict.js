// The reader's sight, with the words and angles that the server would add. The sentences are those
// of rules/sight.py, and a test holds them to it.

import { counted, slopeText } from "../page/dom.js";
import { testNumbers } from "./working.js";

const MOST_LISTED = 8;
const FAULTS = new Map([
  ["slope", "too steep"],
  ["overtop", "above both ends"],
  ["close-range", "in the way"],
  ["hindrance", "reaches the limit"],
  ["overlay", "smoke or a unit"],
]);

/** `line` is its two ends and their unit heights. `night` is a range, or nothing. */
export function explained(view, line, night, { info, facts, drawing }) {
  const maxRange = Math.min(night ?? Infinity, info.rules.max_range ?? Infinity);
  const rule = { ...info.rules, ...drawing.rule, maxRange };
  const sight = view.storedOnly ? withoutWorking(view, line) : view.explain(...line);
  if (sight.range > maxRange)
    Object.assign(sight, { clear: false, reason: "out-of-range", blocker: null, wall: null });
  if (view.storedOnly && sight.reason !== "out-of-range") {
    const word = sight.clear ? "Clear" : "Blocked";
    return { ...sight, verdict: `${word}: this page has no working for peak-to-peak lines.` };
  }
  if (!view.storedOnly) addSlopes(sight, rule, facts.level_height / facts.hex_size);
  for (const hex of sight.line)
    hex.fault = hex.blocks ? (FAULTS.get(hex.blocks) ?? `in the way by ${hex.blocks}`) : "";
  return { ...sight, verdict: judgement(sight, rule) + holesCrossed(sight) };
}

function withoutWorking(view, [from, to, ...heights]) {
  const clear = view.seesAtHeights(from, to, ...heights);
  return { clear, range: view.distance(from, to), line: [], walls: [], holes: [] };
}

function addSlopes(sight, rule, gradient) {
  sight.close_range = sight.range <= rule.close_range;
  sight.by_slopes = rule.slopes !== null && !sight.close_range;
  sight.overall_degrees = null;
  if (Array.isArray(rule.slopes)) {
    // The reader has only their order.
    const printed = (top, run) => {
      const row = top > sight.lower_height && run ? upTo(rule.slopes, top - sight.lower_height) : [0];
      return upTo(row, run || 1);
    };
    sight.overall_slope = printed(sight.higher_height, sight.range);
    for (const hex of sight.line) hex.slope = printed(hex.top, hex.run);
  }
  if (rule.slopes === null || rule.slopes === "exact")
    sight.overall_degrees = (Math.atan(sight.overall_slope * gradient) * 180) / Math.PI;
  else if (rule.in_thirds) sight.overall_degrees = sight.overall_slope / 3;
}

/** Counting from 1. The last item serves for all beyond. */
const upTo = (items, place) => items[Math.min(place, items.length) - 1];

function holesCrossed({ clear, holes }) {
  if (!clear || !holes.length) return "";
  const count = holes.length === 1 ? "1 hole" : `${counted(holes.length)} holes`;
  const more = holes.length > MOST_LISTED ? ` and ${counted(holes.length - MOST_LISTED)} more` : "";
  return ` It crosses ${count} in the map, where nothing blocks: ${holes.slice(0, MOST_LISTED).join(", ")}${more}.`;
}

function judgement(sight, rule) {
  const { reason, wall } = sight;
  if (reason === "out-of-range") return `Blocked: range ${sight.range} is beyond the maximum, ${rule.maxRange}.`;
  if (sight.clear && sight.hindrance)
    return `Clear: nothing solid blocks, and the hindrance, ${points(sight, rule)}, is under the limit of ${rule.hindrance_limit}.`;
  if (sight.clear) return `Clear: ${whyClear(sight, rule)}.`;
  if (wall) return `Blocked by the wall between ${wall.near} and ${wall.far}: ${whyWallBlocks(wall, sight, rule)}.`;
  const hex = sight.line.find(({ label }) => label === sight.blocker);
  return `Blocked by ${hex.label}: ${whyHexBlocks(hex, sight, rule)}.`;
}

function points(sight) {
  const parts = sight.line.filter((hex) => hex.counted).map((hex) => `${hex.points} in ${hex.label}`);
  return `${sight.hindrance} (${parts.join(" + ")})`;
}

function whyWallBlocks(wall, sight, rule) {
  if (wall.blocks === "close-range") return "at close range any wall blocks";
  if (wall.blocks !== "slope") return whyTopBlocks(wall.blocks, wall, sight, rule);
  return `its top, ${wall.top}, at run ${wall.run}, is steeper than the overall slope, ${slopeText(sight.overall_slope)}`;
}

function whyHexBlocks(hex, sight, rule) {
  switch (sight.reason) {
    case "slope":
      return `its slope, ${slopeText(hex.slope)}, is greater than the overall slope, ${slopeText(sight.overall_slope)}`;
    case "close-range":
      return hex.top === hex.level
        ? "it is above the lower end, and not part of the higher end's hill"
        : "at close range any obstacle or crest blocks";
    case "hindrance":
      return `the hindrance, ${points(sight, rule)}, reaches the limit of ${rule.hindrance_limit}`;
    case "overlay":
      return "something put there, such as smoke or a unit, hides the line";
  }
  const passed = sight.reason === "overtop" && sight.by_slopes ? "the slopes pass, but " : "";
  return passed + whyTopBlocks(sight.reason, hex, sight, rule);
}

/** For overtop, or a test. */
function whyTopBlocks(reason, { top, run }, sight, rule) {
  if (reason === "overtop") return `its top, ${top}, is above the higher end, ${sight.higher_height}`;
  const test = rule.tests.find(({ name }) => name === reason);
  const [rise, climb] = [top, sight.higher_height].map((height) => height - sight.lower_height);
  const numbers = testNumbers(test, rule.tables, [rise, climb, run, sight.range]).join(", ");
  return `its top, ${top}, is in the way by the test ${reason}: ${test.text}${numbers && `, with ${numbers}`}`;
}

function whyClear(sight, rule) {
  if (sight.range <= 1) return "a hex always sees itself and its neighbours";
  if (sight.line.some((hex) => hex.blocks)) return "a hexside blocks only where both of its hexes do, and none does";
  if (sight.walls.some((wall) => wall.blocks))
    return "walls block along a hexside only where they bar both ways round, and none do";
  if (sight.line.some((hex) => hex.points))
    return "along hexsides the lesser side's hindrance counts, and that side has none";
  if (sight.close_range) return "no obstacle, crest or separate rise lies between";
  const passed = [
    sight.by_slopes && `no obstacle slope is greater than ${slopeText(sight.overall_slope)}`,
    rule.tests.length && `no top is in the way by the test ${rule.tests.map(({ name }) => name).join(" or ")}`,
    rule.overtop && "no top is above the higher end",
  ];
  return passed.filter(Boolean).join(", and ");
}
