import { h } from "../dom.js";
import { bytes, moment, none, plural } from "../format.js";
import { badge, card, clip, jobLink, meter, table, tally } from "../parts.js";
import { pressing } from "./graph.js";

const counter = (name, field, tone) => ({ name, number: true, cell: (item) => tally(item[field] ?? 0, tone) });
const size = (name, field) => ({ name, number: true, cell: (item) => (item[field] ? bytes(item[field]) : h("span.muted", none)) });

export function accounts({ job, operators }) {
  return operators.length > 0 && card({ title: "Accounts", note: "in = passed over + filtered + skipped + late + unassigned + duplicate + counted" }, table("Accounts", [
    { name: "Operator", cell: (operator) => h("a.name", { href: jobLink(job.id, operator.id) }, clip(operator.id)) },
    counter("In", "rows_in"),
    counter("Passed over", "passed_over"),
    counter("Filtered", "filtered"),
    counter("Skipped", "skipped", "warn"),
    counter("Late", "late", "warn"),
    counter("Unassigned", "unassigned"),
    counter("Duplicate", "duplicate"),
    counter("Counted", "counted"),
    counter("Out", "rows_out"),
    ...job.ended ? [] : [
      size("Memory", "state_bytes"),
      size("Disk", "disk_bytes"),
      { name: "Busy", cell: (operator) => meter(operator.busy, "accent") },
      { name: "Backpressure", cell: (operator) => meter(operator.backpressure, operator.backpressure >= pressing ? "bad" : "plain") },
    ],
  ], operators, { key: (operator) => operator.id }));
}

export function instances({ job, selected }) {
  const note = `${selected.type} · ${plural(selected.instances.length, "instance")}${selected.waits_for ? ` · waits for ${moment(selected.waits_for)}` : ""}`;
  return card({ title: selected.id, key: "instances", note, tools: h("a.button.quiet", { href: jobLink(job.id) }, "Close") },
    selected.does && h("p.prose.mono.does", selected.does, selected.keeps && `\nkeeps ${selected.keeps}`), table("Instances", [
    { name: "Instance", cell: (instance) => instance.index },
    { name: "Node", cell: (instance) => clip(instance.node || none) },
    { name: "State", cell: (instance) => badge(job.ended ? job.state : instance.state) },
    counter("In, this attempt", "rows_in"),
    counter("Out, this attempt", "rows_out"),
    { name: "Watermark", cell: (instance) => clip(instance.watermark ?? none, "mono") },
  ], selected.instances, { short: true }));
}

export function columns({ selected }) {
  return card({ title: "Columns", note: `${selected.role === "sink" ? "taken by" : "given by"} ${selected.id}` }, table(`Columns of ${selected.id}`, [
    { name: "Name", cell: (column) => clip(column.name, "mono") },
    { name: "Type", cell: (column) => h("span.prose.mono", column.type) },
  ], selected.columns, { short: true }));
}
