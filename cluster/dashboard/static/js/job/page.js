import { read } from "../api.js";
import { h } from "../dom.js";
import { between, moment } from "../format.js";
import { badge, empty, heading } from "../parts.js";
import { Rates } from "../rates.js";
import { accounts, columns, instances } from "./accounts.js";
import { Actions } from "./actions.js";
import { explanation, warnings } from "./explanation.js";
import { edgeName, Graph } from "./graph.js";
import { checkpoints, failures } from "./recovery.js";
import { recentRows } from "./rows.js";
import { summary } from "./summary.js";
import { Timeline } from "./timeline.js";

export class JobPage {
  section = "jobs";
  /** The id of the operator that the route names. */
  selected;
  #rates = new Rates();

  constructor(id, draw) {
    Object.assign(this, { id, actions: new Actions(draw), graph: new Graph(draw), timeline: new Timeline(draw) });
  }

  title() {
    return this.seen?.job.name ?? this.id;
  }

  async load() {
    try {
      this.seen = await read("Observe", { job: this.id });
    } catch (error) {
      if (!["not_found", "invalid_argument"].includes(error.code)) throw error;
      Object.assign(this, { seen: null, refusal: error.message });
      return;
    }
    const { job, edges, time } = this.seen;
    const counts = [["read", job.read], ["written", job.written], ...edges.map((edge) => [edgeName(edge), edge.rows])];
    this.#rates.add(Date.parse(time), new Map(job.ended ? [] : counts), `${job.id} ${job.attempt} ${job.state}`);
  }

  view() {
    if (!this.seen) return h("div.card", empty("Cannot find this job", h("p.prose", this.refusal), h("a.button", { href: "#/jobs" }, "See all jobs")));
    const { job, time } = this.seen, statuses = new Map(job.operators.map((status) => [status.id, status]));
    const operators = this.seen.operators.map((view) => ({ instances: [], ...statuses.get(view.id), ...view }));
    const seen = { ...this.seen, operators, rates: this.#rates, selected: operators.find((operator) => operator.id === this.selected) };
    return [
      heading(h("div.row", h("h1.clip", { title: job.name }, job.name), badge(job.state)),
        [h("span.mono", job.id), ` · submitted ${moment(job.submitted)} UTC · ${job.ended ? "ran" : "up"} for ${between(job.submitted, job.ended ?? time)}`,
          job.attempt > 1 && ` · attempt ${job.attempt}`],
        this.actions.buttons(job)),
      this.actions.failure(),
      explanation(seen),
      warnings(job),
      summary(seen),
      this.graph.view(seen),
      seen.selected && instances(seen),
      seen.selected && columns(seen),
      this.timeline.view(seen),
      recentRows(seen),
      accounts(seen),
      h("div.pair", { key: "recovery" }, checkpoints(seen), failures(job)),
    ];
  }
}
