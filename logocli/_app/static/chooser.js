// Choosing among tiles: a card's tracks, to split it, or the logos that are offered as alike.

import { button, byId, count, element, onKeys } from "./elements.js";
import { crop } from "./images.js";
import { askAsset, askName } from "./naming.js";
import { act, get, inTurn, review } from "./server.js";

const PAGE = 60;
const dialog = byId("chooser");
const chosen = new Set();
/** `load` resolves to { tiles, count }. `actions` are [key, title, function of the chosen tiles]. */
let current = null;
let tiles = [];

async function open(title, choice) {
  current = { limit: PAGE, ...choice };
  byId("chooser-title").textContent = title;
  byId("chooser-actions").replaceChildren(...current.actions.map(([key, name]) =>
    button([name, element("kbd", {}, key)], () => run(key))));
  await load();
  choose(tiles.filter((tile) => tile.isClose));
  dialog.showModal();
}

async function load() {
  const found = await current.load(current.limit);
  tiles = found.tiles;
  if (!tiles.length) return dialog.close();
  const nodes = tiles.map((tile) => {
    const onclick = () => choose(tiles.filter((other) => chosen.has(other.row) !== (other === tile)));
    const words = (tile.amount ? [tile.amount, tile.brand] : [tile.length, tile.standing]).filter(Boolean).join(", ");
    return element("button.tile", { onclick, title: tile.caption }, crop(tile), element("span.caption", {}, words));
  });
  const showMore = inTurn(() => ((current.limit *= 2), load()));
  const rest = found.count - tiles.length;
  byId("choices").replaceChildren(element("div.tiles", {}, nodes), rest ? button(`Show more (${count(rest)} left)`, showMore, ".more") : "");
  choose(tiles.filter((tile) => chosen.has(tile.row)));
  if (dialog.open && !byId("naming").open) byId("choices").focus();
}

function choose(some) {
  chosen.clear();
  for (const tile of some) chosen.add(tile.row);
  byId("choices").querySelectorAll(".tile").forEach((node, place) => (node.ariaPressed = chosen.has(tiles[place].row)));
  byId("chosen-count").textContent = `${count(chosen.size)} of ${count(tiles.length)} selected. Click a picture to select it.`;
  for (const action of byId("chooser-actions").children) action.disabled = !chosen.size;
}

const run = inTurn((key) => {
  const action = current.actions.find(([own]) => own === key)?.[2];
  return chosen.size && action?.(tiles.filter((tile) => chosen.has(tile.row)));
});

export function splitCard(card) {
  const decide = (verdict) => (some) => act("decide", { tracks: some.map((tile) => tile.row), ...verdict });
  const rename = async (some) => {
    const brand = await askName("Which brand are these?", card.suggestion);
    if (brand) await decide({ brand })(some);
  };
  const setAsset = async (some) => {
    const asset = await askAsset();
    if (asset) await decide({ asset })(some);
  };
  return open(`${card.brand}: ${card.tracks}, least sure first`, {
    load: (limit) => get(`cards/${card.key}`, { limit }),
    actions: [["A", "Accept", decide({})], ["X", "Reject", decide({ wrong: true })], ["R", "Rename", rename], ["T", "Set asset", setAsset]],
  });
}

export function showOffers(brand, offers) {
  const name = (some) => {
    dialog.close();
    return act("decide", { rows: some.flatMap((tile) => tile.rows), brand });
  };
  return open(`Which of these are ${brand} too?`, {
    load: () => ({ tiles: offers, count: offers.length }),
    actions: [["A", `They are ${brand}`, name]],
  });
}

function moveFocus(by) {
  const nodes = [...byId("choices").querySelectorAll(".tile")];
  nodes[Math.max(0, nodes.indexOf(document.activeElement) + by)]?.focus();
}

const columns = () => getComputedStyle(byId("choices").firstChild).gridTemplateColumns.split(" ").length;
onKeys(dialog, {
  ...Object.fromEntries([..."AXRT"].map((key) => [key.toLowerCase(), () => run(key)])),
  arrowleft: () => moveFocus(-1),
  arrowright: () => moveFocus(1),
  arrowup: () => moveFocus(-columns()),
  arrowdown: () => moveFocus(columns()),
});
byId("choose-all").onclick = () => choose(tiles);
byId("choose-none").onclick = () => choose([]);
byId("chooser-close").onclick = () => dialog.close();
review.listeners.push(() => dialog.open && load());
