import { h } from "../dom.js";
import { plural } from "../format.js";
import { notice, toneOf } from "../parts.js";

const titles = {
  "silent-partition": "A silent partition holds the watermark",
  "lagging-partition": "A partition lags behind",
  "backpressure": "An operator is too slow for its input",
  "alignment": "Partitions are paused for one that is behind",
  "no-punctuation": "No punctuation has come",
  "all-filtered": "Rows are being dropped before they count",
  "no-input": "There is no input yet",
  "not-there-yet": "Waiting for event time, as it should",
  "loading-table": "A lookup is loading its table",
  "waiting-for-service": "A server cannot be reached",
  "no-answer": "A node does not answer",
  "job-waiting": "The job is waiting to start",
  "job-restarting": "The job is restarting",
  "flowing": "Rows are flowing",
};

/** A script's failure goes on with the line at fault, and a mark under it. */
function excerpt({ state, message }, finding) {
  const [cause, ...lines] = message.split("\n");
  return state === "failed" && lines.length > 0 && finding.summary.endsWith(`${cause}.`) && h("pre.excerpt", lines.join("\n"));
}

const words = (finding) => [h("p.prose.summary", finding.summary), finding.remedy && h("p.prose.remedy", finding.remedy)];

function toneFor(job, finding) {
  if (job.state !== "running") return toneOf(job.state);
  if (finding.stuck || ["backpressure", "lagging-partition"].includes(finding.cause)) return "warn";
  return ["flowing", "not-there-yet"].includes(finding.cause) ? "good" : "accent";
}

export function explanation({ job, explanation }) {
  const [first, ...others] = explanation.findings;
  const title = titles[first.cause] ?? (job.state === "failed" ? "The job has failed" : `The job is ${job.state}`);
  return notice({ tone: toneFor(job, first), title, kind: job.ended ? "explanation" : "explanation changing" }, words(first), excerpt(job, first),
    others.length > 0 && h("details", h("summary", plural(others.length, "more finding")), h("ul", others.map((finding) => h("li", words(finding))))));
}

export function warnings(job) {
  return job.warnings.length > 0 && notice({ tone: "warn", title: plural(job.warnings.length, "warning"), kind: "warnings" },
    h("ul", job.warnings.map((warning) => h("li.prose", warning))));
}
