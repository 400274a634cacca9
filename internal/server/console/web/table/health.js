import { get, managementPath, may } from "../api.js";
import { fill, h } from "../dom.js";
import { capital, time } from "../format.js";
import { icon } from "../icons.js";
import { badge, card, codeBlock, dataTable, facts, propertyTable } from "../widgets.js";
import { maintainCommand } from "./command.js";
import { fold } from "./fold.js";
import { countsInWords, JOBS, keptFor, RUNNERS, runner } from "./run.js";

/**
 * @typedef {{check: string, status: string, text: string, job: string, enabled: boolean, obstacle?: string,
 *   advice?: string, "waits-for"?: string, "waits-until"?: string}} Finding
 * @typedef {{job: string, skipped?: string, error?: string, "retry-at"?: string}} Trouble
 * @typedef {{policy: Record<string, string>, paused: boolean, running: boolean, "next-run-at"?: string,
 *   runner?: "elsewhere" | "none", "files-stay"?: string, "ignored-switches"?: string[], troubles: Trouble[], health?: Finding[]}} Maintenance
 * @typedef {{job: string, outcome: string, reason?: string, "finished-at": string, counts: Record<string, number>,
 *   "kept-for"?: string[]}} Run
 */

const RECENT_RUNS = 10;
const ALL_JOBS = "serac.maintenance";

/**
 * A job's own switch comes before the one for all jobs. The policy leaves out switches that a nearer level overrides.
 * @param {string} job
 * @param {Maintenance["policy"]} policy
 */
function isOn(job, policy) {
  const own = policy[`${ALL_JOBS}.${job}`];
  return own === undefined ? policy[ALL_JOBS]?.toLowerCase() === "auto" : own.toLowerCase() === "true";
}

/** @param {import("./metadata.js").Visit} visit */
export async function healthTab({ place, signal, pointer, onChange }) {
  const path = `${managementPath(place)}/maintenance`;
  const manages = await may("manage", place, signal);
  const [checks, schedule, recent] = [h("ul", { class: "findings" }), h("div", { class: "stack" }), h("div")];
  const jobs = Object.keys(JOBS).map((job) => ({ job, state: h("span", { class: "row" }) }));

  const notice = h("p", { class: "notice warn" });
  let [latest, idle] = [0, false];
  /** Leaves the jobs' buttons and results as they are. */
  async function update() {
    const turn = ++latest;
    /** @type {[Maintenance, {runs: Run[]}]} */
    const [now, { runs }] = await Promise.all([
      get(path, {}, signal),
      get(`${path}/runs`, { pageSize: RECENT_RUNS }, signal),
    ]);
    if (turn !== latest) return true;
    idle = now.runner === "none";
    fill(notice, now.runner && RUNNERS[now.runner]);
    const findings = now.health ?? [];
    fill(
      checks,
      findings.length > 0
        ? findings.map((f) => finding({ ...f, enabled: f.enabled && !idle }))
        : h("li", { class: "muted" }, "The table's metadata could not be checked."),
    );
    fill(schedule, policy(now));
    fill(
      recent,
      runs.length > 0
        ? runTable(runs)
        : h("p", { class: "muted" }, "None is recorded. A run that finds nothing to do leaves no record."),
    );
    for (const { job, state } of jobs) {
      const helps = findings.some((f) => f.job === job && f.status === "attention" && !f.obstacle && !f.advice);
      const runs = isOn(job, now.policy) && !idle;
      fill(
        state,
        badge(runs ? "scheduled" : "not scheduled", runs ? "good" : ""),
        helps && badge("would help", "warn"),
      );
    }
    return true;
  }
  await update();
  onChange(update);

  /** @param {(typeof jobs)[number]} entry */
  function jobEntry({ job, state }) {
    // A failure here costs only freshness: the result is already shown.
    const run = manages && !idle ? runner(place, job, signal, () => update().catch(() => {})) : undefined;
    return h(
      "li",
      { class: "stack", "aria-label": JOBS[job].title },
      h("div", { class: "row" }, h("h3", null, JOBS[job].title), state, h("span", { class: "row push" }, run?.buttons)),
      h("p", { class: "muted" }, JOBS[job].effect),
      run?.report,
      fold("Command", () => [
        codeBlock(maintainCommand(place, job)),
        h(
          "p",
          { class: "muted" },
          "Add ",
          h("code", null, "--dry-run"),
          " to change nothing. To schedule it, set the property ",
          h("code", null, `${ALL_JOBS}.${job}=true`),
          ", or for all jobs ",
          h("code", null, `${ALL_JOBS}=auto`),
          ".",
        ),
      ]),
    );
  }

  return [
    card("Checks", checks),
    card(
      "Maintenance",
      pointer["read-only"]
        ? h("p", { class: "muted" }, "This table is read-only here. The catalog that writes it must maintain it.")
        : [
            notice,
            !manages && h("p", { class: "notice" }, "Running a job needs the manage privilege on this table."),
            h("ul", { class: "jobs" }, jobs.map(jobEntry)),
          ],
    ),
    h("div", { class: "columns" }, card("Policy", schedule), card("Recent runs", recent)),
  ];
}

/** @param {Finding} finding */
function finding({ check, status, text, job, enabled, obstacle, advice, "waits-for": waitsFor, "waits-until": until }) {
  const title = JOBS[job]?.title ?? job;
  const [picture, verdict] =
    status === "ok"
      ? [icon("check"), "fine"]
      : status === "attention"
        ? [icon("alert"), "needs attention"]
        : [icon("info"), "unknown"];
  const ofJob = obstacle
    ? `${title} cannot help: ${obstacle}`
    : `${title} would help, and is ${enabled ? "" : "not "}scheduled.`;
  return h(
    "li",
    { class: status },
    picture,
    h(
      "div",
      null,
      h("h3", null, capital(check.replaceAll("-", " ")), h("span", { class: "verdict" }, ` ${verdict}`)),
      h("p", null, capital(text)),
      status !== "ok" && (obstacle || status === "attention") && h("p", { class: "muted" }, advice ?? ofJob),
      enabled &&
        until &&
        h("p", { class: "muted" }, `The scheduled run waits for ${waitsFor}. It goes on `, time(until), "."),
    ),
  );
}

/** @param {Maintenance} now */
function policy({ policy, paused, running, troubles, "next-run-at": next, "files-stay": stay, ...rest }) {
  return [
    stay && !paused && h("p", { class: "notice warn" }, `Serac deletes none of this table's files: ${stay}.`),
    ...(rest["ignored-switches"] ?? []).map((name) =>
      h(
        "p",
        { class: "notice" },
        h("code", null, `${name}=${name === ALL_JOBS ? "auto" : "true"}`),
        " came with the table's metadata file. Set it in this catalog to switch it on.",
      ),
    ),
    paused &&
      h(
        "p",
        { class: "notice warn" },
        "Maintenance is paused after a restore. Only dry runs happen until ",
        h("code", null, "serac restore --resume-maintenance"),
        ".",
      ),
    ...troubles.map(({ job, error, skipped, "retry-at": retry }) =>
      h(
        "p",
        { class: `notice ${error ? "bad" : "warn"}` },
        `${JOBS[job]?.title ?? "Maintenance"} ${error ? `failed: ${error}` : `was skipped: ${skipped}`}`,
        retry && [" (next try ", time(retry), ")"],
      ),
    ),
    facts([
      ["Next run", rest.runner === "none" ? "None" : running ? "One is under way" : next ? time(next) : "None is due"],
    ]),
    Object.keys(policy).length > 0
      ? propertyTable(policy)
      : h("p", { class: "muted" }, "No maintenance property is set on this table, its namespaces or its warehouse."),
  ];
}

/** @param {Run[]} runs */
function runTable(runs) {
  return dataTable(
    [
      { title: "When", cell: (run) => time(run["finished-at"]) },
      {
        title: "Run",
        cell: (run) => [
          h(
            "p",
            null,
            JOBS[run.job]?.title ?? run.job,
            " ",
            badge(run.outcome, run.outcome === "done" ? "good" : run.outcome === "failed" ? "bad" : "warn"),
          ),
          h(
            "p",
            { class: "muted" },
            [countsInWords(run.counts), run.reason || keptFor(run)].filter(Boolean).join(" · "),
          ),
        ],
      },
    ],
    runs,
  );
}
