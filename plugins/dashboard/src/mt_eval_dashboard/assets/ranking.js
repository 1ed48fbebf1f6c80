// Which method is best, and is that certain?

function rankings(data) {
  return [
    data.groups.length > 1 &&
      hint("Runs on different entries or with different metrics are never ranked together."),
    data.groups.map((group) => ranking(group, data.tiers)),
  ];
}

function extent(group) {
  const entries = count(group.whole, "entry", "entries");
  return group.size < group.whole ? `${group.size.toLocaleString("en")} of ${entries}` : entries;
}

function ranking(group, tiers) {
  const { source, target, primary } = group;
  const about = [
    target.name && `${source.name ?? "Unnamed language"} to ${target.name}`,
    extent(group),
    primary && (group.basis ? `composite of ${group.basis}` : `ranked by ${metricName(group)}`),
  ];
  return el("article", { class: "card ranking" },
    el("h3", {}, group.id),
    hint(about.filter(Boolean).join(" · ")),
    el("p", { class: "verdict" }, group.verdict),
    primary ? chart(group, tiers)
      : el("ul", {}, group.runs.map((run) => el("li", {}, run.name, " ", flags(run)))),
    warnings(group),
    primary && everyMetric(group));
}

function flags(run) {
  return [run.partial && "partial run", run.edited && "edited log", run.failed && `${run.failed} failed`]
    .filter(Boolean).map((text) => el("span", { class: "flag" }, text));
}

function chart(group, tiers) {
  const highest = Math.max(...group.runs.flatMap((run) => [run.score, run.interval[1], run.chance]));
  const bands = group.basis ? Object.entries(tiers).filter(([, from]) => from <= highest) : [];
  const end = group.basis ? Object.values(tiers)[bands.length] ?? 1
    : Math.max(highest, group.metrics[group.primary].scale);
  const share = (value) => `${(100 * value) / end}%`;
  const span = (from, to) => ({ left: share(from), width: share(to - from) });
  const zones = (named) => bands.map(([name, from], n) =>
    el("span", { class: `band band-${n}`, style: span(from, bands[n + 1]?.[1] ?? end) },
      named && [el("b", {}, name), from ? from.toFixed(2) : "0"]));

  const row = (run) => {
    const [score, low, high] = run.figures[group.primary];
    const [best, worst] = run.ranks;
    const chance = run.chance == null ? "" : `; chance level ${run.chance.toFixed(2)}`;
    const label = `95% interval ${low} to ${high}${chance}`;
    const tier = [run.tier, run.at_chance && "not above chance"].filter(Boolean).join(", ");
    return el("li", { class: run.at_chance ? "run at-chance" : "run" },
      el("span", { class: "rank" },
        group.runs.length > 1 && (best === worst ? `${best}` : `${best}–${worst}`)),
      el("span", { class: "name" }, el("bdi", {}, run.name), " ", flags(run)),
      el("span", { class: "track", role: "img", "aria-label": label, title: label },
        zones(false),
        run.chance != null && el("span", { class: "chance", style: { left: share(run.chance) } }),
        run.interval[0] != null && el("span", { class: "interval", style: span(...run.interval) }),
        el("span", { class: "point", style: { left: share(run.score) } })),
      el("span", { class: "score" }, el("b", {}, score), " ", el("span", { class: "tier" }, tier)));
  };
  const key = (kind, text) => el("span", {}, el("i", { class: kind }), text);
  return [
    el("div", { class: "run axis", "aria-hidden": true }, el("span", { class: "track" }, zones(true))),
    el("ol", {}, group.runs.map(row)),
    el("p", { class: "hint legend" },
      key("interval", "95% interval"),
      group.basis && key("chance", "Chance level: the score against unrelated references"),
      group.runs.some((run) => run.ranks[0] !== run.ranks[1]) &&
        el("span", {}, "A range of ranks means that the order is not certain")),
  ];
}

/** A warning that several runs share is given once. */
function warnings(group) {
  const owners = new Map((group.notes ?? []).map((note) => [note, []]));
  for (const run of group.runs) {
    for (const text of run.warnings) owners.set(text, [...(owners.get(text) ?? []), run.name]);
  }
  const who = (names) => names.length > 1 && names.length === group.runs.length ? "All runs" : names.join(", ");
  return owners.size > 0 && el("ul", { class: "warnings", "aria-label": "Warnings" },
    [...owners].map(([text, names]) => el("li", {}, names.length && el("b", {}, `${who(names)}: `), text)));
}

function everyMetric(group) {
  const rows = Object.entries(group.metrics).map(([key, metric]) => [
    metric.label + (metric.higher_is_better ? "" : " (lower is better)"),
    ...group.runs.map(({ figures: { [key]: [score, low, high] } }) =>
      [score, el("small", {}, `${low}–${high}`)]),
  ]);
  const rate = group.runs.find((run) => run.reference_acceptance != null)?.reference_acceptance;
  return el("details", {},
    el("summary", {}, "Each metric, with its interval"),
    grid("Metrics", ["Metric", ...group.runs.map((run) => run.name)], rows),
    rate != null && hint(`The references' own FST acceptance is ${rate.toFixed(2)}.`));
}
