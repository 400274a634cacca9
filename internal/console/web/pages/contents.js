import { fill, h } from "../dom.js";
import { capital, plural } from "../format.js";
import { icon } from "../icons.js";
import { names } from "../names.js";
import { href } from "../routes.js";
import { state } from "../states.js";
import { card, dataTable } from "../widgets.js";
import { filter } from "./filter.js";

/** @import { Child } from "../dom.js" */
/** @import { Entry } from "../names.js" */

/** A list this short is read faster than it is filtered. */
const UNFILTERED = 12;

/**
 * Lists a place's namespace afresh, and returns a card of what is in it that follows the events.
 * @param {import("../routes.js").Place} place
 * @param {AbortSignal} signal
 * @param {string} title
 * @param {Child} ifEmpty
 */
export async function contents(place, signal, title, ifEmpty) {
  const parent = await names.reach(place.namespace);
  if (!parent) throw new Error("The namespaces above this one could not be listed.");
  await names.list(parent);
  if (parent.error) throw parent.error;

  const body = h("div");
  const summary = h("span", { class: "muted" });
  const narrow = filter(place, "Filter by name", () => draw(names.childrenOf(parent)));
  /** @type {Entry[]} */
  let drawn = [];
  /** @param {Entry[]} children */
  function draw(children) {
    drawn = children;
    const counts = ["namespace", "table", "view"].map((kind) => ({
      kind,
      n: children.filter((e) => e.kind === kind).length,
    }));
    fill(
      summary,
      counts
        .filter(({ n }) => n)
        .map(({ kind, n }) => plural(n, kind))
        .join(" · "),
    );
    narrow.element.hidden = children.length <= UNFILTERED && !place.query.q;
    const rows = children.filter((e) => narrow.passes(e.label));
    if (!rows.length) return fill(body, children.length ? state("search", "No name matches") : ifEmpty);
    fill(
      body,
      dataTable(
        [
          { title: "Name", cell: (e) => h("a", { class: "named", href: href(e) }, icon(e.kind), e.label) },
          { title: "Kind", cell: (e) => h("span", { class: "muted" }, capital(e.kind)), class: "number" },
        ],
        rows,
      ),
    );
  }
  names.addEventListener(
    "change",
    () => {
      queueMicrotask(() => names.childrenOf(parent) !== drawn && draw(names.childrenOf(parent)));
    },
    { signal },
  );
  draw(names.childrenOf(parent));
  return card([title, summary], narrow.element, body);
}
