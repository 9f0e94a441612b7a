// Talks to the server, and keeps in this tab whatever the server does not have yet.

export const setup = JSON.parse(document.getElementById("setup").textContent);
export const words = document.getElementById("words").dataset;

export const DRAWING_MS = 120; // What can wait lets the next document be drawn first.
const RETRY_MS = 2000;
const [offline, loggedOut] = ["offline", "logged-out"].map((id) => document.getElementById(id));

/** The request did not get through, and may be sent again. An alert already says so. */
export class Unreachable extends Error {}

/** It will not get through until the clerk logs in again. */
export class LoggedOut extends Unreachable {}

/** The server will not do it, for the reason in the message. */
export class Refusal extends Error {}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Resolves to the answer's JSON or HTML. */
export async function post(url, body, options = {}) {
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? ""; // A new login changes it.
  const headers = { "Content-Type": "application/json", "X-CSRFToken": token };
  const request = { method: "POST", headers, body: JSON.stringify(body), redirect: "manual", ...options };
  const answer = await fetch(url, { ...request, signal: AbortSignal.timeout(60_000) }).catch(() => null);
  const text = await answer?.text().catch(() => undefined);
  offline.hidden = text !== undefined && answer.status < 502;
  loggedOut.hidden = answer?.type !== "opaqueredirect" && answer?.status !== 403;
  loggedOut.querySelector("a").search = new URLSearchParams({ next: location.pathname + location.search });
  if (!loggedOut.hidden) throw new LoggedOut();
  if (!offline.hidden) throw new Unreachable();
  const content = answer.headers.get("Content-Type") === "application/json" ? JSON.parse(text) : text;
  if (!answer.ok) throw new Refusal(content.error ?? (answer.status === 404 ? words.gone : words.fault));
  return content;
}

export const isLoggedOut = () => !loggedOut.hidden;

/** Tries until the request gets through. Unless `awaitsLogin` is off, that includes waiting for a new login. */
export async function insist(url, body, { awaitsLogin = true } = {}) {
  for (;; await pause(RETRY_MS)) {
    try {
      return await post(url, body);
    } catch (error) {
      if (!(error instanceof Unreachable) || (error instanceof LoggedOut && !awaitsLogin)) throw error;
    }
  }
}

/** Outlasts a reload and a new login, and ends with the tab. */
export const kept = {
  get: (key) => JSON.parse(sessionStorage.getItem(`${setup.user} ${key}`)),
  set: (key, value) => sessionStorage.setItem(`${setup.user} ${key}`, JSON.stringify(value)),
  remove: (key) => sessionStorage.removeItem(`${setup.user} ${key}`),
};

/** Decisions on their way to the server, in order. The clerk does not wait for them. */
export class Outbox {
  letters = [];
  emptied = Promise.resolve();

  constructor(answered, refused) {
    Object.assign(this, { answered, refused });
    for (const letter of kept.get("outbox") ?? []) this.send(letter);
  }

  send(letter) {
    this.letters.push(letter);
    kept.set("outbox", this.letters);
    this.emptied = this.emptied.then(async () => {
      await pause(DRAWING_MS);
      await insist(`${letter.url}decide/`, letter.body).then(
        (answer) => this.answered(letter, answer),
        (error) => this.refused(letter, error),
      );
      this.letters.shift();
      kept.set("outbox", this.letters);
    });
  }
}
