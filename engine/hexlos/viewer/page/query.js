// The answer to a question that keeps changing. Only one request is out at a time, so a pointer
// that sweeps the map leaves no queue behind it.

import { Outdated, RETRY_MS, Refused } from "./api.js";

/** The last question's answer stands for this long, so that a quick server causes no flicker. */
const PATIENCE_MS = 300;

export class LiveQuery {
  /** The answer on show, and the request that it answers. */
  answer = null;
  asked = null;
  /** The error that keeps the wanted question from an answer, or null. */
  problem = null;
  /** Whether the user is being kept waiting. */
  late = false;
  #wanted = "null";
  #out = null;
  /** Whether a new question should overtake the request that is out. */
  #overdue = false;
  #timer = null;

  constructor(server, onAnswer, onStatus) {
    Object.assign(this, { server, onAnswer, onStatus });
  }

  get busy() {
    return this.#out !== null;
  }

  /** With a request of null, the answer is null. */
  want(request) {
    const wanted = JSON.stringify(request);
    if (wanted === this.#wanted) return;
    this.#wanted = wanted;
    this.problem = null;
    if (this.late || !request) this.#dropOthersAnswer();
    if (!request) this.#finish();
    else if (!this.busy || this.#overdue) this.#send();
  }

  /** The next `want` asks afresh. The answer stands until then, unless its ids have lost their meaning. */
  expire(sameIds) {
    this.#finish();
    this.#wanted = null;
    if (!sameIds) this.answer = this.asked = null;
  }

  async #send() {
    this.#abandon();
    const [sent, out] = [this.#wanted, (this.#out = new AbortController())];
    this.#timer = setTimeout(() => this.#runLate(sent), PATIENCE_MS);
    const asked = JSON.parse(sent);
    const result = await this.server.ask(asked, out).catch((error) => error);
    if (out !== this.#out) return;
    const failed = result instanceof Error;
    if (sent !== this.#wanted || result instanceof Outdated) {
      if (!failed && !this.late) this.#show(result, asked);
      return this.#send();
    }
    this.problem = failed ? result : null;
    if (failed && !(result instanceof Refused)) this.#retryLater();
    else this.#finish();
    if (failed) this.#show(null, null);
    else this.#show(result, asked);
    this.onStatus();
  }

  #runLate(sent) {
    this.late = this.#overdue = true;
    this.#dropOthersAnswer();
    if (sent !== this.#wanted) this.#send();
    this.onStatus();
  }

  #retryLater() {
    clearTimeout(this.#timer);
    this.#overdue = true;
    this.#timer = setTimeout(() => this.#send(), RETRY_MS);
  }

  #dropOthersAnswer() {
    if (JSON.stringify(this.asked) !== this.#wanted) this.#show(null, null);
  }

  #show(answer, asked) {
    if (answer === this.answer) return;
    Object.assign(this, { answer, asked });
    this.onAnswer();
  }

  #abandon() {
    clearTimeout(this.#timer);
    this.#out?.abort();
    this.#out = null;
    this.#overdue = false;
  }

  #finish() {
    this.#abandon();
    this.late = false;
  }
}
