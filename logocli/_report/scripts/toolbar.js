// The tabs, the searches, the slider and the review's bar. `render` redraws all after any change.

const hasUnknown = () => photos.some((photo) => photo.logos.some((logo) => logo.brand === UNKNOWN));
const TABS = [
  { id: "overview", title: "Overview", build: overview },
  { id: "logos", title: "Logos", build: logoGallery },
  { id: "unknown", title: "Unknown", build: unknownGallery, needed: hasUnknown },
  { id: "photos", title: hasStills ? "Photos" : "Frames", build: photoGallery },
  { id: "skipped", title: "Skipped", build: skippedLists, needed: () => data.skipped.length + data.unread.length },
];
const leastDetected = photos.flatMap((photo) => photo.found).reduce((least, logo) => Math.min(least, logo.detected ? logo.score : 1), 1);

function render() {
  if (viewer.dialog.open) return renderViewer();
  const focused = document.activeElement.id;
  const current = TABS.find((tab) => location.hash === `#${tab.id}`) ?? TABS[0];
  const tabs = TABS.filter((tab) => tab === current || (tab.needed?.() ?? true));
  byId("tabs").replaceChildren(...tabs.map((tab) =>
    element("a", { id: `tab-${tab.id}`, href: `#${tab.id}`, ariaCurrent: tab === current ? "page" : null }, tab.title)));
  const shown = shownLogos();
  byId("view").replaceChildren(...current.build(soughtLogos(shown), shown).filter(Boolean));
  for (const kind of ["brand", "file"]) {
    const field = byId(`${kind}-search`);
    if (field.value.trim() !== filter[kind]) field.value = filter[kind];
  }
  byId("score").value = filter.score ?? leastDetected;
  byId("score-value").textContent = filter.score === null ? "as detected" : `${filter.score.toFixed(2)} and up`;
  byId("score-reset").disabled = filter.score === null;
  renderReview(current);
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

function renderReview(tab) {
  const marked = photos.filter((photo) => photo.marks);
  const confirmed = marked.filter((photo) => photo.confirmed).length;
  const waiting = marked.filter(awaitsConfirming).length;
  const rest = waiting ? ` Corrected, but left out of the labels until confirmed: ${count(waiting)}.` : "";
  byId("review-count").textContent = `${counted(confirmed, "picture")} confirmed.${rest}`;
  byId("review").hidden = tab.id !== "photos" && !(steps.done.length + steps.undone.length || (tab !== TABS[0] && confirmed + waiting));
  byId("download").disabled = !confirmed;
  byId("save-copy").disabled = byId("save-marks").disabled = !(marked.length + renames.pairs.length);
  renderSteps();
}

function renderSteps() {
  for (const button of document.querySelectorAll(".undo")) button.disabled = !steps.done.length;
  for (const button of document.querySelectorAll(".redo")) button.disabled = !steps.undone.length;
}

function search(kind, text) {
  filter[kind] = text.trim();
  lengthsShown.clear();
}

function showBrand(brand) {
  search("brand", brand);
  location.hash = "logos";
}

function setScore(score) {
  filter.score = score;
  render();
}

for (const kind of ["brand", "file"]) {
  byId(`${kind}-search`).oninput = (event) => {
    search(kind, event.target.value);
    render();
  };
}
byId("score").oninput = (event) => setScore(event.target.valueAsNumber);
byId("score-reset").onclick = () => setScore(null);
byId("review").querySelector(".undo").onclick = undo;
byId("review").querySelector(".redo").onclick = redo;
window.onbeforeprint = window.onafterprint = (event) => {
  isPrinting = event.type === "beforeprint";
  render();
};
window.onhashchange = () => {
  render();
  scrollTo(0, 0);
};

loadMarks();
render();
