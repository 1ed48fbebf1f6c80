// What did it say? Only one page of entries is ever in the document.

const PAGE_SIZE = 20;

function explorer(group) {
  const { entries, runs } = group;
  const several = runs.length > 1;
  const filters = [...Object.keys(OF_AN_ENTRY), ...Object.keys(OF_AN_OUTPUT)]
    .filter((name) => entries.some((entry) => passes(name, entry))).map((name) => [name, name]);
  const orders = Object.keys(ORDERS).slice(0, group.ranked_by ? undefined : 1)
    .filter((name) => several || ORDERS[name]?.length !== 2)
    .map((name) => [name, several ? name : capital(name.replace("A's ", ""))]);
  // One entry's lead depends on which other entry it drew, so chrF++ is the better guide.
  const metrics = metricChoices(group).filter(([key], _, all) => key !== "lead" || all.length === 1);
  const usual = Math.max(0, metrics.findIndex(([key]) => key === "chrf_plus_plus"));
  const asked = () => ({
    terms: searchTerms(view.get("q") ?? ""),
    filter: view.among("show", filters),
    within: runs.findIndex((run) => run.name === view.get("in")),
    part: group.parts?.[view.get("field")]?.[view.get("part")],
    finding: runs.find((run) => run.name === view.get("in"))?.diagnosis?.findings
      .find(({ code }) => code === view.get("finding")),
    word: view.get("word"),
    feature: view.get("feature"),
    order: view.among("sort", orders),
    a: placeOf(group, "a", 0),
    b: placeOf(group, "b", 1),
    metric: group.ranked_by && view.among("metric", metrics, usual),
    hidden: view.all("hide"),
    shown: runs.map((run) => !view.all("hide").includes(run.name)),
  });
  const list = el("div", { id: "rows" });
  const tally = el("span", { id: "count", role: "status" });
  const narrowing = el("p", { id: "narrowing" });
  const pagers = [pager("above"), pager("below")];
  let found;
  watchStops(list);

  function pager(where) {
    const turn = (by) => () => {
      view.set({ page: page() + by + 1 });
      draw();
      // The reader goes on from the top of the new page, where the same button is at hand.
      const [previous, status, next] = pagers[0].children;
      const same = by > 0 ? next : previous;
      (same.disabled ? status : same).focus({ preventScroll: true });
      pagers[0].scrollIntoView();
    };
    return el("div", { class: "pager", role: "group", "aria-label": `Pages, ${where} the entries` },
      el("button", { onclick: turn(-1) }, "Previous"), el("span", { tabindex: -1 }),
      el("button", { onclick: turn(1) }, "Next"));
  }
  const page = () => Math.max(1, Math.min(Math.ceil(found.length / PAGE_SIZE), parseInt(view.get("page")) || 1)) - 1;

  function draw() {
    const wanted = asked();
    const hit = wanted.terms.length ? entries.filter((entry) => matches(entry, wanted)) : entries;
    found = sorted(group, filtered(hit, wanted), wanted);
    const from = page() * PAGE_SIZE;
    const rows = found.slice(from, from + PAGE_SIZE);
    show(list, rows.map((entry) => entryCard(group, entry, wanted)));
    oneTabStop(list);
    tally.textContent = found.length === entries.length ? entryCount(found.length)
      : `${found.length.toLocaleString("en")} of ${entryCount(entries.length)}`;
    const widened = { q: view.get("q"), sort: view.get("sort"), hide: wanted.hidden };
    show(narrowing, (wanted.finding || found.length < hit.length) && [narrowedTo(group, wanted), " ",
      toSentences(group, wanted.terms.length ? `Show all ${entryCount(hit.length)} that the search finds` : "Show all entries", widened)]);
    for (const { children: [previous, status, next] } of pagers) {
      status.textContent = rows.length ? `${from + 1}–${from + rows.length} of ${entryCount(found.length)}` : "No entry matches";
      previous.disabled = from === 0;
      next.disabled = from + PAGE_SIZE >= found.length;
    }
    within.hidden = !several || !(wanted.filter in OF_AN_OUTPUT || wanted.word || wanted.feature);
    runA.hidden = !several || !ORDERS[wanted.order];
    runB.hidden = ORDERS[wanted.order]?.length !== 2;
  }
  const restart = (changes = {}) => {
    view.set({ page: null, ...changes });
    draw();
  };
  const within = choice("In", "in", [["", "Any run"], ...runChoices(group)], restart);
  const runA = choice("Run A", "a", runChoices(group), restart);
  const runB = choice("Run B", "b", runChoices(group), restart, 1);
  const box = el("input", { type: "search", dir: "auto", value: view.get("q"), "aria-label": "Search",
    placeholder: 'words, "a phrase" or #id', oninput: () => restart({ q: box.value }) });
  draw();

  return [
    el("div", { class: "controls" },
      el("label", { class: "search" }, el("span", {}, "Search", tally), box),
      choice("Show", "show", filters, restart), within,
      group.ranked_by && [
        choice("Sort", "sort", orders, restart), runA, runB, choice("By", "metric", metrics, restart, usual),
      ],
      el("button", { onclick: () => download(csv(group, found, asked())) }, "Export CSV")),
    several && runsShown(runs, draw),
    narrowing,
    el("p", { class: "hint legend" },
      entries.some((entry) => entry.references.length) &&
        el("span", {}, el("mark", { class: "differs" }, "Shaded"),
          " words differ from the reference, or are in it and missed by every run shown"),
      group.words.length && el("span", {}, el("span", { class: "rejected" }, "Underlined"), " words are rejected by the ",
        term("analyser"), ". For any word's analyses, point at it, tap it, or Tab to the entries and use the four arrow keys")),
    pagers[0], list, pagers[1],
    hint([`Sharing terms: ${group.sharing}`, group.license, group.credit].filter(Boolean).join(" · ")),
  ];
}

function runsShown(runs, onchange) {
  const toggle = () => {
    view.set({ hide: boxes.filter((box) => !box.checked).map((box) => box.value) });
    onchange();
  };
  const hidden = view.all("hide");
  const boxes = runs.map(({ name }) =>
    el("input", { type: "checkbox", value: name, checked: !hidden.includes(name), onchange: toggle }));
  return el("details", { class: "shown", open: hidden.length > 0 },
    el("summary", {}, "Runs shown"), boxes.map((box) => el("label", {}, box, el("bdi", {}, box.value))));
}

/** Says what narrows the list, other than the search. */
function narrowedTo(group, { filter, within, part, word, feature, finding }) {
  const field = view.get("field");
  const run = within < 0 ? "a run" : el("bdi", {}, group.runs[within].name);
  const [wanted, given] = group.entries.flatMap((entry) => entry.outputs).flatMap((output) => feature ? output.features : [])
    .find(hasFeature(feature)) ?? [];
  return [
    part && [`${fieldName(field)}: `, el("b", {}, group.runs[0].breakdowns[field][view.get("part")].label), ". "],
    finding && [el("b", {}, finding.title), " in ", run, ". "],
    word && ["Where ", run, " has the rejected word ", el("b", {}, el("bdi", {}, word)), ". "],
    feature && ["Where the reference has ", tag(wanted), " and ", run, " has ", tag(given), ". "],
    filter !== "All entries" && `${filter}. `,
  ];
}

function entryCard(group, entry, { terms, metric, shown, within, word, feature }) {
  const { id, source, references, referenceWords, outputs } = entry;
  const line = (kind, label, side, text, content, ...more) => el("div", { class: `line ${kind}` },
    el("dt", {}, label), el("dd", {}, el("p", { class: "text", ...language(side, text) }, content), more));
  const output = ({ text, score, error, words, features, notes }, n) => {
    const isMeant = within < 0 || within === n;
    const wrong = isMeant && feature ? features.filter(hasFeature(feature)) : [];
    const isSought = (own) => isMeant && (own === word || wrong.some((found) => folded(found[3]) === folded(own)));
    const figure = metric && score(metric) != null && fixed(score(metric), digitsOf(group, metric) - 1);
    return line("output", [el("bdi", {}, group.runs[n].name), figure && el("b", {}, figure)], group.target, text,
      marked(text, { differs: differences(text, references), hit: hits(text, terms) }, words, isSought),
      error ? el("p", { class: "error" }, `Failed: ${error}`) : !text && hint("No output"),
      wrong.map(([wanted, given, theirs, own]) =>
        hint(el("bdi", {}, own), " has ", tag(given), " where ", el("bdi", {}, theirs), " has ", tag(wanted))),
      stageNotes(group.runs[n], notes));
  };
  return el("dl", { class: "card entry" },
    line("source", ["Source", el("bdi", { class: "id" }, marked(`#${id}`, { hit: hits(`#${id}`, terms) }))],
      group.source, source, marked(source, { hit: hits(source, terms) })),
    references.map((text, n) => line("reference", "Reference", group.target, text,
      marked(text, { differs: missed(text, outputs.filter((_, n) => shown[n])), hit: hits(text, terms) }, referenceWords[n]))),
    outputs.map((own, n) => shown[n] && output(own, n)));
}
