// Which entries the view asks for, and in what order.

// Accents are hard to type, and Hebrew, Arabic and Syriac are mostly written without their vowel marks.
const OPTIONAL = /[\u0300-\u036f\u0640]|(?=\p{Mn})[\u0591-\u074a\u08ca-\u08ff]/gu;

/** Search ignores case and those marks. Other scripts' vowel signs count. */
const folded = (text) => text.normalize("NFD").replace(OPTIONAL, "").toLowerCase()
  .replaceAll("ς", "σ").replace(/[’ʼꞌ]/g, "'");

function unpack(group) {
  const words = (places) => places.map((n) => group.words[n]);
  const metrics = Object.keys(group.metrics);
  return group.entries.map(([id, source, references, referenceWords, outputs], position) => ({
    position, id, source, references,
    referenceWords: referenceWords.map(words),
    outputs: outputs.map(([text, scores, error, places, features, notes]) => ({
      text, error, features,
      score: (metric) => scores[metrics.indexOf(metric)],
      words: words(places),
      notes: group.stage_notes[notes],
    })),
  }));
}

const isRejected = ([, verdict]) => verdict === "rejected" || verdict === "relaxed";
const OF_AN_ENTRY = {
  "All entries": () => true,
  "Runs differ": (entry, outputs) => outputs.some(({ text }) => text !== outputs[0].text),
  "Rejected words in a reference": (entry) => entry.referenceWords.flat().some(isRejected),
};
const OF_AN_OUTPUT = {
  "Rejected words": (output) => output.words.some(isRejected),
  "Same as a reference": (output, entry) => entry.references.includes(output.text),
  "Changed by a stage": (output) => Object.values(output.notes).some((note) => note?.before != null),
  "Failed": (output) => output.error,
};

function passes(name, entry, outputs = entry.outputs, shown = outputs) {
  return OF_AN_ENTRY[name]?.(entry, shown) ?? outputs.some((output) => OF_AN_OUTPUT[name](output, entry));
}

/** Each gives the value to sort by, least first. Entries with no score go last. */
const ORDERS = {
  "Corpus order": null,
  "A's worst first": (a) => a,
  "A's best first": (a) => -a,
  "Largest gap between A and B": (a, b) => -Math.abs(a - b),
  "A furthest ahead of B": (a, b) => b - a,
  "B furthest ahead of A": (a, b) => a - b,
};

/** Words in any order and place, "a phrase in quotes", and #85 for the entry with that id. */
function searchTerms(query) {
  return [...query.matchAll(/"([^"]+)"|[^\s"]+/g)].map(([word, phrase]) => folded(phrase ?? word)).filter(Boolean);
}

function matches(entry, { terms, shown }) {
  entry.haystacks ??= [[entry.id, entry.source, ...entry.references].join("\n"), ...entry.outputs.map(({ text }) => text)]
    .map(folded);
  const texts = entry.haystacks.filter((_, n) => !n || shown[n - 1]);
  return terms.every((wanted) => wanted === `#${folded(entry.id)}` || texts.some((text) => text.includes(wanted)));
}


/** [start, end] of each hit in the text as it is written. */
function hits(text, terms) {
  if (!terms.length) return [];
  let plain = "";
  const starts = [];
  for (const { 0: sign, index } of text.matchAll(/[^]/gu)) {
    plain += folded(sign);
    while (starts.length < plain.length) starts.push(index);
  }
  const found = [];
  for (const wanted of terms) {
    for (let at = plain.indexOf(wanted); at >= 0; at = plain.indexOf(wanted, at + wanted.length)) {
      found.push([starts[at], starts[at + wanted.length] ?? text.length]);
    }
  }
  return found;
}

const hasFeature = (wanted) => (feature) => JSON.stringify(feature.slice(0, 2)) === wanted;

/** `within` is a run's place, or -1 for any. `part` has the positions of the entries in a breakdown's row. */
function filtered(entries, { filter, within, part, word, feature, finding, shown }) {
  const positions = (part ?? finding) && new Set(part ?? finding.places);
  return entries.filter((entry) => {
    const visible = entry.outputs.filter((_, n) => shown[n]);
    const outputs = within < 0 ? visible : [entry.outputs[within]];
    return (!positions || positions.has(entry.position)) && passes(filter, entry, outputs, visible) &&
      (!word || outputs.some(({ words }) => words.some((own) => own[0] === word && isRejected(own)))) &&
      (!feature || outputs.some(({ features }) => features.some(hasFeature(feature))));
  });
}

function sorted(group, entries, { order, a, b, metric, finding }) {
  if (!ORDERS[order]) {
    const costliest = new Map(finding?.places.map((position, n) => [position, n]));
    return finding ? entries.toSorted((x, y) => costliest.get(x.position) - costliest.get(y.position)) : entries;
  }
  const sign = group.metrics[metric].higher_is_better ? 1 : -1;
  const key = ({ outputs }) => {
    const value = ORDERS[order](...[a, b].map((n) => sign * (outputs[n].score(metric) ?? NaN)));
    return Number.isNaN(value) ? Number.MAX_VALUE : value;
  };
  return entries.map((entry) => [key(entry), entry]).sort((x, y) => x[0] - y[0]).map(([, entry]) => entry);
}
