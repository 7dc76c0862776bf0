// Holds the view, asks what follows from it, and keeps the page in step. The sight rule is never
// worked here: `server` answers, and is a `Server` or, in a page that stands alone, a `Reader`.

import { keepInHistory, readAddress, writeAddress } from "./address.js";
import { Display } from "./display.js";
import { HexMap } from "./hexmap.js";
import { revealLine, showStatus } from "./panel.js";
import { LiveQuery } from "./query.js";
import { TOO_SLOW, requestsFor } from "./requests.js";
import { NO_MARKS, carriedOver, emptyView, hasMarks, lineEnds } from "./view.js";

/** Browsers limit how often the address may change, so it waits for a pause in the movement. */
const ADDRESS_MS = 150;
const FOUND_PITCH = 48;
const SMALL_SCREEN = "(max-width: 720px), (max-height: 500px)";

export class Viewer {
  view = emptyView();
  /** Whether the last change replaced marks, which Back would bring back. */
  canRestore = false;
  /** The labels of the observers that a zone has taken the place of. */
  #displaced = [];
  #revealsLine = false;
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

  /** With `restorable`, the view that is replaced stays in the browser's history. */
  change(changes, restorable = false) {
    if (restorable) {
      this.#writeAddress();
      keepInHistory();
    }
    Object.assign(this.view, changes);
    this.#notice = null;
    this.canRestore = restorable;
    this.#writeAddress();
    this.#display.showView();
    this.#ask();
  }

  /** In place of every other observer. */
  lookFrom(id) {
    const { observers, zones, target } = this.view;
    const several = observers.length > 1 || zones.length > 0;
    const freed = target === id ? null : target;
    this.change({ observers: [id], zones: [], target: freed, cursor: id }, several);
  }

  /** In place of every observer. With null, those that it replaced look again. */
  lookFromZone(name) {
    const { map, view } = this;
    const displaced = this.#displaced.map((label) => map.idOf(label)).filter((id) => id !== null);
    const observers = view.observers.length ? view.observers : displaced;
    this.#displaced = name ? observers.map((id) => map.label(id)) : [];
    if (name) this.change({ zones: [name], observers: [] }, view.observers.length > 0);
    else this.change({ zones: [], observers });
  }

  clear() {
    if (!hasMarks(this.view)) return;
    this.#displaced = [];
    this.change(NO_MARKS, true);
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
      camera.include((ends ?? []).map((end) => this.map.centre(end)));
      this.#revealsLine = Boolean(ends);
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
      if (foreign && matchMedia(SMALL_SCREEN).matches)
        this.stage.camera.zoomOutTo((lineEnds(view) ?? []).map((id) => this.map.centre(id)));
      this.change(view);
      this.#notice = problem;
    });
  }

  #setMap({ info, facts, drawing }) {
    if (!info.rules.hindrance_limit) delete facts.hindrance; // these rules ignore it
    const [old, map] = [this.map, new HexMap(facts, drawing)];
    Object.assign(this, { info, map, drawing });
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
    const requests = requestsFor(this.view, this.map, this.info, this.drawing);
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
    const [name, { problem }] = Object.entries(this.queries).find(([, q]) => q.problem) ?? ["", {}];
    const failure = problem?.code === "too-slow" ? TOO_SLOW[name] : problem?.message;
    const waiting = this.#errands > 0 || queries.some((query) => query.late);
    showStatus(this.server.problem ?? this.#notice ?? failure, waiting);
    this.#display.showSeen();
    if (this.#revealsLine && !this.#errands && !queries.some((query) => query.busy)) {
      this.#revealsLine = false;
      revealLine();
    }
    this.stage.redraw();
  }

  get #busy() {
    const asking = Object.values(this.queries).some((query) => query.busy);
    return asking || this.#errands > 0 || this.stage.moving || this.#addressTimer !== null;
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
