// The map's arrays and geometry. Page coordinates are in hexes, from the centre of id 0.
//
// A "lane" is a straight run of hexes: a column where hexes are flat-topped, else a row. Every
// other lane is shifted by half a hex. In those terms, all four layouts are one.

import { unpack } from "./api.js";
import { Terrains } from "./terrains.js";

export const LANE_SPACING = Math.sqrt(3) / 2;
const CORNER_RADIUS = 1 / Math.sqrt(3);

export class HexMap {
  /** From the packed answer of the `map` op, and what viewer/facts.py adds for drawing. */
  constructor(facts, drawing) {
    this.columns = facts.columns;
    this.rows = facts.rows;
    this.size = facts.columns * facts.rows;
    /** With its unit, as in "330ft". */
    this.hexSize = drawing.hex_size;
    this.present = unpack(facts.present);
    this.level = unpack(facts.level, Int16Array);
    this.obstacle = unpack(facts.obstacle, Int16Array);
    this.crest = unpack(facts.crest);
    this.hindrance = facts.hindrance ? unpack(facts.hindrance) : null;
    const walls = unpack(facts.walls ?? "", Int32Array);
    /** Each is [id, id, levels]. */
    this.walls = Array.from({ length: walls.length / 3 }, (_, i) => [
      ...walls.subarray(3 * i, 3 * i + 3),
    ]);
    this.terrain = facts.terrain ? unpack(facts.terrain, Uint16Array) : new Uint16Array(this.size);
    this.kinds = facts.terrain_kinds ?? [""];
    this.terrains = new Terrains(this, drawing);
    /** Where uneven levels start, as text with a unit. Empty if all levels are alike. */
    this.contours = drawing.contours;
    this.labels = facts.labels;
    /** From each name to its ids. */
    this.zones = new Map(
      Object.entries(facts.zones ?? {}).map(([name, ids]) => [name, unpack(ids, Int32Array)]),
    );

    this.firstCol = facts.first_col;
    this.rowStep = facts.rows_from === "top" ? 1 : -1;
    this.topRow = facts.first_row + (this.rowStep > 0 ? 0 : this.rows - 1);
    this.flatTopped = facts.layout.endsWith("q");
    [this.lanes, this.laneLength] = this.turned(this.columns, this.rows);
    const firstIsOdd = ((this.flatTopped ? this.firstCol : this.topRow) & 1) === 1;
    this.oddLaneShift = facts.layout.startsWith("odd") === firstIsOdd ? -0.5 : 0.5;
    this.corners = [0, 1, 2, 3, 4, 5].map((corner) => {
      const angle = (corner * Math.PI) / 3;
      return this.turned(CORNER_RADIUS * Math.cos(angle), CORNER_RADIUS * Math.sin(angle));
    });
  }

  /** [x, y] as [across the lanes, along them], and back. */
  turned(a, b) {
    return this.flatTopped ? [a, b] : [b, a];
  }

  label(id) {
    const twoDigits = (number) => String(number).padStart(2, "0");
    const col = this.firstCol + (id % this.columns);
    const row = this.topRow + this.rowStep * Math.floor(id / this.columns);
    return this.labels?.[id] || `${twoDigits(col)}.${twoDigits(row)}`;
  }

  /** The hex whose label is exactly this, or null. */
  idOf(label) {
    const [col, row] = label.split(".").map(Number);
    const numbered = (row - this.topRow) * this.rowStep * this.columns + col - this.firstCol;
    const has = (id) => this.present[id] && this.label(id) === label;
    const id = has(numbered) ? numbered : this.labels?.indexOf(label);
    return has(id) ? id : null;
  }

  /** Whether every id is the same place on both maps. */
  hasGridOf(other) {
    const facts = ["columns", "rows", "firstCol", "topRow", "rowStep", "flatTopped", "oddLaneShift"];
    return facts.every((fact) => this[fact] === other[fact]);
  }

  /** The sides around a set of hexes, each as its two ends. */
  outline(ids) {
    const inside = new Set(ids);
    return [...inside].flatMap((id) => {
      const [x, y] = this.centre(id);
      return this.corners.flatMap(([ax, ay], corner) => {
        const [bx, by] = this.corners[(corner + 1) % 6];
        const side = [[x + ax, y + ay], [x + bx, y + by]];
        return inside.has(this.idAt(x + ax + bx, y + ay + by)) ? [] : [side];
      });
    });
  }

  centre(id) {
    const [lane, step] = this.turned(id % this.columns, Math.floor(id / this.columns));
    return this.turned(lane * LANE_SPACING, step + this.shift(lane));
  }

  /** The two ends of the side between two hexes that touch. */
  side(a, b) {
    const [[ax, ay], [bx, by]] = [this.centre(a), this.centre(b)];
    return [-CORNER_RADIUS, CORNER_RADIUS].map((reach) => [
      (ax + bx + reach * (by - ay)) / 2,
      (ay + by - reach * (bx - ax)) / 2,
    ]);
  }

  shift(lane) {
    return (lane & 1) * this.oddLaneShift;
  }

  /** Null at a hole or off the map. */
  idInLane(lane, step) {
    if (lane < 0 || lane >= this.lanes || step < 0 || step >= this.laneLength) return null;
    const id = this.flatTopped ? step * this.columns + lane : lane * this.columns + step;
    return this.present[id] ? id : null;
  }

  /** The hex under a page point, or null: the nearer of the nearest centres in two lanes. */
  idAt(x, y) {
    const [across, along] = this.turned(x, y);
    const before = Math.floor(across / LANE_SPACING);
    const [a, b] = [before, before + 1].map((lane) => {
      const step = Math.round(along - this.shift(lane));
      const gap = Math.hypot(across - lane * LANE_SPACING, along - step - this.shift(lane));
      return { lane, step, gap };
    });
    const { lane, step } = a.gap <= b.gap ? a : b;
    return this.idInLane(lane, step);
  }

  /** The hex some columns and rows away, jumping holes and stopping at the map's edge. */
  moved(id, right, down, count) {
    let [col, row] = [id % this.columns, Math.floor(id / this.columns)];
    while (count > 0) {
      [col, row] = [col + right, row + down];
      if (col < 0 || col >= this.columns || row < 0 || row >= this.rows) break;
      if (this.present[row * this.columns + col])
        [id, count] = [row * this.columns + col, count - 1];
    }
    return id;
  }

  /** The page box [left, top, right, bottom] that holds every hex. */
  get bounds() {
    const shift = this.oddLaneShift;
    return [
      ...this.turned(-CORNER_RADIUS, Math.min(shift, 0) - 0.5),
      ...this.turned(
        (this.lanes - 1) * LANE_SPACING + CORNER_RADIUS,
        this.laneLength + Math.max(shift, 0) - 0.5,
      ),
    ];
  }

  /** The lanes and steps of the hexes that may touch a page box, and how many they are. */
  within([left, top, right, bottom]) {
    const [[across0, along0], [across1, along1]] = [
      this.turned(left, top),
      this.turned(right, bottom),
    ];
    const firstLane = Math.max(0, Math.floor(across0 / LANE_SPACING));
    const lastLane = Math.min(this.lanes - 1, Math.ceil(across1 / LANE_SPACING));
    const firstStep = Math.max(0, Math.floor(along0 - 0.5));
    const lastStep = Math.min(this.laneLength - 1, Math.ceil(along1 + 0.5));
    const count = Math.max(0, lastLane - firstLane + 1) * Math.max(0, lastStep - firstStep + 1);
    return { firstLane, lastLane, firstStep, lastStep, count };
  }

  *idsWithin(box) {
    const { firstLane, lastLane, firstStep, lastStep } = this.within(box);
    for (let lane = firstLane; lane <= lastLane; lane++) {
      for (let step = firstStep; step <= lastStep; step++) {
        const id = this.idInLane(lane, step);
        if (id !== null) yield id;
      }
    }
  }

  /** The least and the greatest of an array by id, holes left out. */
  extent(values) {
    let [least, most] = [Infinity, -Infinity];
    for (let id = 0; id < this.size; id++) {
      if (!this.present[id]) continue;
      least = Math.min(least, values[id]);
      most = Math.max(most, values[id]);
    }
    return [least, most];
  }
}
