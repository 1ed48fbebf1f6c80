// The screens. The address ends in #start, #end or a sentence's number, so reload and Back work.

const total = data.screens.length;
const heading = (text) => el("h1", { tabindex: -1 }, text);
const paragraph = (key, values) => el("p", {}, say(key, values));
const fileButton = (kind = "") => button("save_file", saveFile, `wide if-unsent ${kind}`);
const toChoices = () => button("choices", () => go("start"), "quiet");

function go(place) {
  if (location.hash === `#${place}`) draw();
  else location.hash = place;
}

function whereToResume() {
  const open = data.screens.findIndex((screen) => !isAnswered(screen) && !answerTo(screen.number).skipped);
  return open < 0 ? "end" : open + 1;
}

function firstScreen() {
  const chosen = { ...work.consent };
  const ask = (key) => choice(say(`ask_${key}`), [[true, say("yes")], [false, say("no")]], chosen[key], (value) => {
    chosen[key] = value;
    if (work.consent) setConsent(chosen.training, chosen.credit);
  });
  function start() {
    if (pointsToOpenQuestion()) return;
    if (!work.consent) setConsent(chosen.training, chosen.credit);
    go(whereToResume());
  }
  return [
    heading(say("title")),
    hasWithdrawn() && [el("p", { class: "alert" }, say("withdrawn")),
      el("p", { class: "if-unsent" }, say("withdrawn_file")), fileButton()],
    paragraph("greeting", { name: data.name }),
    ["purpose", "task", "who_sees", "may_stop", "not_consent"].map((key) => paragraph(key, { n: total })),
    el("div", { class: "card" }, ask("training"), ask("credit")),
    button(work.consent ? "resume" : "start", start, "wide primary"),
    !data.is_served && fileLoader(),
    !hasWithdrawn() && withdrawal(),
    el("p", { class: "note" }, say("wording_note")),
  ];
}

function fileLoader() {
  const refusal = el("p", { class: "alert", role: "alert", hidden: true }, say("wrong_file"));
  async function change(event) {
    if (await loadFile(event.target.files[0])) go(whereToResume());
    else refusal.hidden = false;
  }
  return [el("label", { class: "button wide" }, say("load_file"), el("input", { type: "file", change })), refusal];
}

function withdrawal() {
  const question = el("div", { class: "card", tabindex: -1, hidden: true }, paragraph("withdraw_ask"),
    button("withdraw_yes", () => { withdraw(); draw(); }, "wide"), button("no", draw, "wide"));
  return [button("withdraw", () => { question.hidden = false; question.focus(); }, "quiet"), question];
}

function sentenceScreen(place) {
  const screen = data.screens[place - 1], { number } = screen, answer = answerTo(number);
  const text = (side, content) => el("p", { class: "text", ...inLanguage(side, content) }, content);
  const onward = () => go(place < total ? place + 1 : "end");
  function skip() {
    if (!isAnswered(screen)) setAnswer(number, { skipped: true });
    onward();
  }
  function card([code, output], n) {
    const rating = ratingOf(number, code);
    const scale = (question) => choice(say(question),
      data.words[`${question}_anchors`].map((anchor, step) => [step + 1, String(step + 1), anchor]),
      rating[question], (score) => setRating(number, code, { [question]: score }));
    return el("section", { class: "card", "aria-labelledby": code },
      el("h2", { id: code }, say("output", { n: n + 1 })),
      output ? text(data.target_side, output) : el("p", { class: "note" }, say("empty")),
      scale("meaning"), scale("fluency"),
      output && editor("correct", "correction", output, rating.text, (value) => setRating(number, code, { text: value })));
  }
  return [
    heading(say("place", { n: place, total })),
    el("progress", { value: place, max: total, "aria-hidden": "true" }),
    el("section", { class: "source", tabindex: 0, "aria-labelledby": "source" },
      el("h2", { id: "source" }, say("source")), text(data.source_side, screen.source),
      screen.reference && [el("h2", {}, say("reference")), text(data.target_side, screen.reference)]),
    screen.outputs.map(card),
    el("div", { class: "card" },
      editor("write_own", "own", "", answer.text, (value) => setAnswer(number, { text: value })),
      ["not_my_dialect", "private"].map((key) => mark(key, answer[key], (isOn) => setAnswer(number, { [key]: isOn })))),
    el("div", { class: "moves" },
      button("back", () => go(place > 1 ? place - 1 : "start")),
      button("skip", skip),
      button("next", () => (isAnswered(screen) || !pointsToOpenQuestion()) && onward(), "primary")),
    fileButton(),
    button("clear", () => { clearAnswer(number); draw(); }, "quiet"),
    toChoices(),
  ];
}

function lastScreen() {
  const open = data.screens.findIndex((screen) => !isAnswered(screen));
  return [
    heading(say("thanks")),
    paragraph("progress", { n: data.screens.filter(isAnswered).length, total }),
    !data.is_served && paragraph("send_file"),
    fileButton("primary"),
    open >= 0 && button("first_open", () => go(open + 1), "wide"),
    total && button("back", () => go(total), "wide"),
    toChoices(),
  ];
}

function draw() {
  const asked = location.hash.slice(1) || whereToResume();
  const place = Number(asked);
  const content = !work.consent || asked === "start" ? firstScreen()
    : data.screens[place - 1] ? sentenceScreen(place) : lastScreen();
  document.querySelector("main").replaceWith(el("main", {}, content));
  document.querySelector("h1").focus();
  scrollTo(0, 0);
  showStatus();
}

history.scrollRestoration = "manual";
addEventListener("hashchange", draw);
addEventListener("storage", (event) => {
  const before = latest();
  if (event.key === KEY) save();
  if (latest() > before) draw();
});
merge(data.work);
save(0);
// Going by the answers, a reload would leave a screen as soon as its last score was chosen.
if (work.consent && !location.hash) location.replace(`#${whereToResume()}`);
draw();
