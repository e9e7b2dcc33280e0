// Asking for a brand's name.

/** What two spellings of one brand share, as in `logocli.brand_key`. */
function brandKey(name) {
  const lower = name.normalize("NFKC").toUpperCase().toLowerCase();
  return lower.replace(/[^\p{L}\p{M}\p{N}]/gu, "") || lower.trim();
}

/** Resolve to the name that was typed, in the spelling that the page has for it, or to null. */
function askBrand(question, suggestion = "") {
  const [dialog, input] = [byId("naming"), byId("brand")];
  const given = [...marks.values()].flatMap((own) => Object.values(own.names));
  const known = [...new Set([...data.brands, ...given, UNKNOWN])];
  byId("known-brands").replaceChildren(...known.map((value) => element("option", { value })));
  dialog.querySelector("label").textContent = question;
  input.value = suggestion;
  dialog.showModal();
  input.select();
  return new Promise((resolve) => {
    const finish = (event, name) => {
      event.preventDefault();
      dialog.close();
      resolve(name);
    };
    dialog.oncancel = dialog.querySelector("button").onclick = (event) => finish(event, null);
    dialog.onsubmit = (event) => {
      const typed = input.value.trim();
      finish(event, known.find((name) => brandKey(name) === brandKey(typed)) ?? typed);
    };
  });
}

/** Ask for a name and give it to the logos. Resolve to whether one was given. */
async function rename(logos) {
  if (!logos.length) return false;
  const question = logos.length === 1 ? "Which brand is this?" : `Which brand are these ${count(logos.length)} logos?`;
  const brand = await askBrand(question, logos[0].brand === UNKNOWN ? (logos[0].text ?? "") : logos[0].brand);
  if (brand) nameLogos(logos, brand);
  return Boolean(brand);
}
