import { h } from "../dom.js";
import { between, bytes, clock, compact, count, day, millis, none, plural, rate } from "../format.js";
import { figure, figures } from "../parts.js";

function spark(values) {
  const top = Math.max(...values) || 1;
  const points = values.map((value, i) => `${i} ${(1 - value / top).toFixed(3)}`);
  return values.length > 2 && h("svg.spark", { viewBox: `0 0 ${values.length - 1} 1`, preserveAspectRatio: "none", "aria-hidden": "true" },
    h("path", { d: `M${points.join("L")}` }));
}

function flow(name, total, { job, rates }) {
  if (job.ended) return figure({ name, value: compact(job[total]), note: job[total] < 10_000 ? "in all" : plural(job[total], "row") });
  return figure({ name, value: rate(rates.of(total)), note: plural(job[total], "row"), chart: spark(rates.history(total)) });
}

function loss(name, rows, job) {
  const share = rows / job.read * 100;
  const note = rows && job.read ? `${share < 0.01 ? "under 0.01" : Number(share.toPrecision(2))}% of rows read` : "none so far";
  return figure({ name, value: rows < 1e7 ? count(rows) : compact(rows), note: rows || !job.ended ? note : "none", tone: rows ? "warn" : "plain" });
}

export function summary(seen) {
  const { job, operators, time } = seen, { checkpoint } = job;
  const watermarks = operators.map((operator) => millis(operator.input_watermark)).filter((watermark) => watermark != null);
  const lowest = watermarks.length ? Math.min(...watermarks) : null;
  return figures(
    flow("Read", "read", seen),
    flow("Written", "written", seen),
    loss("Late", job.late, job),
    loss("Skipped", job.skipped, job),
    figure({ name: "Lowest watermark", value: clock(lowest), note: lowest != null ? `${day(lowest)} UTC` : job.ended ? "the job has ended" : "none yet" }),
    figure({
      name: "Last checkpoint", value: checkpoint ? `#${checkpoint.number}` : none,
      note: checkpoint?.taken ? `${between(checkpoint.taken, time)} ago · ${bytes(checkpoint.bytes)}` : checkpoint ? "" : job.ended ? "none kept" : "none yet",
    }));
}
