// Asking the reviewer: for a brand's name, and what to do with unknown logos.

/** Resolve to the name that was typed, or to null. Leaving the field as it is takes `suggestion`. */
function askName(question, suggestion = "") {
  const [dialog, input] = [byId("naming"), byId("brand")];
  byId("known-brands").replaceChildren(...[...spellings.values()].map((value) => element("option", { value })));
  dialog.querySelector("label").textContent = question;
  // A browser lists only the options that match the field, so the suggestion stays out of it.
  Object.assign(input, { value: "", placeholder: suggestion, required: !suggestion });
  dialog.showModal();
  return new Promise((resolve) => {
    const finish = (event, name) => {
      event.preventDefault();
      dialog.close();
      resolve(name);
    };
    dialog.oncancel = dialog.querySelector("button").onclick = (event) => finish(event, null);
    dialog.onsubmit = (event) => finish(event, input.value.trim() || suggestion);
  });
}

const knownSpelling = (name) => spellings.get(brandKey(name)) ?? name;
const isRespelling = (brand, name) => brand !== UNKNOWN && name !== brand && brandKey(name) === brandKey(brand);

/** Ask for a name and give it to the logos. Resolve to whether one was given. */
async function rename(logos) {
  if (!logos.length) return false;
  const [{ brand, text }] = logos;
  const question = logos.length === 1 ? "Which brand is this?" : `Which brand are these ${count(logos.length)} logos?`;
  const name = await askName(question, brand === UNKNOWN ? text : brand);
  // One brand has one spelling, so a new one is for all its logos.
  if (name && isRespelling(brand, name)) renameBrand(brand, name);
  else if (name) nameLogos(logos, knownSpelling(name));
  return Boolean(name);
}

async function askToRenameBrand(brand) {
  const name = await askName(`What should every ${brand} logo be called?`, brand);
  if (name && name !== brand) renameBrand(brand, isRespelling(brand, name) ? name : knownSpelling(name));
}

/** Resolve to "name", to "keep" or, if the reviewer backs out, to "". */
function askAboutUnknown(logos) {
  const dialog = byId("unnamed");
  dialog.querySelector("p").textContent = `This picture has ${counted(logos.length, "unknown logo")}. Training takes an unknown logo for none of your brands.`;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue)));
}
