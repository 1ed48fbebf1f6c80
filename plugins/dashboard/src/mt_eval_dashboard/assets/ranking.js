// Which run is best, and is that certain?

function extent(group) {
  const entries = entryCount(group.whole);
  return group.size < group.whole ? `${group.size.toLocaleString("en")} of ${entries}` : entries;
}

function ranking(group, others) {
  return el("div", { class: "card ranking" },
    el("p", { class: "verdict" },
      el("b", {}, withTerms(group.answer)), group.caveats.map((caveat) => [" ", el("span", {}, withTerms(caveat))])),
    group.ranked_by ? [rule(group), chart(group)]
      : el("ul", {}, group.runs.map((run) => el("li", {}, run.name, " ", flags(group, run)))),
    warnings(group),
    group.ranked_by && everyMetric(group),
    others > 0 && hint(`This page has ${count(others, "other ranking")}, of runs on other entries or that `,
      "cannot be ranked with these. Choose one in the menu at the top."));
}

function rule(group) {
  const { metrics, ranked_by: key } = group;
  const analyser = "fst_acceptance_rate" in metrics || "morphological_accuracy" in metrics;
  return el("p", { class: "rule" },
    key !== "lead" && ["Runs are ranked by ", metricTerm(group, key), ". "],
    key === "lead" ? "Each translation" : "For the automatic scores, each translation",
    " is checked against a person's, the ", term("reference"),
    analyser && [", and by an ", term("analyser"), " of the language"], ". ",
    key === "lead" && [
      "chrf_plus_plus" in metrics ? [metricTerm(group, "chrf_plus_plus"), " and other scores"] : "The scores",
      " make up a ", term("composite"), ". Runs are ranked by their ", term("lead"),
      ": the composite, less the points that they would also earn for unrelated sentences (their ",
      term("chance", "chance level"), ").",
    ],
    " Press a dotted word for its meaning", group.entries && ", or a figure for its sentences", ".");
}

function flags(group, run) {
  const failed = run.failed && toSentences(group, `${run.failed} failed`, { show: "Failed", in: run.name });
  return [run.cannot_win && `cannot win: ${run.cannot_win}`, run.partial && "partial run",
    run.edited && "edited log", run.cross_validated && "cross-validated", failed]
    .filter(Boolean).map((text) => el("span", { class: "flag" }, text));
}

const worstFirst = (group, run, metric, content) =>
  toSentences(group, content, { sort: "A's worst first", a: run.name, metric });

function chart(group) {
  const key = group.ranked_by;
  // With an analyser left out of the lead, the two parts would not add up to the composite.
  const addsUp = key === "lead" && group.runs.every(({ score, composite }) =>
    composite && Math.abs(composite.value - composite.chance - score) < 1e-6);
  const end = Math.max(1e-6, ...group.runs.flatMap((run) => [run.interval[1], addsUp && run.composite.value]));
  const share = (value) => (100 * Math.max(0, value)) / end;
  const span = (kind, from, to) =>
    el("span", { class: kind, style: { left: `${share(from)}%`, width: `${share(to) - share(from)}%` } });

  const row = (run) => {
    const [score, low, high] = run.figures[key];
    const { composite, ranks: [best, worst] } = run;
    return el("li", { class: "run" },
      el("span", { class: "rank" }, group.runs.length > 1 && (best === worst ? `${best}` : `${best}–${worst}`)),
      el("span", { class: "name" }, el("bdi", {}, run.name), " ", flags(group, run)),
      el("span", { class: "track", "aria-hidden": true },
        span("earned", 0, run.score), addsUp && span("unearned", run.score, composite.value),
        span("interval", ...run.interval)),
      el("span", { class: "score" },
        key === "lead" ? term(key, "Lead over chance") : metricTerm(group, key), " ", el("b", {}, worstFirst(group, run, key, score)),
        el("small", {}, term("range", "probably"), ` ${low} to ${high}`)),
      composite && el("small", { class: "facts" },
        term("composite", "Composite"), ` ${composite.shown}`,
        composite.metrics < 5 && ` (${composite.metrics} of 5 metrics)`, " · tier: ",
        el("span", { class: "tier" }, term("tier", composite.tier)),
        composite.chance != null && [" · ", term("chance", "unrelated sentences would score"), ` ${composite.chance.toFixed(3)}`]));
  };
  const legend = (kind, text) => el("span", {}, el("i", { class: kind }), text);
  return [
    el("ol", {}, group.runs.map(row)),
    el("p", { class: "hint legend" },
      addsUp && [legend("earned", "Lead: earned by translating"), legend("unearned", "Earned for any sentence")],
      legend("interval", "Probable range")),
    group.runs.some((run) => run.ranks[0] !== run.ranks[1]) &&
      hint("A rank such as 1–3 means that these sentences cannot settle the order."),
    overlaps(group) && hint("Two ranges can overlap although one run is clearly ahead: the runs are ",
      "compared sentence by sentence, and a hard sentence is hard for both."),
  ];
}

function overlaps(group) {
  return group.runs.some((one, a) => group.runs.some((other, b) =>
    a < b && testOf(group, a, b, group.ranked_by).isClear &&
    Math.max(one.interval[0], other.interval[0]) <= Math.min(one.interval[1], other.interval[1])));
}

/** A warning that several runs share is given once. */
function warnings(group) {
  const owners = new Map((group.notes ?? []).map((note) => [note, []]));
  for (const run of group.runs) {
    for (const text of run.warnings) owners.set(text, [...(owners.get(text) ?? []), run.name]);
  }
  for (const text of group.caveats) owners.delete(text);
  const who = (names) => names.length > 1 && names.length === group.runs.length ? "All runs" : names.join(", ");
  return owners.size > 0 && el("ul", { class: "warnings", "aria-label": "Warnings" },
    [...owners].map(([text, names]) => el("li", {}, names.length && el("b", {}, `${who(names)}: `), withTerms(text))));
}

function everyMetric(group) {
  const rows = metricChoices(group).map(([key]) => [
    [metricTerm(group, key), !group.metrics[key].higher_is_better && " (lower is better)"],
    ...group.runs.map((run) => {
      const [score, low, high] = run.figures[key];
      const isSought = key === view.get("figure") && run.name === view.get("a");
      return el("td", isSought ? { id: "figure", tabindex: -1 } : {},
        worstFirst(group, run, key, score), el("small", {}, `${low} to ${high}`));
    }),
  ]);
  const rate = group.runs.find((run) => run.reference_acceptance != null)?.reference_acceptance;
  return el("details", { open: view.get("figure") != null },
    el("summary", {}, "Each score, with its probable range"),
    grid("Scores", ["Score", ...group.runs.map((run) => run.name)], rows),
    rate != null && hint(`The references' own FST acceptance is ${rate.toFixed(2)}.`));
}
