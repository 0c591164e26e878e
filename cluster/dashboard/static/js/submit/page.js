import { command, validate } from "../api.js";
import { h } from "../dom.js";
import { plural } from "../format.js";
import { card, heading, jobLink, notice } from "../parts.js";
import { recall, remember } from "../settings.js";
import { editor, faultList } from "./editor.js";
import { example } from "./example.js";

// Variables are where passwords go, so they are never stored.
const stored = ["text", "dir", "parallelism"];

export class SubmitPage {
  section = "submit";
  #form = { variables: "", from: "", overwrite: false, ...Object.fromEntries(stored.map((name) => [name, recall("sessionStorage", name) ?? ""])) };
  /** It stays the same until the form changes, so that trying again after a lost answer makes no second job. */
  #requestId = newId();
  #verdict = null;
  #busy = null;

  constructor(draw) {
    this.draw = draw;
  }

  title() {
    return "Submit a job";
  }

  #set(name, value) {
    this.#form[name] = value;
    this.#requestId = newId();
    if (stored.includes(name)) remember("sessionStorage", name, value);
    if (!this.#verdict?.faults) this.#verdict = null;
    this.draw();
  }

  #definition() {
    const { text, dir, parallelism, variables } = this.#form;
    if (!text.trim()) throw new Error("The job file is empty; paste one, or start from the example.");
    if (!/^([1-9]\d{0,5})?$/.test(parallelism.trim())) throw new Error(`The parallelism is "${parallelism}"; give a whole number from 1, or leave it empty.`);
    return { text, dir: dir.trim(), parallelism: Number(parallelism), env: parseVariables(variables) };
  }

  async #validate() {
    const { faults, located, name, operators, fates, answers, warnings } = await validate({ ...this.#definition(), from: this.#form.from.trim() });
    if (faults) return { title: "The job is not valid", faults: located?.faults ?? [{ text: faults }] };
    const outcomes = fates.filter(({ fate }) => fate !== "nothing to keep").map(({ operator, fate, outcome }) => ` ${operator}: ${fate}${outcome && `; ${outcome}`}.`);
    return { title: "The job is valid", text: `${name} has ${plural(operators, "operator")}.${outcomes.join("")}${warnings.map((warning) => ` ${warning}.`).join("")}`, answers };
  }

  async #submit() {
    const { overwrite, from } = this.#form;
    const job = await command("Submit", { definition: this.#definition(), overwrite, from: from.trim(), request_id: this.#requestId });
    if (!job.id) return { title: "The script runs nothing", answers: job.answers };
    if (job.answers) return { title: "The job is submitted", text: h("a", { href: jobLink(job.id) }, job.id), answers: job.answers };
    location.hash = jobLink(job.id);
  }

  async #send(action) {
    if (this.#busy) return;
    this.#busy = action;
    this.draw();
    try {
      this.#verdict = await (action === "validate" ? this.#validate() : this.#submit());
    } catch (error) {
      this.#verdict = { title: `Cannot ${action} the job`, faults: error.faults ?? [{ text: error.message }] };
    }
    this.#busy = null;
    this.draw();
    document.querySelector(".verdict")?.scrollIntoView({ block: "nearest" });
  }

  #button(action, idle, working, kind) {
    return h("button.button", { id: action, class: kind, "aria-disabled": this.#busy && "true", onclick: () => this.#send(action) }, this.#busy === action ? working : idle);
  }

  #field(name, label, help, tag = "input") {
    const oninput = ({ target }) => this.#set(name, target.value);
    return h("label", label, h(tag, { id: name, value: this.#form[name], oninput, spellcheck: "false", autocomplete: "off" }), h("small", help));
  }

  view() {
    const { text } = this.#form, verdict = this.#verdict;
    const tools = !text.trim() && h("button.button.quiet", { id: "example", onclick: () => this.#set("text", example) }, "Start from an example");
    const onkeydown = (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.#send("validate");
    };
    return [
      heading(h("h1", "Submit a job"), null, this.#button("validate", "Validate", "Validating…"), this.#button("submit", "Submit", "Submitting…", "primary")),
      h("div.submit", { onkeydown },
        h("div",
          card({ title: "Job file", note: "Ctrl+Enter validates", tools }, editor(text, verdict?.faults ?? [], (value) => this.#set("text", value))),
          h("div.verdict", { role: "status" }, verdict &&
            notice({ tone: verdict.faults ? "bad" : "good", title: verdict.title }, verdict.faults ? faultList(verdict.faults) : [h("p", verdict.text), verdict.answers && h("pre.answers", verdict.answers)]))),
        card({ title: "Options" }, h("div.fields",
          this.#field("dir", "Folder", "Where relative paths start. By default, the coordinator's working folder."),
          this.#field("variables", "Variables", "One NAME=value to a line, for each ${NAME} in the file.", "textarea"),
          this.#field("parallelism", "Parallelism", "In place of the file's own."),
          this.#field("from", "Savepoint", "The location of one to start from."),
          h("label.check", h("input", { id: "overwrite", type: "checkbox", onchange: ({ target }) => this.#set("overwrite", target.checked) }),
            h("span", "Overwrite", h("small", "Remove an earlier run's results from the sinks' folders and tables.")))))),
    ];
  }
}

const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

function parseVariables(text) {
  return Object.fromEntries(text.split("\n").flatMap((line, i) => {
    const [, name, value] = line.match(/^\s*(\w+)=(.*)$/) ?? [];
    if (!name && line.trim()) throw new Error(`Line ${i + 1} of the variables is not a variable; write it as NAME=value.`);
    return name ? [[name, value]] : [];
  }));
}
