import { h } from "../dom.js";
import { icon } from "../icons.js";
import { remember } from "../routes.js";

/**
 * A field that narrows a list, and whose text is part of the page's link.
 * @param {import("../routes.js").Place} place
 * @param {string} label
 * @param {() => void} onChange
 */
export function filter(place, label, onChange) {
  const input = h("input", {
    type: "search",
    placeholder: label,
    "aria-label": label,
    value: place.query.q,
    spellcheck: "false",
    oninput,
  });
  function oninput() {
    remember({ ...place, query: { q: input.value } });
    onChange();
  }
  return {
    element: h("label", { class: "search filter" }, icon("search"), input),
    /** @param {string} text */
    passes: (text) =>
      input.value
        .toLowerCase()
        .split(/\s+/)
        .every((word) => text.toLowerCase().includes(word)),
  };
}
