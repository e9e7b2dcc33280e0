// Zooming the photo: by buttons and keys, by Ctrl and the wheel, and by two fingers, which also pan.

import { byId } from "./elements.js";

export const ZOOM_STEP = 1.5;
const MOST_ZOOM = 12;
const fingers = new Map();
let zoom = 1;

/** Zoom by a factor. What was at the point `from` on the screen ends up at `to`. */
export function zoomBy(factor, from, to = from) {
  const [stage, backdrop] = [byId("stage"), byId("stage").parentElement];
  const frame = backdrop.getBoundingClientRect();
  const middle = [frame.left + frame.width / 2, frame.top + frame.height / 2];
  const [[x0, y0], [x1, y1], before] = [from ?? middle, to ?? middle, stage.getBoundingClientRect()];
  zoom = Math.min(Math.max(zoom * factor, 1), MOST_ZOOM);
  stage.style.setProperty("--zoom", zoom);
  const after = stage.getBoundingClientRect();
  const growth = after.width / before.width;
  backdrop.scrollBy(after.left + (x0 - before.left) * growth - x1, after.top + (y0 - before.top) * growth - y1);
}

function pinch() {
  const [[x0, y0], [x1, y1]] = fingers.values();
  return { spread: Math.hypot(x1 - x0, y1 - y0) || 1, middle: [(x0 + x1) / 2, (y0 + y1) / 2] };
}

const backdrop = byId("stage").parentElement;
backdrop.addEventListener("pointerdown", (event) => {
  if (event.pointerType === "touch") fingers.set(event.pointerId, [event.clientX, event.clientY]);
  if (fingers.size > 1) byId("stage").dispatchEvent(new Event("pointercancel")); // It is no drag.
});
backdrop.addEventListener("pointermove", (event) => {
  if (!fingers.has(event.pointerId)) return;
  const before = fingers.size > 1 && pinch();
  fingers.set(event.pointerId, [event.clientX, event.clientY]);
  if (before) zoomBy(pinch().spread / before.spread, before.middle, pinch().middle);
});
for (const type of ["pointerup", "pointercancel"]) backdrop.addEventListener(type, (event) => fingers.delete(event.pointerId));
// A pinch on a touchpad arrives as the wheel with Ctrl.
backdrop.addEventListener("wheel", (event) => {
  if (!event.ctrlKey) return;
  event.preventDefault();
  zoomBy(Math.exp(-Math.max(-40, Math.min(event.deltaY, 40)) / 100), [event.clientX, event.clientY]);
}, { passive: false });
byId("zoom-in").onclick = () => zoomBy(ZOOM_STEP);
byId("zoom-out").onclick = () => zoomBy(1 / ZOOM_STEP);
