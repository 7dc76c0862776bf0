// Which looks each hex has. A look is `{ name, symbol, colour, tall }`, as pictures draw it.

import { BARE_OBSTACLE } from "./tables.js"; // made in Python

export class Terrains {
  /** The looks that the map uses. */
  all;
  #map;
  /** By kind of terrain: its looks on open ground, and under an obstacle. */
  #byKind;

  constructor(map, { looks, kinds }) {
    this.#map = map;
    const [flat, raised] = [new Set(), new Set()];
    for (let id = 0; id < map.size; id++)
      if (map.present[id]) (map.obstacle[id] ? raised : flat).add(map.terrain[id]);
    // A name with no height of its own stands for the obstacle if it never occurs without one.
    const onFlat = new Set([...flat].flatMap((kind) => kinds[kind]));
    this.all = looks.map((look, place) => ({ ...look, tall: look.tall || !onFlat.has(place) }));
    const bare = this.all.find((look) => look.name === BARE_OBSTACLE.name) ?? BARE_OBSTACLE;
    this.#byKind = kinds.map((places) => {
      const own = places.map((place) => this.all[place]).sort((a, b) => b.tall - a.tall);
      return [own, own[0]?.tall ? own : [bare, ...own]];
    });
    if ([...raised].some((kind) => this.#byKind[kind][1][0] === BARE_OBSTACLE)) this.all.push(bare);
  }

  /** The looks of a hex. The first gives it its colour. */
  of(id) {
    return this.#byKind[this.#map.terrain[id]][this.#map.obstacle[id] ? 1 : 0];
  }
}
