// How terrain is drawn. Every name on a map has its own symbol, and its own key in the legend.

import { BARE_OBSTACLE, LOOKS, OPEN } from "./tables.js"; // made by the server

/** How much of a hex's colour is its terrain's. The rest shows its level. */
const SHARE = 0.8;
const SPARE_COLOURS = [
  [176, 168, 218],
  [232, 160, 140],
  [150, 178, 196],
  [228, 176, 212],
];
const lookOf = (name) => LOOKS.find((look) => look.names.includes(name));
const OTHER_OBSTACLE = { ...lookOf(BARE_OBSTACLE), name: BARE_OBSTACLE, share: SHARE };

/** A style is `{ name, rgb, share }`, with a `glyph` or `letters`. */
export class Terrains {
  /** The styles that the map uses. */
  all;
  #map;
  /** By kind: the styles on open ground, and those under an obstacle. */
  #byKind = [];

  constructor(map) {
    this.#map = map;
    const [flat, raised] = [new Set(), new Set()];
    for (let id = 0; id < map.size; id++)
      if (map.present[id]) (map.obstacle[id] ? raised : flat).add(map.terrain[id]);
    const namesOf = (kind) => map.kinds[kind].split("+").filter((name) => !OPEN.includes(name));
    const kinds = [...new Set([...flat, ...raised])];
    const styles = styled(new Set(kinds.flatMap(namesOf)), new Set([...flat].flatMap(namesOf)));
    const named = new Map(styles.map((style, rank) => [style.name, rank]));
    for (const kind of kinds) {
      const ranks = namesOf(kind).map((name) => named.get(name));
      const own = ranks.sort((a, b) => a - b).map((rank) => styles[rank]);
      this.#byKind[kind] = [own, own.some((style) => style.tall) ? own : [OTHER_OBSTACLE, ...own]];
    }
    const unnamed = [...raised].some((kind) => this.#byKind[kind][1][0] === OTHER_OBSTACLE);
    this.all = unnamed ? [...styles, OTHER_OBSTACLE] : styles;
  }

  /** The styles of a hex, the one that colours it first. */
  of(id) {
    return this.#byKind[this.#map.terrain[id]][this.#map.obstacle[id] ? 1 : 0];
  }
}

/** In order of precedence. A name that is never on `flat` ground is taken to be an obstacle. */
function styled(names, flat) {
  const styles = [];
  const spare = new Set([...names].sort());
  for (const { names: alike, tall, ...drawn } of LOOKS.filter((look) => look !== lookOf(BARE_OBSTACLE))) {
    const name = alike.find((name) => spare.has(name));
    if (spare.delete(name)) styles.push({ ...drawn, name, share: SHARE, tall: tall || !flat.has(name) });
  }
  const taken = new Set();
  for (const name of spare) {
    const [first, ...rest] = [...name.toUpperCase().replaceAll(" ", "")];
    const choices = [first, ...rest.map((letter) => first + letter.toLowerCase())];
    const letters = choices.find((choice) => !taken.has(choice)) ?? `#${taken.size}`;
    const alike = lookOf(name);
    const rgb = alike?.rgb ?? SPARE_COLOURS[taken.size % SPARE_COLOURS.length];
    styles.push({ name, letters, rgb, share: SHARE, tall: alike?.tall || !flat.has(name) });
    taken.add(letters);
  }
  return styles.sort((a, b) => b.tall - a.tall);
}
