// Holds the view, asks the server what follows from it, and keeps the page in step. The sight
// rule is never worked here: every answer is the library's.

import { LiveQuery, ask, unpack } from "./api.js";
import { Camera } from "./camera.js";
import { exposureColours, terrainColours, withViewshed } from "./colours.js";
import { Ground } from "./ground.js";
import { showExposureLegend, showTerrainLegend } from "./legend.js";
import { drawMarks } from "./marks.js";
import * as panel from "./panel.js";
import { emptyView, readAddress, writeAddress } from "./view.js";

/** Detail is drawn, and the address written, once the camera has been still for this long. */
const SETTLE_MS = 150;
const FOUND_PITCH = 48;
const USUAL_SMOKE_LEVELS = 2;

const toggled = (ids, id) =>
  ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id];

export class Viewer {
  view = emptyView();
  #seenBits = null;
  #line = null;
  #shown = null;
  #baseColours = {};
  #frame = null;
  #settling = null;
  #errands = 0;

  constructor(canvas, info, map, exposure) {
    Object.assign(this, { canvas, info, map, exposure, groundExposure: exposure });
    this.camera = new Camera(map.bounds);
    this.camera.resize(canvas.clientWidth, canvas.clientHeight);
    this.ground = new Ground(map);
    const onError = (error) => panel.showProblem(error.message);
    this.viewshedQuery = new LiveQuery((answer) => this.#onViewshed(answer), onError);
    this.lineQuery = new LiveQuery((sight, asked) => this.#onLine(sight, asked), onError);
    this.exposureQuery = new LiveQuery((counts, asked) => this.#onExposure(counts, asked), onError);
    panel.showFile(info, map);
    panel.showSeen(null);
    this.#recolour();
  }

  get tool() {
    return document.querySelector("[name=tool]:checked").value;
  }

  useTool(tool, id) {
    if (id === null) return;
    const { observers, smoke, target } = this.view;
    const changes = {
      observe: { observers: [id] },
      add: { observers: toggled(observers, id) },
      target: { target: id === target ? null : id },
      smoke: { smoke: toggled(smoke, id) },
    };
    this.change({ ...changes[tool], cursor: id });
  }

  change(changes) {
    Object.assign(this.view, changes);
    this.#writeAddress();
    panel.showProblem(null);
    panel.showSettings(this.view);
    panel.showChips(this.map, this.view, (tool, id) => this.useTool(tool, id));
    if (this.view.show !== this.#shown) this.#recolour();
    this.#refresh();
  }

  /** Off the map the cursor stays where it was, so that its line can be read in the panel. */
  pointAt(id) {
    if (id === null || id === this.view.cursor) return;
    this.view.cursor = id;
    this.#refresh();
  }

  moveCursor(right, down, count) {
    const { map, camera, view } = this;
    const first = () => map.idAt(camera.x, camera.y) ?? map.present.indexOf(1);
    this.pointAt(view.cursor === null ? first() : map.moved(view.cursor, right, down, count));
    this.moveCamera(() => camera.reveal(...map.centre(view.cursor)));
  }

  moveCamera(move) {
    const before = this.camera.box.join();
    move(this.camera);
    if (this.camera.box.join() === before) return;
    clearTimeout(this.#settling);
    this.#settling = setTimeout(() => {
      this.#settling = null;
      this.#writeAddress();
      this.#redraw();
    }, SETTLE_MS);
    this.#redraw();
  }

  find(label) {
    return this.#errand(async () => {
      const { id } = await ask({ op: "hex", hex: label });
      this.camera.moveTo(...this.map.centre(id), Math.max(this.camera.pitch, FOUND_PITCH));
      this.change({ cursor: id });
      this.canvas.focus();
    });
  }

  followAddress() {
    return this.#errand(async () => {
      const { view, at, problem } = await readAddress(this.info.limits);
      if (at) this.camera.moveTo(...at);
      else this.camera.fit();
      this.change(view);
      panel.showProblem(problem);
    });
  }

  async #errand(work) {
    this.#errands++;
    this.#redraw();
    await work().catch((error) => panel.showProblem(error.message));
    this.#errands--;
    this.#redraw();
  }

  #writeAddress() {
    writeAddress(this.map, this.view, this.camera);
  }

  #refresh() {
    const { observers, target, cursor, fromHeight, toHeight } = this.view;
    const heights = { from_height: fromHeight, to_height: toHeight };
    const common = { ...heights, overlay: this.#overlay() };
    const [from, to] = [observers.at(-1) ?? null, target ?? cursor];
    const hasLine = from !== null && to !== null && from !== to;
    this.viewshedQuery.want(
      from === null ? null : { op: "seen_by", from_id: observers, ...common, packed: true },
    );
    this.lineQuery.want(hasLine ? { op: "explain", from_id: from, to_id: to, ...common } : null);
    // For heights that are not stored, exposure costs a viewshed a hex, so it waits to be shown.
    const stored = [fromHeight, toHeight].every((h) => this.info.rules.heights.includes(h ?? 0));
    const wanted = (fromHeight || toHeight) && (stored || this.view.show === "exposure");
    this.exposureQuery.want(wanted ? { op: "exposure", ...heights, packed: true } : null);
    if (!wanted) this.#setExposure(fromHeight || toHeight ? null : this.groundExposure);
    panel.showHex(this.map, cursor, this.exposure);
    this.#redraw();
  }

  #overlay() {
    const { smoke, night, smokePoints, smokeLevels } = this.view;
    if (!smoke.length && !night) return null;
    if (!smokePoints || !this.info.rules.hindrance_limit)
      return { opaque_id: smoke, max_range: night };
    const cloud = [smokeLevels ?? USUAL_SMOKE_LEVELS, smokePoints];
    return { smoke_id: smoke.map((id) => [id, cloud]), max_range: night };
  }

  #onExposure(answer, asked) {
    // An answer may come after the heights have been put back to 0.
    if (asked && (this.view.fromHeight || this.view.toHeight))
      this.#setExposure(answer && unpack(answer.exposure, Int32Array));
    this.#redraw();
  }

  /** With null, the counts for these heights are not known, and the terrain is shown. */
  #setExposure(exposure) {
    if (exposure === this.exposure) return;
    this.exposure = exposure;
    this.#baseColours.exposure = this.#shown = null;
    panel.showHex(this.map, this.view.cursor, exposure);
    this.#recolour();
  }

  #onViewshed(answer) {
    this.#seenBits = answer && unpack(answer.bits);
    panel.showSeen(answer && answer.count, this.info.hexes);
    this.#recolour();
  }

  #onLine(sight, asked) {
    this.#line = sight && {
      sight,
      from: asked.from_id,
      to: asked.to_id,
      smoke: asked.overlay?.opaque_id ?? [],
      clouds: new Map(asked.overlay?.smoke_id),
    };
    panel.showLine(this.map, this.#line);
    this.#redraw();
  }

  #recolour() {
    const { map, exposure, view } = this;
    const terrain = view.show === "terrain" || !exposure;
    if (view.show !== this.#shown)
      (terrain ? showTerrainLegend : showExposureLegend)(map, exposure);
    this.#shown = view.show;
    const base = (this.#baseColours[terrain ? "terrain" : "exposure"] ??= terrain
      ? terrainColours(map)
      : exposureColours(map, exposure));
    this.ground.setColours(
      this.#seenBits ? withViewshed(base, this.#seenBits, terrain) : base,
      terrain,
    );
    this.#redraw();
  }

  #redraw() {
    this.canvas.ariaBusy = "true";
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = null;
      this.#draw();
      const queries = [this.viewshedQuery, this.lineQuery, this.exposureQuery];
      const waiting = this.#settling || this.#errands || queries.some((query) => query.busy);
      this.canvas.ariaBusy = String(Boolean(waiting));
    });
  }

  #draw() {
    const { canvas, camera } = this;
    const [width, height] = [camera.width, camera.height].map((side) =>
      Math.round(side * devicePixelRatio),
    );
    if (!width || !height) return;
    const context = Object.assign(canvas, { width, height }).getContext("2d");
    context.scale(width / camera.width, height / camera.height);
    this.ground.draw(context, camera, this.#settling !== null);
    drawMarks(context, this.map, camera, this.view, this.#line);
    panel.showScale(this.map, camera);
  }
}
