// One whole photo or frame with its boxes, where it is corrected and confirmed.

import { UNKNOWN, brandLabel, button, byId, count, element, onKeys, outline } from "./elements.js";
import { crop, explainFailure } from "./images.js";
import { askAboutUnknown, askName } from "./naming.js";
import { play } from "./player.js";
import { act, get, inTurn, review } from "./server.js";
import { ZOOM_STEP, zoomBy } from "./zoom.js";

const dialog = byId("viewer");
const image = byId("stage").querySelector("img");

/** `row` is that of the chosen logo. Its `brand` stays chosen from picture to picture. */
export const viewer = { numbers: [], picture: null, row: null, brand: null };

export const selectedLogo = () => viewer.picture.logos.find((logo) => logo.row === viewer.row);
// Nobody can vouch for a picture that is not on the screen.
export const isPictureSeen = () => image.complete && image.naturalWidth > 0;

/** Open a picture at a logo, if one is given. The arrows then go through `numbers`, or through all. */
export async function openViewer(number, logo, numbers) {
  viewer.numbers = numbers ?? (await get("pictures", { limit: 0 })).numbers;
  viewer.brand = logo?.brand ?? null;
  await showPicture(number, logo?.row);
  dialog.showModal();
  zoomBy(0);
  render();
  // An entry of its own in the history lets Back close the viewer, and not leave the page.
  if (!history.state?.viewer) history.pushState({ viewer: true }, "");
}

async function showPicture(number, row) {
  const { logos, width, height } = (viewer.picture = await get(`pictures/${number}`));
  const first = viewer.brand === null ? logos[0] : logos.find((logo) => logo.brand === viewer.brand);
  viewer.row = row ?? first?.row ?? null;
  image.removeAttribute("src"); // The last picture must not linger under the next one's boxes.
  image.src = `pictures/${number}.jpg`;
  byId("stage").style.setProperty("--shape", width / height);
  render();
}

export function select(logo) {
  Object.assign(viewer, { row: logo?.row ?? null, brand: logo?.brand ?? null });
  render();
}

const decide = (logo, verdict) => act("decide", { tracks: [logo.row], ...verdict });
const accept = (logo) => decide(logo, {});
const toggleWrong = (logo) => decide(logo, { wrong: !logo.isWrong });

async function rename(logo) {
  const brand = await askName("Which brand is this?", logo.brand === UNKNOWN ? logo.text : logo.brand);
  if (brand) viewer.brand = (await decide(logo, { brand })).brand;
}

function styled(node, logo) {
  node.classList.toggle("selected", logo.row === viewer.row);
  node.classList.toggle("wrong", logo.isWrong);
  node.classList.toggle("weak", isWeak(logo));
  return node;
}

const isWeak = (logo) => !logo.isCounted && !logo.isMarked;

function boxOf(logo) {
  const [{ picture }, isSelected] = [viewer, logo.row === viewer.row];
  const box = styled(outline(logo, picture), logo);
  box.classList.toggle("at-top", logo.box[1] < 0.05 * picture.height);
  box.classList.toggle("at-right", logo.box[0] > 0.75 * picture.width);
  // On a wall of boards, captions that say nothing would hide the logos.
  if (logo.brand !== UNKNOWN || isSelected) box.append(element("bdi", {}, logo.brand));
  if (isSelected && logo.isCounted) box.append(...[0, 1, 2, 3].map(() => element("i.grip")));
  return box;
}

function rowOf(logo) {
  const action = (title, run) => button(title, inTurn(() => run(logo)));
  const first = isWeak(logo) ? action("Accept", accept) : action(logo.isWrong ? "Restore" : "Reject", toggleWrong);
  const name = element("div", {}, brandLabel(logo), element("small.quiet", {}, logo.standing));
  return styled(element("div.logo-row", { onclick: () => select(logo) }, crop(logo), name, first, action("Rename", rename)), logo);
}

function render() {
  const { picture, numbers } = viewer;
  const place = numbers.indexOf(picture.number);
  byId("viewer-title").textContent = picture.caption;
  byId("viewer-place").textContent = `${count(place + 1)} of ${count(numbers.length)}`;
  byId("previous").disabled = place < 1;
  byId("next").disabled = place === numbers.length - 1;
  byId("boxes").replaceChildren(...picture.logos.filter((logo) => !isWeak(logo) || logo.row === viewer.row).map(boxOf));

  const [rows, boxed] = [picture.logos.map(rowOf), picture.logos.filter((logo) => !isWeak(logo)).length];
  if (boxed < rows.length) rows.splice(boxed, 0, element("h3.quiet", {}, "Weaker guesses, not counted"));
  if (!boxed) rows.unshift(element("p", {}, "No logo has a box here."));
  byId("viewer-list").replaceChildren(...rows);
  byId("viewer-list").querySelector(".selected")?.scrollIntoView({ block: "nearest" });

  const isConfirmed = picture.confirmedBy.length > 0;
  byId("confirm").textContent = isConfirmed ? "✓ Confirmed. Withdraw" : "Confirm this picture";
  byId("confirm").className = isConfirmed ? "confirmed" : "primary";
  byId("confirm").disabled = !isPictureSeen();
  if (document.querySelectorAll("dialog[open]:not(#viewer)").length === 0) byId("stage").focus({ preventScroll: true });
}

async function stepPicture(step) {
  const number = viewer.numbers[viewer.numbers.indexOf(viewer.picture.number) + step];
  if (number !== undefined) await showPicture(number);
}

function stepLogo(step) {
  const { logos } = viewer.picture;
  select(logos[logos.indexOf(selectedLogo()) + step] ?? selectedLogo() ?? logos[0]);
}

async function confirmAndGoOn() {
  if (!isPictureSeen()) return;
  const { logos, number, confirmedBy } = viewer.picture;
  const unknown = logos.filter((logo) => logo.isCounted && logo.brand === UNKNOWN && !logo.isMarked);
  const answer = unknown.length ? await askAboutUnknown(unknown.length) : "keep";
  if (answer === "name") {
    select(unknown[0]);
    await rename(unknown[0]);
  }
  if (answer !== "keep") return;
  if (!confirmedBy.length) await act("confirm", { picture: number });
  await stepPicture(1);
}

async function withdraw() {
  for (const id of viewer.picture.confirmedBy) await act("undo", { id });
}

function close() {
  dialog.close();
  if (history.state?.viewer) history.back();
}

const onSelected = (run) => inTurn(() => selectedLogo() && run(selectedLogo()));
onKeys(dialog, {
  arrowleft: inTurn(() => stepPicture(-1)),
  arrowright: inTurn(() => stepPicture(1)),
  arrowup: inTurn(() => stepLogo(-1)),
  arrowdown: inTurn(() => stepLogo(1)),
  a: onSelected(accept),
  x: onSelected(toggleWrong),
  delete: onSelected((logo) => logo.isWrong || toggleWrong(logo)),
  r: onSelected(rename),
  p: onSelected((logo) => logo.isFrame && play(logo)),
  c: inTurn(confirmAndGoOn),
  "+": () => zoomBy(ZOOM_STEP),
  "=": () => zoomBy(ZOOM_STEP),
  "-": () => zoomBy(1 / ZOOM_STEP),
  escape: inTurn(() => (selectedLogo() ? select(null) : close())),
});
image.onload = render;
image.onerror = () => explainFailure(image.src);
review.listeners.push(async () => {
  if (!dialog.open) return;
  viewer.picture = await get(`pictures/${viewer.picture.number}`);
  render();
});
// An undo shows the picture that it changed.
document.addEventListener("acted", ({ detail: { picture } }) => {
  if (!dialog.open || picture === null || picture === viewer.picture.number) return;
  if (!viewer.numbers.includes(picture)) viewer.numbers.splice(viewer.numbers.indexOf(viewer.picture.number), 0, picture);
  inTurn(() => showPicture(picture))();
});
if (history.state?.viewer) history.replaceState(null, "");
window.onpopstate = () => history.state?.viewer || dialog.close();
byId("previous").onclick = inTurn(() => stepPicture(-1));
byId("next").onclick = inTurn(() => stepPicture(1));
byId("close").onclick = close;
const toggleConfirmed = inTurn(() => (viewer.picture.confirmedBy.length ? withdraw() : confirmAndGoOn()));
byId("confirm").onclick = (event) => event.detail < 2 && toggleConfirmed();
