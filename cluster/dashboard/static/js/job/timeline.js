// Each partition's watermark, against the buckets that wait for it.
import { h } from "../dom.js";
import { clock, compact, count, day, duration, millis, plural } from "../format.js";
import { badge, card, clip, empty, legend, scroller } from "../parts.js";
import { timeScale } from "./scale.js";

const firstFew = 10;
const title = "Event time";

export class Timeline {
  #all = false;

  constructor(draw) {
    this.draw = draw;
  }

  view({ job, operators, edges, partitions, partition_count: total }) {
    const windows = operators.filter((operator) => operator.buckets.length > 0);
    const holding = holdingBack(operators, edges);
    // They come most telling first. Those shown go by name, so that they keep their places.
    const shown = partitions.slice(0, this.#all ? Infinity : firstFew)
      .map((partition) => ({ ...partition, limiting: partition.limiting && holding.has(partition.assigner) }))
      .sort((a, b) => a.source.localeCompare(b.source) || a.name.localeCompare(b.name, "en", { numeric: true }));
    const times = [
      ...shown.flatMap((partition) => [partition.watermark, partition.highest]),
      ...windows.flatMap((operator) => [operator.input_watermark, ...operator.buckets.flatMap((bucket) => [bucket.start, bucket.end])]),
    ].filter(Boolean).map(millis);
    if (!times.length && (job.ended || !shown.length)) {
      return !job.ended && card({ title }, empty(null, "No source has a partition yet."));
    }
    const scale = times.length ? timeScale(times, innerWidth < 1100 ? 2 : 6) : null;
    const ends = windows.length > 0 && bucketEnds(windows[0], scale);
    const severalSources = operators.filter((operator) => operator.role === "source").length > 1;
    const tools = legend(["open", "open bucket"], ["mark accent", "watermark"], ["ahead", "up to the highest time seen"]);
    return card({ title, note: "a bucket fires once the lowest watermark passes its end", tools },
      scroller(title, null, h("div.timeline",
        scale && h("div.lane", { key: "axis" }, h("span.muted", `${day(Math.min(...times))} UTC`),
          h("div.track", scale.ticks.map((tick) => h("span.tick", { vars: { from: scale.at(tick.time) } }, tick.text)))),
        windows.map((operator) => windowLane(operator, scale)),
        shown.map((partition) => partitionLane(partition, scale, ends, severalSources)))),
      total > firstFew && this.#footer(shown.length, partitions.length, total));
  }

  #footer(shown, known, total) {
    const onclick = () => {
      this.#all = !this.#all;
      this.draw();
    };
    return h("footer", shown < total ? `The ${count(shown)} of ${count(total)} partitions that matter most to the watermark. ` : `All ${count(total)} partitions. `,
      known > firstFew && h("button.button.quiet", { id: "partitions", onclick }, this.#all ? "Show fewer" : `Show ${count(known)}`));
  }
}

/** The operators whose watermark reaches the end of the graph, without a lower one joining it on the way. */
function holdingBack(operators, edges) {
  const holding = new Set(), limited = new Set(edges.filter((edge) => edge.limiting).map((edge) => edge.to));
  for (const { id } of operators.toReversed()) {
    const outputs = edges.filter((edge) => edge.from === id);
    if (!outputs.length || outputs.some((edge) => holding.has(edge.to) && (edge.limiting || !limited.has(edge.to)))) holding.add(id);
  }
  return holding;
}

function bucketEnds(operator, scale) {
  return h("svg.ends", { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" },
    h("path", { d: operator.buckets.map((bucket) => `M${scale.share(millis(bucket.end)).toFixed(4)} 0v1`).join("") }));
}

const stretch = (scale, from, to) => ({ from: scale.at(from), to: scale.at(to) });
const mark = (scale, watermark) => watermark && h("span.mark", { title: `watermark ${watermark}`, vars: { from: scale.at(millis(watermark)) } });

function windowLane(operator, scale) {
  // Buckets may overlap, so each is drawn from the end of the one before.
  const sorted = operator.buckets.toSorted((a, b) => millis(a.end) - millis(b.end));
  const buckets = sorted.map((bucket, i) => h("span.bucket", {
    title: `${bucket.start} to ${bucket.end}${bucket.keys ? `, ${plural(bucket.keys, "key")}` : ""}`,
    vars: stretch(scale, Math.max(millis(bucket.start), i ? millis(sorted[i - 1].end) : -Infinity), millis(bucket.end)),
  }, bucket.keys > 0 && h("span", `${compact(bucket.keys)} ${bucket.keys === 1 ? "key" : "keys"}`)));
  return h("div.lane.window.accent", { key: `window ${operator.id}` }, clip(operator.id, "name"),
    h("div.track", buckets, mark(scale, operator.input_watermark)),
    h("div.row.muted", `${count(operator.open_buckets)} open`, operator.waits_for && ` · next fires at ${clock(operator.waits_for)}`));
}

function partitionLane(partition, scale, ends, withSource) {
  const { source, name, state, watermark, highest, limiting } = partition;
  const tone = limiting ? "warn" : ["idle", "ended"].includes(state) ? "plain" : "accent";
  const about = `${source}: ${name}\n${plural(partition.rows, "row")}${partition.node && ` on ${partition.node}`}`;
  return h("div.lane.partition", { key: `${source} ${name}`, class: tone },
    h("div.row", { title: about }, withSource && h("span.clip.muted", source), h("span.clip.tail", h("bdi", name))),
    h("div.track", ends, !watermark && partition.assigner && state !== "ended" && h("span.absent", "no watermark yet"), watermark && [
      h("span.passed", { vars: stretch(scale, scale.start, millis(watermark)) }),
      millis(highest ?? watermark) > millis(watermark) && h("span.ahead", { title: `highest time ${highest}`, vars: stretch(scale, millis(watermark), millis(highest)) }),
      mark(scale, watermark),
    ]),
    h("div.row",
      limiting && h("span.toned.name", "limiting"),
      state === "silent" ? h("span.badge", { class: limiting ? "warn" : "plain" }, `silent ${duration(partition.silent_seconds)}`) : badge(state),
      h("span.muted", clock(watermark))));
}
