// Holds the view, asks the server what follows from it, and keeps the page in step. The sight
// rule is never worked here: every answer is the library's.

import { keepInHistory, readAddress, writeAddress } from "./address.js";
import { Display } from "./display.js";
import { HexMap } from "./hexmap.js";
import { showStatus } from "./panel.js";
import { LiveQuery } from "./query.js";
import { requestsFor } from "./requests.js";
import { NO_MARKS, carriedOver, emptyView, hasMarks, lineEnds, observersOf } from "./view.js";

/** Browsers limit how often the address may change, so it waits for a pause in the movement. */
const ADDRESS_MS = 150;
const FOUND_PITCH = 48;

export class Viewer {
  view = emptyView();
  /** Whether the last change was Clear, which Back would undo. */
  justCleared = false;
  #display;
  /** A message that stands until the next change. */
  #notice = null;
  #errands = 0;
  #finds = 0;
  #addressTimer = null;
  #loading = null;
  #mapIsStale = false;

  constructor(server, stage, loaded) {
    Object.assign(this, { server, stage });
    const display = (this.#display = new Display(this));
    const onStatus = () => this.#showStatus();
    const query = (onAnswer) => new LiveQuery(server, onAnswer, onStatus);
    this.queries = {
      viewshed: query(() => display.showColours()),
      exposure: query(() => display.showColours()),
      line: query(() => display.showLine()),
      commanding: query(() => display.showCommanding()),
    };
    server.onProblem = onStatus;
    server.onOtherMap = () => this.#loading ?? this.mapChanged();
    stage.onMove = () => this.#writeAddressSoon();
    stage.onDrawn = () => (stage.canvas.ariaBusy = String(this.#busy));
    this.#setMap(loaded);
  }

  /**
   * Fetches the map again, keeps the view, and asks its questions again. The old answers stand
   * until the new ones come. Calls made during a fetch share one further fetch.
   */
  mapChanged() {
    this.#mapIsStale = true;
    return (this.#loading ??= this.#errand(async () => {
      try {
        while (this.#mapIsStale) {
          this.#mapIsStale = false;
          this.#setMap(await this.server.fetchMap());
        }
      } finally {
        this.#loading = null;
      }
    }));
  }

  change(changes) {
    Object.assign(this.view, changes);
    this.#notice = null;
    this.justCleared = false;
    this.#writeAddress();
    this.#display.showView();
    this.#ask();
  }

  /** In place of every other observer. */
  lookFrom(id) {
    const { observers, target } = this.view;
    if (observers.length > 1) this.#keepInHistory();
    const freed = target === id ? null : target;
    this.change({ observers: [id], zones: [], target: freed, cursor: id });
  }

  clear() {
    if (!hasMarks(this.view)) return;
    this.#keepInHistory();
    this.change(NO_MARKS);
    this.justCleared = true;
    this.#display.showView();
  }

  pointAt(id) {
    if (id === null || id === this.view.cursor) return;
    this.view.cursor = id;
    if (this.view.observers.length) this.#writeAddressSoon();
    this.#ask();
  }

  moveCursor(right, down, count) {
    const { map, view, stage } = this;
    const first = () => map.idAt(stage.camera.x, stage.camera.y) ?? map.present.indexOf(1);
    this.pointAt(view.cursor === null ? first() : map.moved(view.cursor, right, down, count));
    stage.moveCamera((camera) => camera.reveal(...map.centre(view.cursor)));
  }

  /** With an observer, the hex becomes the line's target, and both ends are brought into view. */
  find(label) {
    const turn = ++this.#finds;
    return this.#errand(async () => {
      const found = await this.server.askPatiently({ op: "hex", hex: label });
      const id = this.map.idOf(found.label);
      if (turn !== this.#finds || id === null) return;
      const { camera, canvas } = this.stage;
      const ends = lineEnds({ ...this.view, target: id });
      camera.moveTo(...this.map.centre(id), Math.max(camera.pitch, FOUND_PITCH));
      this.#bringIntoView(ends ?? []);
      this.change(ends ? { cursor: id, target: id } : { cursor: id });
      canvas.focus();
    });
  }

  followAddress() {
    clearTimeout(this.#addressTimer); // it would write the view that is being left
    this.#addressTimer = null;
    return this.#errand(async () => {
      const read = await readAddress(this.server, this.info.limits, () => this.map);
      const { view, at, foreign, problem } = read;
      if (at) this.stage.camera.moveTo(...at);
      else this.stage.camera.fit();
      // The link may have been made on a larger screen.
      if (foreign) this.#bringIntoView(lineEnds(view) ?? observersOf(view, this.map));
      this.change(view);
      this.#notice = problem;
    });
  }

  #bringIntoView(ids) {
    this.stage.camera.include(ids.map((id) => this.map.centre(id)));
  }

  #setMap({ info, facts }) {
    if (!info.rules.hindrance_limit) delete facts.hindrance; // these rules ignore it
    const [old, map] = [this.map, new HexMap(facts)];
    Object.assign(this, { info, map });
    this.stage.setMap(map);
    if (old) {
      const { view, lost } = carriedOver(this.view, old, map);
      this.view = view;
      if (lost.length) this.#notice = `The map has changed, and has no ${lost.join(", ")}.`;
      for (const query of Object.values(this.queries)) query.expire(map.hasGridOf(old));
      this.#writeAddressSoon();
    }
    this.#display.showMap();
    this.#ask();
  }

  #ask() {
    const requests = requestsFor(this.view, this.map, this.info);
    for (const [name, query] of Object.entries(this.queries)) query.want(requests[name]);
    this.#display.showCursor();
    this.#showStatus();
  }

  async #errand(work) {
    this.#errands++;
    this.#showStatus();
    await work().catch((error) => (this.#notice = error.message));
    this.#errands--;
    this.#showStatus();
  }

  #showStatus() {
    const queries = Object.values(this.queries);
    const failed = queries.find((query) => query.problem);
    const waiting = this.#errands > 0 || queries.some((query) => query.late);
    showStatus(this.server.problem ?? this.#notice ?? failed?.problem, waiting);
    this.#display.showSeen();
    this.stage.redraw();
  }

  get #busy() {
    const asking = Object.values(this.queries).some((query) => query.busy);
    return asking || this.#errands > 0 || this.stage.moving || this.#addressTimer !== null;
  }

  #keepInHistory() {
    this.#writeAddress();
    keepInHistory();
  }

  #writeAddressSoon() {
    clearTimeout(this.#addressTimer);
    this.#addressTimer = setTimeout(() => this.#writeAddress(), ADDRESS_MS);
  }

  #writeAddress() {
    clearTimeout(this.#addressTimer);
    this.#addressTimer = null;
    writeAddress(this.map, this.view, this.stage.camera);
    this.stage.redraw();
  }
}
