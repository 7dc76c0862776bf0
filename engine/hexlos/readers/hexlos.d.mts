/** An id, or a label. A hex that is not on the map is a RangeError, as is any other bad value. */
export type Hex = number | string;

/** One value for all of the units, or one for each. */
export type ForEachUnit = number | ArrayLike<number>;

/** Where a unit looks. Give `facing` and `arc` together. */
export interface Sector<Value = number> {
  maxRange?: Value;
  /** Degrees clockwise from up the page. */
  facing?: Value;
  /** The whole width, in degrees. */
  arc?: Value;
}

/** Heights are in levels. */
export interface HexFields {
  level: number;
  obstacle: number;
  crest: boolean;
  hindrance: number;
  /** Names joined by "+", or "". */
  terrain: string;
}

/** What only a game puts in a hex. */
export interface PlayFields {
  /** [0, 0] is none. Points need a rule with a hindrance limit. */
  smoke: readonly [levels: number, points: number];
  /** Blocks every line through it, at any height. */
  opaque: boolean;
  enemy: boolean;
  friendly: boolean;
}

/** A hex on a line. */
export interface LineHex {
  label: string;
  id: number;
  /** The distance from the lower end. */
  run: number;
  level: number;
  top: number;
  /** The slope's rank in the rule's table, or rise / run where there is no table. */
  slope: number;
  /** The step that it fails, as in `Sight.reason`. One hex of a pair may not be enough. */
  blocks: string | null;
  /** The other hex, where the line runs along a hexside. */
  beside: string | null;
  points: number;
  /** Whether its points are in the line's total. */
  counted: boolean;
}

/** A wall that a line meets. */
export interface LineWall {
  near: string;
  far: string;
  run: number;
  height: number;
  top: number;
  /** Whether it is on a side of an end hex, and so never blocks. */
  own: boolean;
  blocks: string | null;
}

/** Why two hexes do or do not see each other, with the names of `hexlos explain --json`. */
export interface Sight {
  clear: boolean;
  /** clear, close-range, slope, a test's name, overtop, wall, overlay, hindrance, out-of-range */
  reason: string;
  range: number;
  lower: string;
  higher: string;
  lower_height: number;
  higher_height: number;
  lower_unit_height: number;
  higher_unit_height: number;
  overall_slope: number;
  /** The hex that blocks: a wall's nearer one, or the one whose points reach the limit. */
  blocker: string | null;
  /** The line's points, even where it is blocked. */
  hindrance: number;
  /** The hexes between the ends, from the lower end. */
  line: LineHex[];
  /** The wall that blocks, where that is the reason. */
  wall: LineWall | null;
  walls: LineWall[];
  /** The holes that the line crosses. They never block. */
  holes: string[];
}

/** The file is not one that this reader can trust, or lacks what the question needs. */
export class FileError extends Error {}

export class LineOfSight {
  protected constructor();

  /** In Node, opens a file of any size. */
  static open(path: string | URL): Promise<LineOfSight>;
  /** Reads a file that is already in memory, such as one from `fetch`. It makes no copy. */
  static fromBytes(bytes: ArrayBufferLike | ArrayBufferView): LineOfSight;

  readonly rows: number;
  readonly cols: number;
  /** Ids run from 0 to `size - 1`. */
  readonly size: number;
  /** The unit heights whose answers are stored. Lines between any others are walked. */
  readonly heights: readonly number[];
  /** If so, there are no other heights, and no `hindrance`, `explain` or `live`. */
  readonly storedOnly: boolean;

  /** Releases the file that `open` opened. */
  close(): void;

  /** Whether the id is a hex, and not a hole or off the map. */
  has(id: number): boolean;
  id(hex: Hex): number;
  /** The id at a column and a row, in the map's own numbers. */
  idAt(col: number, row: number): number;
  label(hex: Hex): string;
  /** The number of steps between two hexes. */
  distance(from: Hex, to: Hex): number;
  /** The ids of up to six hexes, clockwise from up the page. */
  neighbours(hex: Hex): number[];
  hex(hex: Hex): HexFields;
  /** The levels of the wall between two hexes that touch, or 0. */
  wall(one: Hex, other: Hex): number;

  /** Whether the line from one hex to the other is clear, at height 0. */
  sees(from: Hex, to: Hex): boolean;
  seesAtHeights(from: Hex, to: Hex, fromHeight: number, toHeight: number): boolean;
  /** The points on a clear line, or -1 for a blocked one. */
  hindrance(from: Hex, to: Hex, fromHeight?: number, toHeight?: number): number;
  explain(from: Hex, to: Hex, fromHeight?: number, toHeight?: number): Sight;

  /** A byte for each id: 1 if the hex sees it, or else 0. */
  viewshed(from: Hex, sector?: Sector): Uint8Array;
  viewshedAtHeights(from: Hex, fromHeight: number, toHeight: number, sector?: Sector): Uint8Array;
  /** A byte for each id: 1 if at least one of the units sees it, or else 0. */
  seenBy(units: Iterable<Hex>, sectors?: Sector<ForEachUnit>): Uint8Array;
  seenByAtHeights(
    units: Iterable<Hex>,
    fromHeights: ForEachUnit,
    toHeight: number,
    sectors?: Sector<ForEachUnit>,
  ): Uint8Array;

  /** A new game; or a copy of this one and its marks, which goes its own way. */
  live(): Game;
}

/** A map that changes during play. Its answers are always those of a rebuild. */
export class Game extends LineOfSight {
  hex(hex: Hex): HexFields & PlayFields;
  /** Changes one hex or many. After an error, nothing has changed. */
  set(hexes: Hex | Iterable<Hex>, fields: Partial<Omit<HexFields, "terrain"> & PlayFields>): void;
  /** Puts a wall between two hexes that touch, or with 0 removes it. */
  setWall(one: Hex, other: Hex, levels: number): void;
  /** A mark of the game as it now stands. */
  mark(): number;
  /** Takes back every change since a mark, which can then be used again. */
  undo(mark: number): void;
}
