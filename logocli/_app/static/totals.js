// What stays in view: the totals, the threshold, conflicts, and undoing and saving.

import { describeAction } from "./cards.js";
import { brandLabel, button, byId, counted, element } from "./elements.js";
import { askName } from "./naming.js";
import { act, inTurn, review, say } from "./server.js";

async function renameBrand(old) {
  const name = await askName(`What should every ${old} logo be called?`, old);
  if (name && name !== old) await act("rename", { old, new: name });
}

function totalRow(totals) {
  const choose = () => document.dispatchEvent(new CustomEvent("show-brand", { detail: totals.brand }));
  const renaming = button("Rename", inTurn(() => renameBrand(totals.brand)), ".link.quiet");
  renaming.ariaLabel = `Rename ${totals.brand}`;
  return element("tr", {}, element("th", {}, button(brandLabel(totals), choose, ".link")), element("td", {}, totals.amount), element("td", {}, renaming));
}

function conflictNotice(actions) {
  const keep = (place) => button(`Keep: ${describeAction(actions[place])}`, inTurn(() => act("undo", { id: actions[1 - place].id })));
  return element("p.notice", {}, "Two marks disagree. The second counts until you decide. ", keep(0), keep(1));
}

function show() {
  const { totals, threshold, leastDetected, conflicts, contested, confirmed, undo, redo } = review.summary;
  byId("totals").tBodies[0].replaceChildren(...totals.map(totalRow));
  byId("score").value = threshold ?? leastDetected;
  byId("score-value").textContent = threshold?.toFixed(2) ?? "as detected";
  byId("score-reset").hidden = threshold === null;
  const onCards = contested && element("p.notice", {}, `Marks disagree on ${counted(contested, "card")}, which come first under “To check”.`);
  byId("conflicts").replaceChildren(...conflicts.map(conflictNotice), onCards || "");
  byId("save-labels").textContent = `Save labels (${confirmed})`;
  for (const [name, id] of Object.entries({ undo, redo })) {
    for (const node of document.querySelectorAll(`.${name}`)) node.disabled = !id;
  }
}

const retrace = inTurn((name) => act("undo", { id: review.summary[name] }));

/** Saving a model takes a while, so it does not wait in line, nor make the review wait. */
function save(what) {
  say(`Saving the ${what}…`);
  act("save", { what }).catch((error) => say(error.message, { isError: true }));
}

review.listeners.push(show);
for (const name of ["undo", "redo"]) {
  for (const node of document.querySelectorAll(`.${name}`)) node.onclick = () => retrace(name);
}
document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const isTyping = event.target.matches("input:not([type=range])") || byId("naming").open || byId("unnamed").open;
  if (isTyping || event.altKey || !["z", "y"].includes(key)) return;
  event.preventDefault();
  retrace(key === "y" || event.shiftKey ? "redo" : "undo");
});
byId("score").oninput = (event) => (byId("score-value").textContent = event.target.valueAsNumber.toFixed(2));
byId("score").onchange = ({ target: { valueAsNumber: score } }) => inTurn(() => act("threshold", { score }))();
byId("score").onpointerup = (event) => event.target.blur(); // The keys are for the cards again.
byId("score-reset").onclick = inTurn(() => act("threshold", { score: null }));
byId("save-model").onclick = () => save("model");
byId("save-labels").onclick = () => save("labels");
