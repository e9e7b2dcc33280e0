// Building the page. Text always goes in as text nodes, never as markup.

const byId = (id) => document.getElementById(id);

/** Return an element. `tag` may carry classes, as in "p.quiet"; `style` maps properties to values. */
function element(tag, { style = {}, ...properties } = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = Object.assign(document.createElement(name), properties);
  if (classes.length) node.classList.add(...classes);
  for (const pair of Object.entries(style)) node.style.setProperty(...pair);
  node.append(...children.flat().filter(Boolean));
  return node;
}

/** Return a function of one argument that works out each answer once. */
function remembering(compute) {
  const answers = new Map();
  return (argument) => answers.get(argument) ?? answers.set(argument, compute(argument)).get(argument);
}

const numberFormat = new Intl.NumberFormat("en");
const count = (number) => numberFormat.format(number);
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (share) => (share > 0 && share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`);
const along = (part, whole = 1) => `${(100 * part) / whole}%`;
const seconds = (time) => `${count(Math.round(time * 10) / 10)} s`;

function clock(time) {
  const tenths = Math.round(time * 10);
  const [hours, minutes] = [Math.floor(tenths / 36000), Math.floor(tenths / 600) % 60];
  const rest = (tenths % 600) / 10;
  const start = hours ? `${hours}:${String(minutes).padStart(2, "0")}` : minutes;
  return `${start}:${rest < 10 ? "0" : ""}${rest}`;
}

function card(title, remark, ...content) {
  const heading = element("h2", {}, title);
  return element("section.card", {}, heading, remark && element("p.quiet", {}, remark), ...content);
}

/** Return a card that is printed on one sheet if it fits. */
function wholeCard(...content) {
  const own = card(...content);
  own.classList.add("whole");
  return own;
}

const lengthsShown = new Map();
let isPrinting = false;
const UNPRINTABLE = ["logos", "photos"]; // Whole, these lists would fill thousands of sheets.

/** Return the first items and a button for more, so that a long list never builds many elements. */
function paged(key, items, first, noun) {
  const length = isPrinting && !UNPRINTABLE.includes(noun) ? items.length : (lengthsShown.get(key) ?? first);
  const onclick = () => {
    lengthsShown.set(key, length + Math.max(length, 4 * first));
    render();
  };
  const rest = items.length - length;
  const more = rest > 0 && element("button.more", { onclick }, `Show more ${noun} (${count(rest)} left)`);
  return [items.slice(0, length), more];
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Return the key that was pressed for a shortcut, or null if it is meant for something else. */
function shortcut(event) {
  const typing = event.target.matches("input:not([type=checkbox]), select");
  return typing || event.ctrlKey || event.metaKey || event.altKey ? null : event.key.toLowerCase();
}

function warn(text) {
  Object.assign(byId("notice"), { textContent: text, hidden: false });
}
