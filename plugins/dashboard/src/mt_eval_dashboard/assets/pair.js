// How do two runs differ?

/** The difference is a's score less b's. */
function testOf(group, a, b, metric) {
  const stored = group.tests[`${a} ${b} ${metric}`];
  const [delta, low, high, p, isClear, needed] = stored ?? group.tests[`${b} ${a} ${metric}`];
  return stored ? { delta, low, high, p, isClear, needed }
    : { delta: -delta, low: -high, high: -low, p, isClear, needed };
}

const placeOf = (group, key, usual) =>
  group.runs.findIndex((run) => run.name === view.among(key, runChoices(group), usual));

function pair(group) {
  if (!group.ranked_by || group.runs.length < 2) return hint("That takes two runs with scores.");
  const result = el("div", { id: "difference", "aria-live": "polite" });
  const draw = () => {
    const [a, b] = [placeOf(group, "one", 0), placeOf(group, "other", 1)];
    show(result, a === b ? hint("Choose two different runs.")
      : difference(group, a, b, view.among("on", metricChoices(group))));
  };
  draw();
  return el("div", { class: "card" },
    el("div", { class: "controls" },
      choice("Run", "one", runChoices(group), draw),
      choice("Against", "other", runChoices(group), draw, 1),
      choice("On", "on", metricChoices(group), draw)),
    result);
}

function difference(group, a, b, metric) {
  const { delta, low, high, p, isClear, needed } = testOf(group, a, b, metric);
  const aIsBetter = delta > 0 === group.metrics[metric].higher_is_better;
  const [better, worse] = (aIsBetter ? [a, b] : [b, a]).map((n) => group.runs[n]);
  const name = (run) => [el("b", {}, el("bdi", {}, run.name)), ` (${run.figures[metric][0]})`];
  if (!delta) return el("p", {}, name(better), " and ", name(worse), " score the same on ", metricTerm(group, metric), ".");
  const shown = (value) => fixed(value, digitsOf(group, metric)).replace("-", "−");
  const range = (delta > 0 ? [low, high] : [-high, -low]).map(shown).join(" and ");
  const odds = p < 0.001 ? "p < 0.001" : `p = ${p.toFixed(3)}`;
  const selection = { sort: "A furthest ahead of B", a: better.name, b: worse.name, metric };
  return [
    el("p", {}, "On ", metricTerm(group, metric), ", ", name(better), " scored better than ", name(worse),
      ` by ${shown(Math.abs(delta))}, `, term("range", "probably"), ` between ${range}. `,
      isClear ? `That is more than luck would explain (${odds}).` : `Luck could explain that (${odds}).`,
      needed && ` If it is real, about ${entryCount(needed)} would show it.`),
    group.entries && hint(toSentences(group, "See the sentences that set them apart", selection)),
  ];
}
