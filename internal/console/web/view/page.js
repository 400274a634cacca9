import { h } from "../dom.js";
import { heading } from "../widgets.js";

/** @type {import("../routes.js").Page["render"]} */
export function render(place) {
  return h("div", { class: "stack" }, heading(place, place.name));
}
