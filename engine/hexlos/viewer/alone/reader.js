// Stands in for the server: answers the viewer's requests, as the protocol does, from the reader.

import { Refused } from "../page/api.js";
import { HexMap } from "../page/hexmap.js";
import { Areas } from "./areas.js";
import { explained } from "./verdict.js";

/** Long work lets the page draw this often. */
const TURN_MS = 30;

export class Reader {
  problem = null;
  #los;
  #loaded;
  #areas;
  /** The game for the last overlay that was asked about. */
  #overlaid = { overlay: null, game: null };

  /** `loaded` is what viewer/standalone.py tells of the map. */
  constructor(los, loaded) {
    this.#los = los;
    this.#loaded = loaded;
    this.#areas = new Areas(los, new HexMap(loaded.facts, loaded.drawing), loaded.exposure);
  }

  async fetchMap() {
    return this.#loaded;
  }

  askPatiently(message) {
    if (!Array.isArray(message)) return this.ask(message);
    return Promise.all(message.map((request) => this.ask(request).catch((error) => ({ error }))));
  }

  /** Aborting the controller stops long work at its next pause. */
  async ask(request, controller) {
    const started = performance.now();
    let turnBegan = started;
    const pause = async () => {
      if (performance.now() - turnBegan < TURN_MS) return;
      await new Promise((resume) => setTimeout(resume));
      turnBegan = performance.now();
      controller?.signal.throwIfAborted();
      if (turnBegan - started > 1000 * this.#loaded.info.limits.seconds) throw new Refused("", "too-slow");
    };
    try {
      return await this.#answer(request, pause);
    } catch (error) {
      const { message } = error;
      throw error instanceof Refused ? error : new Refused(`${message[0].toUpperCase()}${message.slice(1)}.`);
    }
  }

  #answer(request, pause) {
    const heights = [request.from_height ?? 0, request.to_height ?? 0];
    if (request.op === "hex") return { label: this.#los.label(request.hex) };
    if (request.op === "exposure") return this.#areas.exposure(heights, pause);
    if (request.op === "commanding") return this.#areas.commanding(request, heights, pause);
    const view = this.#under(request.overlay);
    if (request.op === "seen_by") return this.#areas.seenBy(view, request, heights, pause);
    // What blocks on the bare map is told before any smoke or night.
    const line = [request.from_id, request.to_id, ...heights];
    const bare = explained(this.#los, line, null, this.#loaded);
    return bare.clear && request.overlay ? explained(view, line, request.overlay.max_range, this.#loaded) : bare;
  }

  #under(overlay) {
    const { opaque_id: opaque = [], smoke_id: smoke = [] } = overlay ?? {};
    if (!opaque.length && !smoke.length) return this.#los;
    if (this.#los.storedOnly) throw new Refused("With peak-to-peak lines, this page cannot have smoke.");
    if (JSON.stringify(overlay) !== this.#overlaid.overlay) {
      const game = this.#los.live();
      game.set(opaque, { opaque: true });
      for (const [id, cloud] of smoke) game.set(id, { smoke: cloud });
      this.#overlaid = { overlay: JSON.stringify(overlay), game };
    }
    return this.#overlaid.game;
  }
}
