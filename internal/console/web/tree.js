// The tree of names and its search. Only the rows in sight are in the document, so their number costs nothing.

import { fill, h } from "./dom.js";
import { onStatus } from "./feed.js";
import { plural } from "./format.js";
import { icon } from "./icons.js";
import { names } from "./names.js";
import { dotted, go, href } from "./routes.js";

/** @import { Entry } from "./names.js" */
/** @import { Place } from "./routes.js" */
/** @typedef {{entry: Entry, level: number, position: number, siblings: number}} Row */

/** As in layout.css. */
const ROW_PX = 30;
const SPARE_ROWS = 10;
/** Gathers the changes of a search's many listings into few redraws. */
const REDRAW_MS = 150;

/**
 * @param {Set<Entry>} expanded
 * @returns {Row[]}
 */
function unfold(expanded) {
  /** @type {Row[]} */
  const rows = [];
  /** @type {(parent: Entry, level: number) => void} */
  const add = (parent, level) => {
    const children = names.childrenOf(parent);
    for (const [i, entry] of children.entries()) {
      rows.push({ entry, level, position: i + 1, siblings: children.length });
      if (expanded.has(entry)) add(entry, level + 1);
    }
  };
  add(names.root, 1);
  return rows;
}

/**
 * What to say of a namespace that shows no children.
 * @param {Entry} namespace
 */
function remark({ error, children }) {
  if (error) return "could not be listed";
  if (!children) return "loading…";
  return children.size ? "" : "empty";
}

/**
 * @param {string} warehouse
 * @param {AbortSignal} signal
 */
export function tree(warehouse, signal) {
  /** @type {Set<Entry>} */
  const expanded = new Set();
  /** @type {Row[]} */
  let rows = [];
  /** The row that the keys act on, and the link of the one whose page is open. */
  let active = 0;
  let current = "";
  let redraw = 0;

  const canvas = h("div", { role: "none" });
  const list = h(
    "div",
    {
      role: "tree",
      class: "tree",
      tabindex: 0,
      "aria-label": "Namespaces, tables and views",
      onscroll: draw,
      onkeydown,
    },
    canvas,
  );
  const search = h("input", {
    type: "search",
    placeholder: "Find a table",
    "aria-label": "Find a table, view or namespace",
    "aria-keyshortcuts": "/",
    spellcheck: "false",
    oninput,
    onkeydown: onSearchKey,
  });
  const status = h("p", { class: "tree-status", role: "status" });
  const searching = () => search.value.trim() !== "";

  function update() {
    clearTimeout(redraw);
    redraw = 0;
    const kept = rows[active]?.entry;
    let said = {
      "": "",
      empty: "No namespaces yet",
      "loading…": "Loading…",
      "could not be listed": "The namespaces could not be listed",
    }[remark(names.root)];
    if (searching()) {
      const { found, failed } = names.search(search.value);
      rows = found.map((entry, i) => ({ entry, level: 1, position: i + 1, siblings: found.length }));
      said = plural(found.length, "match", "matches");
      if (names.crawling) said += " so far…";
      else if (failed) said += `; ${plural(failed, "namespace")} could not be listed`;
    } else {
      rows = unfold(expanded);
    }
    fill(status, said);
    // While results come in, the best stays chosen until the viewer moves.
    if (active)
      active = Math.max(
        0,
        rows.findIndex((row) => row.entry === kept),
      );
    draw();
  }

  function draw() {
    canvas.style.height = `${rows.length * ROW_PX}px`;
    const first = Math.max(0, Math.floor(list.scrollTop / ROW_PX) - SPARE_ROWS);
    const shown = rows.slice(first, first + Math.ceil(list.clientHeight / ROW_PX) + 2 * SPARE_ROWS);
    fill(
      canvas,
      shown.map((row, i) => item(row, first + i)),
    );
    if (canvas.querySelector(".active")) list.setAttribute("aria-activedescendant", `row-${active}`);
    else list.removeAttribute("aria-activedescendant");
  }

  /**
   * @param {Row} row
   * @param {number} index
   */
  function item({ entry, level, position, siblings }, index) {
    const folds = !entry.name && !searching();
    const open = folds && expanded.has(entry);
    const aside = searching()
      ? dotted(entry.name ? entry.namespace : entry.namespace.slice(0, -1))
      : open && remark(entry);
    const choose = () => {
      active = index;
      if (folds && href(entry) === current) toggle(entry, !open);
    };
    const fold = () => {
      active = index;
      toggle(entry, !open);
    };
    const element = h(
      "div",
      {
        role: "treeitem",
        id: `row-${index}`,
        class: index === active && "active",
        title: dotted(entry.namespace, entry.name),
        "aria-level": level,
        "aria-posinset": position,
        "aria-setsize": siblings,
        "aria-expanded": folds && String(open),
        "aria-selected": String(href(entry) === current),
      },
      !searching() && h("span", { class: "twisty", onclick: folds && fold }, folds && icon("chevron")),
      h(
        "a",
        { href: href(entry), tabindex: -1, onclick: choose },
        icon(entry.kind),
        h("span", null, entry.label),
        aside && h("small", null, aside),
      ),
    );
    element.style.top = `${index * ROW_PX}px`;
    element.style.setProperty("--level", String(level - 1));
    return element;
  }

  /**
   * @param {Entry} entry
   * @param {boolean} open
   */
  function toggle(entry, open) {
    if (open) expanded.add(entry);
    else expanded.delete(entry);
    if (open && (!entry.children || entry.error)) names.list(entry).then(update);
    update();
  }

  /** @param {number} index */
  function moveTo(index) {
    active = Math.max(0, Math.min(rows.length - 1, index));
    list.scrollTop = Math.min(active * ROW_PX, Math.max(list.scrollTop, (active + 1) * ROW_PX - list.clientHeight));
    draw();
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const row = rows[active];
    if (!row || event.altKey || event.ctrlKey || event.metaKey) return;
    const folds = !row.entry.name && !searching();
    const open = folds && expanded.has(row.entry);
    const page = Math.floor(list.clientHeight / ROW_PX);
    const parent = rows.findLastIndex((r, i) => i < active && r.level < row.level);
    /** @type {Record<string, () => unknown>} */
    const keys = {
      ArrowDown: () => moveTo(active + 1),
      ArrowUp: () => (active ? moveTo(active - 1) : search.focus()),
      ArrowRight: () => (open ? row.entry.children?.size && moveTo(active + 1) : folds && toggle(row.entry, true)),
      ArrowLeft: () => (open ? toggle(row.entry, false) : parent >= 0 && moveTo(parent)),
      PageDown: () => moveTo(active + page),
      PageUp: () => moveTo(active - page),
      Home: () => moveTo(0),
      End: () => moveTo(rows.length),
      Enter: () => go(row.entry),
      Escape: () => search.focus(),
    };
    if (!keys[event.key]) return;
    event.preventDefault();
    keys[event.key]();
  }

  /** @param {KeyboardEvent} event */
  function onSearchKey(event) {
    if (event.key === "Enter" && searching() && rows[active]) go(rows[active].entry);
    if (event.key !== "ArrowDown") return;
    event.preventDefault();
    list.focus();
    moveTo(0);
  }

  function oninput() {
    if (searching()) names.crawl();
    active = list.scrollTop = 0;
    update();
  }

  /**
   * Marks a place, and opens the namespaces down to it.
   * @param {Place} place
   */
  async function reveal({ kind, namespace, name }) {
    const link = href({ warehouse, kind, namespace, name });
    const stays = link === current;
    current = link;
    draw();
    const entry = namespace.length && !stays && (await names.reach(namespace, name));
    if (!entry || link !== current) return;
    for (let depth = 1; depth <= namespace.length; depth++) {
      const above = names.find(namespace.slice(0, depth));
      if (above) toggle(above, true);
    }
    const index = rows.findIndex((row) => row.entry === entry);
    if (index >= 0) moveTo(index);
  }

  names.addEventListener(
    "change",
    () => {
      redraw ||= setTimeout(update, REDRAW_MS);
    },
    { signal },
  );
  onStatus(signal, (now) => {
    if (now === "live") for (const e of [names.root, ...expanded]) if (e.error) names.list(e);
  });
  new ResizeObserver(draw).observe(list);
  names.list(names.root).then(update);
  update();
  const element = h(
    "div",
    { class: "names" },
    h("label", { class: "search" }, icon("search"), search, h("kbd", { "aria-hidden": "true" }, "/")),
    status,
    list,
  );
  return { element, search, reveal };
}
