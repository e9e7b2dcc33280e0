// What a reviewer can do. Each deed is one step, which can be undone and redone.

const steps = { done: [], undone: [] };

// Never earlier than what it replaces, whatever the clocks of two reviewers say.
const later = (before) => Math.max(Date.now(), (before?.changed ?? 0) + 1);

/** Put a state in place: `pictures` as [photo, marks], and the `pairs` of renames if they change. */
function enact({ pictures, pairs }) {
  for (const [photo, marks] of pictures) {
    applyMarks(photo, { ...marks, ...identityOf(photo), changed: later(photo.marks) });
    storePicture(photo.marks);
  }
  if (!pairs) return;
  setRenames({ ...renames, pairs, changed: later(renames) });
  store(RENAMES_KEY, renames);
}

/** Change the marks of some photos. `deed` says what is done, for the message of an undo. */
function mark(deed, changed, change, pairs) {
  const before = changed.map((photo) => [photo, photo.marks ?? emptyMarks(photo)]);
  const after = before.map(([photo, marks]) => {
    const own = structuredClone(marks);
    change(own, photo);
    own.logos = own.logos.filter((one) => one && (one.named || one.wrong || own.confirmed));
    return [photo, own];
  });
  const where = changed.length === 1 ? ` in ${changed[0].title}` : changed.length ? ` in ${count(changed.length)} pictures` : "";
  steps.done.push({ deed: deed + where, before: { pictures: before, pairs: pairs && renames.pairs }, after: { pictures: after, pairs } });
  steps.undone = [];
  enact(steps.done.at(-1).after);
  announce(changed.length > 1 || pairs ? `Done: ${deed}${where}.` : "");
  render();
}

/** Undo or redo the last step, say so, and return the photos that it changed. */
function retrace(from, to, state, verb) {
  const step = from.pop();
  announce(step ? `${verb}: ${step.deed}.` : "There is nothing further.");
  if (!step) return [];
  to.push(step);
  enact(step[state]);
  render();
  return step[state].pictures.map(([photo]) => photo);
}

const undo = () => retrace(steps.done, steps.undone, "before", "Undone");
const redo = () => retrace(steps.undone, steps.done, "after", "Redone");

function announce(text) {
  for (const line of document.querySelectorAll(".said")) line.textContent = text;
}

/** Return a logo's mark among its photo's marks, where it is added if it has none. */
function markOf(own, { mark, at, called, box, brand }) {
  return own.logos[mark ?? own.logos.push({ at, called, box, brand, named: false, wrong: false }) - 1];
}

function markLogos(deed, logos, change, pairs) {
  const byPhoto = groupBy(logos, (logo) => logo.photo);
  const changeEach = (own, photo) => byPhoto.get(photo).forEach((logo) => Object.assign(markOf(own, logo), change));
  mark(deed, [...byPhoto.keys()], changeEach, pairs);
}

/** Mark logos wrong, or restore them if the first is. A box that only the marks have is deleted. */
function toggleWrong(logos) {
  const [first] = logos;
  if (first.added) mark(`deleting a box of ${first.brand}`, [first.photo], (own) => (own.logos[first.mark] = null));
  else markLogos(first.wrong ? `restoring ${first.brand}` : `marking ${first.brand} wrong`, logos, { wrong: !first.wrong });
}

const nameLogos = (logos, brand) => markLogos(`naming ${brand}`, logos, { brand, named: true, wrong: false });
const moveLogo = (logo, box) => markLogos(`moving a box of ${logo.brand}`, [logo], { box, named: true, wrong: false });

function addLogo(photo, box, brand) {
  mark(`drawing ${brand}`, [photo], (own) => own.logos.push({ at: null, called: null, box, brand, named: true, wrong: false }));
}

/** Give a brand another name everywhere, in guesses under the threshold and in later results too. */
function renameBrand(brand, name) {
  const called = [...new Set([...data.brands, ...data.listed])].filter((own) => renamed(own) === brand);
  const pairs = [...renames.pairs.filter(([own]) => !called.includes(own)), ...called.map((own) => [own, name])];
  const marked = photos.flatMap((photo) => photo.logos.filter((logo) => logo.mark !== null && logo.brand === brand));
  if (brandKey(filter.brand) === brandKey(brand)) filter.brand = name;
  markLogos(`renaming ${brand} to ${name}`, marked, { brand: name }, pairs);
}

function setConfirmed(photo, confirmed) {
  const boxed = photo.logos.filter(isShown);
  mark(confirmed ? "confirming" : "withdrawing", [photo], (own) => {
    own.confirmed = confirmed;
    for (const logo of boxed) markOf(own, logo);
  });
}

const isCorrected = (photo) => photo.marks?.logos.some((one) => one.named || one.wrong);
