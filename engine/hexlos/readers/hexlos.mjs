// Line of sight from a built hexlos file, in Node or a browser, with no dependencies.
//
//     const los = await LineOfSight.open("ridge.h5");
//     los.sees("12.07", "15.09");
//     const game = los.live();
//     game.set("13.08", { obstacle: 3 });
//     game.explain("12.07", "15.09").reason;
//
// hexlos.d.mts describes each method. The rule is in docs/rules.md, and the layout of the file in
// docs/format.md. The C, C# and Java readers have the same sections: change all four alike.

/** The file is not one that this reader can trust, or lacks what the question needs. */
export class FileError extends Error {
  name = "FileError";
}

const damaged = () => new FileError("the file is damaged");
const newer = () => new FileError("the file is newer than this reader");

const BLOCKED = -1; // in place of a line's points
const NOT_STORED = -1; // in place of a stored bit, or a layer
const MAX_HEIGHT = 16000;
const MAX_LEVELS = 2 * MAX_HEIGHT; // of a unit, an obstacle, smoke or a wall
const WHOLE_FILE = 32 * 2 ** 20; // a file of up to this size is read and checked on opening

// ---- Queries ------------------------------------------------------------------------------------

export class LineOfSight {
  #store;
  #changing; // a game's land, or null

  static async open(path) {
    // The `catch` also tells esbuild that a bundle for a browser can do without the module.
    const fs = await import(/* webpackIgnore: true */ /* @vite-ignore */ "node:fs").catch(() => {
      throw new Error("`open` needs Node; in a browser, use `fromBytes`");
    });
    if (fs.statSync(path).size <= WHOLE_FILE) return LineOfSight.fromBytes(fs.readFileSync(path));
    const file = new PagedFile(fs, path);
    try {
      return new LineOfSight(new Store(file), null);
    } catch (error) {
      file.close();
      throw error;
    }
  }

  static fromBytes(bytes) {
    return new LineOfSight(new Store(new MemoryFile(bytes)), null);
  }

  constructor(store, changing) {
    this.#store = store;
    this.#changing = changing;
    this.rows = store.rows;
    this.cols = store.cols;
    this.size = store.size;
    this.heights = store.heights;
    this.storedOnly = store.storedOnly;
  }

  close() {
    if (!this.#changing) this.#store.file.close();
  }

  has(id) {
    return this.#store.has(id);
  }

  id(hex) {
    const id = typeof hex === "string" ? this.#store.find(hex) : hex;
    if (!this.#store.has(id)) throw new RangeError(`no such hex: ${hex}`);
    return id;
  }

  idAt(col, row) {
    const id = this.#store.position(col, row);
    if (!this.has(id)) throw new RangeError(`no such hex: column ${col}, row ${row}`);
    return id;
  }

  label(hex) {
    return this.#store.label(this.id(hex));
  }

  distance(from, to) {
    const store = this.#store;
    const [a, b] = [this.id(from), this.id(to)];
    return hexDistance(store.q(b) - store.q(a), store.r(b) - store.r(a));
  }

  neighbours(hex) {
    return this.#land.neighbours(this.id(hex));
  }

  hex(hex) {
    const id = this.id(hex);
    const fields = this.#land.get(this.#land.address(id));
    const found = {
      level: fields[LEVEL],
      obstacle: fields[OBSTACLE],
      crest: fields[CREST] > 0,
      hindrance: fields[HINDRANCE],
      terrain: this.#land.terrain(id),
    };
    if (!this.#changing) return found;
    const [opaque, enemy, friendly] = [OPAQUE, ENEMY, FRIENDLY].map((field) => fields[field] > 0);
    const smoke = [fields[SMOKE_LEVELS], fields[SMOKE_POINTS]];
    return { ...found, smoke, opaque, enemy, friendly };
  }

  wall(one, other) {
    return this.#land.fields[this.#land.side(this.id(one), this.id(other))];
  }

  sees(from, to) {
    refuseHeight(arguments[3], "seesAtHeights");
    return this.seesAtHeights(from, to, 0, 0);
  }

  seesAtHeights(from, to, fromHeight, toHeight) {
    const a = this.id(from);
    const b = this.id(to);
    const bit = this.#storedBit(a, b, fromHeight, toHeight);
    return this.#isClear(a, b, fromHeight, toHeight, bit);
  }

  hindrance(from, to, fromHeight = 0, toHeight = 0) {
    const a = this.id(from);
    const b = this.id(to);
    const line = this.#line;
    const bit = this.#storedBit(a, b, fromHeight, toHeight);
    if (bit === 0 && this.#land.keeps(a, b, bit)) return BLOCKED;
    return line.points(a, b, fromHeight, toHeight);
  }

  explain(from, to, fromHeight = 0, toHeight = 0) {
    const [a, b] = [this.id(from), this.id(to)];
    return this.#line.explain(a, b, unitHeight(fromHeight), unitHeight(toHeight));
  }

  viewshed(from, sector) {
    refuseHeight(arguments[2], "viewshedAtHeights");
    return this.seenByAtHeights([from], 0, 0, sector);
  }

  viewshedAtHeights(from, fromHeight, toHeight, sector) {
    return this.seenByAtHeights([from], [fromHeight], toHeight, sector);
  }

  seenBy(units, sectors) {
    refuseHeight(arguments[2], "seenByAtHeights");
    return this.seenByAtHeights(units, 0, 0, sectors);
  }

  seenByAtHeights(units, fromHeights, toHeight, sectors) {
    if (typeof units === "string") throw notAList();
    const ids = listed(units).map((hex) => this.id(hex));
    const { maxRange, facing, arc, ...others } = Object(sectors);
    refuseUnknown(others, "maxRange, facing and arc");
    const heights = forEachUnit(fromHeights, ids, "height");
    const ranges = forEachUnit(maxRange, ids, "range");
    const facings = forEachUnit(facing, ids, "facing");
    const arcs = forEachUnit(arc, ids, "arc");
    this.#layer(toHeight);
    const seen = new Uint8Array(this.size);
    ids.forEach((a, n) => {
      const isLimited = (ranges[n] ?? facings[n] ?? arcs[n] ?? null) !== null;
      const sector = isLimited ? new Sector(this.#store, a, ranges[n], facings[n], arcs[n]) : null;
      this.#addView(seen, a, heights[n], toHeight, sector);
    });
    return seen;
  }

  live() {
    return new Game(this.#store, new Land(this.#store, this.#line.land));
  }

  get #land() {
    return this.#changing ?? this.#store.land;
  }

  get #line() {
    if (this.storedOnly)
      throw new FileError(`the file has stored answers only. ${WHY_STORED_ONLY}`);
    return this.#land.line;
  }

  /** The height's place among those stored, or NOT_STORED if lines to it must be walked. */
  #layer(height) {
    const layer = this.heights.indexOf(height);
    if (layer >= 0) return layer;
    if (this.storedOnly) {
      const stored = this.heights.join(", ");
      throw new RangeError(
        `the file does not store that height: ${height}; it has ${stored}. ${WHY_STORED_ONLY}`,
      );
    }
    unitHeight(height);
    return NOT_STORED;
  }

  #storedBit(a, b, fromHeight, toHeight) {
    const onGround = fromHeight === 0 && toHeight === 0 && this.#store.hasMatrix;
    const fromLayer = onGround ? 0 : this.#layer(fromHeight);
    const toLayer = onGround ? 0 : this.#layer(toHeight);
    if (fromLayer === NOT_STORED || toLayer === NOT_STORED) return NOT_STORED;
    return this.#store.bit(a, b, fromLayer, toLayer) ? 1 : 0;
  }

  /** The stored bit where no change can matter, or else a walk. */
  #isClear(a, b, fromHeight, toHeight, bit) {
    const land = this.#changing;
    if (bit !== NOT_STORED && (land === null || land.keeps(a, b, bit))) return bit === 1;
    return this.#line.points(a, b, fromHeight, toHeight) !== BLOCKED;
  }

  /** Marks what one unit sees, and does not try the hexes that are already marked. */
  #addView(seen, a, fromHeight, toHeight, sector) {
    const store = this.#store;
    const { rows, cols } = store;
    const [fromLayer, toLayer] = [this.#layer(fromHeight), this.#layer(toHeight)];
    const isStored = fromLayer !== NOT_STORED && toLayer !== NOT_STORED;
    const asBuilt = isStored && !sector && !this.#changing?.changed.length;
    const tryAll = !isStored || this.#changing?.opening > 0;
    const reach = Math.min(sector?.reach ?? ENDLESS, tryAll ? this.#land.rule.maxRange : ENDLESS);
    const [ya, xa] = [Math.floor(a / cols), a % cols];
    const [lastRow, lastCol] = [Math.min(ya + reach, rows - 1), Math.min(xa + reach, cols - 1)];
    const view = new Int32Array(2); // 64 bits, in two halves
    for (let row = Math.max(ya - reach, 0) >> 3; row <= lastRow >> 3; row++) {
      for (let col = Math.max(xa - reach, 0) >> 3; col <= lastCol >> 3; col++) {
        if (isStored) store.packedView(view, ya, xa, fromLayer, row, col, toLayer);
        for (let half = 0; half < 2; half++) {
          for (let waiting = tryAll ? -1 : view[half]; waiting !== 0; waiting &= waiting - 1) {
            const at = 31 - Math.clz32(waiting & -waiting);
            const y = 8 * row + 4 * half + (at >> 3);
            const x = 8 * col + (at & 7);
            const b = y * cols + x;
            if (y >= rows || x >= cols || !store.has(b)) continue;
            if (asBuilt) seen[b] = 1;
            else if (seen[b] === 0 && (sector === null || sector.holds(b))) {
              const bit = isStored ? (view[half] >> at) & 1 : NOT_STORED;
              if (this.#isClear(a, b, fromHeight, toHeight, bit)) seen[b] = 1;
            }
          }
        }
      }
    }
  }
}

const WHY_STORED_ONLY =
  "It is peak-to-peak, or from an older hexlos and needs `hexlos build OLD.h5 -o NEW.h5`";

/** Heights have methods of their own, since `ids.map(los.viewshed, los)` passes an index too. */
function refuseHeight(toHeight, method) {
  if (typeof toHeight === "number") throw new TypeError(`for unit heights, call ${method}`);
}

function refuseUnknown(others, known) {
  for (const name of Object.keys(others)) throw new TypeError(`${name} is not one of ${known}`);
}

const badValue = (why) => new RangeError(`a value is out of range: ${why}`);
const notAList = () => new TypeError("give a list of hexes, not a label or a byte for each id");
const unitHeight = (height) => whole(height, "a unit's height", 0, MAX_LEVELS);

function whole(value, name, least, most) {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw badValue(`${name} is ${value}, and must be a whole number from ${least} to ${most}`);
}

function listed(hexes) {
  if (hexes instanceof Uint8Array) throw notAList();
  return [...hexes];
}

function forEachUnit(given, units, name) {
  if (given === null || typeof given !== "object") return units.map(() => given);
  if (given.length !== units.length) throw new RangeError(`each unit needs one ${name}`);
  return given;
}

// ---- Range and facing ---------------------------------------------------------------------------

const EDGE = 1e-7; // in degrees: less than lies between the directions of any two hexes
const LINE_SPACING = Math.sqrt(3) / 2;

/** The part of the map that one unit looks at. */
class Sector {
  constructor(store, id, maxRange, facing, arc) {
    if (((facing ?? null) === null) !== ((arc ?? null) === null)) {
      throw new TypeError("give `facing` and `arc` together: a direction, and the whole width");
    }
    facing ??= 0;
    arc ??= 360;
    if (!(Math.abs(facing) <= 1e9 && arc >= 0 && arc <= 360)) {
      throw badValue("`facing` is in degrees, and `arc` is from 0 to 360");
    }
    this.store = store;
    this.q = store.q(id);
    this.r = store.r(id);
    this.reach = whole(maxRange ?? 1e9, "`maxRange`", 0, 1e9);
    this.half = arc / 2 + EDGE;
    const left = (((facing % 360) - this.half) * Math.PI) / 180;
    const right = (((facing % 360) + this.half) * Math.PI) / 180;
    [this.leftX, this.leftY] = [Math.sin(left), -Math.cos(left)];
    [this.rightX, this.rightY] = [Math.sin(right), -Math.cos(right)];
  }

  holds(id) {
    const dq = this.store.q(id) - this.q;
    const dr = this.store.r(id) - this.r;
    if (hexDistance(dq, dr) > this.reach) return false;
    const x = this.store.flatTopped ? dq * LINE_SPACING : dq + dr / 2;
    const y = this.store.flatTopped ? dr + dq / 2 : dr * LINE_SPACING;
    const pastLeft = this.leftX * y >= this.leftY * x;
    const beforeRight = this.rightX * y <= this.rightY * x;
    return this.half < 90 ? pastLeft && beforeRight : pastLeft || beforeRight || this.half >= 180;
  }
}

// ---- A game -------------------------------------------------------------------------------------

const LOG_LENGTH = 2 ** 18; // at least this many changes and marks can be undone

/** A map that changes during play. It has every query. */
export class Game extends LineOfSight {
  #land;
  #log = []; // marks, which are numbers, and each changed hex as it was: { address, fields }
  #marks = 0;

  constructor(store, land) {
    super(store, land);
    this.#land = land;
  }

  live() {
    const copy = super.live();
    copy.#log = this.#log.slice();
    copy.#marks = this.#marks;
    return copy;
  }

  set(hexes, { level, crest, obstacle, hindrance, smoke, opaque, enemy, friendly, ...others }) {
    refuseUnknown(others, "level, crest, obstacle, hindrance, smoke, opaque, enemy and friendly");
    if (smoke !== undefined && smoke?.length !== 2) throw badValue("smoke is [levels, points]");
    const [smokeLevels, smokePoints] = smoke ?? [];
    const values = [level, crest, obstacle, hindrance, smokeLevels, smokePoints];
    const given = [...values, opaque, enemy, friendly].map(checkedField);
    if (smokePoints > 0 && this.#land.rule.limit === 0) {
      throw new RangeError("smoke needs a hindrance limit: without one, make the hex opaque");
    }
    const ids = (typeof hexes === "object" ? listed(hexes) : [hexes]).map((hex) => this.id(hex));
    const addresses = ids.map((id) => this.#land.address(id));
    this.#change(addresses, given);
  }

  setWall(one, other, levels) {
    const side = this.#land.side(this.id(one), this.id(other));
    const given = [];
    given[side % FIELDS] = whole(levels, "a wall", 0, MAX_LEVELS);
    this.#change([Math.floor(side / FIELDS)], given);
  }

  mark() {
    if (typeof this.#log.at(-1) !== "number") this.#log.push(++this.#marks);
    return this.#log.at(-1);
  }

  undo(mark) {
    const at = this.#log.lastIndexOf(mark);
    if (at < 0) throw new RangeError("no such mark: it has been undone, or is too old");
    this.#rollBack(at + 1);
  }

  /** Changes all of the hexes, or none. A field that is not given stays. */
  #change(addresses, given) {
    const [land, log, start] = [this.#land, this.#log, this.#log.length];
    for (const address of addresses) {
      const fields = land.get(address);
      const wanted = fields.map((value, field) => given[field] ?? value);
      if (equal(fields, wanted)) continue;
      log.push({ address, fields });
      if (land.put(address, wanted) > MAX_HEIGHT) {
        this.#rollBack(start);
        throw badValue(`a top would be above ${MAX_HEIGHT} levels`);
      }
    }
    if (this.#marks === 0) log.length = 0;
    if (log.length > 2 * LOG_LENGTH) log.splice(0, log.length - LOG_LENGTH);
  }

  #rollBack(length) {
    while (this.#log.length > length) {
      const entry = this.#log.pop();
      if (typeof entry !== "number") this.#land.put(entry.address, entry.fields);
    }
  }
}

function checkedField(value, field) {
  const [name, least, most] = FIELD_LIMITS[field];
  if (value === undefined) return value;
  return whole(most === 1 && typeof value === "boolean" ? Number(value) : value, name, least, most);
}

// ---- The rule -----------------------------------------------------------------------------------

// Why a line is blocked. Of two reasons, the lesser is given. Up to 16 tests follow SLOPE.
const CLEAR = 0;
const CLOSE_RANGE = 1;
const SLOPE = 2;
const FIRST_TEST = 3;
const OVERTOP = 19;
const WALL = 20;
const OVERLAY = 21;
const HINDERED = 22;
const OUT_OF_RANGE = 23;

const BY_TABLE = 1; // the kinds of slope
const EXACT = 2;
const GENTLE = 8; // most slopes are less, so a search tries those first
const ENDLESS = 32767; // more than any rise or range

/** How many values each instruction of a test takes from the stack. Each leaves one. */
const OPERANDS = [0, 0, 2, 2, 2, 1, 1, 2, 2, 2, 2, 2, 3, 2];
const STACK = 32;
const TABLED_RANGES = 96; // below these, the tests are worked out beforehand
const TABLED_CLIMBS = 16;

/** The dataset `rule/code`: when a top is in the way, and the rule's options. */
class Rule {
  constructor(store) {
    const code = store.dataset("rule/code");
    let at = 0;
    const next = (least, most) => {
      const word = at + 4 <= code.size ? code.u32(at) | 0 : NaN;
      if (!(word >= least && word <= most)) throw damaged();
      at += 4;
      return word;
    };
    const [leastWord, mostWord] = [-(2 ** 31), 2 ** 31 - 1];
    const many = (count, read) => Array.from({ length: count }, read);
    this.both = next(0, 1) === 1;
    this.overtop = next(0, 1) === 1;
    const range = next(-1, mostWord);
    this.maxRange = range < 0 ? ENDLESS : range;
    this.eye = next(0, MAX_LEVELS);
    this.limit = next(0, mostWord);
    this.greatest = next(0, 1) === 1;
    this.corners = next(0, 1) === 1;
    this.closeRange = next(0, 4);
    this.unitsBlock = next(0, mostWord);
    this.slopes = next(0, EXACT);
    this.tables = many(next(0, 16), () => {
      const rows = next(1, 65536);
      const cols = next(1, Math.floor(65536 / rows));
      return { rows, cols, values: many(rows * cols, () => next(leastWord, mostWord)) };
    });
    this.reasons = ["clear", "close-range", "slope"];
    let instructions = 0;
    this.tests = many(next(0, 16), () => {
      this.reasons.push(String.fromCharCode(...many(next(1, 40), () => next(32, 126))));
      const test = new Int32Array(2 * next(1, 256 - instructions));
      instructions += test.length / 2;
      let depth = 0;
      for (let n = 0; n < test.length; n += 2) {
        const op = (test[n] = next(0, OPERANDS.length - 1));
        if (op === 1) test[n + 1] = next(0, 3);
        else if (op === 5 || op === 6) test[n + 1] = next(1, mostWord);
        else if (op === 13) test[n + 1] = next(0, this.tables.length - 1);
        else test[n + 1] = next(leastWord, mostWord);
        depth += 1 - OPERANDS[op];
        if (depth < 1 || depth > STACK) throw damaged();
      }
      if (depth !== 1) throw damaged();
      return test;
    });
    if (at !== code.size) throw damaged();
    this.reasons.length = OVERTOP;
    this.reasons.push("overtop", "wall", "overlay", "hindrance", "out-of-range");
    this.stack = new Float64Array(STACK);

    this.runs = store.diameter + 1;
    this.passing = this.tests.length > 0 ? this.#tabulate() : null;
    const thresholds = this.slopes === BY_TABLE ? store.dataset("thresholds") : null;
    this.slopeCount = thresholds ? thresholds.size / 2 / this.runs : 0;
    if (thresholds && !(Number.isInteger(this.slopeCount) && this.slopeCount > 0)) throw damaged();
    /** By slope and then run: the least rise that is steeper than that slope. */
    this.steeper = new Int16Array(this.slopeCount * this.runs).fill(ENDLESS);
    for (let run = 0; run < this.runs; run++) {
      for (let slope = 1; slope < this.slopeCount; slope++) {
        const rise = thresholds.i16(2 * (run * this.slopeCount + slope));
        this.steeper[(slope - 1) * this.runs + run] = rise;
      }
    }
  }

  /** For the commonest lines, by range, climb and run: up to this rise, no test holds. */
  #tabulate() {
    const passing = new Int8Array(TABLED_RANGES * TABLED_CLIMBS * TABLED_RANGES);
    for (let row = 0; row < Math.min(this.runs, TABLED_RANGES) * TABLED_CLIMBS; row++) {
      const [range, climb] = [Math.floor(row / TABLED_CLIMBS), row % TABLED_CLIMBS];
      const most = this.overtop ? climb : TABLED_CLIMBS;
      for (let run = 1; run < range; run++) {
        let rise = 0;
        while (rise < most && this.failedTest(rise + 1, climb, run, range) === CLEAR) rise++;
        passing[row * TABLED_RANGES + run] = rise;
      }
    }
    return passing;
  }

  /** The slope's rank in the table, or rise / run where there is no table. */
  slope(rise, run) {
    if (rise <= 0 || run === 0) return 0;
    return this.slopes === BY_TABLE ? this.slopeRank(rise, run) : rise / run;
  }

  /** A binary search, by masks, since its branches would be mispredicted. */
  slopeRank(rise, run) {
    const isGentle =
      this.slopeCount > GENTLE && rise < this.steeper[(GENTLE - 1) * this.runs + run];
    let slope = 0;
    for (let count = isGentle ? GENTLE : this.slopeCount; count > 1; count -= count >> 1) {
      const half = count >> 1;
      slope += half & ((this.steeper[(slope + half - 1) * this.runs + run] - rise - 1) >> 31);
    }
    return slope;
  }

  /** Hindrance is added up, or its greatest counts. */
  addPoints(points, more) {
    return this.greatest ? Math.max(points, more) : points + more;
  }

  /** The reason of the first test that holds, or CLEAR. */
  failedTest(rise, climb, run, range) {
    const stack = this.stack;
    for (let number = 0; number < this.tests.length; number++) {
      const test = this.tests[number];
      let depth = 0;
      for (let n = 0; n < test.length; n += 2) {
        const op = test[n];
        const k = test[n + 1];
        depth -= OPERANDS[op];
        const a = stack[depth];
        const b = stack[(depth + 1) % STACK];
        let value = k;
        // prettier-ignore
        switch (op) {
          case 1: value = k === 0 ? rise : k === 1 ? climb : k === 2 ? run : range; break;
          case 2: value = a + b; break;
          case 3: value = a - b; break;
          case 4: value = a * b; break;
          case 5: value = Math.floor(a / k); break;
          case 6: value = ((a % k) + k) % k; break;
          case 7: value = a < b ? 1 : 0; break;
          case 8: value = a <= b ? 1 : 0; break;
          case 9: value = a === b ? 1 : 0; break;
          case 10: value = Math.min(a, b); break;
          case 11: value = Math.max(a, b); break;
          case 12: value = a !== 0 ? b : stack[depth + 2]; break;
          case 13: value = tableValue(this.tables[k], a, b); break;
        }
        stack[depth++] = value;
      }
      if (stack[0] !== 0) return FIRST_TEST + number;
    }
    return CLEAR;
  }
}

const fromOne = (index, count) => (index > 1 ? Math.min(index, count) - 1 : 0);

function tableValue({ rows, cols, values }, row, col) {
  return values[fromOne(row, rows) * cols + fromOne(col, cols)];
}

// ---- The land -----------------------------------------------------------------------------------

// A hex's fields. The last three are its walls towards the neighbours that have greater addresses.
const LEVEL = 0;
const CREST = 1;
const OBSTACLE = 2;
const HINDRANCE = 3;
const SMOKE_LEVELS = 4;
const SMOKE_POINTS = 5;
const OPAQUE = 6;
const ENEMY = 7;
const FRIENDLY = 8;
const WALLS = 9;
const FIELDS = 12;
const FIELD_LIMITS = [
  ["level", -MAX_HEIGHT, MAX_HEIGHT],
  ["crest", 0, 1],
  ["obstacle", 0, MAX_LEVELS],
  ["hindrance", 0, 255],
  ["the height of smoke", 0, MAX_LEVELS],
  ["the hindrance of smoke", 0, 255],
  ["opaque", 0, 1],
  ["enemy", 0, 1],
  ["friendly", 0, 1],
];

const HOLE = -32768; // the level of a hole
const hexDistance = (dq, dr) => Math.max(Math.abs(dq), Math.abs(dr), Math.abs(dq + dr));

/**
 * The map as it now stands. A hex's address is linear in its axial coordinates, so that a step is
 * an addition, and there is a margin of holes all round, so that no step needs a check.
 */
class Land {
  /** Reads the file's map; or copies another land, to be changed, and shares what cannot be. */
  constructor(store, original) {
    if (original) {
      Object.assign(this, original);
      this.fields = original.fields.slice();
      this.highest = original.highest.slice();
      this.changed = original.changed.slice();
      this.entries = original.entries?.slice() ?? new Int32Array(store.size);
      this.line = new Line(this);
      return;
    }
    const { rows, cols, size, flatTopped } = store;
    const stride = (flatTopped ? rows : cols) + 3;
    const [qStep, rStep] = flatTopped ? [stride, 1] : [1, stride];
    const count = ((flatTopped ? cols : rows) + 2) * stride + 2;
    this.store = store;
    this.rule = store.storedOnly ? null : new Rule(store);
    this.stride = stride;
    this.qStep = qStep;
    this.rStep = rStep;
    /** Clockwise, from up the page. */
    this.around = [qStep - rStep, qStep, rStep, rStep - qStep, -qStep];
    this.around.splice(flatTopped ? 0 : 5, 0, -rStep);
    this.qs = new Int16Array(size);
    this.rs = new Int16Array(size);
    this.ids = new Int32Array(count).fill(-1);
    this.fields = this.built = new Int16Array(FIELDS * count);
    /** By address: a line that passes over this need not look at the hex's fields. */
    this.highest = new Int16Array(count).fill(HOLE);
    this.changed = []; // the ids of the hexes that differ from the file's
    this.entries = null; // in a game, by id: where the hex is in `changed`
    this.opening = 0; // how many of those may open a line that was blocked
    this.line = new Line(this);

    for (let address = 0; address < count; address++) this.fields[FIELDS * address] = HOLE;
    this.#readHexes(store);
    this.#readWalls(store.dataset("map/walls", undefined, true));
    for (let address = 0; address < count; address++) {
      if (this.#findHighest(address) > MAX_HEIGHT) throw damaged();
    }
    this.#readTerrain(store);
  }

  #readHexes(store) {
    const { size } = store;
    const levels = store.dataset("map/level", 2 * size);
    const crests = store.dataset("map/crest", size);
    const obstacles = store.dataset("map/obstacle", 2 * size);
    const hindrance = store.dataset("map/hindrance", size, true);
    for (let id = 0; id < size; id++) {
      this.qs[id] = store.q(id);
      this.rs[id] = store.r(id);
      this.ids[this.address(id)] = id;
      if (!store.has(id)) continue;
      const at = FIELDS * this.address(id);
      const level = (this.fields[at + LEVEL] = levels.i16(2 * id));
      const crest = (this.fields[at + CREST] = crests.u8(id));
      const obstacle = (this.fields[at + OBSTACLE] = obstacles.i16(2 * id));
      this.fields[at + HINDRANCE] = hindrance ? hindrance.u8(id) : 0;
      if (level < -MAX_HEIGHT || crest > 1 || obstacle < 0) throw damaged();
    }
  }

  #readWalls(walls) {
    if (walls && walls.size % 12 !== 0) throw damaged();
    for (let at = 0; at < walls?.size; at += 12) {
      const [a, b, levels] = [walls.u32(at), walls.u32(at + 4), walls.u32(at + 8)];
      if (!this.store.has(a) || !this.store.has(b) || this.distance(a, b) !== 1) throw damaged();
      if (levels > MAX_LEVELS) throw damaged();
      this.fields[this.side(a, b)] = levels;
    }
  }

  #readTerrain(store) {
    this.codes = store.dataset("map/terrain", 2 * store.size, true);
    this.kinds = this.codes ? store.json("meta")?.terrain?.kinds : [""];
    if (!Array.isArray(this.kinds)) throw damaged();
    for (let id = 0; id < store.size; id++) {
      if (typeof this.terrain(id) !== "string") throw damaged();
    }
  }

  address(id) {
    return this.stride + 1 + this.qs[id] * this.qStep + this.rs[id] * this.rStep;
  }

  distance(a, b) {
    return hexDistance(this.qs[b] - this.qs[a], this.rs[b] - this.rs[a]);
  }

  neighbours(id) {
    const addresses = this.around.map((step) => this.address(id) + step);
    return addresses.filter((address) => !this.isHole(address)).map((address) => this.ids[address]);
  }

  terrain(id) {
    return this.kinds[this.codes ? this.codes.i16(2 * id) & 0xffff : 0];
  }

  isHole(address) {
    return this.fields[FIELDS * address + LEVEL] === HOLE;
  }

  ground(address) {
    return this.fields[FIELDS * address + LEVEL] + this.fields[FIELDS * address + CREST];
  }

  /** Where `fields` keeps the wall between two ids. */
  side(a, b) {
    if (this.distance(a, b) !== 1) throw new RangeError("the two hexes do not touch");
    return this.wallField(this.address(a), this.address(b));
  }

  /** The same for two addresses that are known to touch. */
  wallField(one, other) {
    const apart = Math.abs(one - other);
    return FIELDS * Math.min(one, other) + WALLS + (apart === 1 ? 0 : apart < this.stride ? 1 : 2);
  }

  /** The top of the wall between two addresses, or HOLE if there is none. */
  wallTop(one, other) {
    const levels = this.fields[this.wallField(one, other)];
    return levels === 0 ? HOLE : Math.max(this.ground(one), this.ground(other)) + levels;
  }

  get(address) {
    return this.fields.slice(FIELDS * address, FIELDS * (address + 1));
  }

  /** Replaces a hex's fields. Returns the highest of its tops and its walls' tops. */
  put(address, fields) {
    const before = this.#difference(address);
    this.fields.set(fields, FIELDS * address);
    const after = this.#difference(address);
    const id = this.ids[address];
    if (before === SAME && after !== SAME) this.entries[id] = this.changed.push(id) - 1;
    if (before !== SAME && after === SAME) {
      const last = (this.changed[this.entries[id]] = this.changed.at(-1));
      this.entries[last] = this.entries[id];
      this.changed.pop();
    }
    this.opening += Number(after === MAY_OPEN) - Number(before === MAY_OPEN);
    for (const step of this.around) this.#findHighest(address + step);
    return this.#findHighest(address);
  }

  /** Whether a line's stored bit still holds, as far as is quick to tell. */
  keeps(a, b, bit) {
    if (bit === 0 && this.opening === 0) return true;
    const { qs, rs, changed } = this;
    const dq = qs[b] - qs[a];
    const dr = rs[b] - rs[a];
    if (changed.length > 8 + 2 * hexDistance(dq, dr)) return false; // a walk costs less
    const byQ = 2 * dq + dr;
    const byR = dq + 2 * dr;
    const width = Math.max(Math.abs(dq - dr), Math.abs(byQ), Math.abs(byR));
    for (let n = 0; n < changed.length; n++) {
      const q = qs[changed[n]] - qs[a];
      const r = rs[changed[n]] - rs[a];
      if (3 * Math.abs(dq * r - dr * q) > width) continue;
      const along = q * byQ + r * byR;
      if (along >= 0 && along <= dq * byQ + dr * byR) return false;
    }
    return true;
  }

  #difference(address) {
    let difference = SAME;
    for (let field = 0; field < FIELDS; field++) {
      const more = this.fields[FIELDS * address + field] - this.built[FIELDS * address + field];
      if (more === 0) continue;
      // Higher ground moves an end, or joins a hill, and points make an obstacle soft. Nor is it
      // certain that a taller top fails every test that a lower one does.
      if (more < 0 || field <= CREST || field === HINDRANCE) return MAY_OPEN;
      if (this.rule.tests.length > 0 && (field === OBSTACLE || field >= WALLS)) return MAY_OPEN;
      difference = ONLY_HIDES;
    }
    return difference;
  }

  #findHighest(address) {
    if (this.isHole(address)) return HOLE;
    const { fields } = this;
    const at = FIELDS * address;
    let top = this.ground(address) + Math.max(fields[at + OBSTACLE], fields[at + SMOKE_LEVELS]);
    for (const step of this.around) top = Math.max(top, this.wallTop(address, address + step));
    const atAnyHeight = fields[at + OPAQUE] | fields[at + ENEMY] | fields[at + FRIENDLY];
    this.highest[address] = atAnyHeight ? ENDLESS : Math.min(top, ENDLESS);
    return top;
  }
}

const [SAME, ONLY_HIDES, MAY_OPEN] = [0, 1, 2]; // how a hex differs from the file's

// ---- One line -----------------------------------------------------------------------------------

/**
 * Walks the line between two centres, from its lower end.
 *
 * The offset between the ends is made of steps in two neighbouring directions: mostly `step`, and
 * `turns` times `step + aside`. At each run the line passes between an inner hex and the outer one,
 * `aside` from it. As in Bresenham's algorithm, `error` is its distance from the inner one, in
 * parts of which `span` reach the outer. It crosses one of the two, or both, the outer first.
 */
class Line {
  start = 0; // addresses
  end = 0;
  step = 0;
  aside = 0;
  turns = 0;
  span = 0;
  crosses = 0; // the line passes through a hex whose centre is fewer than these parts away
  touches = 0; // the same for the hexes that count as on the line
  alongSides = false;
  low = 0; // the lower end's height
  climb = 0;
  slopeRow = 0; // where the overall slope is in `rule.steeper`
  testRow = 0; // where the range and climb are in `rule.passing`, or -1
  close = false; // whether the close-range rule takes the place of slopes
  reason = CLEAR;
  blocker = 0;
  left = 0; // the points so far, with the first hex of each hexside, and with the second
  right = 0;
  notes = null; // what `explain` collects

  constructor(land) {
    this.land = land;
    this.rule = land.rule;
  }

  /** The hindrance between two ids, or BLOCKED. */
  points(a, b, fromHeight, toHeight) {
    const aEnd = this.#endHeight(a, fromHeight);
    const bEnd = this.#endHeight(b, toHeight);
    const points = aEnd <= bEnd ? this.#walk(a, b, aEnd, bEnd) : this.#walk(b, a, bEnd, aEnd);
    // Between level ends the two directions can differ, unless overtop decides.
    if (points === BLOCKED || aEnd !== bEnd || this.rule.overtop) return points;
    const back = this.#walk(b, a, bEnd, aEnd);
    return back === BLOCKED ? BLOCKED : Math.max(points, back);
  }

  #endHeight(id, height) {
    const end = this.land.ground(this.land.address(id)) + this.rule.eye + height;
    if (end > MAX_HEIGHT) throw badValue(`an end would be above ${MAX_HEIGHT} levels`);
    return end;
  }

  #aim(a, b, low, high) {
    const { land, rule } = this;
    const { qStep, rStep } = land;
    const dq = land.qs[b] - land.qs[a];
    const dr = land.rs[b] - land.rs[a];
    const span = hexDistance(dq, dr);
    let forward, step, aside, turns;
    // prettier-ignore
    if (span === Math.abs(dq + dr)) {
      forward = dq + dr > 0; step = qStep; aside = rStep - qStep; turns = Math.abs(dr);
    } else if (span === Math.abs(dr)) {
      forward = dr > 0; step = rStep; aside = -qStep; turns = Math.abs(dq);
    } else {
      forward = dq > 0; step = qStep; aside = -rStep; turns = Math.abs(dr);
    }
    // Take the commoner direction as `step`. Along hexsides, put the lesser q and r first.
    if (2 * turns > span || (2 * turns === span && !forward)) {
      step += aside;
      aside = -aside;
      turns = span - turns;
    }
    const corner = 2 * span - turns; // a hex's corners reach a third of this to either side
    this.start = land.address(a);
    this.end = land.address(b);
    this.step = forward ? step : -step;
    this.aside = forward ? aside : -aside;
    this.turns = turns;
    this.span = span;
    this.alongSides = 2 * turns === span;
    this.crosses = ((corner + 2) / 3) | 0;
    this.touches = this.alongSides || rule.corners ? ((corner / 3) | 0) + 1 : this.crosses;
    this.low = low;
    this.climb = high - low;
    this.slopeRow = rule.slopeRank(high - low, span) * rule.runs;
    const isTabled = span < TABLED_RANGES && high - low < TABLED_CLIMBS;
    this.testRow = isTabled ? (span * TABLED_CLIMBS + high - low) * TABLED_RANGES : -1;
    this.close = span <= rule.closeRange;
    this.reason = span > rule.maxRange ? OUT_OF_RANGE : CLEAR;
    this.left = this.right = 0;
  }

  #walk(a, b, low, high) {
    this.#aim(a, b, low, high);
    if (this.reason !== CLEAR) return BLOCKED;
    const { step, aside, turns, span, touches, alongSides, close, rule } = this;
    let inner = this.start;
    let error = 0;
    let wasHigh = false;
    for (let run = 1; run < span; run++) {
      // By masks, since branches here would be mispredicted.
      const turning = (span - 1 - error - turns) >> 31;
      inner += step + (aside & turning);
      error += turns - (span & turning);
      const first = inner + (aside & ((span - error - touches) >> 31));
      const last = inner + (aside & ((touches - 1 - error) >> 31));
      const isHigh = this.#mayBeInTheWay(first, last, run);
      if (isHigh || wasHigh || close) {
        this.#judge(run);
        if (this.reason !== CLEAR || (rule.limit > 0 && this.#total() >= rule.limit))
          return BLOCKED;
      }
      wasHigh = isHigh && alongSides; // the walls before a hexside are judged with it
    }
    return this.#total();
  }

  #total() {
    return this.rule.both ? Math.min(this.left, this.right) : Math.max(this.left, this.right);
  }

  /** The quick look at a run's hexes, which most lines pass over. */
  #mayBeInTheWay(first, last, run) {
    const { highest } = this.land;
    const more = highest[first] - highest[last];
    const top = highest[first] - (more & (more >> 31));
    const rise = top - this.low;
    if (top === ENDLESS || this.#isSteeper(rise, run)) return true;
    if (this.rule.overtop && rise > this.climb) return true;
    const { passing } = this.rule;
    return passing !== null && rise > (this.testRow < 0 ? 0 : passing[this.testRow + run]);
  }

  #isSteeper(rise, run) {
    if (this.rule.slopes === BY_TABLE) return rise >= this.rule.steeper[this.slopeRow + run];
    return this.rule.slopes === EXACT && rise * this.span > this.climb * run;
  }

  /** Why a top is in the way, or CLEAR. At close range, whatever stands on the line is. */
  #fault(top, run) {
    if (this.close) return CLOSE_RANGE;
    const { rule, climb } = this;
    const rise = top - this.low;
    if (rise <= 0) return CLEAR;
    if (this.#isSteeper(rise, run)) return SLOPE;
    const failed = rule.tests.length > 0 ? rule.failedTest(rise, climb, run, this.span) : CLEAR;
    if (failed !== CLEAR) return failed;
    return rule.overtop && rise > climb ? OVERTOP : CLEAR;
  }

  #block(reason, address) {
    if (this.reason !== CLEAR && this.reason <= reason) return;
    this.reason = reason;
    this.blocker = address;
  }

  /** The inner hex at a run, were the line this many parts further aside. */
  #inner(run, parts) {
    const turned = ((run * this.turns + parts) / this.span) | 0;
    return this.start + run * this.step + turned * this.aside;
  }

  /** The first hex at a run whose centre is `within` of the line. */
  #first(run, within) {
    return this.#inner(run, within - 1);
  }

  #last(run, within) {
    return this.#inner(run, this.span - within);
  }

  /** Judges the one or two hexes at a run, and the walls that the line meets in leaving them. */
  #judge(run) {
    const { land } = this;
    const first = this.#first(run, this.touches);
    const last = this.#last(run, this.touches);
    const hill = this.close ? this.#lowestAfter(run) : 0;
    if (this.alongSides || first === last) {
      this.#pass(first, last, run, hill);
    } else {
      const next = land.isHole(last) ? hill : land.fields[FIELDS * last + LEVEL];
      this.#pass(first, first, run, Math.min(hill, next));
      this.#pass(last, last, run, hill);
    }
    if (this.reason !== CLEAR && this.notes === null) return;
    if (!this.alongSides) this.#crossWalls(run);
    else if (first !== last) this.#goRoundWalls(first, last, run);
  }

  /** At close range, a hex no higher than this is part of the higher end's hill. */
  #lowestAfter(run) {
    const { fields } = this.land;
    let lowest = this.low + this.climb;
    for (let later = run + 1; later < this.span; later++) {
      const one = fields[FIELDS * this.#first(later, this.touches) + LEVEL];
      const other = fields[FIELDS * this.#last(later, this.touches) + LEVEL];
      let level = Math.min(one, other);
      if (level === HOLE || (this.alongSides && !this.rule.both)) level = Math.max(one, other);
      if (level !== HOLE) lowest = Math.min(lowest, level);
    }
    return lowest;
  }

  /** Passes between the two hexes of a hexside, or through one, which is then given twice. */
  #pass(one, other, run, hill) {
    const { land, rule } = this;
    const friends = this.#isFriend(one) && this.#isFriend(other);
    if (land.isHole(one)) one = other;
    if (land.isHole(other)) other = one;
    if (land.isHole(one)) return;
    const isPair = one !== other;

    const oneFault = this.#solidFault(one, run, hill);
    const otherFault = isPair ? this.#solidFault(other, run, hill) : oneFault;
    if (oneFault !== CLEAR && otherFault !== CLEAR) {
      const taller = this.#bulk(other) - this.#bulk(one);
      if (rule.both ? taller < 0 : taller > 0) this.#block(otherFault, other);
      else this.#block(oneFault, one);
    } else if (!rule.both && oneFault !== otherFault) {
      this.#block(oneFault || otherFault, oneFault ? one : other);
    }
    const unitsBlock = this.span <= rule.unitsBlock;
    const oneUnit = unitsBlock && (friends || land.fields[FIELDS * one + ENEMY] > 0);
    const otherUnit = unitsBlock && (friends || land.fields[FIELDS * other + ENEMY] > 0);
    if (oneUnit || otherUnit) this.#block(OVERLAY, oneUnit ? one : other);

    // Beside a hex that is solidly in the way, a hex counts on both sides.
    const onePoints = this.#softPoints(one, run);
    const otherPoints = isPair ? this.#softPoints(other, run) : 0;
    const oneOnRight = !isPair || otherFault !== CLEAR;
    const otherOnLeft = oneFault !== CLEAR;
    const bothPoints = rule.addPoints(onePoints, otherPoints);
    this.left = rule.addPoints(this.left, otherOnLeft ? bothPoints : onePoints);
    this.right = rule.addPoints(this.right, oneOnRight ? bothPoints : otherPoints);

    if (this.notes === null) return;
    this.#note(one, other, run, oneFault || (oneUnit ? OVERLAY : CLEAR), true, oneOnRight);
    if (!isPair) return;
    this.#note(other, one, run, otherFault || (otherUnit ? OVERLAY : CLEAR), otherOnLeft, true);
  }

  #isFriend(address) {
    return (
      this.land.fields[FIELDS * address + FRIENDLY] > this.land.fields[FIELDS * address + ENEMY]
    );
  }

  /** The ground, with the obstacle unless that is soft. */
  #solidTop(address) {
    const { fields } = this.land;
    const isSoft = this.rule.limit > 0 && fields[FIELDS * address + HINDRANCE] > 0;
    return this.land.ground(address) + (isSoft ? 0 : fields[FIELDS * address + OBSTACLE]);
  }

  /** Of a pair that both fail, the one with more of this blocks; under `both`, the other. */
  #bulk(address) {
    return this.#solidTop(address) + 2 * ENDLESS * this.land.fields[FIELDS * address + OPAQUE];
  }

  #solidFault(address, run, hill) {
    const { fields } = this.land;
    const top = this.#solidTop(address);
    const isBare = top === fields[FIELDS * address + LEVEL];
    const passes = this.close && isBare && top <= Math.max(this.low, hill);
    const fault = passes ? CLEAR : this.#fault(top, run);
    return fault === CLEAR && fields[FIELDS * address + OPAQUE] > 0 ? OVERLAY : fault;
  }

  /** The points of a hex's soft obstacle and its smoke, where those are in the way. */
  #softPoints(address, run) {
    if (this.rule.limit === 0) return 0;
    const { fields } = this.land;
    const at = FIELDS * address;
    const ground = this.land.ground(address);
    let own = fields[at + HINDRANCE];
    let smoke = fields[at + SMOKE_POINTS];
    if (own > 0 && this.#fault(ground + fields[at + OBSTACLE], run) === CLEAR) own = 0;
    if (smoke > 0 && this.#fault(ground + fields[at + SMOKE_LEVELS], run) === CLEAR) smoke = 0;
    return this.rule.addPoints(own, smoke);
  }

  /** The sides that the line crosses within a run, and in leaving it. */
  #crossWalls(run) {
    const first = this.#first(run, this.crosses);
    const last = this.#last(run, this.crosses);
    if (first !== last && this.#wallBlocks(first, last, run)) this.#block(WALL, first);
    if (this.#wallBlocks(last, this.#first(run + 1, this.crosses), run)) this.#block(WALL, last);
  }

  /** The wall along a hexside, and those on the two ways round it. */
  #goRoundWalls(first, last, run) {
    if (this.#wallBlocks(first, last, run)) this.#block(WALL, first);
    const one = this.#barredWay(first, run);
    const other = this.#barredWay(last, run);
    const needsBoth = this.rule.both && !this.land.isHole(first) && !this.land.isHole(last);
    if (needsBoth ? one && other : one || other) this.#block(WALL, one || other);
  }

  /** The nearer hex of the first wall that blocks the way round through `by`, or 0. */
  #barredWay(by, run) {
    const before = this.#inner(run - 1, 0);
    const entering = this.#wallBlocks(before, by, run - 1);
    const leaving = this.#wallBlocks(by, this.#inner(run + 1, 0), run);
    return entering ? before : leaving ? by : 0;
  }

  #wallBlocks(near, far, run) {
    const top = this.land.wallTop(near, far);
    if (top === HOLE) return false;
    const own = near === this.start || far === this.end; // a unit looks over its own wall
    const fault = own ? CLEAR : this.#fault(top, run);
    this.notes?.walls.push({
      near: this.#label(near),
      far: this.#label(far),
      run,
      height: this.land.fields[this.land.wallField(near, far)],
      top,
      own,
      blocks: this.#named(fault),
    });
    return fault !== CLEAR;
  }

  // ---- Explaining it ----

  explain(a, b, fromHeight, toHeight) {
    const aEnd = this.#endHeight(a, fromHeight);
    const bEnd = this.#endHeight(b, toHeight);
    const sight = aEnd <= bEnd ? this.#look(a, b, aEnd, bEnd) : this.#look(b, a, bEnd, aEnd);
    if (!sight.clear || aEnd !== bEnd) return sight;
    const back = this.#look(b, a, bEnd, aEnd);
    return !back.clear || back.hindrance > sight.hindrance ? back : sight;
  }

  /** The walk, with nothing skipped, and with notes. */
  #look(a, b, low, high) {
    const { land, rule } = this;
    this.#aim(a, b, low, high);
    const isInRange = this.reason === CLEAR;
    this.notes = { line: [], sides: [], walls: [], holes: [] };
    const { line, sides, walls, holes } = this.notes;
    if (!this.alongSides) this.#crossWalls(0);
    for (let run = 1; run < this.span; run++) {
      this.#judge(run);
      this.#noteHoles(run);
    }
    this.notes = null;

    const hindrance = this.#total();
    const side = this.left === hindrance ? "left" : "right";
    let total = 0;
    line.forEach((passed, n) => {
      if (passed.points === 0 || !sides[n][side]) return;
      const before = total;
      total = rule.addPoints(total, passed.points);
      passed.counted = total > before && (!rule.greatest || total === hindrance);
      if (before >= rule.limit || total < rule.limit) return;
      passed.blocks ??= this.#named(HINDERED);
      this.#block(HINDERED, land.address(passed.id));
    });
    const reason = isInRange ? this.reason : OUT_OF_RANGE;
    const blocker = isInRange && reason !== CLEAR ? this.#label(this.blocker) : null;
    return {
      clear: reason === CLEAR,
      reason: rule.reasons[reason],
      range: this.span,
      lower: this.#label(this.start),
      higher: this.#label(this.end),
      lower_height: low,
      higher_height: high,
      lower_unit_height: low - rule.eye - land.ground(this.start),
      higher_unit_height: high - rule.eye - land.ground(this.end),
      overall_slope: rule.slope(this.climb, this.span),
      blocker,
      hindrance,
      line,
      wall: reason === WALL ? walls.find((wall) => wall.blocks && wall.near === blocker) : null,
      walls,
      holes,
    };
  }

  #note(address, beside, run, fault, left, right) {
    const { land } = this;
    const fullTop = land.ground(address) + land.fields[FIELDS * address + OBSTACLE];
    const top = fault === CLEAR || fault === OVERLAY ? fullTop : this.#solidTop(address);
    this.notes.sides.push({ left, right });
    this.notes.line.push({
      label: this.#label(address),
      id: land.ids[address],
      run,
      level: land.fields[FIELDS * address + LEVEL],
      top,
      slope: this.rule.slope(top - this.low, run),
      blocks: this.#named(fault),
      beside: beside === address ? null : this.#label(beside),
      points: this.#softPoints(address, run),
      counted: false,
    });
  }

  /** The holes crossed. One that has a hex beside it, along a hexside, is left out. */
  #noteHoles(run) {
    const { land } = this;
    const within = this.alongSides ? this.touches : this.crosses;
    const [first, last] = [this.#first(run, within), this.#last(run, within)];
    if (this.alongSides && !(land.isHole(first) && land.isHole(last))) return;
    for (const address of new Set([first, last])) {
      if (land.isHole(address) && land.ids[address] >= 0) {
        this.notes.holes.push(this.#label(address));
      }
    }
  }

  #label(address) {
    return this.land.store.label(this.land.ids[address]);
  }

  #named(fault) {
    return fault === CLEAR ? null : this.rule.reasons[fault];
  }
}

// ---- The file -----------------------------------------------------------------------------------

// The words at which the two shared blocks begin, and the first word after them.
const EMPTY = 0;
const FULL = 2;
const SHARED = 68;

/** What a file holds: the grid, the labels and the matrix. Offsets can pass 2^32, so no shifts. */
class Store {
  #across;
  #spots; // for each id: its row << 16 | its column, so that no lookup divides; or -1 for a hole
  #firstCol;
  #firstRow;
  #rowsRiseUp;
  #shifted; // 1 if the first line of hexes lies half a hex further along than the second
  #labels = []; // for each id, its own label or ""; empty if all are CC.RR
  #names = new Map(); // { text, id } for those labels and for second labels, by key
  #layers;
  #tiers; // 8 words for each: start, in two halves; top, left, height, width; present, in two
  #words = 0;
  #wordCount = 0;
  #land = null;

  constructor(file) {
    this.file = file;
    checkHeader(file);
    this.rows = file.u32(40);
    this.cols = file.u32(44);
    this.size = this.rows * this.cols;
    this.#across = (this.cols + 7) >> 3;
    this.#firstCol = file.u32(52) | 0;
    this.#firstRow = file.u32(56) | 0;
    this.#rowsRiseUp = file.u32(60) !== 0;
    this.flatTopped = file.u32(48) < 2;
    this.#shifted = (file.u32(48) + (this.flatTopped ? this.#col(0) : this.#row(0))) & 1;
    const [along, lines] = this.flatTopped ? [this.rows, this.cols] : [this.cols, this.rows];
    /** No two positions are further apart than this. */
    this.diameter = Math.max(lines - 1, along - 1 + (lines >> 1));
    this.hasMatrix = file.u32(96) !== NO_MATRIX;
    this.storedOnly = entryNamed(file, "rule/code") < 0;
    const layers = this.hasMatrix ? file.u32(68) : 0;
    this.heights = Object.freeze(Array.from({ length: layers }, (_, n) => storedHeight(file, n)));
    this.#layers = Math.max(layers, 1);

    for (let number = 0; file.size <= WHOLE_FILE && number < file.u32(72); number++) {
      readDataset(file, number);
    }
    if (this.hasMatrix) this.#readMatrix();
    else if (this.storedOnly) throw damaged();
    this.#listSpots();
    if (file.u32(64) !== 0) this.#readLabels();
  }

  /** The map and the rule, which are read when a query first needs them. */
  get land() {
    return (this.#land ??= new Land(this));
  }

  /** A checked dataset, which must have this size if one is given. */
  dataset(name, size, isOptional) {
    const number = entryNamed(this.file, name);
    if (number < 0 && isOptional) return null;
    if (number < 0) throw damaged();
    const bytes = readDataset(this.file, number);
    if (bytes.length !== (size ?? bytes.length)) throw damaged();
    return new MemoryFile(bytes);
  }

  json(name) {
    const text = this.dataset(name);
    const bytes = Uint8Array.from(text.slice(0, text.size)); // browsers decode no shared memory
    if (bytes.some((byte) => byte > 127)) throw damaged();
    try {
      return JSON.parse(new TextDecoder().decode(bytes));
    } catch {
      throw damaged();
    }
  }

  #readMatrix() {
    const [tiers, words] = [0, 1].map((number) => findDataset(this.file, number));
    const down = (this.rows + 7) >> 3;
    const tierCount = down * this.#across * this.#layers;
    this.#words = words.offset;
    this.#wordCount = Math.floor(words.size / 8);
    if (tiers.size !== 32 * tierCount || this.#wordCount < SHARED) throw damaged();
    const isRight = (byte, at) => byte === (at < 8 * FULL ? 0 : 255);
    if (!this.file.slice(this.#words, 8 * SHARED).every(isRight)) throw damaged();
    const records = new MemoryFile(readDataset(this.file, 0));
    this.#tiers = new Uint32Array(8 * tierCount).map((_, word) => records.u32(4 * word));
    for (let tier = 0; tier < tierCount; tier++) {
      const { start, top, left, height, width } = this.#reach(tier);
      if (top + height > down || left + width > this.#across) throw damaged();
      const slots = height * width * this.#layers;
      if (start + Math.ceil(slots / 32) > this.#wordCount) throw damaged();
    }
  }

  #listSpots() {
    const flags = this.hasMatrix ? null : this.dataset("map/present", this.size);
    this.#spots = new Int32Array(this.size);
    for (let y = 0, id = 0; y < this.rows; y++) {
      for (let x = 0; x < this.cols; x++, id++) {
        const half = 8 * this.#tier(y >> 3, x >> 3, 0) + 6 + ((y >> 2) & 1);
        const present = flags ? flags.u8(id) : (this.#tiers[half] >> (place(y, x) & 31)) & 1;
        this.#spots[id] = present ? (y << 16) | x : -1;
      }
    }
  }

  // ---- Ids and labels ----

  #readLabels() {
    const aliases = this.json("meta")?.aliases;
    const labels = this.json("map/labels");
    if (!aliases || typeof aliases !== "object" || Array.isArray(aliases)) throw damaged();
    if (!Array.isArray(labels) || labels.length !== this.size) throw damaged();
    for (const [alias, id] of Object.entries(aliases)) {
      if (!Number.isInteger(id) || id < 0 || id >= this.size) throw damaged();
      this.#names.set(labelKey(alias), { text: alias, id });
    }
    labels.forEach((label, id) => {
      if (typeof label !== "string") throw damaged();
      if (label) this.#names.set(labelKey(label), { text: label, id });
    });
    this.#labels = labels;
  }

  has(id) {
    return typeof id === "number" && this.#spots[id] >= 0;
  }

  label(id) {
    return this.#labels[id] || `${twoDigits(this.#col(id))}.${twoDigits(this.#row(id))}`;
  }

  /** The id of a label, however it is typed, or -1. */
  find(label) {
    const id = this.#match(label);
    const text = label.trim();
    const fraction = /^-?\d+[.,](\d+)$/.exec(text)?.[1];
    if (id < 0 || !fraction || this.label(id) === text) return id;
    if (this.#names.get(labelKey(text))?.text === text) return id;
    // 12.3 may be 12.30 that has been through a spreadsheet.
    for (const zeros of ["0", "00", "000"]) {
      const other = this.#match(text + zeros);
      if (other !== id && this.has(other) && this.label(other).endsWith(fraction + zeros))
        return -1;
    }
    return id;
  }

  #match(label) {
    const key = labelKey(label);
    if (this.#names.has(key)) return this.#names.get(key).id;
    const digits = label.trim();
    if (this.#labels.length === 0 && /^\d{4,12}$/.test(digits)) return this.#runTogether(digits);
    const numbers = /^(-?\d+)\.(-?\d+)$/.exec(key);
    const id = numbers ? this.position(Number(numbers[1]), Number(numbers[2])) : -1;
    // A hex with a label of its own has no other: on joined sheets, 12.34 would mislead.
    return this.#labels[id] ? -1 : id;
  }

  /** The one id whose label is these digits without its point, as boards print them: 0505. */
  #runTogether(digits) {
    const ids = [];
    for (let at = 2; at < digits.length - 1; at++) {
      const id = this.position(Number(digits.slice(0, at)), Number(digits.slice(at)));
      if (id >= 0 && this.label(id).replace(".", "") === digits) ids.push(id);
    }
    return ids.length === 1 ? ids[0] : -1;
  }

  position(col, row) {
    if (!Number.isInteger(col) || !Number.isInteger(row)) return -1;
    const x = col - this.#firstCol;
    const y = this.#flip(row - this.#firstRow);
    return x >= 0 && x < this.cols && y >= 0 && y < this.rows ? y * this.cols + x : -1;
  }

  #col(id) {
    return this.#firstCol + (id % this.cols);
  }

  #row(id) {
    return this.#firstRow + this.#flip((id / this.cols) | 0);
  }

  #flip(y) {
    return this.#rowsRiseUp ? this.rows - 1 - y : y;
  }

  /** Axial coordinates from id 0: q grows to the right, and r down the page. */
  q(id) {
    const y = (id / this.cols) | 0;
    return id - y * this.cols - (this.flatTopped ? 0 : (y + this.#shifted) >> 1);
  }

  r(id) {
    const y = (id / this.cols) | 0;
    return y - (this.flatTopped ? (id - y * this.cols + this.#shifted) >> 1 : 0);
  }

  // ---- The matrix ----

  /** A tier is a tile at one of the stored heights. Layer 0 is the ground. */
  #tier(row, col, layer) {
    return (row * this.#across + col) * this.#layers + layer;
  }

  bit(a, b, fromLayer, toLayer) {
    const ya = this.#spots[a] >> 16;
    const xa = this.#spots[a] & 0xffff;
    const yb = this.#spots[b] >> 16;
    const xb = this.#spots[b] & 0xffff;
    const tierA = this.#tier(ya >> 3, xa >> 3, fromLayer);
    const tierB = this.#tier(yb >> 3, xb >> 3, toLayer);
    const reversed = tierA > tierB; // the lesser tier stores the block
    const block = reversed
      ? this.#packedBlock(tierB, ya >> 3, xa >> 3, fromLayer)
      : this.#packedBlock(tierA, yb >> 3, xb >> 3, toLayer);
    if (block === EMPTY || block === FULL) return block === FULL;
    const placeA = place(ya, xa);
    const placeB = place(yb, xb);
    return this.#packedBit(block, reversed ? placeB : placeA, reversed ? placeA : placeB);
  }

  /** The tiles that one tier has blocks with, and where its index begins. */
  #reach(tier) {
    const tiers = this.#tiers;
    return {
      start: tiers[8 * tier] + 2 ** 32 * tiers[8 * tier + 1],
      top: tiers[8 * tier + 2],
      left: tiers[8 * tier + 3],
      height: tiers[8 * tier + 4],
      width: tiers[8 * tier + 5],
    };
  }

  /** The word at which the block begins from a tier to a tile and layer that are not before it. */
  #packedBlock(from, row, col, layer) {
    const file = this.file;
    const { start, top, left, height, width } = this.#reach(from);
    if (row < top || row >= top + height || col < left || col >= left + width) return EMPTY;
    const slot = ((row - top) * width + col - left) * this.#layers + layer;
    const group = this.#words + 8 * (start + (slot >> 5));
    if (!bit(file, group, slot & 31)) return EMPTY;
    const half = 2 * start + file.u32(group + 4) + rank(file, group, slot & 31);
    if (half >= 2 * this.#wordCount) throw damaged();
    const entry = file.u32(this.#words + 4 * half);
    if (entry > start) throw damaged();
    return entry === 0 ? FULL : start - entry;
  }

  #packedBit(block, row, col) {
    const file = this.file;
    const rows = this.#words + 8 * block;
    const cols = rows + 8;
    if (!bit(file, rows, row) || !bit(file, cols, col)) return false;
    const n = rank(file, rows, row) * countWord(file, cols) + rank(file, cols, col);
    if (block + 2 + (n >> 6) >= this.#wordCount) throw damaged();
    return bit(file, rows + 16, n);
  }

  /** Sets a view to what the hex at (y, x) sees in a tile: a row of their block, or a column. */
  packedView(view, y, x, fromLayer, row, col, toLayer) {
    const file = this.file;
    const from = this.#tier(y >> 3, x >> 3, fromLayer);
    const to = this.#tier(row, col, toLayer);
    const column = from > to;
    const block = column
      ? this.#packedBlock(to, y >> 3, x >> 3, fromLayer)
      : this.#packedBlock(from, row, col, toLayer);
    view[0] = view[1] = block === FULL ? -1 : 0;
    if (block === EMPTY || block === FULL) return;
    const rows = this.#words + 8 * block;
    const ours = column ? rows + 8 : rows;
    const theirs = column ? rows : rows + 8;
    if (!bit(file, ours, place(y, x))) return;

    const ourCount = countWord(file, ours);
    const theirCount = countWord(file, theirs);
    if (block + 2 + (ourCount * theirCount) / 64 > this.#wordCount) throw damaged();
    const step = column ? ourCount : 1;
    let n = rank(file, ours, place(y, x)) * (column ? 1 : theirCount);
    for (let half = 0; half < 2; half++) {
      let seen = 0;
      for (let mask = file.u32(theirs + 4 * half) | 0; mask !== 0; mask &= mask - 1, n += step) {
        seen |= mask & -mask & -((file.u8(rows + 16 + (n >> 3)) >> (n & 7)) & 1);
      }
      view[half] = seen;
    }
  }
}

/** Whether bit n is set, counting from the byte at an offset. */
const bit = (file, at, n) => ((file.u8(at + (n >> 3)) >> (n & 7)) & 1) === 1;

function countBits(bits) {
  bits = (bits - ((bits >>> 1) & 0x55555555)) | 0;
  bits = (bits & 0x33333333) + ((bits >>> 2) & 0x33333333);
  return Math.imul((bits + (bits >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** Counts the set bits in the word at an offset. */
const countWord = (file, at) => countBits(file.u32(at) | 0) + countBits(file.u32(at + 4) | 0);

/** The same for those below bit n. By masks, since a branch would be mispredicted. */
function rank(file, at, n) {
  const below = ~(-1 << n); // shifts are modulo 32
  const upper = -(n >> 5);
  return countBits(file.u32(at) & (below | upper)) + countBits(file.u32(at + 4) & below & upper);
}

const place = (y, x) => 8 * (y & 7) + (x & 7);
const twoDigits = (number) => String(number).padStart(2, "0");
const u64 = (file, at) => file.u32(at) + 2 ** 32 * file.u32(at + 4);
const storedHeight = (file, layer) => file.u32(80 + 2 * layer) & 0xffff;
const equal = (these, those) => these.every((byte, at) => byte === those[at]);

/** What is left of a label once case, spaces, leading zeros and the style of separator are gone. */
function labelKey(label) {
  const squeezed = label.replace(/(\d)\s+(?=\d)/g, "$1.").replace(/\s/g, "");
  const pointed = squeezed.replace(/(\d)[-\u2013.,:/_](?=-?\d)/g, "$1.");
  return pointed.replace(/(^|\D)0+(?=\d)/g, "$1").toLowerCase();
}

const NO_MATRIX = 1; // the one feature that this reader knows
const VERSION_1 =
  "the file is of format version 1; convert it with `hexlos build OLD.h5 -o NEW.h5`";
const MAGIC = [0x89, 0x48, 0x45, 0x58, 0x4c, 0x4f, 0x53, 0x0a];

function checkHeader(file) {
  if (file.size < 8 || !equal(MAGIC, file.slice(0, 8))) throw new FileError("not a hexlos file");
  if (file.size < 4096) throw new FileError("the file is truncated");
  const version = file.u32(8);
  if (version > 2) throw newer();
  if (version === 0) throw damaged();
  if (version === 1) throw new FileError(VERSION_1);
  if (u64(file, 32) === 0) throw new FileError("the file is unfinished");
  if (crc32(file.slice(16, 4080)) !== file.u32(12)) throw damaged();
  const within = (at, least, most) => file.u32(at) >= least && file.u32(at) <= most;
  if (file.u32(96) > NO_MATRIX) throw newer();
  if (!within(68, 1, 8) || storedHeight(file, 0) !== 0) throw damaged();
  for (let layer = 1; layer < file.u32(68); layer++) {
    if (storedHeight(file, layer) <= storedHeight(file, layer - 1)) throw damaged();
  }
  if (!within(40, 1, 4096) || !within(44, 1, 4096) || !within(48, 0, 3)) throw damaged();
  if (!within(72, 3, 62)) throw damaged();
  if (file.size < u64(file, 32)) throw new FileError("the file is truncated");
}

function findDataset(file, number) {
  const entry = 128 + 64 * number;
  const offset = u64(file, entry);
  const size = u64(file, entry + 8);
  if (offset < 4096 || offset + size > u64(file, 32)) throw damaged();
  if (size >= 1024 && !equal(file.slice(offset - 16, 16), file.slice(16, 16))) {
    throw new FileError("the file's datasets are moved or damaged");
  }
  return { offset, size, checksum: file.u32(entry + 16) };
}

function readDataset(file, number) {
  const { offset, size, checksum } = findDataset(file, number);
  if (size >= 2 ** 31) throw damaged();
  const bytes = file.slice(offset, size);
  if (crc32(bytes) !== checksum) throw damaged();
  return bytes;
}

/** A dataset's number in the directory, or -1. */
function entryNamed(file, name) {
  const path = Array.from(`${name}\0`, (letter) => letter.charCodeAt(0));
  for (let number = 0; number < file.u32(72); number++) {
    if (equal(path, file.slice(128 + 64 * number + 24, 40))) return number;
  }
  return -1;
}

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, value) => {
  for (let bit = 0; bit < 8; bit++) value = (value >>> 1) ^ (value & 1 ? 0xedb88320 : 0);
  return value;
});

function crc32(bytes) {
  let crc = -1;
  for (let at = 0; at < bytes.length; at++) crc = (crc >>> 8) ^ CRC_TABLE[(crc ^ bytes[at]) & 255];
  return ~crc >>> 0;
}

class MemoryFile {
  constructor(bytes) {
    this.view = ArrayBuffer.isView(bytes)
      ? new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength)
      : new DataView(bytes);
    this.size = this.view.byteLength;
  }

  u8(at) {
    return this.view.getUint8(at);
  }

  i16(at) {
    return this.view.getInt16(at, true);
  }

  u32(at) {
    return this.view.getUint32(at, true);
  }

  slice(at, size) {
    return new Uint8Array(this.view.buffer, this.view.byteOffset + at, size);
  }

  close() {}
}

const PAGE = 4096;
const SLOT = PAGE + 4; // so that a u32 that begins in a page lies whole in its slot
const MOST_SLOTS = 65536;

/** Node cannot map a file, so this keeps up to 256 MiB of its pages, each in a fixed slot. */
class PagedFile {
  constructor(fs, path) {
    this.fs = fs;
    this.descriptor = fs.openSync(path, "r");
    this.size = fs.fstatSync(this.descriptor).size;
    this.pages = new Float64Array(Math.min(Math.ceil(this.size / PAGE), MOST_SLOTS)).fill(-1);
    this.cache = new DataView(new ArrayBuffer(this.pages.length * SLOT));
    this.identity = this.#identity();
  }

  u8(at) {
    return this.cache.getUint8(this.#cached(at));
  }

  u32(at) {
    return this.cache.getUint32(this.#cached(at), true);
  }

  slice(at, size) {
    const bytes = new Uint8Array(size);
    this.#read(bytes, 0, size, at);
    return bytes;
  }

  close() {
    if (this.descriptor !== null) this.fs.closeSync(this.descriptor);
    this.descriptor = null;
    this.pages.fill(-1);
  }

  /** Where in the cache the byte at an offset is, after reading its page if need be. */
  #cached(at) {
    const page = Math.floor(at / PAGE);
    const slot = page & (MOST_SLOTS - 1);
    if (this.pages[slot] !== page) {
      this.pages[slot] = -1; // in case the read fails halfway
      this.#read(this.cache, slot * SLOT, Math.min(SLOT, this.size - page * PAGE), page * PAGE);
      this.pages[slot] = page;
    }
    return slot * SLOT + (at - page * PAGE);
  }

  #read(into, start, size, at) {
    if (this.descriptor === null) throw new Error("the file is closed");
    const count = this.fs.readSync(this.descriptor, into, start, size, at);
    // A copy over the file begins at its start, so the pages that are kept are the old file's.
    if (count < size || !equal(this.identity, this.#identity())) {
      throw new FileError("the file was overwritten while open; open it again");
    }
  }

  /** The header's checksum, and the fingerprint. */
  #identity() {
    const bytes = new Uint8Array(20);
    this.fs.readSync(this.descriptor, bytes, 0, 20, 12);
    return bytes;
  }
}
