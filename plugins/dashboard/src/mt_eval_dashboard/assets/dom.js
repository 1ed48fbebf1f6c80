// Building elements. Strings only ever become text nodes or attribute values, never markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") for (const key in value) node.style.setProperty(key, value[key]);
    else if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  return show(node, children);
}

function show(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

const el = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const hint = (...text) => el("p", { class: "hint" }, text);
const count = (n, one, many = `${one}s`) => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;
/** What rounds to 0 has no sign. */
const fixed = (value, digits) => value.toFixed(digits).replace(/^-(?=[0.]+$)/, "");
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const entryCount = (n) => count(n, "entry", "entries");
const runChoices = (group) => group.runs.map((run) => [run.name, run.name]);
const metricChoices = (group) => Object.entries(group.metrics).map(([key, { label }]) => [key, label])
  .sort(([a], [b]) => (b === group.ranked_by) - (a === group.ranked_by));
const digitsOf = (group, metric) => (group.metrics[metric].scale === 100 ? 2 : 3);

/** A word that explains itself when it is pressed. `key` is a term's or a metric's. */
const term = (key, text = key) => el("button", { class: "term", popovertarget: `about-${key}` }, text);
const TERMS_IN_TEXT = { composite: "composite", lead: "lead", analyser: "analyser", chance: "chance", tier: "tier",
  "chrF++": "chrf_plus_plus", "FST acceptance": "fst_acceptance_rate" };

/** A sentence from the comparison or a log, in which each term explains itself. */
const withTerms = (text) =>
  text.split(/(?<=^|\s)(composite|lead|analyser|chance|tier|chrF\+\+|FST acceptance)(?=[\s.,:]|$)/).map((part, n) =>
    n % 2 && document.getElementById(`about-${TERMS_IN_TEXT[part]}`) ? term(TERMS_IN_TEXT[part], part) : part);
const metricTerm = (group, key) => term(key, group.metrics[key].label);

/** Each row's first cell heads it. A wide table scrolls, by keyboard too. */
function grid(label, heads, rows) {
  const cell = (content, n) => content instanceof HTMLTableCellElement ? content
    : n ? el("td", {}, content) : el("th", { scope: "row" }, content);
  return el("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": label },
    el("table", {},
      el("thead", {}, el("tr", {}, heads.map((head) => el("th", { scope: "col" }, head)))),
      el("tbody", {}, rows.map((row) => el("tr", {}, row.map(cell))))));
}

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

/** An output that was left in the source's script keeps its own direction. */
function language(side, text) {
  return { lang: side.lang, dir: side.dir === "rtl" && RIGHT_TO_LEFT.test(text) ? "rtl" : "ltr" };
}
