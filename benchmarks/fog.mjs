// For readers.py: fog FILE ROUNDS SMOKE... UNITS... prints the best round's time and its count.
import { LineOfSight } from "./hexlos.mjs";

const [SMOKE_HEXES, UNITS] = [10, 12];
const game = (await LineOfSight.open(process.argv[2])).live();
const [rounds, ...ids] = process.argv.slice(3).map(Number);
game.set(ids.slice(0, SMOKE_HEXES), { smoke: [2, 1] });

let [best, clear] = [Infinity, 0];
for (let round = 0; round < rounds; round++) {
  const [start, fogs] = [process.cpuUsage(), []];
  for (let first = SMOKE_HEXES; first < ids.length; first += UNITS) {
    fogs.push(game.seenBy(ids.slice(first, first + UNITS)));
  }
  const { user, system } = process.cpuUsage(start);
  best = Math.min(best, (user + system) / 1e6);
  clear = fogs.reduce((sum, seen) => seen.reduce((count, byte) => count + byte, sum), 0);
}
console.log(best, clear);
