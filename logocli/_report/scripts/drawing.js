// Dragging a box around a missed logo. A click without a drag selects the box under it.

const LEAST_DRAG = 6;

/** Return where the pointer is, in pixels of the full-size photo. */
function photoPoint({ clientX, clientY }) {
  const { left, top, width, height } = byId("stage").getBoundingClientRect();
  const within = (share) => Math.min(Math.max(share, 0), 1);
  return [within((clientX - left) / width) * viewer.photo.width, within((clientY - top) / height) * viewer.photo.height];
}

function boxBetween(from, to) {
  const [[x0, y0], [x1, y1]] = [from, to].map((event) => photoPoint(event).map(Math.round));
  return [Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0)];
}

function logoAt([x, y]) {
  const holds = ({ box: [left, top, width, height] }) => x >= left && x <= left + width && y >= top && y <= top + height;
  const area = ({ box }) => box[2] * box[3];
  return viewer.photo.logos.filter(isShown).filter(holds).sort((one, other) => area(one) - area(other))[0];
}

byId("stage").onpointerdown = (start) => {
  if (start.button || !isPhotoSeen()) return;
  const [stage, photo] = [byId("stage"), viewer.photo];
  let sketch = null;
  stage.setPointerCapture(start.pointerId);
  stage.onpointermove = (now) => {
    sketch?.remove();
    sketch = outline({ photo, box: boxBetween(start, now), brand: UNKNOWN });
    sketch.classList.add("selected");
    byId("boxes").append(sketch);
  };
  stage.onpointerup = stage.onpointercancel = async (end) => {
    stage.onpointermove = stage.onpointerup = stage.onpointercancel = null;
    const box = boxBetween(start, end);
    const drag = Math.min(Math.abs(end.clientX - start.clientX), Math.abs(end.clientY - start.clientY));
    const isBox = end.type === "pointerup" && photo === viewer.photo && drag >= LEAST_DRAG && box[2] && box[3];
    if (!isBox) return selectLogo(logoAt(photoPoint(start)));
    const brand = await askBrand("Which brand is in the new box?");
    if (brand) addLogo(photo, box, brand);
    selectLogo(brand && photo.logos.at(-1));
  };
};
