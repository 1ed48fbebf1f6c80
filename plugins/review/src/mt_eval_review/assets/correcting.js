// The screens of a sheet, on which a text's drafts are approved or corrected.

const screensToShow = () => data.screens;

/** With the sentences themselves, so that the file is all that the organiser needs. */
function asFile() {
  const message = asMessage();
  const sentences = message.answers.map(({ screen }) => data.screens[screen]);
  return { ...message, sheet: data.sheet, sentences };
}

function isAnswered({ number, is_done }) {
  const answer = answerTo(number);
  return is_done || (!answer.skipped && Boolean(answer.approved || (answer.text || "").trim()));
}

const doubts = ({ marks }) => marks.length && el("div", { class: "doubts" },
  el("h2", {}, say("doubts")),
  marks.map(([label, words]) => el("p", {}, `${label}: `, el("b", { translate: "no", dir: "auto" }, words))));

function sentenceScreen(screen) {
  const { number, draft } = screen, before = answerTo(number), wasAnswered = isAnswered(screen);
  const isCorrected = () => Boolean((answerTo(number).text || "").trim());
  const approves = () => Boolean(draft) && !screen.is_done && !isCorrected();
  const main = button("next", () => {
    if (approves()) setAnswer(number, { approved: true });
    else if (isCorrected()) setAnswer(number, {});
    else if (!screen.is_done) setAnswer(number, { skipped: true });
    move(screen, 1);
  }, "primary");
  const label = () => { main.textContent = say(approves() ? "approve" : "next"); };
  function correct(text) {
    setAnswer(number, { text, approved: false });
    label();
  }
  // What she typed stays on the page, but is not learnt.
  const skip = () => (wasAnswered && answerTo(number).at === before.at) || setAnswer(number, { skipped: true });
  label();
  return [
    opening(screen),
    el("section", { class: "card", "aria-labelledby": "draft" },
      el("h2", { id: "draft" }, say("output")),
      draft ? passage(data.target_side, draft) : el("p", { class: "note" }, say("empty")),
      (screen.is_done || (before.approved && !before.skipped)) &&
        el("p", { class: "done" }, say(screen.is_done ? "done" : "approved")),
      doubts(screen),
      screen.sign && el("p", { class: "note" }, say("keep_signs", { example: screen.sign })),
      editor(draft ? "correct" : "write_own", draft ? "correction" : "own", draft, before.text, correct)),
    moves(screen, skip, main),
    fileButton(),
    toChoices(),
  ];
}
