// The answers about many hexes, in the protocol's packed forms. `pause` is awaited between
// viewsheds.

const COMMANDING_HEXES = 10;
/** In degrees: less than lies between the directions of any two hexes. */
const EDGE = 1e-7;

function packed({ buffer }) {
  return btoa(Array.from(new Uint8Array(buffer), (byte) => String.fromCharCode(byte)).join(""));
}

function asBits(mask) {
  const bytes = new Uint8Array(Math.ceil(mask.length / 8));
  mask.forEach((set, id) => (bytes[id >> 3] |= set << (id & 7)));
  return packed(bytes);
}

const total = (mask) => mask.reduce((sum, set) => sum + set, 0);

export class Areas {
  #los;
  #map;
  #hexes;
  /** The last counts that were worked out, and what they answer. */
  #counted = { question: null, counts: null };
  #groundExposure;

  /** `groundExposure` is by id, or null if the built file did not store it. */
  constructor(los, map, groundExposure) {
    this.#los = los;
    this.#map = map;
    this.#hexes = [...map.present.keys()].filter((id) => map.present[id]);
    this.#groundExposure = groundExposure && Int32Array.from(groundExposure);
  }

  /** The viewer asks about a zone, a range or an arc only together with `hidden`. */
  async seenBy(view, request, heights, pause) {
    const observers = new Set(request.from.flatMap((name) => this.#named(name)));
    const ranges = [request.max_range, request.overlay?.max_range].filter(Boolean);
    const sector = { facing: request.facing, arc: request.arc };
    if (ranges.length) sector.maxRange = Math.min(...ranges);
    const limited = request.max_range || "facing" in request;
    const seen = new Uint8Array(this.#map.size);
    const reach = limited ? seen.slice() : this.#map.present;
    for (const id of observers) {
      view.viewshedAtHeights(id, ...heights, sector).forEach((set, other) => (seen[other] |= set));
      if (limited) this.#addReach(reach, id, request);
      await pause();
    }
    if (!request.hidden) return { count: total(seen), bits: asBits(seen) };
    const area = new Uint8Array(this.#map.size);
    for (const id of this.#within(request)) area[id] = reach[id];
    const dead = area.map((set, id) => set & ~seen[id]);
    return { area: total(area), area_bits: asBits(area), count: total(dead), bits: asBits(dead) };
  }

  async exposure(heights, pause) {
    return { exposure: packed(await this.#counts(null, heights, pause)) };
  }

  /** Sight is the same both ways, so a hex sees as many of a zone as see it. */
  async commanding({ within, apart }, [fromHeight, toHeight], pause) {
    const counts = await this.#counts(within, [toHeight, fromHeight], pause);
    const ids = [];
    for (const id of this.#hexes.toSorted((a, b) => counts[b] - counts[a] || a - b)) {
      if (ids.every((better) => this.#los.distance(id, better) >= (apart ?? 1))) ids.push(id);
      if (ids.length === COMMANDING_HEXES) break;
    }
    return { ids, counts: ids.map((id) => counts[id]) };
  }

  /** By id: how many other hexes of a zone, or of the map, see it. */
  async #counts(zone, heights, pause) {
    if (!zone && !heights.some(Boolean) && this.#groundExposure) return this.#groundExposure;
    const question = JSON.stringify([zone, heights]);
    if (question === this.#counted.question) return this.#counted.counts;
    const counts = new Int32Array(this.#map.size);
    for (const id of this.#within({ within: zone })) {
      const seen = this.#los.viewshedAtHeights(id, ...heights);
      for (let other = 0; other < seen.length; other++) counts[other] += seen[other];
      counts[id] -= seen[id];
      await pause();
    }
    this.#counted = { question, counts };
    return counts;
  }

  #addReach(reach, observer, { max_range: range, facing, arc }) {
    const [x, y] = this.#map.centre(observer);
    const box = range && [x - range, y - range, x + range, y + range];
    for (const id of box ? this.#map.idsWithin(box) : this.#hexes) {
      if (reach[id] || (range && this.#los.distance(observer, id) > range)) continue;
      const [toX, toY] = this.#map.centre(id);
      const bearing = (Math.atan2(toX - x, y - toY) * 180) / Math.PI;
      const aside = Math.abs(((bearing - facing + 900) % 360) - 180);
      reach[id] = facing === undefined || id === observer || aside <= arc / 2 + EDGE;
    }
  }

  #within({ within }) {
    return within ? this.#map.zones.get(within.slice(1)) : this.#hexes;
  }

  /** A label comes before a zone of the same name. */
  #named(name) {
    const id = this.#map.idOf(name);
    return id === null ? [...this.#map.zones.get(name.slice(1))] : [id];
  }
}
