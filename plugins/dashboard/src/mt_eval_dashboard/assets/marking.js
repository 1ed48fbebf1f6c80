// Marking an output: where it differs from the reference, what was sought, and what the analyser made of it.

const SEGMENTER = new Intl.Segmenter(undefined, { granularity: "word" });
const MOST_ALIGNED = 1e6;
const VERDICTS = {
  accepted: "Accepted by the analyser",
  relaxed: "Rejected: known only as an error or a guess",
  rejected: "Rejected: the analyser has no analysis",
};

const tokens = (text) => [...SEGMENTER.segment(text)].filter((token) => token.segment.trim());
const stretch = ({ index, segment }) => [index, index + segment.length];

/** The tokens of `own` outside its longest common subsequence with `other`. */
function unmatched(own, other) {
  if (own.length * other.length > MOST_ALIGNED) {
    const present = new Set(other.map((token) => token.segment));
    return own.filter((token) => !present.has(token.segment));
  }
  const same = (i, j) => own[i].segment === other[j]?.segment;
  const common = Array.from({ length: own.length + 1 }, () => new Uint16Array(other.length + 1));
  for (let i = own.length - 1; i >= 0; i--) {
    for (let j = other.length - 1; j >= 0; j--) {
      common[i][j] = same(i, j) ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  const left = [];
  for (let i = 0, j = 0; i < own.length;) {
    if (same(i, j)) [i, j] = [i + 1, j + 1];
    else if (j < other.length && common[i][j + 1] > common[i + 1][j]) j++;
    else left.push(own[i++]);
  }
  return left;
}

/** [start, end] of each stretch that differs from the closest reference. */
function differences(text, references) {
  const own = tokens(text);
  const [fewest = []] = references.map((reference) => unmatched(own, tokens(reference)))
    .sort((a, b) => a.length - b.length);
  return fewest.map(stretch);
}

/** The stretches of a reference that every output lacks. */
function missed(reference, outputs) {
  const own = tokens(reference);
  const lacking = outputs.map(({ text }) => new Set(unmatched(own, tokens(text))));
  return own.filter((token) => lacking.every((set) => set.has(token))).map(stretch);
}

/**
 * `layers` are the [start, end] stretches of each class of mark. `words` are [word, verdict, analyses],
 * in the order of the text, and `isSought` says which of them a figure led here for.
 */
function marked(text, layers, words = [], isSought = () => false) {
  const slice = (from, to) => {
    const edges = Object.values(layers).flat(2).filter((edge) => from < edge && edge < to);
    const cuts = [...new Set([from, ...edges, to])].sort((a, b) => a - b);
    return cuts.slice(1).map((end, n) => {
      const kinds = Object.keys(layers).filter((kind) => layers[kind].some(([a, b]) => a < end && end <= b));
      const piece = text.slice(cuts[n], end);
      return kinds.length ? el("mark", { class: kinds.join(" ") }, piece) : piece;
    });
  };
  const nodes = [];
  let done = 0;
  for (const [word, verdict, analyses] of words) {
    const start = text.indexOf(word, done);
    if (start < 0 || !VERDICTS[verdict]) continue;
    const tip = [VERDICTS[verdict], ...analyses].join("\n");
    // Up and down lead to a text's first word and its rejected ones. Left and right reach the rest.
    const isStop = !nodes.length || verdict !== "accepted";
    const kind = `word ${verdict}${isSought(word) ? " sought" : ""}${isStop ? " stop" : ""}`;
    nodes.push(slice(done, start),
      el("span", { class: kind, tabindex: -1, "data-tip": tip }, slice(start, start + word.length)));
    done = start + word.length;
  }
  return [nodes, slice(done, text.length)];
}

const STOPS = ".stop, summary";

/** Tab enters a list once and then leaves it, however long it is. */
function oneTabStop(list, current = list.querySelector(STOPS)) {
  for (const stop of list.querySelectorAll('summary, [tabindex="0"]')) stop.tabIndex = -1;
  if (current) current.tabIndex = 0;
}

function watchStops(list) {
  list.addEventListener("focusin", ({ target }) => oneTabStop(list, target));
  list.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    const stops = [...list.querySelectorAll(`${STOPS}, :focus`)];
    stops[stops.indexOf(event.target) + step]?.focus();
    event.preventDefault();
  });
}

function stepToWord(event) {
  const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
  const text = event.target.closest?.(".text");
  if (!step || !text || event.altKey) return;
  const words = [...text.querySelectorAll(".word")];
  words[words.indexOf(event.target) + (text.dir === "rtl" ? -step : step)]?.focus();
  event.preventDefault();
}

function watchWords(tip) {
  let described;
  const update = (word) => {
    described?.removeAttribute("aria-describedby");
    described = word;
    tip.hidden = !word;
    if (!word) return;
    word.setAttribute("aria-describedby", tip.id);
    tip.textContent = word.dataset.tip;
    tip.style.left = "0";
    const { left, bottom } = word.getBoundingClientRect();
    const room = document.documentElement.clientWidth - tip.offsetWidth - 8;
    tip.style.left = `${scrollX + Math.max(8, Math.min(left, room))}px`;
    tip.style.top = `${scrollY + bottom + 6}px`;
  };
  for (const type of ["mouseover", "focusin"]) {
    addEventListener(type, ({ target }) =>
      update(target.closest?.(".word") ?? document.activeElement.closest(".word")));
  }
  addEventListener("focusout", () => update(null));
  addEventListener("keydown", stepToWord);
  addEventListener("keydown", (event) => event.key === "Escape" && update(null));
}
