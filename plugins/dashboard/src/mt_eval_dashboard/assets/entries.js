// What did it say? Only one page of entries is ever in the document.

const PAGE_SIZE = 20;

/** Search ignores case and accents, which are hard to type. Other scripts' vowel signs count. */
const folded = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

function unpack(group) {
  return group.entries.map(([id, source, references, outputs]) => ({
    id, source, references,
    outputs: outputs.map(([text, score, error, words, notes]) =>
      ({ text, score, error, words: words.map((n) => group.words[n]), notes: group.stage_notes[notes] })),
  }));
}

const isRejected = ([, verdict]) => verdict === "rejected" || verdict === "relaxed";
const FILTERS = {
  "All entries": () => true,
  "Runs differ": (_, entry) => entry.outputs.some(({ text }) => text !== entry.outputs[0].text),
  "Rejected words": (output) => output.words.some(isRejected),
  "Same as a reference": (output, entry) => entry.references.includes(output.text),
  "Changed by a stage": (output) => Object.values(output.notes).some((note) => note?.before != null),
  "Failed": (output) => output.error,
};

/** Each gives the value to sort by, least first. Entries with no score go last. */
const ORDERS = {
  "Corpus order": null,
  "A's worst first": (a) => a,
  "A's best first": (a) => -a,
  "Largest gap between A and B": (a, b) => -Math.abs(a - b),
  "A furthest ahead of B": (a, b) => b - a,
  "B furthest ahead of A": (a, b) => a - b,
};

function selected(group, entries, { query, filter, within, order, a, b }) {
  const wanted = folded(query.trim());
  const haystack = (entry) => entry.haystack ??= folded(
    [entry.id, entry.source, ...entry.references, ...entry.outputs.map((o) => o.text)].join("\n"));
  const kept = entries.filter((entry) => (!wanted || haystack(entry).includes(wanted)) &&
    entry.outputs.some((output, n) => (within === "" || n === +within) && FILTERS[filter](output, entry)));
  if (!ORDERS[order]) return kept;
  const sign = group.metrics[group.primary].higher_is_better ? 1 : -1;
  const key = ({ outputs }) => {
    const value = ORDERS[order](...[a, b].map((n) => sign * (outputs[n].score ?? NaN)));
    return Number.isNaN(value) ? Number.MAX_VALUE : value;
  };
  return kept.map((entry) => [key(entry), entry]).sort((x, y) => x[0] - y[0]).map(([, entry]) => entry);
}

/** Gives the section's `nodes`, and `search(word)` for other sections to call. */
function explorer(group) {
  const entries = unpack(group);
  const several = group.runs.length > 1;
  const state = { query: "", filter: "All entries", within: "", order: "Corpus order", a: 0, b: +several };
  let found, page;
  const list = el("div", { id: "rows" });
  const status = el("span", { role: "status" });
  const turn = (by) => () => {
    draw(page + by);
    list.scrollIntoView();
  };
  const previous = el("button", { onclick: turn(-1) }, "Previous");
  const next = el("button", { onclick: turn(1) }, "Next");

  function draw(number) {
    page = number;
    const from = page * PAGE_SIZE;
    const rows = found.slice(from, from + PAGE_SIZE);
    show(list, rows.map((entry) => entryCard(group, entry)));
    status.textContent = !rows.length ? "No entry matches"
      : `${from + 1}–${from + rows.length} of ${count(found.length, "entry", "entries")}`;
    previous.disabled = page === 0;
    next.disabled = from + PAGE_SIZE >= found.length;
  }
  const set = (name) => (value) => {
    state[name] = value;
    within.hidden = !several || ["All entries", "Runs differ"].includes(state.filter);
    runA.hidden = !several || !ORDERS[state.order];
    runB.hidden = ORDERS[state.order]?.length !== 2;
    found = selected(group, entries, state);
    draw(0);
  };
  const within = choice("In", [["", "Any run"], ...runChoices(group)], set("within"));
  const runA = choice("Run A", runChoices(group), set("a"));
  const runB = choice("Run B", runChoices(group), set("b"), state.b);
  const box = el("input", { type: "search", dir: "auto", oninput: () => set("query")(box.value) });
  const filters = Object.keys(FILTERS)
    .filter((name) => entries.some((entry) => entry.outputs.some((o) => FILTERS[name](o, entry))));
  const orders = Object.keys(ORDERS).filter((name) => several || ORDERS[name]?.length !== 2)
    .map((name) => [name, several ? name : capital(name.replace("A's ", ""))]);
  set("query")("");

  const nodes = [
    el("div", { class: "controls" },
      el("label", { class: "search" }, el("span", {}, "Search"), box),
      choice("Show", filters.map((name) => [name, name]), set("filter")), within,
      group.primary && [choice("Sort", orders, set("order")), runA, runB],
      el("button", { onclick: () => download(csv(group, found)) }, "Export CSV")),
    el("p", { class: "hint legend" },
      entries.some((entry) => entry.references.length) &&
        el("span", {}, el("mark", {}, "Shaded"),
          " words differ from the reference, or are in it and missed by every run"),
      group.words.length && el("span", {}, el("span", { class: "rejected" }, "Underlined"),
        " words are rejected by the analyser. Point at any word, or tap it, for its analyses")),
    list,
    el("div", { class: "pager" }, previous, status, next),
    hint([`Sharing terms: ${group.sharing}`, group.license, group.credit].filter(Boolean).join(" · ")),
  ];
  const search = (word) => {
    set("query")(box.value = word);
    box.focus();
  };
  return { nodes, search };
}

function entryCard(group, { id, source, references, outputs }) {
  const line = (kind, label, side, text, content = text, ...more) => el("div", { class: `line ${kind}` },
    el("dt", {}, label), el("dd", {}, el("p", { class: "text", ...language(side, text) }, content), more));
  const digits = group.metrics?.[group.primary].scale === 100 ? 1 : 2;
  return el("dl", { class: "card entry" },
    line("source", ["Source", el("bdi", { class: "id" }, `#${id}`)], group.source, source),
    references.map((reference) =>
      line("reference", "Reference", group.target, reference, marked(reference, missed(reference, outputs), []))),
    outputs.map(({ text, score, error, words, notes }, n) =>
      line("output", [el("bdi", {}, group.runs[n].name), score != null && el("b", {}, score.toFixed(digits))],
        group.target, text, marked(text, differences(text, references), words),
        error ? el("p", { class: "error" }, `Failed: ${error}`) : !text && hint("No output"),
        stageNotes(group.runs[n], notes))));
}

/** Stages are plugins, so their notes are shown whatever their shape. */
function stageNotes(run, notes) {
  const stages = run.recipe.pipeline.slice(1).map(([name]) => name);
  const fold = (title, value) => el("details", { class: "stage" }, el("summary", {}, title), tree(value));
  const outcome = (note) => note?.status ?? (note?.before != null && "changed the output");
  const rest = Object.entries(notes).filter(([name]) => !stages.includes(name));
  return [
    rest.length && fold("Method's notes", Object.fromEntries(rest)),
    stages.filter((name) => name in notes)
      .map((name) => fold([name, outcome(notes[name])].filter(Boolean).join(": "), notes[name])),
  ];
}

function tree(value) {
  const nested = (item) => item !== null && typeof item === "object";
  if (!nested(value)) return el("bdi", {}, String(value ?? "none"));
  if (!Object.keys(value).length) return "none";
  if (!Array.isArray(value)) {
    return el("ul", {}, Object.entries(value).map(([key, item]) =>
      el("li", {}, el("span", { class: "hint" }, `${key}: `), tree(item))));
  }
  return value.some(nested) ? el("ol", {}, value.map((item) => el("li", {}, tree(item))))
    : value.map((item, n) => [n && ", ", tree(item)]);
}

function csv(group, entries) {
  const most = entries.reduce((n, entry) => Math.max(n, entry.references.length), 1);
  const places = Array.from({ length: most }, (_, n) => n);
  const head = ["id", "source", ...places.map((n) => (n ? `reference ${n + 1}` : "reference")),
    ...group.runs.flatMap(({ name }) => [name, `${name} ${group.primary ?? "score"}`, `${name} error`])];
  const rows = entries.map((entry) => [entry.id, entry.source, ...places.map((n) => entry.references[n]),
    ...entry.outputs.flatMap((output) => [output.text, output.score, output.error])]);
  // The apostrophe stops a spreadsheet from running text as a formula.
  const cell = (value) => typeof value !== "string" ? value ?? ""
    : `"${value.replace(/^(?=\s*[=+\-@＝＋－＠]|[\t\r])/, "'").replaceAll('"', '""')}"`;
  return [head, ...rows].map((row) => `${row.map(cell).join(",")}\r\n`).join("");
}

function download(text) {
  // Excel reads a file as UTF-8 only if it starts with this mark.
  const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  el("a", { href, download: "outputs.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
