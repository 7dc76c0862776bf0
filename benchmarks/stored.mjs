// For readers.py: stored FILE ROUNDS QUERY COUNT prints the best round's time and its count.
import { readFileSync } from "node:fs";

import { LineOfSight } from "./hexlos.mjs";

const [path, rounds, query, count] = process.argv.slice(2);
const los = LineOfSight.fromBytes(readFileSync(path));
let random = 1;
const ids = Int32Array.from({ length: Number(count) + 1 }, () => {
  random = (random * 48271) % 2147483647;
  return random % los.size;
});
const ask = query === "sees" ? (a, b) => Number(los.sees(a, b)) : (a, b) => los.viewshed(a)[b];

let [best, clear] = [Infinity, 0];
for (let round = 0; round < Number(rounds); round++) {
  const start = process.cpuUsage();
  clear = 0;
  for (let n = 1; n < ids.length; n++) clear += ask(ids[n - 1], ids[n]);
  const { user, system } = process.cpuUsage(start);
  best = Math.min(best, (user + system) / 1e6);
}
console.log(best, clear);
