// One whole photo with its boxes, where it is corrected and confirmed.

const viewer = { dialog: byId("viewer"), image: byId("stage").querySelector("img"), list: [], photo: null, selected: null, isClosing: false };

function openViewer(list, photo, logo) {
  viewer.list = list.filter((other) => other.pictured || other === photo);
  viewer.dialog.showModal();
  // An entry of its own in the history lets Back close the viewer, and not leave the page.
  if (!history.state?.viewer) history.pushState({ viewer: true }, "");
  announce("");
  showPhoto(photo, logo);
}

function closeViewer() {
  if (!viewer.isClosing) history.back();
  viewer.isClosing = true;
}

function showPhoto(photo, logo) {
  viewer.photo = photo;
  viewer.selected = (logo ?? viewerLogos()[0])?.index;
  // The last photo must not linger under the next one's boxes.
  viewer.image.removeAttribute("src");
  if (photo.pictured) viewer.image.src = pictureOf(photo);
  byId("stage").style.setProperty("--shape", photo.width / photo.height);
  zoomBy(0);
  renderViewer();
}

/** Return the photo's logos as listed: those with a box, then those that score too low. */
function viewerLogos() {
  const { logos } = viewer.photo;
  return [...logos.filter(isShown), ...logos.filter((logo) => !isShown(logo))];
}

const selectedLogo = () => viewer.photo.logos[viewer.selected];

/** Return the logos that a correction of one is for: itself, then the rest of its track if that is asked. */
function withTrack(logo) {
  if (!logo.track || !byId("whole-track").checked) return [logo];
  const isAlong = (other) => other !== logo && other.track === logo.track && other.brand === logo.brand;
  return [logo, ...videos.get(logo.photo.name).flatMap((frame) => frame.found.filter(isAlong))];
}

const markWrong = (logo) => toggleWrong(withTrack(logo).filter(isShown));
const accept = (logo) => nameLogos(withTrack(logo), logo.brand);
const askToRename = (logo) => rename(withTrack(logo).filter((other) => other === logo || isShown(other)));

function outline(logo) {
  const [x, y, width, height] = logo.box;
  const { photo } = logo;
  const place = { left: along(x, photo.width), top: along(y, photo.height), width: along(width, photo.width), height: along(height, photo.height) };
  return element("span.box", { style: { ...colourOf(logo.brand), ...place } });
}

function renderViewer() {
  const { photo, list } = viewer;
  const logos = viewerLogos();
  const place = list.indexOf(photo);
  byId("viewer-title").textContent = photo.title;
  byId("viewer-place").textContent = `${count(place + 1)} of ${count(list.length)}`;
  byId("previous").disabled = place < 1;
  byId("next").disabled = place === list.length - 1;

  const styled = (node, logo) => {
    node.classList.toggle("selected", logo.index === viewer.selected);
    node.classList.toggle("wrong", logo.wrong);
    node.classList.toggle("weak", !isShown(logo));
    return node;
  };
  const boxes = logos.filter((logo) => isShown(logo) || logo.index === viewer.selected).map((logo) => {
    const box = styled(outline(logo), logo);
    box.classList.toggle("at-top", logo.box[1] < 0.05 * photo.height);
    box.classList.toggle("at-right", logo.box[0] > 0.75 * photo.width);
    // On a wall of boards, captions that say nothing would hide the logos.
    if (logo.brand !== UNKNOWN || logo.index === viewer.selected) box.append(element("bdi", {}, logo.brand));
    if (logo.index === viewer.selected && isShown(logo) && !logo.wrong) box.append(...[0, 1, 2, 3].map(() => element("i.grip")));
    return box;
  });
  byId("boxes").replaceChildren(...boxes);

  const rows = logos.map((logo) => styled(logoRow(logo), logo));
  const boxed = logos.filter(isShown).length;
  if (boxed < logos.length) rows.splice(boxed, 0, element("h3.quiet", {}, "Weaker guesses, not counted"));
  if (!boxed) rows.unshift(element("p", {}, "No logo has a box here."));
  byId("viewer-list").replaceChildren(...rows);
  byId("viewer-list").querySelector(".selected")?.scrollIntoView({ block: "nearest" });

  byId("confirm").textContent = photo.confirmed ? "✓ Confirmed. Click to withdraw" : "Confirm this photo";
  byId("confirm").className = photo.confirmed ? "confirmed" : "primary";
  byId("confirm").disabled = !isPhotoSeen();
  byId("whole-track").parentElement.hidden = !photo.found.some((logo) => logo.track);
  renderSteps();
  if (!byId("naming").open && !byId("unnamed").open) byId("stage").focus({ preventScroll: true });
}

function logoRow(logo) {
  const action = (title, run) => element("button", { onclick: () => run(logo) }, title);
  const first = isShown(logo) ? action(logo.added ? "Delete" : logo.wrong ? "Restore" : "Wrong", markWrong) : action("Accept", accept);
  const name = element("div", {}, brandLabel(logo.brand), element("small.quiet", {}, standingOf(logo)));
  return element("div.logo-row", { onclick: () => selectLogo(logo) }, crop(logo), name, first, action("Rename", askToRename));
}

// Nobody can vouch for a photo that is not on the screen.
const isPhotoSeen = () => viewer.image.complete && viewer.image.naturalWidth > 0;

function selectLogo(logo) {
  if (logo) viewer.selected = logo.index;
  renderViewer();
}

function stepPhoto(step) {
  const photo = viewer.list[viewer.list.indexOf(viewer.photo) + step];
  if (photo) showPhoto(photo);
}

async function confirmAndGoOn() {
  if (!isPhotoSeen()) return;
  const { photo } = viewer;
  const unknown = photo.logos.filter((logo) => isShown(logo) && logo.brand === UNKNOWN && logo.mark === null);
  const answer = unknown.length ? await askAboutUnknown(unknown) : "keep";
  if (answer === "name") {
    selectLogo(unknown[0]);
    await askToRename(unknown[0]);
  }
  if (answer !== "keep") return;
  if (!photo.confirmed) setConfirmed(photo, true);
  stepPhoto(1);
}

/** Undo or redo, and show a photo that this changed. */
function retraceInViewer(retrace) {
  const changed = retrace();
  if (!changed.length || changed.includes(viewer.photo)) return;
  if (!viewer.list.includes(changed[0])) viewer.list.splice(viewer.list.indexOf(viewer.photo), 0, changed[0]);
  showPhoto(changed[0]);
}

viewer.dialog.addEventListener("keydown", (event) => {
  const logos = viewerLogos();
  const place = logos.findIndex((logo) => logo.index === viewer.selected);
  const logo = logos[place];
  const action = new Map([
    ["arrowleft", () => stepPhoto(-1)],
    ["arrowright", () => stepPhoto(1)],
    ["arrowup", () => selectLogo(logos[place - 1])],
    ["arrowdown", () => selectLogo(logos[place + 1])],
    ["x", () => logo && isShown(logo) && markWrong(logo)],
    ["delete", () => logo && isShown(logo) && !logo.wrong && markWrong(logo)],
    ["r", () => logo && askToRename(logo)],
    ["a", () => logo && accept(logo)],
    ["c", () => event.repeat || confirmAndGoOn()],
    ["t", () => byId("whole-track").click()],
    ["z", () => retraceInViewer(undo)],
    ["y", () => retraceInViewer(redo)],
    ["+", () => zoomBy(ZOOM_STEP)],
    ["=", () => zoomBy(ZOOM_STEP)],
    ["-", () => zoomBy(1 / ZOOM_STEP)],
    ["escape", closeViewer],
  ]).get(shortcut(event));
  if (!action) return;
  event.preventDefault();
  action();
});
viewer.image.onload = renderViewer;
// The second click of a double click would land on the next photo's button, or the next logo's.
viewer.dialog.querySelector("aside").addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.matches("#confirm, #viewer-list button")) event.stopPropagation();
}, { capture: true });
if (history.state?.viewer) history.replaceState(null, "");
window.onpopstate = () => {
  viewer.isClosing = false;
  if (!viewer.dialog.open) return;
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  render();
};
viewer.dialog.onclose = () => viewer.dialog.open || render();
viewer.dialog.querySelector(".undo").onclick = () => retraceInViewer(undo);
viewer.dialog.querySelector(".redo").onclick = () => retraceInViewer(redo);
byId("previous").onclick = () => stepPhoto(-1);
byId("next").onclick = () => stepPhoto(1);
byId("close").onclick = closeViewer;
byId("confirm").onclick = () => (viewer.photo.confirmed ? setConfirmed(viewer.photo, false) : confirmAndGoOn());
