// Loading pictures. Each costs the app a decoded frame, so only those in view load, a few at a time.

import { element } from "./elements.js";
import { say } from "./server.js";

const AT_ONCE = Math.max(1, Math.min(3, navigator.hardwareConcurrency - 1)); // A core stays free for actions.
const loaded = new Set();
const inView = new Set();
const loading = new Set();

const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) inView[isIntersecting ? "add" : "delete"](target);
  loadNext();
}, { rootMargin: "600px" });

function loadNext() {
  // What is in a dialog lies above the rest, and comes first.
  for (const image of [...inView].sort((one, other) => !one.closest("dialog") - !other.closest("dialog"))) {
    if (image.isConnected && loading.size >= AT_ONCE) continue;
    inView.delete(image);
    observer.unobserve(image);
    if (image.isConnected) load(image);
  }
}

function load(image) {
  loading.add(image);
  image.onload = image.onerror = ({ type }) => {
    loading.delete(image);
    if (type === "load") loaded.add(image.dataset.source);
    else explainFailure(image.dataset.source);
    loadNext();
  };
  image.src = image.dataset.source;
}

export async function explainFailure(source) {
  const cause = await fetch(source).then((response) => response.text(), () => "the app has stopped");
  say(`A picture cannot be shown: ${cause}. If the files have moved, start the review with --photos.`, { isError: true });
}

export function lazyImage(source) {
  const image = element("img", { alt: "", draggable: false });
  image.dataset.source = source;
  if (loaded.has(source)) image.src = source;
  else observer.observe(image);
  return image;
}

/** The box is in the address only so that a moved one is not taken from the browser's cache. */
export const crop = ({ row, box }) => element("span.crop", {}, lazyImage(`crops/${row}.jpg?box=${box}`));
