import { command } from "../api.js";
import { h } from "../dom.js";
import { confirmed, notice } from "../parts.js";

const actions = [
  {
    method: "Suspend", working: "Suspending…", applies: (job) => !job.ended,
    question: (job) => !job.checkpoint &&
      "It has no checkpoint yet. On a cluster it takes one now. If it was started by tidemark run without --state, it keeps none, and its open windows will be lost.",
  },
  { method: "Resume", working: "Resuming…", kind: "primary", applies: (job) => job.ended && job.state !== "finished" },
  {
    method: "Cancel", working: "Cancelling…", kind: "danger", applies: (job) => !job.ended || job.state === "suspended",
    question: () => "It stops at once. Its open windows do not fire, and results since its last checkpoint are not published.",
  },
];

/** The buttons that change a job. Several may be under way, since Cancel ends a Suspend that is stuck. */
export class Actions {
  #working = new Set();
  #failure;

  constructor(draw) {
    this.draw = draw;
  }

  buttons(job) {
    return actions.filter((action) => action.applies(job)).map((action) => {
      const working = this.#working.has(action), id = action.method.toLowerCase();
      return h("button.button", { id, class: action.kind, "aria-disabled": working && "true", onclick: () => working || this.#take(action, job) },
        working ? action.working : action.method);
    });
  }

  failure() {
    return this.#failure && notice({ tone: "bad", kind: "refusal", role: "alert", title: this.#failure.title }, h("p.prose", this.#failure.text));
  }

  async #take(action, job) {
    const text = action.question?.(job);
    if (text && !await confirmed({ title: `${action.method} ${job.name}?`, text, yes: `${action.method} the job` })) return;
    this.#working.add(action);
    this.#failure = null;
    this.draw();
    try {
      await command(action.method, { job: job.id });
    } catch (error) {
      this.#failure = { title: `Cannot ${action.method.toLowerCase()} the job`, text: error.message };
    }
    this.#working.delete(action);
    this.draw();
  }
}
