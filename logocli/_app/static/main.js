// The page: which section is shown, and the search. Both are in the address, so Back restores them.

import { moveCursor } from "./cards.js";
import "./drawing.js";
import { button, byId, count } from "./elements.js";
import "./offers.js";
import { SECTIONS } from "./sections.js";
import { inTurn, refresh, review } from "./server.js";
import "./totals.js";

let pages = 1;

function place() {
  const [name, query] = location.hash.slice(1).split("?");
  return { name: Object.hasOwn(SECTIONS, name) ? name : "check", search: new URLSearchParams(query).get("search") ?? "" };
}

const addressOf = (name, search) => `#${name}${search ? `?${new URLSearchParams({ search })}` : ""}`;

async function draw() {
  if (byId("viewer").open) return; // It covers the page, which is drawn when it closes.
  const { name, search } = place();
  const [build, length] = SECTIONS[name];
  const { nodes, total = 0 } = await build({ search, limit: pages * length, redraw: inTurn(draw) });
  const loadMore = () => ((pages *= 2), draw());
  const rest = total - pages * length;
  const more = rest > 0 ? Object.assign(button(`Show more (${count(rest)} left)`, inTurn(loadMore), ".more"), { loadMore }) : "";
  byId("view").replaceChildren(...nodes, more);
  for (const tab of byId("tabs").children) tab.ariaCurrent = tab.hash === `#${name}` ? "page" : null;
  moveCursor(undefined, false);
}

async function drawAnew() {
  pages = 1;
  await draw();
  moveCursor(0, false);
  scrollTo(0, 0);
}

review.listeners.push(draw);
window.onhashchange = () => {
  byId("search").value = place().search;
  inTurn(drawAnew)();
};
byId("search").oninput = ({ target }) => {
  history.replaceState(null, "", addressOf(place().name, target.value.trim()));
  inTurn(drawAnew)();
};
byId("search").onkeydown = ({ key, target }) => ["Enter", "ArrowDown"].includes(key) && target.blur();
document.addEventListener("show-brand", ({ detail }) => (location.hash = addressOf(place().name === "done" ? "done" : "check", detail)));
byId("viewer").addEventListener("close", inTurn(draw));
// Another tab, or another process, may have added marks meanwhile.
document.onvisibilitychange = inTurn(() => document.hidden || refresh());

byId("search").value = place().search;
inTurn(async () => {
  await refresh();
  byId("title").textContent = review.summary.title;
  document.title = `Review: ${review.summary.title}`;
})();
