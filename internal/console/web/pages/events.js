import { arrange, fill, h } from "../dom.js";
import { feed, onStatus, subscribe } from "../feed.js";
import { count, plural } from "../format.js";
import { empty, messageOf, noRights, section, state } from "../states.js";
import { badge, heading } from "../widgets.js";
import { eventItem, inWords, past } from "./activity.js";
import { filter } from "./filter.js";

/** @import { CatalogEvent } from "../feed.js" */

const BATCH = 100;
/** Bounds the memory of a page that is left open on a busy catalog. */
const MAX_KEPT = 10_000;

/** @type {import("../routes.js").Page["render"]} */
export function render(place, signal) {
  if (feed.status === "forbidden") {
    return h(
      "div",
      { class: "stack" },
      heading(place, "Events"),
      noRights("Events need the describe privilege on the whole warehouse. A table's own changes are in its history."),
    );
  }
  const older = past(place.warehouse, signal);
  /** @type {CatalogEvent[]} Newest first. */
  let events = [];
  /** @type {CatalogEvent[] | null} What came during a pause. */
  let held = null;
  let limit = BATCH;

  const status = h("span", { role: "status" });
  const pause = h("button", { type: "button", class: "push", onclick: togglePause }, "Pause");
  const narrow = filter(place, "Filter the events", draw);
  const list = h("ol", { class: "events", "aria-label": "Events" });
  const nothing = h("div");
  const problem = h("p", { class: "notice bad", role: "alert" });
  const more = h("button", { type: "button", class: "more", onclick: showOlder }, "Show older");

  /** @param {CatalogEvent[]} merged */
  function keep(merged) {
    events = [...new Map(merged.map((e) => [e.id, e])).values()].slice(0, MAX_KEPT);
    draw();
  }

  function draw() {
    const passing = events.filter((e) => {
      const { lead, name, detail } = inWords(e);
      return narrow.passes(`${lead} ${name} ${detail}`);
    });
    const shown = passing.slice(0, limit).map((e) => eventItem(place.warehouse, e));
    arrange(list, shown);
    more.hidden = passing.length <= limit && (older.done || events.length === MAX_KEPT);
    fill(
      nothing,
      !shown.length &&
        (events.length
          ? state("search", "No event matches", `The filter looked at the latest ${plural(events.length, "event")}.`)
          : empty("Nothing has happened yet", "Changes appear here as they are made.")),
    );
  }

  async function showOlder() {
    limit += BATCH;
    more.disabled = true;
    try {
      const batch = await older.read(BATCH);
      keep([...events, ...batch]);
      fill(problem);
    } catch (error) {
      fill(problem, messageOf(error));
    }
    more.disabled = false;
  }

  function togglePause() {
    if (held) keep([...held, ...events]);
    held = held ? null : [];
    drawStatus();
  }

  function drawStatus() {
    pause.textContent = held ? "Resume" : "Pause";
    if (feed.status !== "live")
      fill(status, badge(feed.status === "forbidden" ? "No longer allowed" : "Reconnecting…", "warn"));
    else
      fill(status, held ? badge(held.length ? `Paused, ${count(held.length)} new` : "Paused") : badge("Live", "good"));
  }

  onStatus(signal, drawStatus);
  subscribe(signal, (fresh) => {
    if (!held) return keep([...fresh.toReversed(), ...events]);
    held = [...fresh.toReversed(), ...held].slice(0, MAX_KEPT);
    drawStatus();
  });
  return h(
    "div",
    { class: "stack" },
    heading(place, "Events", status),
    h("div", { class: "row" }, narrow.element, pause),
    section(signal, async () => {
      const batch = await older.read(BATCH);
      keep([...events, ...batch]);
      return h("div", { class: "card" }, h("div", null, list, nothing, problem, more));
    }),
  );
}
