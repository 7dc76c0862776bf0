// The requests that follow from a view. Each is null where there is nothing to ask.

import { NUMBERS, lineEnds } from "./view.js";

export const hasReach = (request) => Boolean(request.max_range) || "facing" in request;

/** For each question: what to tell a user whose request ran out of time. */
export const TOO_SLOW = {
  viewshed: "The viewshed ran out of time. Look from fewer hexes, or set a range.",
  line: "The line ran out of time. Choose its target again.",
  exposure: "Exposure ran out of time. Show the terrain, or build the file with these unit heights.",
  commanding:
    "The most commanding hexes ran out of time. Look at a small zone, or build the file with these unit heights.",
};

export function requestsFor(view, map, { rules }, { counted_heights: counted }) {
  const heights = { from_height: view.fromHeight, to_height: view.toHeight };
  const common = { ...heights, overlay: overlay(view, rules) };
  const observers = [...view.observers.map((id) => map.label(id)), ...view.zones.map((name) => `@${name}`)];
  const ends = lineEnds(view);
  const within = view.within && `@${view.within}`;
  const sector = view.facing !== null && { facing: view.facing, arc: view.arc ?? NUMBERS.arc.usual };
  const limits = { max_range: view.range, ...sector, within };
  // Only an answer about dead ground tells what is in reach.
  limits.hidden = view.dead || Boolean(within) || hasReach(limits);
  // For heights that are not stored, exposure costs a viewshed a hex, so it waits to be shown.
  const stored = Object.values(heights).every((height) => counted.includes(height ?? 0));
  return {
    viewshed: observers.length
      ? { op: "seen_by", from: observers, ...common, ...limits, packed: true }
      : null,
    line: ends && { op: "explain", from_id: ends[0], to_id: ends[1], ...common },
    exposure:
      stored || view.show === "exposure" ? { op: "exposure", ...heights, packed: true } : null,
    commanding: view.ranking ? { op: "commanding", ...heights, within, apart: view.apart } : null,
  };
}

function overlay({ smoke, night, smokePoints, smokeLevels }, rules) {
  if (!smoke.length && !night) return null;
  if (!smokePoints || !rules.hindrance_limit) return { opaque_id: smoke, max_range: night };
  const cloud = [smokeLevels ?? NUMBERS.smokeLevels.usual, smokePoints];
  return { smoke_id: smoke.map((id) => [id, cloud]), max_range: night };
}
