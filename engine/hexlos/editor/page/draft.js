// The map being edited. The server keeps it, so a reload loses nothing.

const KEY = { "Hexlos-Key": new URLSearchParams(location.search).get("key") ?? "" };
const NO_ANSWER = { error: { message: "the server does not answer" } };

export class Draft {
  /** The server's last answer; see `state_of` in actions.py. */
  state = null;
  /** Why the last action failed, as `{ code, message }`, or null. */
  refusal = null;
  #viewer;
  #brushTerrain;
  /** The first of these is on its way. */
  #waiting = [];
  #sending = null;

  constructor(viewer, brushTerrain, onChange) {
    this.#viewer = viewer;
    this.#brushTerrain = brushTerrain;
    this.onChange = onChange;
  }

  get busy() {
    return this.#waiting.length > 0;
  }

  get unsaved() {
    return this.state?.unsaved || this.#waiting.some(({ action }) => action !== "state");
  }

  /** Actions go in order. A stroke that has grown takes the place of its unsent self. */
  ask(action, fields = {}) {
    const unsent = this.#waiting.length > 1 && this.#waiting.at(-1);
    if (unsent?.action === "state" || (fields.stroke && unsent?.stroke === fields.stroke))
      this.#waiting.pop();
    this.#waiting.push({ action, ...fields });
    this.#sending ??= this.#sendAll();
    this.onChange();
    return this.#sending;
  }

  refuse(message) {
    this.refusal = { message };
    this.onChange();
  }

  async fetchScan() {
    return createImageBitmap(await (await fetch("edit/scan", { headers: KEY })).blob());
  }

  /** A Blob, with every change that has been asked for. Null if it is refused. */
  async fetchFile(fields) {
    await this.#sending;
    try {
      const response = await post("edit/download", fields);
      this.refusal = response.ok ? null : (await response.json()).error;
      return response.ok ? await response.blob() : null;
    } catch {
      this.refusal = NO_ANSWER.error;
      return null;
    } finally {
      this.onChange();
    }
  }

  async #sendAll() {
    while (this.#waiting.length) {
      const [message] = this.#waiting;
      const sent = post("edit", { ...message, terrain: this.#brushTerrain() });
      const answer = await sent.then((response) => response.json()).catch(() => NO_ANSWER);
      const asksOnly = message.action === "state";
      if (!asksOnly || answer.error?.code === "read-only") this.refusal = answer.error ?? null;
      if (!answer.error) {
        if (answer.checksum !== this.#viewer.server.checksum) await this.#viewer.mapChanged();
        this.state = answer;
      } else if (!asksOnly && this.#waiting.length === 1) {
        this.#waiting.push({ action: "state" }); // a refused stroke may already have been drawn
      }
      this.#waiting.shift();
      this.onChange();
    }
    this.#sending = null;
  }
}

const post = (path, message) =>
  fetch(path, { method: "POST", headers: KEY, body: JSON.stringify(message) });
