// The sections of the page. Each takes the search and a limit, and resolves to its elements.

import { cardElement, describeAction } from "./cards.js";
import { brandLabel, button, count, counted, element, note, outline } from "./elements.js";
import { lazyImage } from "./images.js";
import { act, get, inTurn } from "./server.js";
import { openViewer } from "./viewer.js";

const PICTURE_CHOICES = {
  all: "All",
  named: "With a named brand",
  unnamed: "With no named brand",
  corrected: "Corrected, not confirmed",
  unconfirmed: "Not confirmed",
  confirmed: "Confirmed",
};
let pictureChoice = "all";

const top = (text, ...more) => element("div.list-top", {}, element("p.quiet", {}, text), ...more);
const unmatched = (search) => `Nothing matches “${search}”.`;

async function check({ search, limit }) {
  const { cards, count: total } = await get("cards", { search, limit });
  if (!total) return { nodes: [note("Nothing to check", search ? unmatched(search) : "Every card has a verdict.")] };
  const advice = `${counted(total, "card")} to check, with the most at stake first. Click a picture to see it in full.`;
  return { total, nodes: [top(advice), ...cards.map((card) => cardElement(card))] };
}

async function done({ search, limit }) {
  const { cards, count: total } = await get("cards", { which: "done", search, limit });
  if (!total) return { nodes: [note("Nothing is done yet", search ? unmatched(search) : "Cards come here once they have a verdict.")] };
  return { total, nodes: [top(`${counted(total, "card")} with a verdict, which you can change.`), ...cards.map((card) => cardElement(card))] };
}

async function missing({ limit }) {
  const { sponsors, isListed, count: total } = await get("missing", { limit });
  if (!isListed) return { nodes: [note("No brands were listed", "Run 'logocli detect' with --brands to see which sponsors have little or no time.")] };
  if (!total) return { nodes: [note("No sponsor is missing", "Every listed brand is seen.")] };
  const sections = sponsors.map((sponsor) => element("section.sponsor", {},
    element("h2", {}, brandLabel(sponsor), element("span.quiet", {}, sponsor.amount)),
    sponsor.cards.map((card) => cardElement(card, sponsor.brand)),
    !sponsor.cards.length && element("p.quiet", {}, "No card is like it. If you see it under Pictures, draw its box there.")));
  return { total, nodes: [top(`${counted(total, "listed brand")} with little or no time, and the cards nearest to each.`), ...sections] };
}

async function pictures({ search, limit, redraw }) {
  const found = await get("pictures", { which: pictureChoice, search, limit });
  const options = Object.entries(PICTURE_CHOICES).map(([value, title]) => element("option", { value, selected: value === pictureChoice }, title));
  const onchange = (event) => ((pictureChoice = event.target.value), redraw());
  const menu = element("select", { ariaLabel: "Which pictures", onchange }, options);
  const tiles = found.pictures.map((picture) => {
    const frame = element("span.frame", { style: { "--shape": picture.width / picture.height } },
      lazyImage(`pictures/${picture.number}.jpg?side=400`), picture.logos.map((logo) => outline(logo, picture)));
    const caption = element("span.caption", {}, element("bdi", {}, picture.caption), picture.confirmedBy.length && element("b", {}, "✓"));
    const onclick = inTurn(() => openViewer(picture.number, null, found.numbers));
    return element("button.photo", { onclick, title: picture.caption }, element("span.mount", {}, frame), caption);
  });
  const advice = `${counted(found.count, "picture")}. Open one to draw a missed logo, or to confirm it as a label.`;
  return { total: found.count, nodes: [top(advice, menu), element("div.photos", {}, tiles)] };
}

async function history({ limit }) {
  const { actions, count: total } = await get("history", { limit });
  if (!total) return { nodes: [note("Nothing is done yet", "Every action is listed here, and can be undone on its own.")] };
  const rows = actions.map((action) => element(action.isUndone ? "li.undone" : "li", {},
    element("span", {}, describeAction(action)), button(action.isUndone ? "Redo" : "Undo", inTurn(() => act("undo", { id: action.id })))));
  return { total, nodes: [top(`${count(total)} in all, the newest first.`), element("ul.card.history", {}, rows)] };
}

/** Each section with the length of its first page. */
export const SECTIONS = { check: [check, 12], missing: [missing, 12], pictures: [pictures, 30], done: [done, 12], history: [history, 50] };
