// The reviewer's answers. Each part has a time, and of two copies of a part the later one holds.

const data = JSON.parse(document.getElementById("data").textContent);
const work = { consent: null, withdrawn: 0, answers: new Map() };

// A served page goes by the server's clock, since a phone's may be far off.
const clockError = data.is_served ? data.made - Date.now() : 0;
const latest = () =>
  [...work.answers.values()].reduce((most, answer) => Math.max(most, answer.at),
    Math.max(work.withdrawn, work.consent ? work.consent.at : 0));
const now = () => Math.max(Date.now() + clockError, latest() + 1, data.made + 1);

const asMessage = (answers = [...work.answers.values()]) => ({
  format: data.work.format, review: data.work.review, reviewer: data.work.reviewer, name: data.name,
  consent: work.consent, withdrawn: work.withdrawn, answers,
});

const isOwn = (message) =>
  ["format", "review", "reviewer"].every((key) => message && message[key] === data.work[key]);

function merge({ consent, withdrawn, answers }) {
  work.withdrawn = Math.max(work.withdrawn, withdrawn);
  if (consent && (!work.consent || consent.at > work.consent.at)) work.consent = consent;
  if (work.consent && work.consent.at <= work.withdrawn) work.consent = null;
  for (const answer of answers) {
    if (answer.at > answerTo(answer.screen).at) work.answers.set(answer.screen, answer);
  }
  for (const [screen, answer] of work.answers) {
    if (answer.at <= work.withdrawn || hasWithdrawn()) work.answers.delete(screen);
  }
}

const hasWithdrawn = () => work.withdrawn > 0 && !work.consent;
const answerTo = (screen) => work.answers.get(screen) || { screen, at: 0, ratings: {} };
const ratingOf = (screen, code) => answerTo(screen).ratings[code] || {};

function isAnswered({ number, outputs }) {
  const answer = answerTo(number);
  return Boolean(answer.not_my_dialect || answer.private) ||
    outputs.every(([code]) => ratingOf(number, code).meaning && ratingOf(number, code).fluency);
}

function setAnswer(screen, changes) {
  work.answers.set(screen, { ...answerTo(screen), skipped: false, ...changes, at: now() });
  save();
}

const setRating = (screen, code, changes) => setAnswer(screen, {
  ratings: { ...answerTo(screen).ratings, [code]: { ...ratingOf(screen, code), ...changes } },
});

function clearAnswer(screen) {
  work.answers.set(screen, { screen, at: now(), ratings: {} });
  save();
}

function setConsent(training, credit) {
  work.consent = { training, credit, at: now() };
  save();
}

function withdraw() {
  merge({ withdrawn: now(), answers: [] });
  save();
}
