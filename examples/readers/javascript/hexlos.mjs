// Reads a built hexlos file, in Node or a browser, with no dependencies.
//
//     const los = await LineOfSight.open("ridge.h5");
//     los.sees("12.07", "15.09");
//
// The layout of the file is in docs/format.md. Offsets can pass 2^32, so they are computed with
// + and *, never with shifts.

/** @typedef {number | string} Hex An id, or a CC.RR label. */

/** The file is not one that this reader can trust. */
export class FileError extends Error {
  name = "FileError";
}

const damaged = () => new FileError("the file is damaged");

export class LineOfSight {
  #file;
  #across;
  #down;
  #firstCol;
  #firstRow;
  #rowsRiseUp;
  #ownLabels;
  #tiles;
  #index;
  #blocks;
  #blockCount;

  /**
   * In Node, opens a file of any size, and reads its pages as queries need them.
   * @param {string | URL} path
   */
  static async open(path) {
    const fs = await import(/* webpackIgnore: true */ /* @vite-ignore */ "node:fs");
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
    this.#ownLabels = file.u32(64) !== 0;

    const [tiles, index, blocks] = [0, 1, 2].map((number) => findDataset(file, number));
    const entries = Math.floor(index.size / 4);
    this.#index = index.offset;
    this.#blocks = blocks.offset;
    this.#blockCount = Math.floor(blocks.size / 512);
    if (tiles.size !== 32 * this.#down * this.#across || entries < 1 || this.#blockCount < 2) {
      throw damaged();
    }
    const records = file.slice(tiles.offset, tiles.size);
    if (crc32(records) !== tiles.checksum) throw damaged();
    this.#tiles = new MemoryFile(records);
    for (let record = 0; record < tiles.size; record += 32) {
      const { start, top, left, height, width } = this.#reach(record);
      if (top + height > this.#down || left + width > this.#across) throw damaged();
      if (start + height * width > entries) throw damaged();
    }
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
    return ((this.#tiles.u8(this.#record(y >> 3, x >> 3) + 24 + (y & 7)) >> (x & 7)) & 1) === 1;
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
   * The hex's CC.RR label.
   * @param {Hex} hex
   */
  label(hex) {
    this.#requirePlainLabels();
    const id = this.id(hex);
    const col = this.#firstCol + (id % this.cols);
    const row = this.#firstRow + this.#flip(Math.floor(id / this.cols));
    return `${twoDigits(col)}.${twoDigits(row)}`;
  }

  /**
   * Whether the line from one hex to the other is clear.
   * @param {Hex} from
   * @param {Hex} to
   */
  sees(from, to) {
    const a = this.id(from);
    const b = this.id(to);
    const ya = (a / this.cols) | 0;
    const xa = a - ya * this.cols;
    const yb = (b / this.cols) | 0;
    const xb = b - yb * this.cols;
    const { start, top, left, height, width } = this.#reach(this.#record(ya >> 3, xa >> 3));
    const dy = (yb >> 3) - top;
    const dx = (xb >> 3) - left;
    if (dy < 0 || dy >= height || dx < 0 || dx >= width) return false;
    const word = this.#block(start + dy * width + dx) + 8 * place(ya, xa);
    return ((this.#file.u8(word + (yb & 7)) >> (xb & 7)) & 1) === 1;
  }

  /**
   * A byte for each id: 1 if the hex sees it, or else 0.
   * @param {Hex} from
   */
  viewshed(from) {
    const a = this.id(from);
    const ya = Math.floor(a / this.cols);
    const xa = a % this.cols;
    const { start, top, left, height, width } = this.#reach(this.#record(ya >> 3, xa >> 3));
    const seen = new Uint8Array(this.size);
    let entry = start;
    for (let row = top; row < top + height; row++) {
      for (let col = left; col < left + width; col++) {
        const block = this.#block(entry++);
        if (block !== this.#blocks) this.#paint(seen, row, col, block + 8 * place(ya, xa));
      }
    }
    return seen;
  }

  /** Copies the word at an offset in the file to one tile of a viewshed. */
  #paint(seen, row, col, word) {
    const present = this.#record(row, col) + 24;
    for (let y = 8 * row; y < Math.min(8 * row + 8, this.rows); y++) {
      let bits = this.#file.u8(word + (y & 7)) & this.#tiles.u8(present + (y & 7));
      for (let x = 8 * col; bits !== 0 && x < this.cols; x++, bits >>= 1) {
        seen[y * this.cols + x] = bits & 1;
      }
    }
  }

  #parse(label) {
    this.#requirePlainLabels();
    const numbers = /^(-?\d+)\.(-?\d+)$/.exec(label);
    return numbers ? this.#position(Number(numbers[1]), Number(numbers[2])) : -1;
  }

  #requirePlainLabels() {
    if (this.#ownLabels) {
      throw new RangeError("this map has labels of its own; use ids, or columns and rows");
    }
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

  #record(row, col) {
    return 32 * (row * this.#across + col);
  }

  /** The tiles that one tile may see, and its first entry in the index. */
  #reach(record) {
    const tiles = this.#tiles;
    return {
      start: u64(tiles, record),
      top: tiles.u32(record + 8),
      left: tiles.u32(record + 12),
      height: tiles.u32(record + 16),
      width: tiles.u32(record + 20),
    };
  }

  /** The offset of the block that an entry of the index names. */
  #block(entry) {
    const block = this.#file.u32(this.#index + 4 * entry);
    if (block >= this.#blockCount) throw damaged();
    return this.#blocks + 512 * block;
  }
}

const place = (y, x) => 8 * (y & 7) + (x & 7);
const twoDigits = (number) => String(number).padStart(2, "0");
const u64 = (file, at) => file.u32(at) + 2 ** 32 * file.u32(at + 4);
const equal = (these, those) => these.every((byte, at) => byte === those[at]);

const MAGIC = [0x89, 0x48, 0x45, 0x58, 0x4c, 0x4f, 0x53, 0x0a];

function checkHeader(file) {
  if (file.size < 8 || !equal(MAGIC, file.slice(0, 8))) throw new FileError("not a hexlos file");
  if (file.size < 4096) throw new FileError("the file is truncated");
  if (file.u32(8) > 1) throw new FileError("the file is newer than this reader");
  if (file.u32(8) !== 1) throw damaged();
  if (u64(file, 32) === 0) throw new FileError("the file is unfinished");
  if (crc32(file.slice(16, 4080)) !== file.u32(12)) throw damaged();
  const within = (at, least, most) => file.u32(at) >= least && file.u32(at) <= most;
  if (!within(40, 1, 4096) || !within(44, 1, 4096) || !within(72, 4, 62)) throw damaged();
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
