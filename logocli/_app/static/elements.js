// Building the page. Text always goes in as text nodes, never as markup.

export const UNKNOWN = "unknown";
export const byId = (id) => document.getElementById(id);
export const count = (number) => number.toLocaleString("en");
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** Return an element. `tag` may carry classes, as in "p.quiet"; `style` maps properties to values. */
export function element(tag, { style = {}, ...properties } = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = Object.assign(document.createElement(name), properties);
  node.classList.add(...classes);
  for (const pair of Object.entries(style)) node.style.setProperty(...pair);
  node.append(...children.flat().filter(Boolean));
  return node;
}

/** Return a button for an action. The second click of a double click would land on the next one. */
export function button(title, run, kind = "") {
  return element(`button${kind}`, { onclick: (event) => event.detail < 2 && run() }, title);
}

export const note = (title, text) => element("section.card", {}, element("h2", {}, title), element("p.quiet", {}, text));

export function brandLabel({ brand, colour }) {
  return element("span.brand", { style: { "--colour": colour } }, element("i.swatch"), element("bdi", {}, brand));
}

/** Return a logo's box, placed on its picture. */
export function outline({ box: [x, y, width, height], colour }, picture) {
  const share = (part, whole) => `${(100 * part) / whole}%`;
  const across = { left: share(x, picture.width), width: share(width, picture.width) };
  return element("span.box", { style: { "--colour": colour, ...across, top: share(y, picture.height), height: share(height, picture.height) } });
}

/** Let an element answer keys, given as { key in lower case: action }. Typing is left alone. */
export function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    const isMeantElsewhere = event.target.matches("input, select") || (event.key === "Enter" && event.target.matches("button:not(.tile), a"));
    const isBehindDialog = target === document && event.target.closest("dialog");
    if (isMeantElsewhere || isBehindDialog || event.ctrlKey || event.metaKey || event.altKey) return;
    const action = actions[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    // A key that is held down may scroll, but must not pass verdicts on what nobody has seen.
    if (!event.repeat || event.key.startsWith("Arrow")) action();
  });
}
