// The pieces that pages are made of.
import { h, patch } from "./dom.js";
import { count, percent } from "./format.js";

const tones = {
  good: ["running", "alive", "leader", "reading"],
  accent: ["finished", "starting", "joining", "follower"],
  warn: ["waiting", "restarting", "stopping", "suspended", "leaving", "silent", "paused"],
  bad: ["failed", "unreachable", "blocked"],
};

export const toneOf = (state) => Object.keys(tones).find((tone) => tones[tone].includes(state)) ?? "plain";
export const badge = (state) => h("span.badge", { class: toneOf(state) }, h("span.dot"), state);

/** Text that may be too long for its place. */
export const clip = (text, kind) => h("span.clip", { title: text, class: kind }, text);

/** A count that recedes when it is zero. */
export const tally = (n, tone) => h("span", { class: n ? tone && ["toned", tone].join(" ") : "muted" }, count(n));

export const meter = (share, tone) => [h("span.meter", { class: tone, vars: { share: percent(share) } }), percent(share)];

export function jobLink(id, operator) {
  return `#/jobs/${encodeURIComponent(id)}${operator ? `/${encodeURIComponent(operator)}` : ""}`;
}

export function heading(title, note, ...buttons) {
  return h("header.heading", h("div", title, h("p", note)), h("div.buttons", buttons));
}

export function card({ title, note = "", tools, key = title }, ...body) {
  return h("section.card", { key, "aria-label": title }, h("header", h("h2.clip", title), clip(note, "muted"), tools), body);
}

export const empty = (title, ...text) => h("div.empty", { key: "empty" }, title && h("h3", title), text);

export const scroller = (label, kind, ...body) => h("div.scroll", { class: kind, tabindex: 0, role: "group", "aria-label": label }, body);

/** Each column is {name, cell, number}, where cell makes its content from an item. */
export function table(label, columns, items, { key, short } = {}) {
  const kind = (column) => column.number && "number";
  return scroller(label, short && "short", h("table",
    h("thead", h("tr", columns.map((column) => h("th", { scope: "col", class: kind(column) }, clip(column.name))))),
    h("tbody", items.map((item) => h("tr", { key: key?.(item) }, columns.map((column) => h("td", { class: kind(column) }, column.cell(item))))))));
}

export const figures = (...items) => h("dl.card.figures", items);

export function figure({ name, value, note, tone = "plain", chart }) {
  return h("div", { class: tone }, h("dt", name), h("dd.value.clip", { title: value }, value), h("dd.muted.clip", { title: note }, note, chart));
}

const ring = "M10 2a8 8 0 1 0 0 16a8 8 0 0 0 0-16z";
const icons = {
  good: `${ring}M6.8 10.2l2.2 2.2l4.2-4.6`,
  warn: "M10 3l8 14H2zM10 8.5v3.5M10 14.5v.1",
  bad: `${ring}M7.3 7.3l5.4 5.4M12.7 7.3l-5.4 5.4`,
};

export function notice({ tone, title, kind, role }, ...body) {
  return h("section.notice", { class: [tone, kind].join(" "), key: kind, role },
    h("svg", { width: 20, height: 20, "aria-hidden": "true" }, h("path", { d: icons[tone] ?? `${ring}M10 9.5v4M10 6.5v.1` })),
    h("div", h("h2", title), body));
}

export const legend = (...entries) => h("ul.legend", entries.map(([kind, text]) => h("li", { class: kind }, h("i"), text)));

/** Resolves to whether the user went ahead. */
export function confirmed({ title, text, yes }) {
  const dialog = document.getElementById("question");
  dialog.returnValue = "";
  patch(dialog, h("h2", { id: "question-title" }, title), h("p", text), h("div.buttons",
    h("button.button", { onclick: () => dialog.close() }, "Leave it as it is"),
    h("button.button.danger", { onclick: () => dialog.close("yes") }, yes)));
  dialog.showModal();
  return new Promise((resolve) => { dialog.onclose = () => resolve(dialog.returnValue === "yes"); });
}
