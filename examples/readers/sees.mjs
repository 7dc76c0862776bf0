// Says whether one hex sees another, and how many hexes it sees.
//
//     node sees.mjs ridge.h5 12.07 15.09
import { LineOfSight } from "./hexlos.mjs";

if (process.argv.length !== 5) {
  console.error("usage: node sees.mjs FILE FROM TO");
  process.exit(2);
}
const [path, from, to] = process.argv.slice(2);
try {
  const los = await LineOfSight.open(path);
  const count = los.viewshed(from).reduce((sum, seen) => sum + seen, 0);
  console.log(`${from} to ${to}: ${los.sees(from, to) ? "clear" : "blocked"}`);
  console.log(`${from} sees ${count - 1} other hexes`);
  los.close();
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
