// A helicopter hunts tanks in a village. Every question of sight goes to the hexlos reader.
import { LineOfSight } from "./hexlos.mjs";

const [SPEED, CEILING, GUN_RANGE, TANK_HEIGHT] = [3, 8, 6, 0];
const SMOKE = [3, 2]; // levels high, and points of hindrance. The map's limit is 3 points
const [PUFF_LIFE, DOWNWIND] = [5, 120]; // in turns, and in degrees

const los = LineOfSight.fromBytes(await (await fetch("village.h5")).arrayBuffer());
const game = los.live();
const history = []; // for each turn, a mark of the map and a copy of the state
let state = {
  at: game.id("01.08"),
  height: 1,
  armour: 3,
  tanks: ["12.05", "16.09", "13.02"].map((label) => game.id(label)),
  fires: [game.id("05.02")],
  puffs: [], // { at, age }
  news: "",
};

// ---- The rules of the game ----

const sightOf = (hex) => game.explain(state.at, hex, state.height, TANK_HEIGHT);
const isBuilding = (hex) => game.hex(hex).terrain === "building" && game.hex(hex).obstacle > 0;
const isOver = () => state.armour <= 0 || state.tanks.length === 0;

function takeTurn(action) {
  if (isOver()) return;
  history.push({ mark: game.mark(), state: structuredClone(state) });
  state.news = action();
  driftSmoke();
  for (const tank of state.tanks) {
    const isNear = game.distance(tank, state.at) <= GUN_RANGE;
    if (!isNear || game.hindrance(tank, state.at, TANK_HEIGHT, state.height) !== 0) continue;
    state.armour--;
    state.news += ` Hit by the tank in ${game.label(tank)}!`;
  }
  draw();
}

function click(hex) {
  const range = game.distance(state.at, hex);
  const isTarget = state.tanks.includes(hex) || isBuilding(hex);
  if (isTarget && range <= GUN_RANGE && sightOf(hex).clear) takeTurn(() => fireAt(hex));
  else if (!isTarget && range <= SPEED) takeTurn(() => fly(hex, state.height));
}

function fly(hex, height) {
  state.at = hex;
  state.height = Math.min(Math.max(height, game.hex(hex).obstacle, 1), CEILING);
  return "";
}

function fireAt(hex) {
  state.fires.push(hex);
  state.tanks = state.tanks.filter((tank) => tank !== hex);
  if (!isBuilding(hex)) return "The tank burns.";
  game.set(hex, { obstacle: 0 });
  return "The building falls.";
}

function driftSmoke() {
  const hexes = () => state.puffs.map((puff) => puff.at);
  game.set(hexes(), { smoke: [0, 0] });
  const moved = state.puffs.map(({ at, age }) => ({ at: downwindOf(at), age: age + 1 }));
  state.puffs = moved.filter(({ at, age }) => at !== undefined && age < PUFF_LIFE);
  state.puffs.push(...state.fires.map((at) => ({ at, age: 0 })));
  game.set(hexes(), { smoke: SMOKE });
}

/** A hex always sees its neighbours, so a narrow arc picks out the one in that direction. */
function downwindOf(hex) {
  const ahead = game.viewshed(hex, { maxRange: 1, facing: DOWNWIND, arc: 1 });
  return game.neighbours(hex).find((next) => ahead[next]);
}

function undo() {
  if (history.length === 0) return;
  const turn = history.pop();
  game.undo(turn.mark);
  state = turn.state;
  draw();
}

function describe({ clear, reason, blocker, hindrance, line }) {
  const cover = line.filter((hex) => hex.counted);
  const points = cover.map((hex) => `${hex.points} in ${hex.label}`).join(" + ");
  if (clear) return hindrance ? `Clear, through hindrance of ${points}` : "Clear";
  if (reason === "hindrance") return `Blocked by trees or smoke: ${points} reaches 3`;
  const { top } = line.find((hex) => hex.label === blocker);
  return `Blocked by the ${isBuilding(blocker) ? "building" : "hill"} in ${blocker}, ${top} high`;
}

// ---- The page ----

const $ = (id) => document.getElementById(id);
const GROUND = ["#b9cf8f", "#d3c489", "#c9a46c"];
const CORNERS = "-0.577,0 -0.289,-0.5 0.289,-0.5 0.577,0 0.289,0.5 -0.289,0.5";

function centre(hex) {
  const [row, col] = [Math.floor(hex / game.cols), hex % game.cols];
  return [col * 0.866, row + (col % 2) / 2];
}

function symbol(hex, isSeen) {
  if (hex === state.at) return "helicopter";
  if (isSeen && state.tanks.includes(hex)) return "tank";
  return state.fires.includes(hex) ? "fire" : game.hex(hex).terrain;
}

function draw() {
  const seen = game.viewshedAtHeights(state.at, state.height, TANK_HEIGHT);
  const hexes = Array.from(seen, (isSeen, hex) => {
    const { level, smoke } = game.hex(hex);
    const fog = isSeen ? "" : "hidden";
    return `<g data-hex="${hex}" class="${fog}" transform="translate(${centre(hex)})">
      <polygon points="${CORNERS}" fill="${GROUND[level]}" />
      ${smoke[1] ? '<circle r="0.45" fill="#eee" opacity="0.85" />' : ""}
      <use href="#${symbol(hex, isSeen)}" /></g>`;
  });
  $("map").innerHTML = hexes.join("");
  const end = !isOver() ? "" : state.armour > 0 ? "You have won." : "You are shot down.";
  const tally = `Height ${state.height}, armour ${state.armour}, tanks ${state.tanks.length}.`;
  $("status").value = `${tally} ${state.news} ${end}`;
  point(state.at);
}

/** Shows the line to a hex, and why it is clear or blocked. */
function point(hex, event) {
  const sight = sightOf(hex);
  const [[x1, y1], [x2, y2]] = [centre(state.at), centre(hex)];
  const attributes = { x1, y1, x2, y2, class: sight.clear ? "clear" : "" };
  for (const name in attributes) $("line").setAttribute(name, attributes[name]);
  $("tip").textContent = event
    ? `${game.label(hex)}, range ${sight.range}. ${describe(sight)}`
    : "";
  if (!event) return;
  $("tip").style.left = `${Math.min(event.clientX + 16, innerWidth - $("tip").offsetWidth)}px`;
  $("tip").style.top = `${event.clientY + 16}px`;
}

const hexUnder = (event) => Number(event.target.closest("[data-hex]").dataset.hex);
$("map").onpointermove = (event) => point(hexUnder(event), event);
$("map").onpointerleave = () => point(state.at);
$("map").onclick = (event) => click(hexUnder(event));
$("climb").onclick = () => takeTurn(() => fly(state.at, state.height + 2));
$("descend").onclick = () => takeTurn(() => fly(state.at, state.height - 2));
$("undo").onclick = undo;
for (let turn = 0; turn < PUFF_LIFE; turn++) driftSmoke();
draw();
