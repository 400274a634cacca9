import { fill, h } from "./dom.js";
import { messageOf } from "./states.js";

/** @import { Child } from "./dom.js" */

/**
 * Asks before a change, and makes it. If act throws, the dialog stays open and says why.
 * @param {{title: string, body: Child, action: string, act: () => Promise<unknown>}} question
 * @returns {Promise<boolean>} Whether the change was made.
 */
export function confirm({ title, body, action, act }) {
  const problem = h("p", { class: "notice bad", role: "alert" });
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const submit = h("button", { class: "primary" }, action);
  const form = h(
    "form",
    { class: "stack", onsubmit },
    h("h2", { class: "dialog-title" }, title),
    body,
    problem,
    h("footer", null, cancel, submit),
  );
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { "aria-label": title }, form);

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    submit.disabled = cancel.disabled = true;
    try {
      await act();
      dialog.close("done");
    } catch (error) {
      fill(problem, messageOf(error));
      submit.disabled = cancel.disabled = false;
      (form.querySelector("input") ?? cancel).focus();
    }
  }

  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "done");
    });
  });
}
