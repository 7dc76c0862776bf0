// Draws the hexes. Where there are too many to outline in one frame, it scales up a picture that
// has a two-pixel brick for each, which costs the same however large the map is.

import { css } from "./colours.js";
import { CREST, INK, drawPoints, drawSymbol, drawWalls, tracePolygon } from "./glyphs.js";
import { LANE_SPACING } from "./hexmap.js";

const MOST_HEXES_MOVING = 300;
const MOST_HEXES_AT_REST = 25000;
const MOST_WALLS_MOVING = 2000;
/** Beyond this many hexes on the screen, only obstacles and crests get symbols. */
const MOST_FLAT_SYMBOLS = 6000;
const MOST_SYMBOLS_A_HEX = 4;
/** The pitch, in pixels a hex, from which each detail is drawn. */
const SHOW = { outlines: 5, grid: 11, glyphs: 13, labels: 42 };

export class Ground {
  #bricks = document.createElement("canvas");
  #outlined = document.createElement("canvas");
  /** The page box that the outlined picture shows, or null if it is out of date. */
  #outlinedBox = null;

  /** Without `withLabels`, a hex shows only its level. */
  constructor(map, withLabels) {
    Object.assign(this, { map, withLabels });
    this.wallEnds = map.walls.map(([a, b]) => map.side(a, b));
  }

  setLabels(withLabels) {
    this.withLabels = withLabels;
    this.#outlinedBox = null;
  }

  setColours(colours, withGlyphs) {
    const { map } = this;
    if (withGlyphs === this.withGlyphs && colours.every((byte, i) => byte === this.colours[i])) return;
    Object.assign(this, { colours, withGlyphs });
    this.#outlinedBox = null;
    const [width, height] = map.turned(map.lanes, 2 * map.laneLength + 1);
    const [nextLane, nextHalf] = map.turned(1, width);
    const image = new ImageData(width, height);
    const [pixels, byId] = [image.data, colours].map((bytes) => new Uint32Array(bytes.buffer));
    for (let id = 0, row = 0; row < map.rows; row++) {
      for (let col = 0; col < map.columns; col++, id++) {
        const lane = map.flatTopped ? col : row;
        const half = 2 * ((map.flatTopped ? row : col) + map.shift(lane)) + (map.oddLaneShift < 0);
        const at = lane * nextLane + half * nextHalf;
        pixels[at] = pixels[at + nextHalf] = byId[id];
      }
    }
    Object.assign(this.#bricks, { width, height }).getContext("2d").putImageData(image, 0, 0);
  }

  draw(context, camera, moving) {
    this.#drawGround(context, camera, moving);
    const [left, top, right, bottom] = camera.box;
    const near = ([[x, y]]) => x > left - 1 && x < right + 1 && y > top - 1 && y < bottom + 1;
    const walls = this.wallEnds.filter(near);
    if (moving && walls.length > MOST_WALLS_MOVING) return;
    const onScreen = walls.map((ends) => ends.map((end) => camera.toScreen(...end)));
    drawWalls(context, onScreen, Math.min(Math.max(camera.pitch / 9, 1.5), 6));
  }

  /** While the camera moves, the last outlined picture slides over the bricks, to keep up. */
  #drawGround(context, camera, moving) {
    const { count } = this.map.within(camera.box);
    const outlined = camera.pitch >= SHOW.outlines && count <= MOST_HEXES_AT_REST;
    if (outlined && (!moving || count <= MOST_HEXES_MOVING)) this.#outline(context.canvas, camera);
    else this.#drawBricks(context, camera);
    if (!outlined || !this.#outlinedBox) return;
    const [left, top] = camera.toScreen(...this.#outlinedBox.slice(0, 2));
    const [right, bottom] = camera.toScreen(...this.#outlinedBox.slice(2));
    context.clearRect(left + 1, top + 1, right - left - 2, bottom - top - 2);
    context.drawImage(this.#outlined, left, top, right - left, bottom - top);
  }

  #outline({ width, height }, camera) {
    if (width === this.#outlined.width && camera.box.join() === this.#outlinedBox?.join()) return;
    this.#outlinedBox = camera.box;
    const context = Object.assign(this.#outlined, { width, height }).getContext("2d");
    context.scale(width / camera.width, height / camera.height);
    this.#drawHexes(context, camera);
  }

  #drawBricks(context, camera) {
    const { map } = this;
    const corner = map.turned(-LANE_SPACING / 2, Math.min(map.oddLaneShift, 0) - 0.5);
    const size = map.turned(map.lanes * LANE_SPACING, map.laneLength + 0.5);
    context.imageSmoothingEnabled = camera.pitch < 3;
    context.drawImage(
      this.#bricks,
      ...camera.toScreen(...corner),
      ...size.map((side) => side * camera.pitch),
    );
  }

  #drawHexes(context, camera) {
    const { map, colours } = this;
    const { pitch } = camera;
    const gridded = pitch >= SHOW.grid;
    const hexes = [...map.idsWithin(camera.box)].map((id) => [
      id,
      ...camera.toScreen(...map.centre(id)),
    ]);
    const fill = (x, y, size, colour) => {
      context.beginPath();
      tracePolygon(context, map.corners, x, y, size);
      context.fillStyle = colour;
      context.fill();
    };
    // Hexes overlap a little, so that no seam shows. The grid is a darker rim.
    for (const [id, x, y] of hexes) {
      const rgb = colours.subarray(4 * id, 4 * id + 3);
      fill(x, y, pitch + 1, css(gridded ? rgb.map((value) => 0.84 * value) : rgb));
      if (gridded) fill(x, y, pitch - 1, css(rgb));
    }
    if (pitch < SHOW.glyphs) return;
    const withFlat = hexes.length <= MOST_FLAT_SYMBOLS;
    for (const hex of hexes) this.#drawDetail(context, pitch, withFlat, ...hex);
    if (pitch >= SHOW.labels) this.#drawTexts(context, pitch, hexes, false);
  }

  #drawDetail(context, pitch, withFlat, id, x, y) {
    const { map } = this;
    const labelled = pitch >= SHOW.labels;
    const points = map.hindrance?.[id];
    if (this.withGlyphs) {
      const looks = withFlat || map.obstacle[id] ? map.terrains.of(id) : [];
      const symbols = looks.slice(0, labelled ? MOST_SYMBOLS_A_HEX : 1);
      if (map.crest[id]) symbols.push(CREST);
      const [room, middle] = labelled && points ? [0.26, x - 0.11 * pitch] : [0.36, x];
      const size = pitch * Math.min(labelled ? 0.12 : 0.18, room / (1.55 * symbols.length));
      symbols.forEach((look, i) => {
        drawSymbol(context, look, middle + (i - (symbols.length - 1) / 2) * 3.1 * size, y, size);
      });
    }
    if (points && labelled) drawPoints(context, x + 0.32 * pitch, y, 0.125 * pitch, points);
    else if (points) {
      const radius = Math.min(0.07 * pitch * Math.sqrt(Math.min(points, 4)), 4.9);
      drawPoints(context, x + 0.3 * pitch, y - 0.08 * pitch, radius, points);
    }
  }

  /** Writes these hexes' labels and levels again, so that no mark hides one. */
  drawTextsOver(context, camera, ids) {
    if (camera.pitch < SHOW.labels) return;
    const hexes = [...new Set(ids)].map((id) => [id, ...camera.toScreen(...this.map.centre(id))]);
    this.#drawTexts(context, camera.pitch, hexes, true);
  }

  #drawTexts(context, pitch, hexes, withHalo) {
    const { map, colours } = this;
    Object.assign(context, { textAlign: "center", textBaseline: "middle" });
    Object.assign(context, { lineWidth: 4, lineJoin: "round" });
    context.font = `${Math.min(pitch * 0.22, 15)}px system-ui, sans-serif`;
    for (const [id, x, y] of hexes) {
      const rgb = colours.subarray(4 * id, 4 * id + 3);
      context.strokeStyle = css(rgb);
      context.fillStyle = 0.3 * rgb[0] + 0.6 * rgb[1] + 0.1 * rgb[2] > 128 ? INK : "#f2f4f8";
      const texts = [[map.level[id], x, y + 0.3 * pitch, 0.6 * pitch]];
      if (this.withLabels) texts.push([map.label(id), x, y - 0.27 * pitch, 0.72 * pitch]);
      for (const text of texts) {
        if (withHalo) context.strokeText(...text);
        context.fillText(...text);
      }
    }
  }
}
