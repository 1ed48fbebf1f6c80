// The screens that every task has. The address ends in #start, #end or a screen's own number, so
// reload and Back work even after another screen was withheld.

const DOUBLE_TAP_MS = 500;
const placeOf = (screen) => screen.number + 1;
const heading = (text) => el("h1", { tabindex: -1 }, text);
const paragraph = (key, values) => el("p", {}, say(key, values));
const fileButton = (kind = "") => button("save_file", saveFile, `wide if-unsent ${kind}`);
const toChoices = () => button("choices", () => go("start"), "quiet");

function go(place) {
  if (location.hash === `#${place}`) draw();
  else location.hash = place;
}

function move(screen, step) {
  const shown = screensToShow(), next = shown[shown.indexOf(screen) + step];
  go(next ? placeOf(next) : step > 0 ? "end" : "start");
}

function whereToResume() {
  const open = screensToShow().find((screen) => !isAnswered(screen) && !answerTo(screen.number).skipped);
  return open ? placeOf(open) : "end";
}

/** A sheet is for whoever gets it. */
function nameField() {
  function input(event) {
    work.name = event.target.value.trim();
    if (work.consent) setConsent(work.consent.training, work.consent.credit);
  }
  return el("label", {}, say("ask_name"),
    el("input", { type: "text", value: work.name, maxlength: 100, required: true, pattern: ".*\\S.*", input }));
}

function firstScreen() {
  const chosen = { ...work.consent };
  const ask = (key) => choice(say(`ask_${key}`), [[true, say("yes")], [false, say("no")]], chosen[key], (value) => {
    chosen[key] = value;
    if (work.consent) setConsent(chosen.training, chosen.credit);
  });
  function start() {
    const name = document.querySelector("[required]");
    if ((name && !name.reportValidity()) || pointsToOpenQuestion()) return;
    if (!work.consent) setConsent(chosen.training, chosen.credit);
    go(whereToResume());
  }
  return [
    heading(say("title")),
    hasWithdrawn() && [el("p", { class: "alert" }, say("withdrawn")),
      el("p", { class: "if-unsent" }, say("withdrawn_file")), fileButton()],
    data.name ? paragraph("greeting", { name: data.name }) : data.sheet.name && el("p", { class: "note" }, data.sheet.name),
    ["purpose", "task", "into", "who_sees", "may_stop", "not_consent"]
      .map((key) => paragraph(key, { n: screensToShow().length })),
    el("div", { class: "card" }, !data.name && nameField(), ask("training"), ask("credit")),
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

function opening(screen) {
  const shown = screensToShow(), n = shown.indexOf(screen) + 1;
  return [
    heading(say("place", { n, total: shown.length })),
    el("progress", { value: n, max: shown.length, "aria-hidden": "true" }),
    el("section", { class: "source", "aria-labelledby": "source" },
      el("h2", { id: "source" }, say("source")), passage(data.source_side, screen.source),
      screen.reference && [el("h2", {}, say("reference")), passage(data.target_side, screen.reference)]),
    el("p", { class: "note" }, say("into")),
  ];
}

const moves = (screen, skip, main) => el("div", { class: "moves" },
  button("back", () => move(screen, -1)), button("skip", () => { skip(); move(screen, 1); }), main);

function lastScreen() {
  const shown = screensToShow(), open = shown.find((screen) => !isAnswered(screen));
  return [
    heading(say("thanks")),
    paragraph("progress", { n: shown.filter(isAnswered).length, total: shown.length }),
    !data.is_served && paragraph("send_file"),
    fileButton("primary"),
    open && button("first_open", () => go(placeOf(open)), "wide"),
    shown.length && button("back", () => go(placeOf(shown[shown.length - 1])), "wide"),
    toChoices(),
  ];
}

/** A source stays in view only if all of it can. Choices go below each other if a word does not fit. */
function fit() {
  const source = document.querySelector(".source"), main = document.querySelector("main");
  if (source) source.classList.toggle("pinned", source.offsetHeight < 0.35 * innerHeight);
  main.classList.remove("narrow");
  const labels = [...main.querySelectorAll(".options small")];
  main.classList.toggle("narrow", labels.some((label) => label.scrollWidth > label.clientWidth));
}

function draw() {
  const asked = location.hash.slice(1);
  const find = (place) => screensToShow().find((screen) => placeOf(screen) === Number(place));
  const screen = asked !== "end" && (find(asked) || find(whereToResume()));
  const content = !work.consent || asked === "start" ? firstScreen()
    : screen ? sentenceScreen(screen) : lastScreen();
  // The second tap of two would land on whatever is now under the finger.
  const main = el("main", { class: "new" }, content);
  setTimeout(() => main.classList.remove("new"), DOUBLE_TAP_MS);
  document.querySelector("main").replaceWith(main);
  fit();
  document.querySelector("h1").focus();
  scrollTo(0, 0);
  showStatus();
}

history.scrollRestoration = "manual";
addEventListener("hashchange", draw);
addEventListener("resize", fit);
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
