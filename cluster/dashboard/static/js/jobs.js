import { read } from "./api.js";
import { h } from "./dom.js";
import { between, compact, count, moment, none, plural, rate, sum } from "./format.js";
import { badge, card, clip, empty, figure, figures, heading, jobLink, table, tally } from "./parts.js";
import { Rates } from "./rates.js";

const firstFew = 50;

export class JobsPage {
  section = "jobs";
  #rates = new Rates();
  #all = false;

  constructor(draw) {
    this.draw = draw;
  }

  title() {
    return "Jobs";
  }

  async load() {
    const [{ jobs }, { nodes }] = await Promise.all([read("ListJobs"), read("ListNodes")]);
    this.nodes = nodes;
    this.jobs = jobs.reverse().sort((a, b) => Boolean(a.ended) - Boolean(b.ended));
    this.#rates.add(performance.now(), new Map(jobs.filter((job) => !job.ended).map((job) => [attemptOf(job), job.read])));
  }

  view() {
    return [
      heading(h("h1", "Jobs"), null, h("a.button.primary", { href: "#/submit" }, "Submit a job")),
      this.#figures(),
      card({ title: "All jobs", note: "active ones first; times in UTC" }, this.jobs.length ? this.#table() : empty("No jobs yet",
        h("p", "Paste a script or a job file here, or send one with ", h("code", "tidemark submit job.yaml"), "."),
        h("a.button", { href: "#/submit" }, "Submit a job"))),
    ];
  }

  #rateOf(job) {
    return job.ended ? null : this.#rates.of(attemptOf(job));
  }

  #figures() {
    const { jobs, nodes } = this;
    const inState = (...states) => jobs.filter((job) => states.includes(job.state)).length;
    const troubled = inState("failed", "restarting", "waiting"), late = sum(jobs, (job) => job.late);
    const alive = nodes.filter((node) => node.state === "alive").length;
    const measuring = jobs.some((job) => !job.ended) && jobs.every((job) => this.#rateOf(job) == null);
    return figures(
      figure({ name: "Running", value: count(inState("running")), note: `of ${plural(jobs.length, "job")}` }),
      figure({ name: "Need attention", value: count(troubled), note: "failed, restarting or waiting", tone: troubled ? "bad" : "plain" }),
      figure({ name: "Reading", value: measuring ? none : rate(sum(jobs, (job) => this.#rateOf(job) ?? 0)), note: "rows, over all jobs" }),
      figure({ name: "Late rows", value: compact(late), note: "over all jobs", tone: late ? "warn" : "plain" }),
      figure({ name: "Nodes alive", value: count(alive), note: `of ${count(nodes.length)}`, tone: alive < nodes.length ? "warn" : "plain" }));
  }

  #table() {
    const shown = this.#all ? this.jobs : this.jobs.slice(0, firstFew);
    const showAll = () => {
      this.#all = true;
      this.draw();
    };
    return [
      table("Jobs", [
        { name: "Job", cell: (job) => [h("a.name", { href: jobLink(job.id) }, clip(job.name)), clip(job.id, "muted mono")] },
        { name: "State", cell: (job) => badge(job.state) },
        { name: "Rate", number: true, cell: (job) => rate(this.#rateOf(job)) },
        { name: "Read", number: true, cell: (job) => tally(job.read) },
        { name: "Late", number: true, cell: (job) => tally(job.late, "warn") },
        { name: "Skipped", number: true, cell: (job) => tally(job.skipped, "warn") },
        { name: "Written", number: true, cell: (job) => tally(job.written) },
        { name: "Submitted", cell: (job) => moment(job.submitted) },
        { name: "Ran for", number: true, cell: (job) => between(job.submitted, job.ended ?? Date.now()) },
        { name: "Notes", cell: (job) => clip(job.message || (job.warnings.length ? plural(job.warnings.length, "warning") : ""), "muted") },
      ], shown, { key: (job) => job.id }),
      shown.length < this.jobs.length && h("footer", h("button.button.quiet", { onclick: showAll }, `Show all ${count(this.jobs.length)}`)),
    ];
  }
}

const attemptOf = (job) => `${job.id} ${job.attempt}`;
