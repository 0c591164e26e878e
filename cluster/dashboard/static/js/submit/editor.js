// The job file's text box, and the faults that point into it.
import { h } from "../dom.js";

export function editor(text, faults, change) {
  const faulty = new Set(faults.map((fault) => fault.line));
  return h("div.editor",
    h("div.gutter", { "aria-hidden": "true" }, text.split("\n").map((_, i) => h("div", { class: faulty.has(i + 1) && "toned bad" }, i + 1))),
    h("textarea", {
      id: "job-file", "aria-label": "Job file", value: text, placeholder: "Paste a SQL script, or a job file in YAML or JSON",
      wrap: "off", spellcheck: "false", autocapitalize: "off", "aria-invalid": faults.length > 0 && "true",
      oninput: ({ target }) => change(target.value),
      onscroll: ({ target }) => { target.previousSibling.scrollTop = target.scrollTop; },
    }));
}

function goTo({ line, column }) {
  const box = document.getElementById("job-file"), lines = box.value.split("\n");
  // Columns count characters, and some take two of a string's units.
  const before = [...lines.slice(0, line - 1), [...lines[line - 1] ?? ""].slice(0, column - 1).join("")].join("\n");
  box.setSelectionRange(before.length, before.length);
  box.focus();
  box.scrollTop = line * parseFloat(getComputedStyle(box).lineHeight) - box.clientHeight / 2;
}

export function faultList(faults) {
  return h("ul", faults.map((fault) => h("li.fault",
    h("p.prose", fault.line > 0 && h("button.button", { type: "button", onclick: () => goTo(fault) }, `Line ${fault.line}, column ${fault.column}`), fault.text),
    fault.excerpt && h("pre", fault.excerpt))));
}
