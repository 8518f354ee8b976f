// A job: its progress while it runs, and then its counts and row errors.

import { call, path } from "../shared/api.js";
import { fill, h } from "../shared/dom.js";
import { counted, sentence, words } from "../shared/format.js";
import { forgetPictures } from "../shared/pictures.js";
import { pause } from "../shared/timing.js";

const POLL = 1000; // milliseconds
const STATES = {
  JOB_STATE_WAITING: ["Waiting", ""],
  JOB_STATE_RUNNING: ["Running", ".info"],
  JOB_STATE_DONE: ["Done", ".good"],
  JOB_STATE_FAILED: ["Failed", ".bad"],
};
const stateOf = (job) =>
  job.state === "JOB_STATE_DONE" && job.failures.length
    ? ["Done, with errors", ".warn"]
    : STATES[job.state];
const unfinished = (job) => ["JOB_STATE_WAITING", "JOB_STATE_RUNNING"].includes(job.state);

function rowTable(noun, rows, open) {
  const row = ({ source, message }) => h("tr", h("th", { scope: "row" }, source), h("td", message));
  return (
    rows.length > 0 &&
    h(
      "details",
      { open },
      h("summary", counted(rows.length, noun)),
      h(
        "div.scroller",
        { tabindex: 0, role: "group", "aria-label": `${words(noun)}s` },
        h("table.faults", h("tbody", rows.map(row))),
      ),
    )
  );
}

/** Follows the job until it ends or `signal` aborts. `open` unfolds its row errors. */
export function jobCard(first, signal, open = false) {
  const [state, bar, rest] = [h("span", { role: "status" }), h("div"), h("div.page")];
  const title = words(first.kind.replace("JOB_KIND_", ""));
  const when = new Date(first.create_time).toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: "short",
  });
  let reported = null;

  function show(job, stalled = false) {
    const [text, tone] = stalled ? ["Reconnecting", ".warn"] : stateOf(job);
    if (state.textContent !== text) fill(state, h(`span.badge${tone}`, text));
    const { done, total } = job;
    fill(
      bar,
      unfinished(job) && [
        h("progress", { "aria-label": "Progress", max: total || null, value: total ? done : null }),
        h(
          "p.muted",
          [job.stage && words(job.stage), total && `${done} of ${total}`]
            .filter(Boolean)
            .join(": "),
        ),
      ],
    );
    // Only when it changes, or the tables would fold and scroll back while they are being read.
    if (
      reported === (reported = JSON.stringify([job.error, job.counts, job.failures, job.warnings]))
    )
      return;
    const counts = Object.entries(job.counts)
      .filter(([, count]) => count > 0)
      .sort();
    fill(
      rest,
      job.error && h("p.complaint", job.error),
      counts.length > 0 &&
        h(
          "dl.figures",
          counts.map(([name, count]) =>
            h("div", h("dt", words(name)), h("dd", count.toLocaleString())),
          ),
        ),
      rowTable("error", job.failures, open),
      rowTable("warning", job.warnings, open),
    );
  }

  async function follow(job) {
    while (unfinished(job)) {
      await pause(POLL, signal);
      try {
        show((job = await call("GET", path`v1/jobs/${job.job_id}`, { signal })));
      } catch {
        show(job, true); // the job goes on without us
      }
      forgetPictures();
    }
  }

  show(first);
  follow(first).catch(
    (error) => signal.aborted || fill(rest, h("p.complaint", sentence(error.message))),
  );
  return h(
    "li.panel.job",
    h("div.heading", h("div", h("h3", title), h("p.muted", when)), state),
    bar,
    rest,
  );
}
