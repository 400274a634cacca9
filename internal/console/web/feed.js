// One poll of the open warehouse's events, shared by the tree and the page.

import { get, hasStatus, managementPath, may, PAGE_SIZE } from "./api.js";

/** @import { Subject } from "./api.js" */
/**
 * As in events/event.v1.schema.json.
 * @typedef {{id: string, time: string, kind: string, action: string, "entity-id": string, epoch: number, version: number,
 *   principal: string, "namespace-levels": string[], name?: string, "old-namespace-levels"?: string[],
 *   "old-name"?: string, "metadata-location"?: string, purge: boolean, commit?: any, access?: any, run?: any}} CatalogEvent
 */
/** @typedef {"connecting" | "live" | "offline" | "forbidden"} Status */

const POLL_MS = 1000;
const HIDDEN_POLL_MS = 15_000;
const RETRY_MS = 3000;
/** Far more than the catalog repeats, which is the last two minutes. */
const REMEMBERED_IDS = 50_000;

const bus = new EventTarget();

/** @type {{status: Status}} */
export const feed = { status: "connecting" };

/**
 * Waits, but not once the signal is aborted or the tab is shown again.
 * @param {number} ms
 * @param {AbortSignal} signal
 */
function pause(ms, signal) {
  return new Promise((resolve) => {
    const timer = setTimeout(wake, document.hidden ? HIDDEN_POLL_MS : ms);
    function wake() {
      clearTimeout(timer);
      signal.removeEventListener("abort", wake);
      document.removeEventListener("visibilitychange", wake);
      resolve(undefined);
    }
    signal.addEventListener("abort", wake);
    document.addEventListener("visibilitychange", wake);
  });
}

/** @param {Status} status */
function report(status) {
  if (feed.status === status) return;
  feed.status = status;
  bus.dispatchEvent(new Event("status"));
}

/**
 * Polls until the signal is aborted. After an outage it goes on from its cursor.
 * @param {string} warehouse
 * @param {AbortSignal} signal
 * @returns {Promise<void>} Settles after the first poll: what is loaded after that misses no change.
 */
export function follow(warehouse, signal) {
  /** @type {Set<string>} */
  const seen = new Set();
  let cursor = "";
  /** @returns {Promise<number>} How long to wait. */
  async function poll() {
    try {
      if (!cursor && !(await may("describe", { warehouse }, signal))) {
        report("forbidden");
        return 0;
      }
      const from = cursor ? { cursor } : { since: "now" };
      const page = await get(`${managementPath({ warehouse })}/events`, { ...from, pageSize: PAGE_SIZE }, signal);
      cursor = page.cursor;
      const fresh = page.events.filter((/** @type {CatalogEvent} */ e) => !seen.has(e.id) && seen.add(e.id));
      for (const id of seen) {
        if (seen.size <= REMEMBERED_IDS) break;
        seen.delete(id);
      }
      report("live");
      if (fresh.length) bus.dispatchEvent(new CustomEvent("events", { detail: fresh }));
      return page.more ? 0 : POLL_MS;
    } catch (error) {
      if (hasStatus(error, 400)) cursor = "";
      if (!signal.aborted) report(hasStatus(error, 403, 404) ? "forbidden" : "offline");
      return RETRY_MS;
    }
  }
  report("connecting");
  return poll().then((first) => {
    (async () => {
      for (let wait = first; feed.status !== "forbidden"; wait = await poll()) {
        if (wait) await pause(wait, signal);
        if (signal.aborted) return;
      }
    })();
  });
}

/**
 * @param {AbortSignal} signal
 * @param {(events: CatalogEvent[]) => void} listener Gets each new event once, oldest first.
 */
export function subscribe(signal, listener) {
  bus.addEventListener("events", (e) => listener(/** @type {CustomEvent} */ (e).detail), { signal });
}

/**
 * @param {AbortSignal} signal
 * @param {(status: Status) => void} listener Is called now, and at each change.
 */
export function onStatus(signal, listener) {
  bus.addEventListener("status", () => listener(feed.status), { signal });
  listener(feed.status);
}

/**
 * Says when a table or view changes. For a viewer who may not read the feed it polls the pointer, and has no events to give.
 * @param {Required<Subject>} subject
 * @param {AbortSignal} signal
 * @param {(events: CatalogEvent[]) => void} listener
 */
export async function watch({ warehouse, namespace, name }, signal, listener) {
  const key = JSON.stringify([namespace, name]);
  subscribe(signal, (events) => {
    const own = events.filter((e) =>
      [
        [e["namespace-levels"], e.name],
        [e["old-namespace-levels"], e["old-name"]],
      ].some((n) => JSON.stringify(n) === key),
    );
    if (own.length) listener(own);
  });
  for (let last = ""; !signal.aborted; await pause(RETRY_MS, signal)) {
    if (feed.status !== "forbidden") continue;
    try {
      const now = JSON.stringify(await get(`${managementPath({ warehouse, namespace })}/pointers`, { name }, signal));
      if (last && now !== last) listener([]);
      last = now;
    } catch (error) {
      if (hasStatus(error, 403, 404)) return;
    }
  }
}
