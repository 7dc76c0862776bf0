// The brushes, as tools of the viewer. The page picks the hexes, and the server changes them.

import { byId } from "../viewer/dom.js";
import { chosenTool } from "../viewer/tools.js";
import { numberIn, terrainName, zoneName } from "./panel.js";
import { cornerAt, pointsBetween, sideAt, sidesBetween, spread, withoutHoles } from "./reach.js";

const number = (id) => numberIn(byId(id));
const wallSent = () => ["wall", byId("erase-wall").checked ? 0 : number("wall-value")];
const byLevel = (map) => (id) => (map.present[id] ? map.level[id] : null);
const zoneOf = (map) => map.zones.get(zoneName()) ?? [];

/** For each: what it sends, and what the hexes of an area that it fills have in common. */
const HEX_BRUSHES = {
  level: { sends: () => ["level", number("level-value")], kindOf: byLevel },
  raise: { sends: () => ["raise", number("rise-value")], kindOf: byLevel },
  lower: { sends: () => ["raise", -number("rise-value")], kindOf: byLevel },
  terrain: { sends: () => ["terrain", terrainName()], kindOf: (map) => (id) => map.terrain[id] },
  hole: { sends: () => ["hole", null], kindOf: byLevel },
  zone: {
    sends: () => {
      if (!zoneName()) throw new Error("type a name for the zone");
      return [byId("erase-zone").checked ? "unzone" : "zone", zoneName()];
    },
    kindOf: (map) => Set.prototype.has.bind(new Set(zoneOf(map))),
  },
};

export function addBrushes(viewer, tools, draft) {
  /** The lines of the stroke under way, on the page. They show before the server has answered. */
  let wet = () => [];

  function stroke([brush, value], hexes, lines, move) {
    const fields = { stroke: crypto.randomUUID(), brush, value };
    let sent = 0;
    const send = () => {
      if (hexes().length === sent) return;
      sent = hexes().length;
      draft.ask("paint", { ...fields, hexes: hexes(), more: true });
    };
    const finish = (all) => {
      if (sent || all.length) draft.ask("paint", { ...fields, hexes: all });
      wet = () => [];
      viewer.stage.redraw();
    };
    wet = lines;
    send();
    return {
      move: (point) => send(move(point)),
      end: () => finish(hexes()),
      cancel: () => finish([]),
    };
  }

  function paintHexes({ sends, kindOf }, last) {
    const [map, extent] = [viewer.map, byId("extent").value];
    const [whole, ids] = [withoutHoles(map), new Set()];
    const touch = (x, y) => {
      const [id, kind] = [whole.idAt(x, y), extent === "fill" && kindOf(map)];
      if (id === null) return;
      const alike = (other) => map.present[other] === map.present[id] && kind(other) === kind(id);
      for (const each of kind ? spread(whole, id, Infinity, alike) : spread(whole, id, +extent))
        ids.add(each);
    };
    touch(last.x, last.y);
    const lines = () => (extent === "fill" ? [] : whole.outline(ids));
    return stroke(sends(), () => [...ids], lines, (point) => {
      if (extent !== "fill") for (const at of pointsBetween(last, point)) touch(...at);
      last = point;
    });
  }

  /** A click takes the nearest side. A drag takes those between the corners that it passes. */
  function paintWalls(last) {
    const [map, sides] = [viewer.map, []];
    const [whole, first] = [withoutHoles(map), sideAt(map, last.x, last.y)];
    let corner = cornerAt(whole, last.x, last.y);
    const lines = () => sides.map((side) => map.side(...side));
    const drag = stroke(wallSent(), () => sides.flat(), lines, (point) => {
      for (const at of pointsBetween(last, point)) {
        const next = cornerAt(whole, ...at);
        const passed = corner && next ? sidesBetween(whole, corner, next) : [];
        sides.push(...passed.filter((side) => side.every((id) => map.present[id])));
        corner = next ?? corner;
      }
      last = point;
    });
    const end = () => {
      if (first && !sides.length) sides.push(first);
      drag.end();
    };
    return { ...drag, end };
  }

  function wallAt(id) {
    const { map } = viewer;
    const [x, y] = map.centre(id);
    const bearing = ((byId("wall-side").selectedIndex + (map.flatTopped ? 0 : 0.5)) * Math.PI) / 3;
    const other = map.idAt(x + Math.sin(bearing), y - Math.cos(bearing));
    if (other === null) throw new Error(`${map.label(id)} has no hex on that side`);
    stroke(wallSent(), () => [id, other], () => []).end();
  }

  /** A brush throws if one of its fields is empty. Its drag then does nothing. */
  const checked = (paint) => (place) => {
    try {
      return paint(place);
    } catch (error) {
      draft.refuse(error.message);
      return { move() {}, end() {}, cancel() {} };
    }
  };

  tools.wall = { click: checked(wallAt), drag: checked(paintWalls) };
  for (const [name, brush] of Object.entries(HEX_BRUSHES)) {
    const click = (id) => {
      const [x, y] = viewer.map.centre(id);
      paintHexes(brush, { x, y }).end();
    };
    tools[name] = { click: checked(click), drag: checked((point) => paintHexes(brush, point)) };
  }

  viewer.stage.layers.push((context, camera) => {
    const zone = chosenTool() === "zone" ? viewer.map.outline(zoneOf(viewer.map)) : [];
    context.beginPath();
    for (const [from, to] of [...zone, ...wet()]) {
      context.moveTo(...camera.toScreen(...from));
      context.lineTo(...camera.toScreen(...to));
    }
    for (const [strokeStyle, lineWidth] of [["#fff", 5], ["#b8167a", 2.5]])
      Object.assign(context, { strokeStyle, lineWidth, lineCap: "round" }).stroke();
  });
}
