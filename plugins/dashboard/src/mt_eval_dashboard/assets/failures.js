// Where does it fail?

const FEW_ENTRIES = 10;

const fieldName = (field) => (field === "length" ? "Source length" : capital(field));

function failures(group) {
  if (!group.ranked_by) return hint("These runs have no scores to break down.");
  const { breakdowns } = group.runs[0];
  const fields = Object.keys(breakdowns).map((field) => [field, fieldName(field)]);
  const usual = Math.max(0, fields.findIndex(([field]) => breakdowns[field].length > 1));
  const [parts, words] = [el("div"), el("div")];
  const drawParts = () =>
    show(parts, breakdown(group, view.among("by", fields, usual), view.among("scored", metricChoices(group))));
  const hasWords = group.runs.some((run) => run.rejected || run.features);
  const drawWords = () => {
    const place = placeOf(group, "words", 0);
    show(words, diagnosis(group, place), hasWords && el("div", { class: "columns" }, wordFaults(group, place)));
  };
  drawParts();
  drawWords();
  return [
    el("div", { class: "card diagnosis" },
      group.runs.length > 1 &&
        el("div", { class: "controls" }, choice("Faults of", "words", runChoices(group), drawWords)),
      words),
    el("div", { class: "card" },
      el("div", { class: "controls" },
        fields.length > 1 && choice("Scores by", "by", fields, drawParts, usual),
        choice("Score", "scored", metricChoices(group), drawParts)),
      parts),
  ];
}

function breakdown(group, field, metric) {
  const parts = group.runs[0].breakdowns[field];
  const scale = Math.max(group.metrics[metric].scale,
    ...group.runs.flatMap((run) => run.breakdowns[field].map((part) => part.scores[metric][0])));
  const rows = parts.map(({ label, entries }, part) => [
    [toSentences(group, el("bdi", {}, label), { field, part }), el("small", {}, entryCount(entries))],
    ...group.runs.map((run) => {
      const [score, shown] = run.breakdowns[field][part].scores[metric];
      const width = `${Math.max(0, Math.min(100, (100 * score) / scale))}%`;
      return [
        toSentences(group, shown, { field, part, sort: "A's worst first", a: run.name, metric }),
        el("span", { class: "bar" }, el("span", { style: { width } })),
      ];
    }),
  ]);
  return [
    grid(`Scores by ${field}`, [fieldName(field), ...group.runs.map((run) => run.name)], rows),
    hint(metricTerm(group, metric), " for each part of the corpus.",
      parts.some((part) => part.entries < FEW_ENTRIES) && ` A part with under ${FEW_ENTRIES} entries says little.`),
  ];
}

const tag = (name) => (name == null ? el("i", {}, "nothing") : el("code", {}, name));

function wordFaults(group, place) {
  const { name, rejected, features, reference_acceptance: rate } = group.runs[place];
  const chip = ({ word, count: times }) => toSentences(group,
    [el("bdi", language(group.target, word), word), " ", el("small", {}, `${times}`)],
    { word, in: name }, { class: "chip" });
  const entries = group.entries ?? [];
  const isTraced = entries.some((entry) => entry.outputs[place].features.length);
  const times = ({ wanted, given, count: n }) =>
    isTraced ? toSentences(group, count(n, "time"), { feature: JSON.stringify([wanted, given]), in: name }) : `${n}`;
  const share = `${Math.round(100 - 100 * rate)}% of the references' words`;
  const hasAnalyses = entries.some((entry) => entry.referenceWords.length);
  const again = hint("To trace these to their sentences, score the log again with its analyser: mt-eval test LOG");
  return [
    !rejected && !features && hint("This run has no figures for words."),
    rejected && el("div", { id: "rejected" },
      el("h3", {}, "Commonest words that the ", term("analyser"), " rejects"),
      rejected.length ? el("p", { class: "chips" }, rejected.map(chip)) : hint("None."),
      rate != null && hint("The analyser also rejects ",
        hasAnalyses && rate < 1 ? toSentences(group, share, { show: "Rejected words in a reference" }) : share,
        ", so a rejected word is not always wrong.")),
    features && el("div", { id: "features" },
      el("h3", {}, "Grammatical features most often wrong"),
      !features.length ? hint("None.") : [
        grid("Features", ["Reference has", "Output has", "How often"],
          features.slice(0, 8).map((feature) => [tag(feature.wanted), tag(feature.given), times(feature)])),
        hint("The tags are the analyser's own, and its manual explains them."),
        !isTraced && again,
      ]),
  ];
}
