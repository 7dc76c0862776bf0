// The map being edited. The server keeps it, so a reload loses nothing.

const KEY = { "Hexlos-Key": new URLSearchParams(location.search).get("key") ?? "" };

export class Draft {
  /** The server's last answer. */
  state = { terrain: {} };
  /** Why the last action failed, as `{ code, message }`, or null. */
  refusal = null;
  #viewer;
  #waiting = [];
  #sending = null;

  constructor(viewer, onChange) {
    this.#viewer = viewer;
    this.onChange = onChange;
  }

  get busy() {
    return this.#sending !== null;
  }

  get unsaved() {
    return this.state.unsaved || this.busy;
  }

  /** Actions go in order. A stroke that has grown takes the place of its unsent self. */
  ask(action, fields = {}) {
    if (fields.stroke && this.#waiting.at(-1)?.stroke === fields.stroke) this.#waiting.pop();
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

  async #sendAll() {
    while (this.#waiting.length) {
      const message = this.#waiting.shift();
      const answer = await post(message);
      this.refusal = answer.error ?? null;
      if (answer.error) continue;
      this.state = answer;
      if (message.action !== "state") await this.#viewer.mapChanged();
      this.onChange();
    }
    this.#sending = null;
    this.onChange();
  }
}

async function post(message) {
  try {
    const body = JSON.stringify(message);
    return await (await fetch("edit", { method: "POST", headers: KEY, body })).json();
  } catch {
    return { error: { message: "the server does not answer, so that was not done" } };
  }
}
