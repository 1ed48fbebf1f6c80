// Where one run loses its points. The figures are those of `mt-eval diagnose`.

const WORDS_SHOWN = 8;
const percent = (share) => `${Math.round(100 * share)}%`;

function diagnosis(group, place) {
  const { name, diagnosis: found } = group.runs[place];
  if (!found) return null;
  if (!found.findings.length) return el("p", {}, "This run loses no points of chrF++.");
  const counts = (words) => words.slice(0, WORDS_SHOWN).map(({ word, count: times }, n) =>
    [n && ", ", el("bdi", {}, word), times > 1 && el("small", {}, `\u00a0×${times}`)]);
  const withCode = (advice) => advice.split("`").map((part, n) => (n % 2 ? el("code", {}, part) : part));
  const finding = ({ code, title, advice, share, points, count: entries, words }) =>
    el("li", { class: "finding" },
      el("span", {}, el("b", {}, percent(share)),
        el("span", { class: "bar" }, el("span", { style: { width: percent(share) } }))),
      el("div", {},
        el("b", {}, title), " ",
        el("small", {}, `${points.toFixed(1)} points, in `,
          toSentences(group, entryCount(entries), { finding: code, in: name })),
        words?.length && el("p", {}, counts(words)),
        hint(withCode(advice))));
  const listed = (label, words) => words?.length && el("p", {}, el("b", {}, label), " ", counts(words));
  return [
    el("p", { class: "rule" }, "Its ", withTerms("chrF++"), ` is ${found.score.toFixed(1)}. Each share is of the `,
      `${(100 - found.score).toFixed(1)} points that it lacks.`),
    el("ol", { id: "findings" }, found.findings.map(finding)),
    grid("Words by frequency", [`Times seen in ${found.counted_in}`, ...found.by_frequency.map(({ seen }) => seen)],
      [["Words right (F-measure)", ...found.by_frequency.map((own) => percent(own.f_measure))]]),
    listed("Most missed:", found.most_missed),
    listed("Most overused:", found.most_overused),
  ];
}
