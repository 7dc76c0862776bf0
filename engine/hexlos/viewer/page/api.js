// Requests to the server, which may be slow, be away, or have moved on to another map.

export const RETRY_MS = 1000;
/** Past the server's own time limit, with room for its compiler. */
const GIVE_UP_MS = 60000;

/** The request is at fault, so sending it again would not help. */
export class Refused extends Error {
  constructor(message, code) {
    super(message);
    this.code = code;
  }
}
/** The answer was for another map than the page's. The page has the server's by now. */
export class Outdated extends Error {}

export const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

async function send(path, settings = {}, controller = new AbortController()) {
  const timer = setTimeout(() => controller.abort(), GIVE_UP_MS);
  try {
    const sent = fetch(path, { ...settings, cache: "no-store", signal: controller.signal });
    const response = await sent.finally(() => clearTimeout(timer));
    const checksum = response.headers.get("Hexlos-Checksum");
    return { answer: await response.json(), status: response.status, checksum };
  } catch {
    throw new Error("The server does not answer. Is hexlos still running?");
  }
}

function accepted({ answer, status }) {
  const passing = status >= 500 || status === 408; // 408: the request stalled on its way
  if (!answer.error) return answer;
  const { message, code } = answer.error;
  throw passing ? new Error(message) : new Refused(message, code);
}

export class Server {
  /** Why a patient request is being tried again, or null. */
  problem = null;
  onProblem = () => {};
  /** Must bring the page to the server's map, through `fetchMap`. */
  onOtherMap = async () => {};
  /** That of the page's map. */
  checksum = null;

  /** What viewer/facts.py tells of the map. From then on, only answers for that map are accepted. */
  fetchMap() {
    return this.#patiently(async () => {
      const reply = await send("viewer/map");
      const loaded = accepted(reply);
      this.checksum = reply.checksum;
      return loaded;
    }, false);
  }

  /** Sends one request or a list, once. */
  async ask(message, controller) {
    const known = this.checksum;
    const reply = await send("api/query", { method: "POST", body: JSON.stringify(message) }, controller);
    if (known === this.checksum && (reply.checksum ?? known) !== known) await this.onOtherMap();
    if (known !== this.checksum) throw new Outdated();
    return accepted(reply);
  }

  /** Asks until it is answered or refused. The map may change meanwhile, so use no ids. */
  askPatiently(message) {
    return this.#patiently(() => this.ask(message), true);
  }

  async #patiently(attempt, untilRefused) {
    for (;;) {
      try {
        const result = await attempt();
        this.#report(null);
        return result;
      } catch (error) {
        if (error instanceof Outdated) continue;
        if (error instanceof Refused && untilRefused) {
          this.#report(null);
          throw error;
        }
        this.#report(error.message);
        await pause(RETRY_MS);
      }
    }
  }

  #report(problem) {
    if (problem === this.problem) return;
    this.problem = problem;
    this.onProblem();
  }
}

/** A packed field as a typed array. */
export function unpack(base64, Type = Uint8Array) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Type(bytes.buffer);
}
