// Cards, each of all the tracks or photos that show one picture. One of them is the current one.

import { splitCard } from "./chooser.js";
import { UNKNOWN, brandLabel, button, byId, element, onKeys } from "./elements.js";
import { crop } from "./images.js";
import { askAsset, askName } from "./naming.js";
import { play } from "./player.js";
import { act, inTurn } from "./server.js";
import { openViewer } from "./viewer.js";

const cardsOf = new WeakMap();
let cursor = 0;

const shownCards = () => [...byId("view").querySelectorAll(".review-card")];

const accept = ({ key, sponsor }) => act("decide", { card: key, brand: sponsor });
const reject = ({ key }) => act("decide", { card: key, wrong: true });

async function rename({ key, brand, suggestion, sponsor }) {
  const name = await askName("Which brand is this?", sponsor ?? (brand === UNKNOWN ? suggestion : brand));
  if (name) await act("decide", { card: key, brand: name });
}

async function setAsset({ key }) {
  const asset = await askAsset();
  if (asset) await act("decide", { card: key, asset });
}

const showWhole = (tile) => openViewer(tile.picture, tile);
const show = (tile) => (tile.isFrame ? play(tile, () => showWhole(tile)) : showWhole(tile));

function standing({ status, score }) {
  return { detected: `score ${score.toFixed(2)}`, candidate: `score ${score.toFixed(2)}, not counted` }[status] ?? status;
}

export function describeAction({ author, summary, time }) {
  const when = time ? new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }) : "";
  return [author, when].filter(Boolean).join(", ").concat(author || when ? ": " : "", summary);
}

/** Return a card. With a `sponsor`, accepting it gives it that name. */
export function cardElement(found, sponsor) {
  const card = { ...found, sponsor };
  const tiles = card.tiles.map((tile) =>
    element("button.tile", { title: tile.caption, onclick: inTurn(() => show(tile)), tabIndex: -1 }, crop(tile), tile.isFrame && element("i.play")));
  const action = (title, run) => button(title, inTurn(() => run(card)));
  const acceptance = sponsor ? `It is ${sponsor}` : card.brand === UNKNOWN ? "Leave unknown" : "Accept";
  const node = element(`article.card.review-card.${card.status}`, { onpointerdown: () => moveCursor(shownCards().indexOf(node), false) },
    element("div.about", {},
      element("h2", {}, brandLabel(card)),
      card.text && element("p.quiet.read", {}, "Reads ", element("bdi", {}, `“${card.text}”`)),
      element("p.amount", {}, element("b", {}, card.amount), `, ${card.tracks}`),
      element("p.quiet.standing", {}, standing(card)),
      button(card.asset ? `On: ${card.asset}` : "Set asset", inTurn(() => setAsset(card)), ".link.asset")),
    element("div.tiles", {}, tiles),
    element("div.verdicts", {}, action(acceptance, accept), action("Reject", reject), action("Rename", rename), action("Split", splitCard)),
    card.conflicts.map(([older, newer]) => element("p.notice", {},
      `Two marks disagree. ${describeAction(older)}. ${describeAction(newer)}. The second counts until you decide.`)),
  );
  cardsOf.set(node, card);
  return node;
}

/** Make a card the current one. After a verdict, the next card has moved into its place. */
export function moveCursor(to = cursor, scrolls = true) {
  const cards = shownCards();
  cursor = Math.max(0, Math.min(to, cards.length - 1));
  cards.forEach((card, place) => card.classList.toggle("current", place === cursor));
  if (scrolls) cards[cursor]?.scrollIntoView({ block: "nearest" });
}

const onCurrent = (run) => inTurn(() => {
  const card = cardsOf.get(shownCards()[cursor]);
  return card && run(card);
});

async function step(by) {
  if (by > 0 && cursor >= shownCards().length - 1) await byId("view").querySelector(".more")?.loadMore();
  moveCursor(cursor + by);
}

onKeys(document, {
  arrowup: inTurn(() => step(-1)),
  arrowdown: inTurn(() => step(1)),
  a: onCurrent(accept),
  x: onCurrent(reject),
  r: onCurrent(rename),
  t: onCurrent(setAsset),
  s: onCurrent(splitCard),
  p: onCurrent((card) => show(card.tiles[0])),
  v: onCurrent((card) => showWhole(card.tiles[0])),
});
