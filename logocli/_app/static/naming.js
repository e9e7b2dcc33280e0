// Asking the reviewer: for a brand's name, and what to do with unknown logos.

import { byId, counted, element } from "./elements.js";
import { review } from "./server.js";

/** Resolve to the name that was typed, or to null. Leaving the field as it is takes `suggestion`. */
export function askName(question, suggestion = "", known = review.summary.brands) {
  const [dialog, input] = [byId("naming"), byId("brand")];
  byId("known-brands").replaceChildren(...known.map((value) => element("option", { value })));
  dialog.querySelector("label").textContent = question;
  // A browser lists only the options that match the field, so the suggestion stays out of it.
  Object.assign(input, { value: "", placeholder: suggestion, required: !suggestion });
  dialog.showModal();
  return new Promise((resolve) => {
    const finish = (event, name) => {
      event.preventDefault();
      dialog.close();
      resolve(name);
    };
    dialog.oncancel = dialog.querySelector("button").onclick = (event) => finish(event, null);
    dialog.onsubmit = (event) => finish(event, input.value.trim() || suggestion);
  });
}

const USUAL_ASSETS = ["LED board", "fixed board", "floor", "clothing", "vehicle", "product", "graphic"];

export const askAsset = () => askName("What is it on? Give any name, such as Shirt front.", "", [...new Set([...review.summary.assets, ...USUAL_ASSETS])]);

/** Resolve to "name", to "keep" or, if the reviewer backs out, to "". */
export function askAboutUnknown(number) {
  const dialog = byId("unnamed");
  dialog.querySelector("p").textContent = `This picture has ${counted(number, "unknown logo")}. Training takes an unknown logo for none of your brands.`;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue)));
}
