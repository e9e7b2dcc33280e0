// One whole photo with its boxes, where it is corrected and confirmed.

const viewer = { dialog: byId("viewer"), image: byId("stage").querySelector("img"), list: [], photo: null, selected: null };

function openViewer(list, photo, logo) {
  viewer.list = list.filter((other) => other.pictured || other === photo);
  viewer.dialog.showModal();
  showPhoto(photo, logo);
}

function showPhoto(photo, logo) {
  viewer.photo = photo;
  viewer.selected = (logo ?? viewerLogos()[0])?.index;
  // The last photo must not linger under the next one's boxes.
  viewer.image.removeAttribute("src");
  if (photo.pictured) viewer.image.src = pictureOf(photo);
  byId("stage").style.setProperty("--shape", photo.width / photo.height);
  renderViewer();
}

/** Return the photo's logos as listed: those with a box, then those that score too low. */
function viewerLogos() {
  const { logos } = viewer.photo;
  return [...logos.filter(isShown), ...logos.filter((logo) => !isShown(logo))];
}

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
    box.append(element("bdi", {}, logo.brand));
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
  if (!byId("naming").open) byId("stage").focus({ preventScroll: true });
}

function logoRow(logo) {
  const action = (title, run) => element("button", { onclick: () => run(logo) }, title);
  const first = isShown(logo) ? action(logo.wrong ? "Restore" : "Wrong", toggleWrong) : action("Accept", accept);
  const name = element("div", {}, brandLabel(logo.brand), element("small.quiet", {}, standingOf(logo)));
  return element("div.logo-row", { onclick: () => selectLogo(logo) }, crop(logo), name, first, action("Rename", () => rename([logo])));
}

const accept = (logo) => nameLogos([logo], logo.brand);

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

function confirmAndGoOn() {
  if (!isPhotoSeen()) return;
  if (!viewer.photo.confirmed) setConfirmed(viewer.photo, true);
  stepPhoto(1);
}

function undoInViewer() {
  const photo = undo();
  if (photo !== viewer.photo && viewer.list.includes(photo)) showPhoto(photo);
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
    ["x", () => logo && isShown(logo) && toggleWrong(logo)],
    ["r", () => logo && rename([logo])],
    ["a", () => logo && accept(logo)],
    ["c", () => event.repeat || confirmAndGoOn()],
    ["z", undoInViewer],
  ]).get(shortcut(event));
  if (!action) return;
  event.preventDefault();
  action();
});
viewer.image.onload = renderViewer;
viewer.dialog.onclose = () => render();
byId("previous").onclick = () => stepPhoto(-1);
byId("next").onclick = () => stepPhoto(1);
byId("close").onclick = () => viewer.dialog.close();
byId("confirm").onclick = () => (viewer.photo.confirmed ? setConfirmed(viewer.photo, false) : confirmAndGoOn());
