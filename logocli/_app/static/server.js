// Talking to the app. It holds the review and works out every figure; the page only shows them.

import { element } from "./elements.js";

// Undo is for this tab's own actions. A reload keeps the id, and a duplicated tab gets a new one.
const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
if (!isReload || !sessionStorage.tab) sessionStorage.tab = crypto.randomUUID();

/** The latest `summary` of the review, and functions to call after each change. */
export const review = { summary: null, listeners: [] };

async function ask(path, options = {}) {
  const headers = { Tab: sessionStorage.tab, "Content-Type": "application/json" };
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error("The app has stopped, so that was not saved. Run 'logocli review' again.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export const get = (path, query = {}) => ask(`${path}?${new URLSearchParams(query)}`);

/** Show a message wherever the reviewer is looking. `extra` makes an element to follow it. */
export function say(text, { isError = false, extra = () => "" } = {}) {
  for (const line of document.querySelectorAll(".status")) {
    line.replaceChildren(element("span", { role: isError ? "alert" : "status" }, text), extra());
  }
}

export async function refresh(summary) {
  review.summary = summary ?? (await get("summary"));
  await Promise.all(review.listeners.map((listener) => listener()));
}

/** Carry out an action, say what came of it, and resolve to its outcome once the page shows it. */
export async function act(name, request) {
  const outcome = await ask(name, { method: "POST", body: JSON.stringify(request) });
  await refresh(outcome.summary);
  say(outcome.message);
  document.dispatchEvent(new CustomEvent("acted", { detail: outcome }));
  return outcome;
}

let latest = Promise.resolve();

/** Return a handler that waits its turn, so that quick keys act on the page as each leaves it. */
export function inTurn(task) {
  const fail = async (error) => {
    say(error.message, { isError: true });
    await refresh().catch(() => {});
  };
  return (...values) => (latest = latest.then(() => task(...values)).catch(fail));
}
