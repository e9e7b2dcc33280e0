// The pointer on the photo: drawing, moving and resizing boxes. A click without a drag selects one.

const LEAST_DRAG = 6;
const GRIP = { mouse: 9, pen: 12, touch: 20 };
let abandonDrag = () => {};

/** Return where the pointer is, in pixels of the full-size photo. */
function photoPoint({ clientX, clientY }) {
  const { left, top, width, height } = byId("stage").getBoundingClientRect();
  const within = (share) => Math.min(Math.max(share, 0), 1);
  return [within((clientX - left) / width) * viewer.photo.width, within((clientY - top) / height) * viewer.photo.height];
}

function boxBetween(from, to) {
  const [[x0, y0], [x1, y1]] = [from, to].map((point) => point.map(Math.round));
  return [Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0)];
}

const holds = ([left, top, width, height], [x, y]) => x >= left && x <= left + width && y >= top && y <= top + height;

function logoAt(point) {
  const area = ({ box }) => box[2] * box[3];
  return viewer.photo.logos.filter((logo) => isShown(logo) && holds(logo.box, point)).sort((one, other) => area(one) - area(other))[0];
}

/** Return the logo that a drag changes, if any, and the box that the drag gives at each point. */
function dragFrom(start) {
  const [{ photo }, from, logo] = [viewer, photoPoint(start), selectedLogo()];
  if (logo && isShown(logo) && !logo.wrong && !start.shiftKey) {
    const [x, y, width, height] = logo.box;
    const reach = (GRIP[start.pointerType] * photo.width) / byId("stage").clientWidth;
    const corners = [[x, y], [x + width, y], [x + width, y + height], [x, y + height]];
    const distances = corners.map((corner) => Math.hypot(corner[0] - from[0], corner[1] - from[1]));
    const nearest = distances.indexOf(Math.min(...distances));
    if (distances[nearest] < reach) return [logo, (to) => boxBetween(corners[(nearest + 2) % 4], to)];
    const slid = (edge, by, room) => Math.round(Math.max(0, Math.min(edge + by, room)));
    const moved = (to) => [slid(x, to[0] - from[0], photo.width - width), slid(y, to[1] - from[1], photo.height - height), width, height];
    if (holds(logo.box, from)) return [logo, moved];
  }
  return [null, (to) => boxBetween(from, to)];
}

byId("stage").onpointerdown = (start) => {
  if (start.button || !start.isPrimary || !isPhotoSeen()) return;
  const [stage, photo, [logo, boxAt]] = [byId("stage"), viewer.photo, dragFrom(start)];
  let sketch = null;
  stage.setPointerCapture(start.pointerId);
  abandonDrag = () => {
    stage.onpointermove = stage.onpointerup = stage.onpointercancel = null;
    sketch?.remove();
  };
  stage.onpointermove = (now) => {
    sketch?.remove();
    sketch = outline({ photo, box: boxAt(photoPoint(now)), brand: UNKNOWN });
    sketch.classList.add("selected");
    byId("boxes").append(sketch);
  };
  stage.onpointerup = stage.onpointercancel = async (end) => {
    abandonDrag();
    const box = boxAt(photoPoint(end));
    const drag = (logo ? Math.max : Math.min)(Math.abs(end.clientX - start.clientX), Math.abs(end.clientY - start.clientY));
    const isBox = end.type === "pointerup" && photo === viewer.photo && drag >= LEAST_DRAG && box[2] && box[3];
    if (!isBox) return selectLogo(logoAt(photoPoint(start)));
    if (logo) return moveLogo(logo, box);
    byId("boxes").append(sketch ?? "");
    const name = await askName("Which brand is in the new box?");
    if (name) addLogo(photo, box, knownSpelling(name));
    selectLogo(photo.logos.find((one) => one.box === photo.marks?.logos.at(-1)?.box && name));
  };
};
