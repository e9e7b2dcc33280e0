// After a logo is named or drawn: offering the others like it. The review goes on meanwhile.

import { showOffers } from "./chooser.js";
import { button, byId, counted, element, onKeys } from "./elements.js";
import { get, inTurn, say } from "./server.js";

let latest = null;

const open = inTurn(() => latest?.offers.length && showOffers(latest.brand, latest.offers));

function announce(lesson, remark) {
  const title = () => [`${counted(lesson.offers.length, "more picture")} like it`, element("kbd", {}, "O")];
  const extra = () => element("span.offer", {}, lesson.offers.length && button(title(), open, ".primary"), element("span.quiet", {}, remark));
  say(lesson.message, { extra });
}

document.addEventListener("acted", async ({ detail: { teaches, brand, message } }) => {
  const lesson = (latest = teaches ? { brand, message, offers: [] } : null);
  // The results answer at once. The store has more, but takes seconds to read the first time.
  for (const query of teaches ? [{}, { thorough: "" }] : []) {
    const { offers, failure } = await get(`offers/${teaches}`, query).catch((error) => ({ failure: error.message }));
    if (latest !== lesson) return;
    lesson.offers = offers ?? lesson.offers;
    const done = lesson.offers.length ? "" : "Nothing else is like it.";
    announce(lesson, failure ? `The store was not searched. ${failure}` : "thorough" in query ? done : "Looking for more…");
  }
});
for (const target of [document, byId("viewer")]) onKeys(target, { o: open });
