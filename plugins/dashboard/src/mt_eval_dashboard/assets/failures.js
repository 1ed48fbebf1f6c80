// Where does it fail?

const FEW_ENTRIES = 10;

function failures(group, search) {
  if (!group.primary) return hint("These runs have no scores to break down.");
  const fields = Object.keys(group.runs[0].breakdowns);
  const parts = el("div");
  const showField = (field) => show(parts, breakdown(group, field));
  const first = Math.max(0, fields.findIndex((field) => group.runs[0].breakdowns[field].length > 1));
  showField(fields[first]);
  const words = el("div", { class: "columns" });
  const showRun = (n) => show(words, wordFaults(group, group.runs[n], search));
  showRun(0);
  const names = fields.map((field) => [field, field === "length" ? "Source length" : capital(field)]);
  return [
    el("div", { class: "card" },
      fields.length > 1 && el("div", { class: "controls" }, choice("Scores by", names, showField, first)),
      parts),
    group.runs.some((run) => run.rejected || run.features) && el("div", { class: "card" },
      group.runs.length > 1 && el("div", { class: "controls" }, choice("Words of", runChoices(group), showRun)),
      words),
  ];
}

function breakdown(group, field) {
  const { scale } = group.metrics[group.primary];
  const parts = group.runs[0].breakdowns[field];
  const rows = parts.map(({ label, entries }, n) => [
    [el("bdi", {}, label), el("small", {}, count(entries, "entry", "entries"))],
    ...group.runs.map((run) => {
      // The same entries can come with other labels, if the runs read different files.
      const part = run.breakdowns[field]?.[n];
      if (part?.label !== label || part.entries !== entries) return "n/a";
      const width = `${Math.min(100, (100 * part.score) / scale)}%`;
      return [part.shown, el("span", { class: "bar" }, el("span", { style: { width } }))];
    }),
  ]);
  const heads = [field === "length" ? "Source length" : capital(field), ...group.runs.map((run) => run.name)];
  return [
    grid(`Scores by ${field}`, heads, rows),
    hint(`${metricName(group)} for each part of the corpus.`,
      parts.some((part) => part.entries < FEW_ENTRIES) && ` A part with under ${FEW_ENTRIES} entries says little.`),
  ];
}

function wordFaults(group, run, search) {
  const { rejected, features, reference_acceptance: rate } = run;
  const chip = ({ word, count: times }) => el("button", { class: "chip", onclick: () => search(word) },
    el("bdi", language(group.target, word), word), " ", el("small", {}, `${times}`));
  const tag = (name) => (name == null ? el("i", {}, "nothing") : el("code", {}, name));
  return [
    !rejected && !features && hint("This run has no figures for words."),
    rejected && el("div", { id: "rejected" },
      el("h3", {}, "Commonest rejected words"),
      rejected.length ? el("p", { class: "chips" }, rejected.map(chip)) : hint("None."),
      rate != null && hint(`The analyser also rejects ${Math.round(100 - 100 * rate)}% of the `,
        "references' words, so a rejected word is not always wrong.")),
    features && el("div", { id: "features" },
      el("h3", {}, "Features most often wrong"),
      !features.length ? hint("None.") : grid("Features", ["Reference has", "Output has", "Times"],
        features.slice(0, 8).map((f) => [tag(f.wanted), tag(f.given), `${f.count}`]))),
  ];
}
