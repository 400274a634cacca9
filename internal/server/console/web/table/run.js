// Asks for a run of a maintenance job, and follows it to its end.

import { get, hasStatus, managementPath, post } from "../api.js";
import { confirm } from "../dialog.js";
import { fill, h } from "../dom.js";
import { bytes, capital, count } from "../format.js";
import { dotted, remember } from "../routes.js";
import { messageOf } from "../states.js";

/** @import { Place } from "../routes.js" */
/**
 * @typedef {{job: string, counts?: Record<string, number>, skipped?: string, error?: string, more?: boolean,
 *   "kept-for"?: string[]}} Result
 * @typedef {{id: string, jobs: string[], "dry-run": boolean, status: string, error?: string, results: Result[],
 *   runner?: "elsewhere" | "none", progress?: {stage: string, done: number, total: number}}} Request
 */

// A quick run is seen to end at once, and a long one costs a request a second.
const FIRST_POLL_MS = 100;
const MAX_POLL_MS = 1000;

/** @type {Record<string, {title: string, effect: string}>} */
export const JOBS = {
  compact: {
    title: "Compaction",
    effect: "Small files and files with many deleted rows are rewritten, with their deletes applied. No row changes.",
  },
  manifests: { title: "Manifest merging", effect: "Small manifests are merged. No row changes." },
  expire: {
    title: "Snapshot expiry",
    effect:
      "Snapshots past retention are removed, and the files that only they use are deleted. This cannot be undone.",
  },
  orphans: {
    title: "Orphan removal",
    effect: "Old files in the table's location that no metadata names are deleted. This cannot be undone.",
  },
};

/** For a server that runs no maintenance itself. */
export const RUNNERS = {
  none: "No job runs, since this server was started with --maintenance=false.",
  elsewhere:
    "This server runs no maintenance. A job runs only if a stack or another server on its DynamoDB table does.",
};

/**
 * As in "Expired snapshots: 3".
 * @param {Result["counts"]} counts
 */
export function countsInWords(counts) {
  const parts = Object.entries(counts ?? {}).filter(([, n]) => n !== 0);
  return parts
    .map(([name, n]) => `${capital(name.replaceAll("-", " "))}: ${name.endsWith("bytes") ? bytes(n) : count(n)}`)
    .join(" · ");
}

/** @param {Pick<Result, "kept-for">} run */
export function keptFor({ "kept-for": tables }) {
  return tables && `Kept for ${tables.join(", ")}`;
}

/**
 * The buttons that run a job, and the place where its progress and result appear.
 * @param {Place} place
 * @param {string} job
 * @param {AbortSignal} signal
 * @param {() => void} onEnd
 */
export function runner(place, job, signal, onEnd) {
  const path = `${managementPath(place)}/maintenance/requests`;
  const report = h("div", { class: "notice", role: "status" });
  const buttons = [
    h("button", { type: "button", onclick: preview }, "Dry run"),
    h("button", { type: "button", onclick: run }, "Run…"),
  ];
  let busy = false;

  /** @type {(tone: string, ...lines: (string | false | undefined)[]) => void} */
  function say(tone, ...lines) {
    report.className = `notice ${tone}`;
    fill(
      report,
      lines.map((line) => line && h("p", null, line)),
    );
  }

  /**
   * The buttons are not disabled outright, which would take the focus from them.
   * @param {() => Promise<Request>} start
   */
  async function follow(start) {
    busy = true;
    for (const button of buttons) button.ariaDisabled = "true";
    try {
      let request = await start();
      if (!signal.aborted) remember({ ...place, query: { job, request: request.id } });
      for (
        let wait = FIRST_POLL_MS;
        ["queued", "running"].includes(request.status);
        wait = Math.min(wait * 1.5, MAX_POLL_MS)
      ) {
        say(request.status === "queued" && request.runner ? "warn" : "", progressOf(request));
        await new Promise((resolve) => setTimeout(resolve, wait));
        request = await get(`${path}/${encodeURIComponent(request.id)}`, {}, signal).catch((error) => {
          if (hasStatus(error, 0, 429, 500, 502, 503, 504)) return request;
          throw error;
        });
      }
      say(...outcomeOf(request));
      onEnd();
    } catch (error) {
      say("bad", messageOf(error));
    }
    busy = false;
    for (const button of buttons) button.ariaDisabled = null;
  }

  function preview() {
    if (!busy) follow(() => post(path, { jobs: [job], "dry-run": true }));
  }

  function run() {
    if (busy) return;
    const { title, effect } = JOBS[job];
    async function act() {
      const request = await post(path, { jobs: [job] });
      follow(async () => request);
    }
    confirm({
      title: `Run ${title.toLowerCase()} on ${dotted(place.namespace, place.name)}?`,
      body: h("p", null, effect),
      action: "Run",
      act,
    });
  }

  if (place.query.job === job && place.query.request)
    follow(() => get(`${path}/${encodeURIComponent(place.query.request)}`, {}, signal));
  return { buttons, report };
}

/** @param {Request} request */
function progressOf({ status, progress, runner }) {
  if (status === "queued" && runner) return `Not started. ${RUNNERS[runner]}`;
  if (status === "queued") return "Queued. It goes ahead if you leave this page.";
  if (!progress) return "Running…";
  return `${capital(progress.stage)}: ${count(progress.done)}${progress.total ? ` of ${count(progress.total)}` : ""}`;
}

/**
 * @param {Request} request
 * @returns {[tone: string, ...lines: (string | false | undefined)[]]}
 */
function outcomeOf({ status, error, results, "dry-run": dry }) {
  const lines = results.flatMap((result) => [
    countsInWords(result.counts),
    keptFor(result),
    result.skipped && `Skipped: ${result.skipped}`,
    result.error,
    result.more && "There is more than one slice could count.",
  ]);
  if (status === "failed") return ["bad", "The run failed.", error, ...lines];
  const tone = results.some((result) => result.skipped) ? "warn" : dry ? "" : "good";
  if (!lines.some(Boolean)) return [tone, "There is nothing to do."];
  return [tone, dry ? "Dry run: nothing changed. A run would come to this:" : "Finished.", ...lines];
}
