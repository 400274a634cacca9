import { all, hasStatus, managementPath, post } from "../api.js";
import { confirm } from "../dialog.js";
import { fill, h } from "../dom.js";
import { subscribe } from "../feed.js";
import { plural, time } from "../format.js";
import { icon } from "../icons.js";
import { dotted, href } from "../routes.js";
import { section, state } from "../states.js";
import { badge, dataTable, heading } from "../widgets.js";
import { filter } from "./filter.js";

/**
 * @typedef {{"entity-id": string, kind: "table" | "view", namespace: string[], name: string, "dropped-by": string,
 *   "dropped-at": string, "restorable-until": string, purge: boolean}} Dropped
 */

/**
 * Asks, and restores. If the name is taken or the namespace is gone, it asks for another.
 * @param {string} warehouse
 * @param {Dropped} dropped
 * @returns {Promise<any>} The catalog's report, or nothing if the viewer cancelled.
 */
async function restore(warehouse, dropped) {
  const former = dotted(dropped.namespace, dropped.name);
  const input = h("input", { value: former, required: true, spellcheck: "false" });
  const field = h("label", { class: "field", hidden: true }, "Restore as", input);
  let report;
  async function act() {
    const levels = input.value.split(".").map((level) => level.replace(/%(2E|25)/gi, decodeURIComponent));
    if (levels.length < 2) throw new Error("Give a namespace and a name, as in sales.orders.");
    try {
      report = await post(`${managementPath({ warehouse })}/undrops`, {
        "entity-id": dropped["entity-id"],
        namespace: levels.slice(0, -1),
        name: levels.at(-1),
      });
    } catch (error) {
      if (field.hidden && hasStatus(error, 403, 404, 409)) {
        field.hidden = false;
        if (hasStatus(error, 409)) input.value = `${former}_restored`;
      }
      throw error;
    }
  }
  const body = [
    h(
      "p",
      null,
      `The ${dropped.kind} comes back as it was when ${dropped["dropped-by"]} dropped it, once its files have been checked.`,
    ),
    field,
  ];
  await confirm({ title: `Restore ${former}?`, body, action: "Restore", act });
  return report;
}

/** @type {import("../routes.js").Page["render"]} */
export function render(place, signal) {
  const { warehouse } = place;
  /** @type {Dropped[]} */
  let dropped = [];
  const outcome = h("p", { class: "notice good", role: "status", tabindex: -1 });
  const list = h("div");
  const narrow = filter(place, "Filter by name or principal", draw);

  /** @param {Dropped} entry */
  async function onRestore(entry) {
    const report = await restore(warehouse, entry);
    if (!report) return;
    const damaged =
      report["damaged-refs"] > 0 &&
      ` Files are missing from ${plural(report["damaged-refs"], "branch or tag", "branches or tags")} other than main.`;
    fill(
      outcome,
      "Restored ",
      h(
        "a",
        { href: href({ warehouse, kind: report.kind, namespace: report.namespace, name: report.name }) },
        dotted(report.namespace, report.name),
      ),
      ".",
      damaged,
    );
    outcome.focus();
    body.reload();
  }

  function draw() {
    const rows = dropped.filter((d) => narrow.passes(`${dotted(d.namespace, d.name)} ${d["dropped-by"]}`));
    if (!rows.length) return fill(list, state("search", "Nothing that can be restored matches"));
    fill(
      list,
      dataTable(
        [
          {
            title: "Name",
            class: "breaks",
            cell: (d) => [
              h(
                "span",
                { class: "named" },
                icon(d.kind),
                h("span", null, dotted(d.namespace), ".", h("wbr"), dotted([], d.name)),
              ),
              " ",
              d.purge && badge("files to be purged", "warn"),
            ],
          },
          { title: "Dropped", class: "wide-only", cell: (d) => time(d["dropped-at"]) },
          { title: "By", class: "wide-only breaks", cell: (d) => d["dropped-by"] },
          { title: "Expires", cell: (d) => time(d["restorable-until"]) },
          {
            title: "Action",
            class: "number",
            cell: (d) =>
              h(
                "button",
                { type: "button", "aria-label": `Restore ${dotted(d.namespace, d.name)}`, onclick: () => onRestore(d) },
                "Restore",
              ),
          },
        ],
        rows,
      ),
    );
  }

  const content = h("div", { class: "card" }, narrow.element, list);
  const body = section(signal, async () => {
    dropped = await all(`${managementPath({ warehouse })}/dropped`, {}, "dropped", signal);
    dropped.sort((a, b) => Date.parse(b["dropped-at"]) - Date.parse(a["dropped-at"]));
    draw();
    return dropped.length
      ? content
      : h(
          "div",
          { class: "card" },
          state("dropped", "Nothing to restore", "A table or view that is dropped waits here until its time is up."),
        );
  });
  subscribe(
    signal,
    (events) =>
      events.some((e) => ["dropped", "undropped", "forfeited", "purging"].includes(e.action)) && body.reload(),
  );
  return h("div", { class: "stack" }, heading(place, "Dropped tables and views"), outcome, body);
}
