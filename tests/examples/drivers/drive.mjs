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
  const verdicts = [];
  for (let a = 0; a < los.size; a++) {
    for (let b = 0; b < los.size; b++) {
      const areHexes = los.has(a) && los.has(b);
      verdicts.push(areHexes ? Number(los.seesAtHeights(a, b, from, to)) : "-");
    }
  }
  return verdicts.join("");
}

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
      viewshed: () => los.viewshed(...n).join(""),
      viewshed_at: () => los.viewshedAtHeights(...n).join(""),
      seen_by: () => los.seenBy(n).join(""),
      seen_by_at: () =>
        los.seenByAtHeights(n.slice(0, count), n.slice(count, -1), n.at(-1)).join(""),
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
