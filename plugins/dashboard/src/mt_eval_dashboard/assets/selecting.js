// Which entries the view asks for, and in what order.

/** Search ignores case and accents, which are hard to type. Other scripts' vowel signs count. */
const folded = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase()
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
  "Runs differ": (entry) => entry.outputs.some(({ text }) => text !== entry.outputs[0].text),
  "Rejected words in a reference": (entry) => entry.referenceWords.flat().some(isRejected),
};
const OF_AN_OUTPUT = {
  "Rejected words": (output) => output.words.some(isRejected),
  "Same as a reference": (output, entry) => entry.references.includes(output.text),
  "Changed by a stage": (output) => Object.values(output.notes).some((note) => note?.before != null),
  "Failed": (output) => output.error,
};

function passes(name, entry, outputs = entry.outputs) {
  return OF_AN_ENTRY[name]?.(entry) ?? outputs.some((output) => OF_AN_OUTPUT[name](output, entry));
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

function matches(entry, terms) {
  entry.haystack ??= folded(
    [entry.id, entry.source, ...entry.references, ...entry.outputs.map((output) => output.text)].join("\n"));
  return terms.every((wanted) => wanted === `#${folded(entry.id)}` || entry.haystack.includes(wanted));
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
function filtered(entries, { filter, within, part, word, feature }) {
  const positions = part && new Set(part);
  return entries.filter((entry) => {
    const outputs = within < 0 ? entry.outputs : [entry.outputs[within]];
    return (!positions || positions.has(entry.position)) && passes(filter, entry, outputs) &&
      (!word || outputs.some(({ words }) => words.some((own) => own[0] === word && isRejected(own)))) &&
      (!feature || outputs.some(({ features }) => features.some(hasFeature(feature))));
  });
}

function sorted(group, entries, { order, a, b, metric }) {
  if (!ORDERS[order]) return entries;
  const sign = group.metrics[metric].higher_is_better ? 1 : -1;
  const key = ({ outputs }) => {
    const value = ORDERS[order](...[a, b].map((n) => sign * (outputs[n].score(metric) ?? NaN)));
    return Number.isNaN(value) ? Number.MAX_VALUE : value;
  };
  return entries.map((entry) => [key(entry), entry]).sort((x, y) => x[0] - y[0]).map(([, entry]) => entry);
}
