import { h } from "../dom.js";
import { clock, compact, percent, plural, rate } from "../format.js";
import { card, clip, empty, jobLink, legend, scroller, toneOf } from "../parts.js";
import { layOut } from "./layout.js";

/** Below this, a sender's waits are the ordinary give and take of a busy job. */
export const pressing = 0.1;
const smallestReadable = 0.75;
// The page's and the card's padding, either side of the graph.
const margins = 84;

export const edgeName = (edge) => JSON.stringify([edge.from, edge.output, edge.to, edge.input]);
const port = (edge) => [edge.output && `.${edge.output}`, edge.input !== "input" && edge.input].filter(Boolean).join(" → ");
const position = (box) => ({ x: `${box.x}px`, y: `${box.y - box.h / 2}px`, w: `${box.w}px`, h: `${box.h}px` });

export class Graph {
  #shape;
  #layout;
  #whole = false;

  constructor(draw) {
    this.draw = draw;
  }

  view(seen) {
    const { operators, edges } = seen;
    if (!operators.length) return card({ title: "Graph" }, empty(null, "The coordinator no longer holds this job's graph."));
    const shape = operators.map((operator) => operator.id) + edges.map(edgeName);
    // A label has room for its port, its rate, its watermark and one flag.
    if (shape !== this.#shape) [this.#shape, this.#layout] = [shape, layOut(operators, edges, (edge) => (port(edge) ? 64 : 50))];
    const { width, height, boxes, routes } = this.#layout;
    const fit = Math.min(1, (document.querySelector("main").clientWidth - margins) / width);
    const toggle = () => {
      this.#whole = !this.#whole;
      this.draw();
    };
    const tools = [
      legend(["warn", "limiting input"], ["bad", "backpressure"], ["side", "side output"]),
      fit < smallestReadable && h("button.button.quiet", { id: "fit", onclick: toggle }, this.#whole ? "Zoom in" : "Fit to width"),
    ];
    const zoom = this.#whole ? fit : Math.max(fit, smallestReadable);
    return card({ title: "Graph", note: "each edge has its rate and its watermark", tools }, scroller("Graph", "graph-view",
      h("div.graph", { vars: { width: `${width}px`, height: `${height}px`, zoom } },
        h("svg", { width, height, "aria-hidden": "true" }, edges.map((edge, i) => line(edge, routes[i], seen))),
        operators.map((operator) => operatorBox(operator, boxes.get(operator.id), seen)),
        edges.map((edge, i) => label(edge, routes[i].at(-2), seen)))));
  }
}

function edgeTone(edge, { rates }) {
  if (edge.backpressure >= pressing) return "bad";
  if (edge.limiting) return "warn";
  return rates.of(edgeName(edge)) > 0 ? "accent" : "plain";
}

/** Where an edge meets an operator: several are spread over its side, in the order of their other ends. */
function anchor(box, neighbours, neighbour) {
  const order = neighbours.toSorted((a, b) => a.y - b.y), step = Math.min(14, (box.h - 20) / order.length);
  const level = order.findIndex((other) => Math.abs(other.y - box.y) <= 1), room = box.h / 2 - 8;
  return box.y + Math.max(-room, Math.min(room, (order.indexOf(neighbour) - (level < 0 ? (order.length - 1) / 2 : level)) * step));
}

function line(edge, route, seen) {
  const [from, to] = [route[0], route.at(-1)], arrow = 6;
  let [x, y] = [from.x + from.w, anchor(from, from.after, route[1])], d = `M${x} ${y}`;
  for (const box of route.slice(1)) {
    const [nextX, nextY] = box === to ? [to.x - arrow, anchor(to, to.before, route.at(-2))] : [box.x, box.y], middle = (x + nextX) / 2;
    d += `C${middle} ${y} ${middle} ${nextY} ${nextX} ${nextY}`;
    [x, y] = [box === to ? nextX : box.x + box.w, nextY];
    d += `H${x}`;
  }
  return h("g.edge", { class: [edgeTone(edge, seen), edge.output && "side", edge.limiting && "limiting"] },
    h("path.line", { d }), h("path.head", { d: `M${x - 1} ${y - 4}l${arrow + 1} 4l-${arrow + 1} 4z` }));
}

function label(edge, box, seen) {
  const flow = seen.job.ended ? `${compact(edge.rows)} ${edge.rows === 1 ? "row" : "rows"}` : rate(seen.rates.of(edgeName(edge)));
  const watermark = edge.state === "active" ? (edge.watermark ? clock(edge.watermark) : "no watermark") : edge.state !== "untimed" && edge.state;
  const pressed = edge.backpressure >= pressing;
  const title = [
    `${edge.from} → ${edge.to}: ${plural(edge.rows, "row")}`,
    edge.watermark && `watermark ${edge.watermark}`,
    edge.limiting && `this input holds ${edge.to} back`,
    `${edge.from} waits for room ${percent(edge.backpressure)} of the time`,
  ].filter(Boolean).join("\n");
  return h("div.edge-label", { class: edgeTone(edge, seen), vars: position(box) }, h("div", { title },
    port(edge) && h("span.clip.muted", port(edge)),
    h("span.clip.rate", flow),
    watermark && h("span.clip.muted", watermark),
    edge.limiting && h("span.clip.toned.warn", "limiting"),
    pressed && h("span.clip.toned.bad", `${percent(edge.backpressure)} blocked`)));
}

function operatorState({ instances }, job) {
  if (job.state !== "running") return job.state;
  return ["running", "blocked", "idle", "finished"].find((state) => instances.some((instance) => instance.state === state));
}

/** Long ids often differ only at the end, so it is the middle that gives way. */
const name = (id) => h("span.name", { title: id }, h("span.clip", id.slice(0, -4)), id.slice(-4));

function operatorBox(operator, box, { job, explanation, selected }) {
  const state = operator.backpressure >= 0.5 ? "blocked" : operatorState(operator, job), chosen = operator === selected;
  const culprit = explanation.findings.some((finding) => finding.culprit === operator.id && (finding.stuck || finding.cause === "backpressure"));
  const load = job.ended ? `${compact(operator.rows_in ?? 0)} in` : `${percent(operator.busy)} busy`;
  return h("a.operator", {
    key: operator.id, href: jobLink(job.id, !chosen && operator.id), class: culprit && "culprit", vars: position(box),
    title: operator.does || null, "aria-current": chosen && "true", "aria-label": `${operator.id}, ${operator.type}, ${state}`,
  },
  h("span.row", h("span.dot", { class: toneOf(state), title: state }), name(operator.id)),
  clip(`${operator.type}${operator.instances.length > 1 ? ` ×${operator.instances.length}` : ""}`, "muted"),
  h("span.clip.muted", load, operator.late > 0 && [" · ", h("span.toned.warn", `${compact(operator.late)} late`)]));
}
