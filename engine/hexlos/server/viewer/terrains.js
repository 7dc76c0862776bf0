// How terrain is drawn. Every name on a map has its own symbol, and its own key in the legend.

const OPEN = ["", "clear", "none", "open"];
const look = (names, glyph, rgb, share, tall = false) => ({ names, glyph, rgb, share, tall });

/** A hex with several names takes the colour of the first here. */
const LOOKS = [
  look(["woods", "forest", "jungle"], "tree", [84, 150, 98], 0.62, true),
  look(["town", "building", "village"], "house", [168, 140, 150], 0.7, true),
  look(["orchard"], "dots", [140, 190, 110], 0.55, true),
  look(["bridge", "ford"], "arch", [150, 120, 100], 0.7),
  look(["road", "railroad", "track", "trail"], "lanes", [190, 140, 96], 0.7),
  look(["water", "sea", "lake", "pond", "river", "stream", "creek"], "wave", [120, 180, 228], 0.8),
  look(["swamp", "marsh"], "reeds", [116, 190, 180], 0.65),
  look(["rubble"], "stones", [176, 150, 128], 0.6),
  look(["rough"], "zigzag", [186, 176, 116], 0.6),
  look(["mud"], "puddle", [160, 126, 84], 0.5),
  look(["sand"], "grains", [250, 214, 150], 0.7),
  look(["field", "fields", "planted_fields"], "furrows", [226, 214, 120], 0.4),
  look(["pavement"], "slab", [190, 192, 198], 0.7),
];
const SPARE_COLOURS = [
  [176, 168, 218],
  [232, 160, 140],
  [150, 178, 196],
  [228, 176, 212],
];
/** For an obstacle that none of its hex's names accounts for. */
const OTHER_OBSTACLE = { name: "obstacle", glyph: "diamond", rgb: [140, 150, 140], share: 0.5 };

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
  for (const { names: alike, tall, ...drawn } of LOOKS) {
    const name = alike.find((name) => spare.has(name));
    if (spare.delete(name)) styles.push({ ...drawn, name, tall: tall || !flat.has(name) });
  }
  const taken = new Set();
  for (const name of spare) {
    const [first, ...rest] = [...name.toUpperCase().replaceAll(" ", "")];
    const choices = [first, ...rest.map((letter) => first + letter.toLowerCase())];
    const letters = choices.find((choice) => !taken.has(choice)) ?? `#${taken.size}`;
    const alike = LOOKS.find((look) => look.names.includes(name));
    const { rgb, share } = alike ?? { rgb: SPARE_COLOURS[taken.size % 4], share: 0.55 };
    styles.push({ name, letters, rgb, share, tall: alike?.tall || !flat.has(name) });
    taken.add(letters);
  }
  return styles.sort((a, b) => b.tall - a.tall);
}
