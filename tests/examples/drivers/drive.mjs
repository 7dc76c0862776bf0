// Answers the requests that readers.py describes, with the JavaScript reader.
import { FileError, LineOfSight } from "../../../examples/readers/javascript/hexlos.mjs";

export { LineOfSight };

/** What the reader promises to throw. Anything else, such as a read out of bounds, is a bug. */
function refusal(error) {
  if (error instanceof FileError) return error.message;
  if (error instanceof RangeError && /^no such hex|^the file does not store/.test(error.message)) {
    return error.message.split(":")[0];
  }
  throw error;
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
export async function answerAll(requests, openers) {
  let los = null;
  async function answer(op, rest) {
    if (op in openers) {
      los?.close();
      los = null;
      los = await openers[op](rest);
      return `${los.rows} ${los.cols}`;
    }
    if (los === null) return "not open";
    const n = rest ? rest.split(" ").map(Number) : [];
    const count = n.length >> 1;
    return {
      heights: () => los.heights.join(" "),
      id: () => los.id(rest),
      at: () => los.idAt(...n),
      label: () => los.label(...n),
      distance: () => los.distance(...n),
      pairs: () => pairs(los, ...n),
      sees: () => Number(los.sees(...n)),
      sees_at: () => Number(los.seesAtHeights(...n)),
      viewshed: () => digits(los.viewshed(...n)),
      viewshed_at: () => digits(los.viewshedAtHeights(...n)),
      seen_by: () => digits(los.seenBy(n)),
      seen_by_at: () =>
        digits(los.seenByAtHeights(n.slice(0, count), n.slice(count, -1), n.at(-1))),
    }[op]();
  }

  const answers = [];
  for (const request of requests) {
    const [op, ...rest] = request.split(" ");
    answers.push(String(await answer(op, rest.join(" ")).catch(refusal)));
  }
  return answers;
}

if (globalThis.process) {
  const { text } = await import("node:stream/consumers");
  const requests = (await text(process.stdin)).split(/\r?\n/).slice(0, -1);
  const { readFileSync } = await import("node:fs");
  const load = (path) => LineOfSight.fromBytes(readFileSync(path));
  console.log((await answerAll(requests, { open: LineOfSight.open, load })).join("\n"));
}
