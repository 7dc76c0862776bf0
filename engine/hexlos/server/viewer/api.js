// Requests to the server.

let checksum = null;

/** Sends one request or a list. Throws if a single request is refused. */
export async function ask(message) {
  const response = await fetch("api/query", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(message),
  }).catch(() => {
    throw new Error("The server does not answer. Is hexlos serve still running?");
  });
  const answering = response.headers.get("Hexlos-Checksum") ?? checksum;
  checksum ??= answering;
  if (answering !== checksum) {
    location.reload(); // the address holds the view, so it comes back on the new map
    throw new Error("The file has been rebuilt. Loading it again…");
  }
  const answer = await response.json();
  if (answer.error) throw new Error(answer.error.message);
  return answer;
}

/** A packed field as a typed array. */
export function unpack(base64, Type = Uint8Array) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Type(bytes.buffer);
}

/**
 * The answer to a question that keeps changing. Only one request is out at a time, so a pointer
 * that sweeps the map leaves no queue behind it.
 */
export class LiveQuery {
  busy = false;
  #wanted = "null";
  #answered = "null";

  constructor(onAnswer, onError) {
    this.onAnswer = onAnswer;
    this.onError = onError;
  }

  /** With a request of null, the answer is null. */
  async want(request) {
    this.#wanted = JSON.stringify(request);
    if (this.busy) return;
    this.busy = true;
    while (this.#answered !== this.#wanted) {
      this.#answered = this.#wanted;
      const asked = JSON.parse(this.#wanted);
      const answer = asked && (await ask(asked).catch((error) => void this.onError(error)));
      this.onAnswer(answer ?? null, asked);
    }
    this.busy = false;
  }
}
