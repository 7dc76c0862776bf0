// Answers the requests that asking.py describes, with the JavaScript reader.
import { FileError, LineOfSight } from "../../../engine/hexlos/readers/hexlos.mjs";

export { LineOfSight };

const REFUSALS = /^(no such|the file does not store|a value is out|smoke needs|the two hexes)/;

/** What the reader promises to throw. Anything else, such as a read out of bounds, is a bug. */
function refusal(error) {
  if (error instanceof FileError || (error instanceof RangeError && REFUSALS.test(error.message))) {
    return error.message.split(/:|\. /)[0];
  }
  throw error;
}

function hex(los, a) {
  const { level, crest, obstacle, hindrance, terrain, ...play } = los.hex(a);
  const { smoke = [0, 0], opaque = 0, enemy = 0, friendly = 0 } = play;
  const fields = [level, crest, obstacle, hindrance, ...smoke, opaque, enemy, friendly];
  return `${fields.map(Number).join(" ")} ${terrain}`;
}

function set(game, a, level, crest, obstacle, hindrance, levels, points, opaque, enemy, friendly) {
  const smoke = [levels, points];
  game.set(a, { level, crest, obstacle, hindrance, smoke, opaque, enemy, friendly });
}

function explain(los, ...line) {
  const sight = los.explain(...line);
  const id = (label) => (label === null ? -1 : los.id(label));
  const milli = (slope) => Math.trunc(1000 * slope);
  const wall = ({ near, far, run, height, top, own, blocks }) =>
    [id(near), id(far), run, height, top, Number(own), blocks ?? "-"].join(" ");
  const passed = ({ id: a, run, level, top, slope, blocks, beside, points, counted }) =>
    [a, run, level, top, milli(slope), blocks ?? "-", id(beside), points, +counted].join(" ");
  const ends = [id(sight.lower), id(sight.higher), sight.lower_height, sight.higher_height];
  const verdict = [Number(sight.clear), sight.reason, id(sight.blocker), sight.hindrance];
  return [
    [...verdict, sight.range, ...ends, milli(sight.overall_slope), sight.holes.length].join(" "),
    ...sight.line.map(passed),
    ...[...sight.walls, sight.wall].filter(Boolean).map(wall),
  ].join("|");
}

function pairs(los, from, to) {
  const hexes = Array.from({ length: los.size }, (_, id) => id).filter(los.has, los);
  const verdicts = new Uint8Array(los.size ** 2).fill("-".charCodeAt(0));
  for (const a of hexes) {
    for (const b of hexes) verdicts[a * los.size + b] = ZERO + los.seesAtHeights(a, b, from, to);
  }
  return decoder.decode(verdicts);
}

const [ZERO, decoder] = ["0".charCodeAt(0), new TextDecoder()];
const digits = (seen) => decoder.decode(seen.map((byte) => ZERO + byte));

/** `openers` has a function for each of the requests `open` and `load`. */
export async function answerAll(requests, openers, copy) {
  let [file, los, marks] = [null, null, []];
  async function open(opener, path) {
    file?.close();
    [file, los, marks] = [null, null, []];
    file = los = await opener(path);
    return `${los.rows} ${los.cols}`;
  }

  const calls = {
    heights: () => los.heights.join(" "),
    id: (_, text) => los.id(text),
    at: (n) => los.idAt(...n),
    label: (n) => los.label(...n),
    distance: (n) => los.distance(...n),
    pairs: (n) => pairs(los, ...n),
    sees: (n) => Number(los.sees(...n)),
    sees_at: (n) => Number(los.seesAtHeights(...n)),
    viewshed: (n) => digits(los.viewshed(...n)),
    viewshed_at: (n) => digits(los.viewshedAtHeights(...n)),
    seen_by: (n) => digits(los.seenBy(n)),
    seen_by_at: (n) => {
      const count = n.length >> 1;
      return digits(los.seenByAtHeights(n.slice(0, count), n.slice(count, -1), n.at(-1)));
    },
    sector: (n) => {
      const [a, from, to, range, facing, arc] = n;
      const sector = { maxRange: range < 0 ? null : range, facing: facing / 10, arc: arc / 10 };
      return digits(los.viewshedAtHeights(a, from, to, sector));
    },
    neighbours: (n) => los.neighbours(...n).join(" "),
    hex: (n) => hex(los, ...n),
    wall: (n) => los.wall(...n),
    hindrance: (n) => los.hindrance(...n),
    explain: (n) => explain(los, ...n),
    live: () => void (los = los.live()),
    set: (n) => set(los, ...n),
    set_wall: (n) => los.setWall(...n),
    churn_wall: ([a, b, times]) => {
      for (let i = 0; i < times; i++) los.setWall(a, b, 1 + (i % 2));
    },
    mark: () => void marks.push(los.mark()),
    undo: (n) => los.undo(marks[n[0]]),
  };

  function answer(op, rest) {
    if (op === "copy") return copy(...rest.split("|")) ?? "ok";
    if (los === null) return "not open";
    if (/^(set|mark|undo)/.test(op) && los === file) return "only a game can be changed";
    const n = rest ? rest.split(" ").map(Number) : [];
    return calls[op](n, rest) ?? "ok";
  }

  const answers = [];
  for (const request of requests) {
    const [op, ...rest] = request.split(" ");
    const text = rest.join(" ");
    try {
      answers.push(String(op in openers ? await open(openers[op], text) : answer(op, text)));
    } catch (error) {
      answers.push(refusal(error));
    }
  }
  file?.close();
  return answers;
}

if (globalThis.process) {
  const { createInterface } = await import("node:readline");
  const { readFileSync, writeFileSync } = await import("node:fs");
  const load = (path) => LineOfSight.fromBytes(readFileSync(path));
  const copy = (from, to) => writeFileSync(to, readFileSync(from));
  const [openers, waiting] = [{ open: LineOfSight.open, load }, []];
  const reply = (answers) => console.log(answers.join("\n"));
  createInterface(process.stdin).on("line", (request) => {
    if (request) waiting.push(request);
    else answerAll(waiting.splice(0), openers, copy).then(reply);
  });
}
