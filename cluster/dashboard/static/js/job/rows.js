// The latest rows that each sink took, and that came late.
import { h } from "../dom.js";
import { compact } from "../format.js";
import { card, clip, empty, table } from "../parts.js";

const tokens = /"(?:[^"\\]|\\.)*"?|[{}[\],:]|[^"{}[\],:]+/gs;

/** A row's values, as written. JSON.parse would round large integers and decimals, and refuse a row that was cut short. */
function fields(row) {
  const values = new Map();
  let depth = 0, name = null;
  for (const token of row.match(tokens) ?? []) {
    if (token === "}" || token === "]") depth--;
    if (depth === 1 && token === ",") name = null;
    else if (depth === 1 && name == null) values.set(name = unquoted(token), "");
    else if (depth > 1 || depth === 1 && token !== ":") values.set(name, values.get(name) + token);
    if (token === "{" || token === "[") depth++;
  }
  return values;
}

function unquoted(text) {
  try {
    return text.startsWith('"') ? JSON.parse(text) : text;
  } catch {
    return text.slice(1);
  }
}

function rowTable(label, texts) {
  const rows = texts.map(fields).reverse();
  const columns = [...new Set(rows.flatMap((row) => [...row.keys()]))].map((name) => ({
    name, number: rows.some((row) => /^-?\d/.test(row.get(name))),
    cell: (row) => clip(unquoted(row.get(name) ?? "…"), row.get(name) === "null" ? "mono muted" : "mono"),
  }));
  return table(label, columns, rows, { short: true });
}

export function recentRows({ job, operators, edges, selected }) {
  const sinks = operators.filter((operator) => operator.role === "sink");
  const onMainLine = (sink) => edges.some((edge) => edge.to === sink.id && !edge.output);
  // A sink of late rows would only repeat them, unless it is asked for.
  const worthShowing = (sink) => sink === selected || onMainLine(sink) || sink.results.length > 0 && edges.some((edge) => edge.to === sink.id && !/(^|_)late$/.test(edge.output));
  const results = sinks.filter(worthShowing).map((sink) => card(
    { title: "Recent results", key: `results ${sink.id}`, note: sink.rows_in ? `${sink.id} · ${compact(sink.rows_in)} in all, newest first` : sink.id },
    sink.results.length ? rowTable(`Results of ${sink.id}`, sink.results)
      : empty(null, sink.rows_in ? "None of its rows is at hand." : job.ended ? "It took no rows." : "No results yet. The explanation above says what they wait for.")));
  const late = operators.filter((operator) => operator.late_rows.length > 0).map((operator) => card(
    { title: "Late rows", key: `late ${operator.id}`, note: `${operator.id} · ${compact(operator.late ?? 0)} in all, newest first` },
    rowTable(`Late rows of ${operator.id}`, operator.late_rows)));
  return operators.length > 0 && h("div.pair", { key: "rows" }, results,
    late.length ? late : card({ title: "Late rows" }, empty(null, job.late ? "None of them is at hand." : "No row has come late.")));
}
