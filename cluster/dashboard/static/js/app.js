// The frame around each page: the route, the theme and the state of the connection.
// A page has a section, title(), view() and, if it shows live data, load().
import { ClusterPage } from "./cluster.js";
import { h, patch } from "./dom.js";
import { clock } from "./format.js";
import { JobPage } from "./job/page.js";
import { JobsPage } from "./jobs.js";
import { empty, notice } from "./parts.js";
import { Poller } from "./poll.js";
import { recall, remember } from "./settings.js";
import { SubmitPage } from "./submit/page.js";

const sections = { jobs: "Jobs", cluster: "Cluster", submit: "Submit" };
const themes = ["auto", "light", "dark"];

let theme = recall("localStorage", "theme") ?? "auto";
let paused = false;
/** The page being shown, with when it last loaded, and why it has not since. */
let visit;

function routeParts() {
  try {
    return location.hash.split("/").slice(1).map(decodeURIComponent);
  } catch {
    return [];
  }
}

function pageFor(section, job) {
  if (section === "cluster") return new ClusterPage();
  if (section === "submit") return new SubmitPage(draw);
  return section === "jobs" && job ? new JobPage(job, draw) : new JobsPage(draw);
}

function route() {
  const [section, job, operator] = routeParts();
  const key = `${section}/${job}`, first = !visit;
  if (key !== visit?.key) {
    visit?.poller?.stop();
    const mine = visit = { key, page: pageFor(section, job) };
    paused = false;
    mine.poller = mine.page.load && new Poller(() => refresh(mine));
    scrollTo(0, 0);
  }
  visit.page.selected = operator;
  draw();
  if (!first && document.activeElement === document.body) document.querySelector("main").focus({ preventScroll: true });
}

async function refresh(mine) {
  if (paused) return;
  try {
    await mine.page.load();
    Object.assign(mine, { loaded: Date.now(), error: null });
  } catch (error) {
    mine.error = error;
  }
  draw();
}

function trouble({ error, loaded }) {
  const title = { unreachable: "Connection lost", unauthenticated: "Not signed in", unavailable: "The cluster is unavailable" }[error.code];
  return notice({ tone: "bad", title: title ?? "Cannot load this page" }, h("p.prose", error.message),
    h("p.muted", "Trying again every second.", loaded && ` This is how things stood at ${clock(loaded)} UTC.`));
}

function liveSwitch() {
  const [tone, text] = paused ? ["warn", "Paused"] : visit.error ? ["bad", "Offline"] : ["good", "Live"];
  const onclick = () => {
    paused = !paused;
    draw();
  };
  return h("button.button.quiet", { key: "live", class: tone, title: paused ? "Resume updates" : "Pause updates", onclick }, h("span.dot"), text);
}

function nextTheme() {
  theme = themes[(themes.indexOf(theme) + 1) % themes.length];
  remember("localStorage", "theme", theme);
  draw();
}

function draw() {
  const { page, error, loaded } = visit;
  document.documentElement.dataset.theme = theme;
  document.title = `${page.title()} · tidemark`;
  patch(document.getElementById("app"),
    h("header.top", h("div",
      h("a.brand", { href: "#/jobs", "aria-label": "tidemark" }, h("img", { src: "icon.svg", alt: "", width: 24, height: 24 }), h("span", "tidemark")),
      h("nav", Object.entries(sections).map(([name, text]) => h("a", { href: `#/${name}`, "aria-current": name === page.section && "page" }, text))),
      page.load && liveSwitch(),
      h("button.button.quiet", { id: "theme", onclick: nextTheme }, `Theme: ${theme}`))),
    h("main", { key: visit.key, tabindex: -1, class: error && "stale" },
      h("div.connection", { key: "connection", role: "status" }, error && trouble(visit)),
      loaded || !page.load ? page.view() : !error && empty(null, "Loading…")));
}

addEventListener("hashchange", route);
addEventListener("resize", draw);
route();
