// One conversation with the server: it delivers each message once, and shows each turn once and in order.

const ANSWER_MS = 90_000;
const SILENCE_MS = 40_000; // the server pings a quiet stream every 15 s
const LONGEST_PAUSE_MS = 10_000;

class Refusal extends Error {
  constructor(response, error) {
    super(error?.message ?? "The message could not be sent.");
    this.status = response.status;
    this.code = error?.code;
    this.retryMs = 1000 * (Number(response.headers.get("Retry-After")) || 0);
  }
}

const isFinal = (error) => error instanceof Refusal && error.status < 500 && ![408, 429].includes(error.status);

// Spread at random, so that the browsers of a server that restarts don't all return at once.
function pause(failures, error) {
  const backoff = Math.min(500 * 2 ** failures, LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2);
  return new Promise((resolve) => setTimeout(resolve, Math.max(backoff, error?.retryMs ?? 0)));
}

export class Conversation {
  #token;
  #view;
  #language;
  #seen = 0;
  #sending = Promise.resolve();
  #life = new AbortController();
  #following = null;

  // With no token, the first message gets one.
  constructor(token, view, language) {
    this.#language = language;
    this.#token = token;
    this.#view = view;
  }

  close() {
    this.#life.abort();
  }

  // Its id and what had been seen are fixed now: a retry is the same message, and a yes answers only what was shown.
  compose(text) {
    const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
    return { text, id, turns_seen: this.#seen, language: this.#language };
  }

  markRead(turn) {
    return this.#json("chat/read", { method: "POST", body: JSON.stringify({ turn }) });
  }

  // Resolves to the message's turn, however many tries that takes. Rejects only if no try could succeed.
  send(message) {
    const sent = this.#sending.then(() => this.#deliver(message));
    this.#sending = sent.catch(() => {});
    return sent;
  }

  unfollow() {
    this.#following?.abort();
  }

  async follow() {
    this.unfollow();
    this.#following = new AbortController();
    const stopped = AbortSignal.any([this.#following.signal, this.#life.signal]);
    for (let failures = 0; this.#token && !stopped.aborted; failures++) {
      try {
        await this.#catchUp(); // so replies still arrive while the server has no stream to spare
        this.#view.reachable(true);
        await this.#readStream(stopped, () => (failures = 0));
        await pause(failures);
      } catch (error) {
        if (stopped.aborted) return;
        if (isFinal(error)) return this.#view.lockedOut(error);
        if (failures > 0 && error.status !== 429) this.#view.reachable(false);
        await pause(failures, error);
      }
    }
  }

  async #deliver(message) {
    for (let failures = 0; ; failures++) {
      try {
        if (!this.#token) {
          this.#token = (await this.#json("chat/tokens", { method: "POST" })).token;
          this.#view.started(this.#token);
          this.follow();
        }
        const turn = await this.#json("chat/messages", { method: "POST", body: JSON.stringify(message) });
        if (turn.number <= message.turns_seen) this.#startOver();
        if (turn.number > this.#seen + 1) await this.#catchUp();
        this.#show(turn);
        this.#view.reachable(true);
        return turn;
      } catch (error) {
        if (isFinal(error) || this.#life.signal.aborted) throw error;
        this.#view.delayed(error);
        await pause(failures, error);
      }
    }
  }

  // The company has erased the conversation, so its turns count from 1 again.
  #startOver() {
    this.#seen = 0;
    this.#view.erased();
    this.follow();
  }

  async #catchUp() {
    const isHistory = this.#seen === 0;
    const { turns, read } = await this.#json(`chat/messages?after=${this.#seen}`);
    if (this.#life.signal.aborted) return;
    this.#view.read(read);
    for (const turn of turns) this.#show(turn, isHistory);
  }

  // EventSource can't send a header, and would need the token in the URL.
  async #readStream(stopped, onOpen) {
    const silent = new AbortController();
    let watchdog = setTimeout(() => silent.abort(), SILENCE_MS);
    const signal = AbortSignal.any([stopped, silent.signal]);
    const response = await this.#request(`chat/events?after=${this.#seen}`, { signal });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    onOpen();
    for (let unread = "", chunk; !(chunk = await reader.read()).done; ) {
      clearTimeout(watchdog);
      watchdog = setTimeout(() => silent.abort(), SILENCE_MS);
      const lines = (unread + chunk.value).split("\n");
      unread = lines.pop();
      for (const line of lines) if (line.startsWith("data: ")) this.#show(JSON.parse(line.slice(6)));
    }
  }

  #show(turn, isHistory = false) {
    if (turn.number <= this.#seen || this.#life.signal.aborted) return;
    this.#seen = turn.number;
    this.#view.turn(turn, isHistory);
  }

  async #json(path, options) {
    const signal = AbortSignal.any([this.#life.signal, AbortSignal.timeout(ANSWER_MS)]);
    return (await this.#request(path, { ...options, signal })).json();
  }

  async #request(path, options) {
    const headers = { "Content-Type": "application/json" };
    if (this.#token) headers.Authorization = `Bearer ${encodeURIComponent(this.#token)}`;
    const response = await fetch(path, { ...options, headers });
    if (response.ok) return response;
    throw new Refusal(response, (await response.json().catch(() => null))?.error); // a proxy's error is no JSON
  }
}
