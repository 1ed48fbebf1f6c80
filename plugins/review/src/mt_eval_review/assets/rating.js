// The screens of a review, on which translations are rated.

const ratingOf = (screen, code) => answerTo(screen).ratings[code] || {};
const setRating = (screen, code, changes) => setAnswer(screen, {
  ratings: { ...answerTo(screen).ratings, [code]: { ...ratingOf(screen, code), ...changes } },
});
const asFile = asMessage;

/** A sentence that she marked as not to be shared does not come again. */
function screensToShow() {
  const marked = data.screens.filter((screen) => answerTo(screen.number).private);
  return data.screens.filter((screen) => marked.includes(screen) || !marked.some((own) => own.source === screen.source));
}

function isAnswered({ number, outputs }) {
  const answer = answerTo(number);
  return Boolean(answer.not_my_dialect || answer.private) ||
    outputs.every(([code]) => ratingOf(number, code).meaning && ratingOf(number, code).fluency);
}

const eachOf = (parts, change) =>
  Object.fromEntries(Object.entries(parts).map(([key, value]) => [key, change(value, key)]));
const emptied = (value) => (typeof value === "string" ? "" : typeof value === "boolean" ? false : null);

/** Half a rating would count for one translation and not for its rival. What she typed stays. */
function skip(screen) {
  if (isAnswered(screen)) return;
  const unscored = (rating) => eachOf(rating, (value, key) => (key === "text" ? value : null));
  setAnswer(screen.number, { skipped: true, ratings: eachOf(answerTo(screen.number).ratings, unscored) });
}

let cleared = null;

function clearOrUndo(number) {
  const answer = answerTo(number);
  if (cleared && cleared.screen === number && cleared.at === answer.at) {
    return button("undo", () => { setAnswer(number, cleared.answer); draw(); }, "quiet");
  }
  return button("clear", () => {
    const before = answerTo(number);
    const ratings = eachOf(before.ratings, (rating) => eachOf(rating, emptied));
    setAnswer(number, { ...eachOf(before, emptied), screen: number, ratings });
    cleared = { screen: number, at: answerTo(number).at, answer: before };
    draw();
  }, "quiet");
}

function sentenceScreen(screen) {
  const { number } = screen, answer = answerTo(number);
  function card([code, output], n) {
    const rating = ratingOf(number, code);
    const scale = (question) => choice(say(question),
      data.words[`${question}_anchors`].map((anchor, step) => [step + 1, String(step + 1), anchor]),
      rating[question], (score) => setRating(number, code, { [question]: score }));
    return el("section", { class: "card", "aria-labelledby": code },
      el("h2", { id: code }, say("output", { n: n + 1 })),
      output ? passage(data.target_side, output) : el("p", { class: "note" }, say("empty")),
      scale("meaning"), scale("fluency"),
      output && editor("correct", "correction", output, rating.text, (value) => setRating(number, code, { text: value })));
  }
  return [
    opening(screen),
    screen.outputs.map(card),
    el("div", { class: "card" },
      editor("write_own", "own", "", answer.text, (value) => setAnswer(number, { text: value })),
      ["not_my_dialect", "private"].map((key) => mark(key, answer[key], (isOn) => setAnswer(number, { [key]: isOn })))),
    moves(screen, () => skip(screen),
      button("next", () => (isAnswered(screen) || !pointsToOpenQuestion()) && move(screen, 1), "primary")),
    fileButton(),
    clearOrUndo(number),
    toChoices(),
  ];
}
