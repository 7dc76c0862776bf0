// Answers the requests that readers.py describes, with the JavaScript reader.
import { FileError, LineOfSight } from "../../../examples/readers/javascript/hexlos.mjs";

export { LineOfSight };

/** What the reader promises to throw. Anything else, such as a read out of bounds, is a bug. */
function refusal(error) {
  if (error instanceof FileError) return error.message;
  if (error instanceof RangeError && /^no such hex|^this map/.test(error.message)) {
    return error.message.split(":")[0];
  }
  throw error;
}

function pairs(los) {
  const verdicts = [];
  for (let a = 0; a < los.size; a++) {
    for (let b = 0; b < los.size; b++) {
      try {
        verdicts.push(los.has(a) && los.has(b) ? Number(los.sees(a, b)) : "-");
      } catch (error) {
        verdicts.push(refusal(error) === "the file is damaged" ? "!" : "?");
      }
    }
  }
  return verdicts.join("");
}

export async function answerAll(requests, open) {
  let los = null;
  async function answer(op, rest) {
    if (op === "open") {
      los?.close();
      los = null;
      los = await open(rest);
      return `${los.rows} ${los.cols}`;
    }
    if (los === null) return "not open";
    const [a, b] = rest.split(" ").map(Number);
    return {
      pairs: () => pairs(los),
      id: () => los.id(rest),
      at: () => los.idAt(a, b),
      label: () => los.label(a),
      sees: () => Number(los.sees(a, b)),
      viewshed: () => los.viewshed(a).join(""),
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
  console.log((await answerAll(requests, LineOfSight.open)).join("\n"));
}
