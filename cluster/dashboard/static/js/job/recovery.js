import { h } from "../dom.js";
import { bytes, duration, moment, none } from "../format.js";
import { card, empty, table } from "../parts.js";

export function checkpoints({ job, checkpoints }) {
  // A new leader knows only of the latest.
  const known = checkpoints.length || !job.checkpoint ? checkpoints.toReversed() : [job.checkpoint];
  return card({ title: "Checkpoints", note: job.checkpoint?.location }, known.length ? table("Checkpoints", [
    { name: "Number", cell: (checkpoint) => `#${checkpoint.number}` },
    { name: "Taken (UTC)", cell: (checkpoint) => moment(checkpoint.taken) },
    { name: "Took", number: true, cell: (checkpoint) => (checkpoint.seconds == null ? none : duration(checkpoint.seconds)) },
    { name: "New", number: true, cell: (checkpoint) => bytes(checkpoint.new_bytes) },
    { name: "Total", number: true, cell: (checkpoint) => bytes(checkpoint.bytes) },
  ], known, { short: true }) : empty(null, "No checkpoint has been taken."));
}

export function failures(job) {
  const all = job.restarts.map((restart) => ({ ...restart, outcome: "restarted" })).reverse();
  if (job.state === "failed") all.unshift({ time: job.ended, cause: job.message, outcome: "failed" });
  return card({ title: "Failures" }, all.length ? table("Failures", [
    { name: "When (UTC)", cell: (failure) => moment(failure.time) },
    { name: "The job", cell: (failure) => failure.outcome },
    { name: "Cause", cell: (failure) => h("p.prose", failure.cause) },
  ], all, { short: true }) : empty(null, "Nothing has failed."));
}
