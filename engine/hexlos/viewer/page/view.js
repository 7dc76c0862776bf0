// What the user has chosen. Hexes are ids, zones are names, and what is not set is null.

/** The view's numbers: each one's name in the address, its limits, and what applies without it. */
export const NUMBERS = {
  night: { name: "night", least: 1, most: 9999 },
  fromHeight: { name: "from_height", least: 0, most: 9999, usual: 0 },
  toHeight: { name: "to_height", least: 0, most: 9999, usual: 0 },
  range: { name: "range", least: 1, most: 9999 },
  facing: { name: "facing", least: 0, most: 359, wraps: true },
  arc: { name: "arc", least: 1, most: 360, usual: 120 },
  smokePoints: { name: "smoke_points", least: 1, most: 255 },
  smokeLevels: { name: "smoke_levels", least: 1, most: 9999, usual: 2 },
  apart: { name: "apart", least: 1, most: 9999, usual: 1 },
};

export const eachNumber = (value) =>
  Object.fromEntries(Object.keys(NUMBERS).map((key) => [key, value(key)]));

/** What Clear takes away. */
export const NO_MARKS = {
  observers: [],
  zones: [],
  target: null,
  smoke: [],
  night: null,
  range: null,
  facing: null,
  arc: null,
  within: null,
  dead: false,
};

export const hasMarks = (view) =>
  Object.entries(NO_MARKS).some(([key, none]) => String(view[key]) !== String(none));

export function emptyView() {
  return { ...eachNumber(() => null), ...NO_MARKS, cursor: null, show: "terrain", ranking: false };
}

/** One of the view's numbers from what was typed, or null for none. */
export function typedNumber(key, text) {
  const { least, most, wraps } = NUMBERS[key];
  const number = text?.trim() ? Math.floor(Number(text)) : NaN;
  if (!Number.isFinite(number)) return null;
  if (wraps) return ((number % (most + 1)) + most + 1) % (most + 1);
  return number >= least ? Math.min(number, most) : null;
}

/** From the last observer to the pinned target, or else to the cursor. Null if there is no line. */
export function lineEnds({ observers, target, cursor }) {
  const ends = [observers.at(-1) ?? null, target ?? cursor];
  return ends.includes(null) || ends[0] === ends[1] ? null : ends;
}

/** The same view of another map, by labels, and the names of what that map lacks. */
export function carriedOver(view, old, map) {
  const lost = new Set();
  const keep = (found, name) => found || void lost.add(name);
  const ids = (some) =>
    some
      .filter((id) => id !== null)
      .map((id) => old.label(id))
      .filter((label) => keep(map.idOf(label) !== null, label))
      .map((label) => map.idOf(label));
  const zones = (names) => names.filter((name) => name && keep(map.zones.has(name), `@${name}`));
  const changes = {
    observers: ids(view.observers),
    smoke: ids(view.smoke),
    target: ids([view.target])[0] ?? null,
    cursor: view.cursor === null ? null : map.idOf(old.label(view.cursor)),
    zones: zones(view.zones),
    within: zones([view.within])[0] ?? null,
  };
  return { view: { ...view, ...changes }, lost: [...lost] };
}
