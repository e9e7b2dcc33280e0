// Playing a track's stretch of the video, with its box.

import { byId, onKeys } from "./elements.js";
import { explainFailure } from "./images.js";

const dialog = byId("player");
const screen = dialog.querySelector("img");

/** `showFrame` opens the frame for corrections, unless that is open already. */
export function play({ row, brand, caption }, showFrame) {
  byId("player-title").textContent = `${brand}, ${caption}`;
  byId("replay").onclick = () => (screen.src = `play/${row}?at=${Date.now()}`);
  byId("replay").click();
  byId("player-frame").hidden = !showFrame;
  byId("player-frame").onclick = () => (dialog.close(), showFrame());
  dialog.showModal();
}

screen.onerror = () => dialog.open && (explainFailure(screen.src), dialog.close());
dialog.onclose = () => dialog.open || (screen.src = "data:,"); // Ends the stream.
byId("player-close").onclick = () => dialog.close();
onKeys(dialog, { p: () => byId("replay").click() });
