// Reads a built hexlos file, of version 1 or 2, in Node or a browser, with no dependencies.
//
//     const los = await LineOfSight.open("ridge.h5");
//     los.sees("12.07", "15.09");
//
// The layout of the file is in docs/format.md. Offsets can pass 2^32, so they are computed with
// + and *, never with shifts.

/** @typedef {number | string} Hex An id, or a label. */

/** The file is not one that this reader can trust. */
export class FileError extends Error {
  name = "FileError";
}

const damaged = () => new FileError("the file is damaged");
const newer = () => new FileError("the file is newer than this reader");

// In version 2: where the two shared blocks begin, and the first word after them.
const [EMPTY, FULL, SHARED] = [0, 2, 68];

export class LineOfSight {
  #file;
  #across;
  #down;
  #firstCol;
  #firstRow;
  #rowsRiseUp;
  #layout;
  #labels = []; // for each id, its own label or ""; empty if all are CC.RR
  #ids = new Map(); // of those labels, and of second labels
  #packed; // version 2
  #layers;
  #tiers;
  #index;
  #words;
  #wordCount;

  /**
   * In Node, opens a file of any size, and reads its pages as queries need them.
   * @param {string | URL} path
   */
  static async open(path) {
    // The `catch` also tells esbuild that a bundle for a browser can do without the module.
    const fs = await import(/* webpackIgnore: true */ /* @vite-ignore */ "node:fs").catch(() => {
      throw new Error("`open` needs Node; in a browser, use `fromBytes`");
    });
    const file = new PagedFile(fs, path);
    try {
      return new LineOfSight(file);
    } catch (error) {
      file.close();
      throw error;
    }
  }

  /**
   * Reads a file that is already in memory, such as one from `fetch`. It makes no copy.
   * @param {ArrayBufferLike | ArrayBufferView} bytes
   */
  static fromBytes(bytes) {
    return new LineOfSight(new MemoryFile(bytes));
  }

  /** @private Use `open` or `fromBytes`. */
  constructor(file) {
    this.#file = file;
    checkHeader(file);
    this.rows = file.u32(40);
    this.cols = file.u32(44);
    /** Ids run from 0 to `size - 1`. */
    this.size = this.rows * this.cols;
    this.#across = (this.cols + 7) >> 3;
    this.#down = (this.rows + 7) >> 3;
    this.#firstCol = file.u32(52) | 0;
    this.#firstRow = file.u32(56) | 0;
    this.#rowsRiseUp = file.u32(60) !== 0;
    this.#layout = file.u32(48);
    this.#packed = file.u32(8) === 2;
    this.#layers = this.#packed ? file.u32(68) : 1;
    const heights = Array.from({ length: this.#layers }, (_, n) => n && storedHeight(file, n));
    /** The unit heights that are stored, rising from 0. */
    this.heights = Object.freeze(heights);

    const [tiers, index, words] = [0, 1, this.#packed ? 1 : 2].map((n) => findDataset(file, n));
    this.#index = index.offset;
    this.#words = words.offset;
    this.#wordCount = Math.floor(words.size / 8);
    const room = this.#packed ? this.#wordCount : Math.floor(index.size / 4); // as `start` counts
    const tierCount = this.#down * this.#across * this.#layers;
    if (tiers.size !== 32 * tierCount || room < 1 || !this.#hasSharedBlocks()) throw damaged();
    const records = file.slice(tiers.offset, tiers.size);
    if (crc32(records) !== tiers.checksum) throw damaged();
    this.#tiers = new MemoryFile(records);
    for (let tier = 0; tier < tierCount; tier++) {
      const { start, top, left, height, width } = this.#reach(tier);
      if (top + height > this.#down || left + width > this.#across) throw damaged();
      const slots = height * width * this.#layers;
      if (start + (this.#packed ? Math.ceil(slots / 32) : slots) > room) throw damaged();
    }
    if (file.u32(64) !== 0) this.#readLabels();
  }

  /** Releases the file that `open` opened. */
  close() {
    this.#file.close();
  }

  /**
   * Whether the id is a hex, and not a hole or off the map.
   * @param {number} id
   */
  has(id) {
    if (!Number.isInteger(id) || id < 0 || id >= this.size) return false;
    const y = (id / this.cols) | 0;
    const x = id - y * this.cols;
    return bit(this.#tiers, 32 * this.#tier(y >> 3, x >> 3, 0) + 24, place(y, x));
  }

  /**
   * The hex's id. Throws a RangeError if the map has no such hex, as every query does.
   * @param {Hex} hex
   */
  id(hex) {
    const id = typeof hex === "string" ? this.#parse(hex) : hex;
    if (!this.has(id)) throw new RangeError(`no such hex: ${hex}`);
    return id;
  }

  /**
   * The id at a column and a row, in the map's own numbers.
   * @param {number} col
   * @param {number} row
   */
  idAt(col, row) {
    const id = this.#position(col, row);
    if (!this.has(id)) throw new RangeError(`no such hex: column ${col}, row ${row}`);
    return id;
  }

  /**
   * The hex's label.
   * @param {Hex} hex
   * @returns {string}
   */
  label(hex) {
    const id = this.id(hex);
    return this.#labels[id] || `${twoDigits(this.#col(id))}.${twoDigits(this.#row(id))}`;
  }

  /**
   * The number of steps between two hexes.
   * @param {Hex} from
   * @param {Hex} to
   */
  distance(from, to) {
    const [qa, ra] = this.#axial(this.id(from));
    const [qb, rb] = this.#axial(this.id(to));
    return (Math.abs(qb - qa) + Math.abs(rb - ra) + Math.abs(qb - qa + rb - ra)) / 2;
  }

  /**
   * Whether the line from one hex to the other is clear, at height 0.
   * @param {Hex} from
   * @param {Hex} to
   */
  sees(from, to) {
    refuseHeight(arguments[3], "seesAtHeights");
    return this.seesAtHeights(from, to, 0, 0);
  }

  /**
   * The same with unit heights. In every query, one that is not in `heights` is a RangeError.
   * @param {Hex} from
   * @param {Hex} to
   * @param {number} fromHeight
   * @param {number} toHeight
   */
  seesAtHeights(from, to, fromHeight, toHeight) {
    const a = this.id(from);
    const b = this.id(to);
    const ya = (a / this.cols) | 0;
    const xa = a - ya * this.cols;
    const yb = (b / this.cols) | 0;
    const xb = b - yb * this.cols;
    const tierA = this.#tier(ya >> 3, xa >> 3, this.#layer(fromHeight));
    const tierB = this.#tier(yb >> 3, xb >> 3, this.#layer(toHeight));
    const placeA = place(ya, xa);
    const placeB = place(yb, xb);
    if (!this.#packed) {
      const word = this.#plainWord(tierA, placeA, tierB);
      return word >= 0 && bit(this.#file, word, placeB);
    }
    return tierA <= tierB
      ? this.#packedBit(this.#packedBlock(tierA, tierB), placeA, placeB)
      : this.#packedBit(this.#packedBlock(tierB, tierA), placeB, placeA);
  }

  /**
   * A byte for each id: 1 if the hex sees it, or else 0.
   * @param {Hex} from
   */
  viewshed(from) {
    refuseHeight(arguments[2], "viewshedAtHeights");
    return this.viewshedAtHeights(from, 0, 0);
  }

  /**
   * @param {Hex} from
   * @param {number} fromHeight
   * @param {number} toHeight
   */
  viewshedAtHeights(from, fromHeight, toHeight) {
    return this.seenByAtHeights([from], [fromHeight], toHeight);
  }

  /**
   * A byte for each id: 1 if at least one of the units sees it, or else 0.
   * @param {Iterable<Hex>} units
   */
  seenBy(units) {
    refuseHeight(arguments[2], "seenByAtHeights");
    return this.seenByAtHeights(units, 0, 0);
  }

  /**
   * @param {Iterable<Hex>} units
   * @param {number | ArrayLike<number>} fromHeights One for all, or one for each unit.
   * @param {number} toHeight
   */
  seenByAtHeights(units, fromHeights, toHeight) {
    if (typeof units === "string" || units instanceof Uint8Array) {
      throw new TypeError("the units must be a list of hexes, not a label or a byte for each id");
    }
    const hexes = [...units];
    const heights = typeof fromHeights === "number" ? hexes.map(() => fromHeights) : fromHeights;
    if (heights.length !== hexes.length) throw new RangeError("each unit needs one height");
    const toLayer = this.#layer(toHeight);
    const seen = new Uint8Array(this.size);
    hexes.forEach((hex, n) => this.#addView(seen, this.id(hex), this.#layer(heights[n]), toLayer));
    return seen;
  }

  #addView(seen, a, fromLayer, toLayer) {
    const ya = Math.floor(a / this.cols);
    const xa = a % this.cols;
    const tier = this.#tier(ya >> 3, xa >> 3, fromLayer);
    // In version 2, any earlier tile may store a block with this one.
    const everywhere = { top: 0, left: 0, height: this.#down, width: this.#across };
    const { top, left, height, width } = this.#packed ? everywhere : this.#reach(tier);
    const view = new Int32Array(2);
    for (let row = top; row < top + height; row++) {
      for (let col = left; col < left + width; col++) {
        const to = this.#tier(row, col, toLayer);
        if (this.#packed) this.#packedView(view, tier, place(ya, xa), to);
        else this.#plainView(view, tier, place(ya, xa), to);
        if (view[0] | view[1]) this.#paint(seen, row, col, view);
      }
    }
  }

  /** Adds a view, which is 64 bits in two halves, to one tile of a viewshed. */
  #paint(seen, row, col, view) {
    const present = 32 * this.#tier(row, col, 0) + 24;
    for (let y = 8 * row; y < Math.min(8 * row + 8, this.rows); y++) {
      let bits = (view[(y >> 2) & 1] >> (8 * (y & 3))) & this.#tiers.u8(present + (y & 7));
      for (let x = 8 * col; bits !== 0 && x < this.cols; x++, bits >>= 1) {
        seen[y * this.cols + x] |= bits & 1;
      }
    }
  }

  #layer(height) {
    const layer = height === 0 ? 0 : this.heights.indexOf(height);
    if (layer >= 0) return layer;
    const stored = this.heights.join(", ");
    throw new RangeError(`the file does not store that height: ${height}; it has ${stored}`);
  }

  #readLabels() {
    const aliases = readJson(this.#file, "meta")?.aliases;
    const labels = readJson(this.#file, "map/labels");
    if (!aliases || typeof aliases !== "object" || Array.isArray(aliases)) throw damaged();
    if (!Array.isArray(labels) || labels.length !== this.size) throw damaged();
    for (const [alias, id] of Object.entries(aliases)) {
      if (!Number.isInteger(id) || id < 0 || id >= this.size) throw damaged();
      this.#ids.set(alias, id);
    }
    labels.forEach((label, id) => {
      if (typeof label !== "string") throw damaged();
      if (label) this.#ids.set(label, id);
    });
    this.#labels = labels;
  }

  #parse(label) {
    if (this.#ids.has(label)) return this.#ids.get(label);
    const numbers = /^(-?\d+)\.(-?\d+)$/.exec(label);
    const id = numbers ? this.#position(Number(numbers[1]), Number(numbers[2])) : -1;
    // A hex with a label of its own has no other: on joined sheets, 12.34 would mislead.
    return this.#labels[id] ? -1 : id;
  }

  #col(id) {
    return this.#firstCol + (id % this.cols);
  }

  #row(id) {
    return this.#firstRow + this.#flip(Math.floor(id / this.cols));
  }

  /** In the -r layouts q and r change places, which leaves distances the same. */
  #axial(id) {
    const col = this.#col(id);
    const row = this.#rowsRiseUp ? -this.#row(id) : this.#row(id);
    const [q, along] = this.#layout < 2 ? [col, row] : [row, col];
    return [q, along - Math.floor((q + (this.#layout % 2)) / 2)];
  }

  #position(col, row) {
    if (!Number.isInteger(col) || !Number.isInteger(row)) return -1;
    const x = col - this.#firstCol;
    const y = this.#flip(row - this.#firstRow);
    return x >= 0 && x < this.cols ? y * this.cols + x : -1;
  }

  #flip(y) {
    return this.#rowsRiseUp ? this.rows - 1 - y : y;
  }

  /** A tier is a tile at one of the stored heights. Layer 0 is the ground. */
  #tier(row, col, layer) {
    return (row * this.#across + col) * this.#layers + layer;
  }

  /** The tiles that one tier has blocks with, and where its index begins. */
  #reach(tier) {
    const tiers = this.#tiers;
    return {
      start: u64(tiers, 32 * tier),
      top: tiers.u32(32 * tier + 8),
      left: tiers.u32(32 * tier + 12),
      height: tiers.u32(32 * tier + 16),
      width: tiers.u32(32 * tier + 20),
    };
  }

  /** Where one tier comes in the index of another, or -1 if it is outside the rectangle. */
  #slot(from, to) {
    const { top, left, height, width } = this.#reach(from);
    const tile = (to / this.#layers) | 0;
    const row = (tile / this.#across) | 0;
    const dy = row - top;
    const dx = tile - row * this.#across - left;
    if (dy < 0 || dy >= height || dx < 0 || dx >= width) return -1;
    return (dy * width + dx) * this.#layers + (to - tile * this.#layers);
  }

  #hasSharedBlocks() {
    if (this.#wordCount < (this.#packed ? SHARED : 128)) return false;
    const isRight = (byte, at) => byte === (at < 8 * FULL ? 0 : 255);
    return !this.#packed || this.#file.slice(this.#words, 8 * SHARED).every(isRight);
  }

  /** Version 1: the offset of what a place of one tile sees in another, or -1 for nothing. */
  #plainWord(from, place, to) {
    const slot = this.#slot(from, to);
    if (slot < 0) return -1;
    const block = this.#file.u32(this.#index + 4 * (u64(this.#tiers, 32 * from) + slot));
    if (64 * block + 64 > this.#wordCount) throw damaged();
    return block === 0 ? -1 : this.#words + 512 * block + 8 * place;
  }

  #plainView(view, from, place, to) {
    const word = this.#plainWord(from, place, to);
    view[0] = word < 0 ? 0 : this.#file.u32(word);
    view[1] = word < 0 ? 0 : this.#file.u32(word + 4);
  }

  /** Version 2: the word at which the block of two tiers begins. The lesser tier comes first. */
  #packedBlock(from, to) {
    const file = this.#file;
    const slot = this.#slot(from, to);
    if (slot < 0) return EMPTY;
    const start = u64(this.#tiers, 32 * from);
    const group = this.#words + 8 * (start + (slot >> 5));
    if (!bit(file, group, slot & 31)) return EMPTY;
    const half = 2 * start + file.u32(group + 4) + rank(file, group, slot & 31);
    if (half >= 2 * this.#wordCount) throw damaged();
    const entry = file.u32(this.#words + 4 * half);
    if (entry > start) throw damaged();
    return entry === 0 ? FULL : start - entry;
  }

  #packedBit(block, row, col) {
    if (block === EMPTY || block === FULL) return block === FULL;
    const file = this.#file;
    const rows = this.#words + 8 * block;
    const cols = rows + 8;
    if (!bit(file, rows, row) || !bit(file, cols, col)) return false;
    const n = rank(file, rows, row) * rank(file, cols, 64) + rank(file, cols, col);
    if (block + 2 + (n >> 6) >= this.#wordCount) throw damaged();
    return bit(file, rows + 16, n);
  }

  /** Sets a view to what a place of one tier sees in another: a row of their block, or a column. */
  #packedView(view, from, place, to) {
    const file = this.#file;
    const column = from > to;
    const block = this.#packedBlock(Math.min(from, to), Math.max(from, to));
    view[0] = view[1] = block === FULL ? -1 : 0;
    if (block === EMPTY || block === FULL) return;
    const rows = this.#words + 8 * block;
    const ours = column ? rows + 8 : rows;
    const theirs = column ? rows : rows + 8;
    if (!bit(file, ours, place)) return;

    const ourCount = rank(file, ours, 64);
    const theirCount = rank(file, theirs, 64);
    if (block + 2 + (ourCount * theirCount) / 64 > this.#wordCount) throw damaged();
    const step = column ? ourCount : 1;
    let n = rank(file, ours, place) * (column ? 1 : theirCount);
    for (let half = 0; half < 2; half++) {
      for (let mask = file.u32(theirs + 4 * half); mask !== 0; mask &= mask - 1, n += step) {
        if (bit(file, rows + 16, n)) view[half] |= mask & -mask;
      }
    }
  }
}

/** Heights have methods of their own, since `ids.map(los.viewshed, los)` passes an index too. */
function refuseHeight(toHeight, method) {
  if (typeof toHeight === "number") throw new TypeError(`for unit heights, call ${method}`);
}

/** Whether bit n is set, counting from the byte at an offset. */
const bit = (file, at, n) => ((file.u8(at + (n >> 3)) >> (n & 7)) & 1) === 1;

/** Counts the set bits below bit n, in the word at an offset. */
function rank(file, at, n) {
  let count = 0;
  for (; n > 0; n -= 32, at += 4) {
    let bits = file.u32(at) << Math.max(32 - n, 0);
    bits -= (bits >>> 1) & 0x55555555;
    bits = (bits & 0x33333333) + ((bits >>> 2) & 0x33333333);
    count += Math.imul((bits + (bits >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
  }
  return count;
}

const place = (y, x) => 8 * (y & 7) + (x & 7);
const twoDigits = (number) => String(number).padStart(2, "0");
const u64 = (file, at) => file.u32(at) + 2 ** 32 * file.u32(at + 4);
const storedHeight = (file, layer) => file.u32(80 + 2 * layer) & 0xffff;
const equal = (these, those) => these.every((byte, at) => byte === those[at]);

const MAGIC = [0x89, 0x48, 0x45, 0x58, 0x4c, 0x4f, 0x53, 0x0a];

function checkHeader(file) {
  if (file.size < 8 || !equal(MAGIC, file.slice(0, 8))) throw new FileError("not a hexlos file");
  if (file.size < 4096) throw new FileError("the file is truncated");
  const version = file.u32(8);
  if (version > 2) throw newer();
  if (version === 0) throw damaged();
  if (u64(file, 32) === 0) throw new FileError("the file is unfinished");
  if (crc32(file.slice(16, 4080)) !== file.u32(12)) throw damaged();
  const within = (at, least, most) => file.u32(at) >= least && file.u32(at) <= most;
  if (version === 2) {
    if (file.u32(96) !== 0) throw newer();
    if (!within(68, 1, 8) || storedHeight(file, 0) !== 0) throw damaged();
    for (let layer = 1; layer < file.u32(68); layer++) {
      if (storedHeight(file, layer) <= storedHeight(file, layer - 1)) throw damaged();
    }
  }
  if (!within(40, 1, 4096) || !within(44, 1, 4096) || !within(48, 0, 3)) throw damaged();
  if (!within(72, version === 2 ? 3 : 4, 62)) throw damaged();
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

function readJson(file, name) {
  const path = Array.from(`${name}\0`, (letter) => letter.charCodeAt(0));
  for (let number = 0; number < file.u32(72); number++) {
    if (!equal(path, file.slice(128 + 64 * number + 24, 40))) continue;
    const { offset, size, checksum } = findDataset(file, number);
    const bytes = file.slice(offset, size).slice(); // a browser will not decode shared memory
    if (crc32(bytes) !== checksum || bytes.some((byte) => byte > 127)) break;
    try {
      return JSON.parse(new TextDecoder().decode(bytes));
    } catch {
      break;
    }
  }
  throw damaged();
}

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, value) => {
  for (let bit = 0; bit < 8; bit++) value = (value >>> 1) ^ (value & 1 ? 0xedb88320 : 0);
  return value;
});

function crc32(bytes) {
  return ~bytes.reduce((crc, byte) => (crc >>> 8) ^ CRC_TABLE[(crc ^ byte) & 255], -1) >>> 0;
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
    if (this.fs.readSync(this.descriptor, into, start, size, at) < size) {
      throw new FileError("the file is truncated");
    }
  }
}
