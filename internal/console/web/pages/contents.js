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

/** A list this short needs no filter, and its namespaces can be listed to say what each holds. */
const SHORT = 12;

/** @param {Entry[]} entries */
function census(entries) {
  const counts = ["namespace", "table", "view"].map((kind) => ({
    kind,
    n: entries.filter((e) => e.kind === kind).length,
  }));
  return counts.flatMap(({ kind, n }) => (n ? plural(n, kind) : [])).join(" · ");
}

/** @param {Entry} entry */
const kindOf = (entry) => (entry.children ? census([...entry.children.values()]) || "Empty" : capital(entry.kind));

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
  const inside = names.childrenOf(parent).filter((e) => !e.name);
  const few = inside.length <= SHORT ? inside : [];
  for (const namespace of few) if (!namespace.children) names.list(namespace);

  const body = h("div");
  const summary = h("span", { class: "muted" });
  const narrow = filter(place, "Filter by name", () => draw(names.childrenOf(parent)));
  /** @type {Entry[][]} The lists that are shown, which a change replaces. */
  let drawn = [];
  const lists = () => [parent, ...few].map((e) => names.childrenOf(e));
  /** @param {Entry[]} children */
  function draw(children) {
    drawn = lists();
    fill(summary, census(children));
    narrow.element.hidden = children.length <= SHORT && !place.query.q;
    const rows = children.filter((e) => narrow.passes(e.label));
    if (!rows.length) return fill(body, children.length ? state("search", "No name matches") : ifEmpty);
    fill(
      body,
      dataTable(
        [
          { title: "Name", cell: (e) => h("a", { class: "named", href: href(e) }, icon(e.kind), e.label) },
          { title: "Details", cell: (e) => h("span", { class: "muted" }, kindOf(e)), class: "number" },
        ],
        rows,
      ),
    );
  }
  names.addEventListener(
    "change",
    () => {
      queueMicrotask(() => lists().some((list, i) => list !== drawn[i]) && draw(names.childrenOf(parent)));
    },
    { signal },
  );
  draw(names.childrenOf(parent));
  return card([title, summary], narrow.element, body);
}
