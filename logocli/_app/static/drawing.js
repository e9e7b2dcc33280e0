// The pointer on the photo: drawing, moving and resizing boxes. A click without a drag selects one.

import { byId, outline } from "./elements.js";
import { askName } from "./naming.js";
import { act, inTurn, say } from "./server.js";
import { isPictureSeen, select, selectedLogo, viewer } from "./viewer.js";

const LEAST_DRAG = 6;
const GRIP = { mouse: 9, pen: 12, touch: 20 };

/** Return where the pointer is, in pixels of the full-size photo. */
function photoPoint({ clientX, clientY }) {
  const { left, top, width, height } = byId("stage").getBoundingClientRect();
  const within = (share) => Math.min(Math.max(share, 0), 1);
  return [within((clientX - left) / width) * viewer.picture.width, within((clientY - top) / height) * viewer.picture.height];
}

function boxBetween(from, to) {
  const [[x0, y0], [x1, y1]] = [from, to].map((point) => point.map(Math.round));
  return [Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0)];
}

const holds = ([left, top, width, height], [x, y]) => x >= left && x <= left + width && y >= top && y <= top + height;

function logoAt(point) {
  const area = ({ box }) => box[2] * box[3];
  return viewer.picture.logos.filter((logo) => (logo.isCounted || logo.isMarked) && holds(logo.box, point)).sort((one, other) => area(one) - area(other))[0];
}

/** Return the logo that a drag changes, if any, and the box that the drag gives at each point. */
function dragFrom(start) {
  const [{ picture }, from, logo] = [viewer, photoPoint(start), selectedLogo()];
  if (logo?.isCounted && !start.shiftKey) {
    const [x, y, width, height] = logo.box;
    const isInside = holds(logo.box, from);
    // Within a small box the grips shrink, so that its middle is always there to move it by.
    const grip = (GRIP[start.pointerType] * picture.width) / byId("stage").clientWidth;
    const reach = isInside ? Math.min(grip, width / 4, height / 4) : grip;
    const corners = [[x, y], [x + width, y], [x + width, y + height], [x, y + height]];
    const distances = corners.map((corner) => Math.hypot(corner[0] - from[0], corner[1] - from[1]));
    const nearest = distances.indexOf(Math.min(...distances));
    if (distances[nearest] < reach) return [logo, (to) => boxBetween(corners[(nearest + 2) % 4], to)];
    const slid = (edge, by, room) => Math.round(Math.max(0, Math.min(edge + by, room)));
    const moved = (to) => [slid(x, to[0] - from[0], picture.width - width), slid(y, to[1] - from[1], picture.height - height), width, height];
    if (isInside) return [logo, moved];
  }
  return [null, (to) => boxBetween(from, to)];
}

async function addLogo(picture, box, sketch) {
  byId("boxes").append(sketch);
  const name = await askName("Which brand is in the new box?", viewer.brand ?? "");
  if (!name) return sketch.remove();
  say("Adding the box…");
  const known = new Set(picture.logos.map((logo) => logo.row));
  await act("draw", { picture: picture.number, box, brand: name });
  select(viewer.picture.logos.find((logo) => !known.has(logo.row)));
}

byId("stage").onpointerdown = (start) => {
  if (start.button || !start.isPrimary || !isPictureSeen()) return;
  const [stage, { picture }, [logo, boxAt]] = [byId("stage"), viewer, dragFrom(start)];
  let sketch = null;
  stage.setPointerCapture(start.pointerId);
  stage.onpointermove = (now) => {
    sketch?.remove();
    sketch = outline({ box: boxAt(photoPoint(now)), colour: "#667085" }, picture);
    sketch.classList.add("selected");
    byId("boxes").append(sketch);
  };
  stage.onpointercancel = () => {
    stage.onpointermove = stage.onpointerup = stage.onpointercancel = null;
    sketch?.remove();
  };
  stage.onpointerup = (end) => {
    stage.onpointercancel();
    const box = boxAt(photoPoint(end));
    const drag = (logo ? Math.max : Math.min)(Math.abs(end.clientX - start.clientX), Math.abs(end.clientY - start.clientY));
    const isBox = picture.number === viewer.picture.number && drag >= LEAST_DRAG && box[2] && box[3];
    if (!isBox) select(logoAt(photoPoint(start)));
    else inTurn(() => (logo ? act("move", { row: logo.row, box }) : addLogo(picture, box, sketch)))();
  };
};
