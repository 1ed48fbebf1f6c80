// The reviewer's answers. Each screen's have a time, and where two copies differ the later one holds.

const data = JSON.parse(document.getElementById("data").textContent);
const work = { name: data.name, consent: null, withdrawn: 0, answers: new Map() };

// A served page goes by the server's clock, since a phone's may be far off.
const clockError = data.is_served ? data.made - Date.now() : 0;
const latest = () =>
  [...work.answers.values()].reduce((most, answer) => Math.max(most, answer.at),
    Math.max(work.withdrawn, work.consent ? work.consent.at : 0));
const now = () => Math.max(Date.now() + clockError, latest() + 1, data.made + 1);

const asMessage = (answers = [...work.answers.values()]) => ({
  format: data.work.format, review: data.work.review, reviewer: data.work.reviewer, name: work.name,
  consent: work.consent, withdrawn: work.withdrawn, answers,
});

const isOwn = (message) =>
  ["format", "review", "reviewer"].every((key) => message && message[key] === data.work[key]);

/** Work outlives a withdrawal only if it was done in the knowledge of it. */
function merge({ name, consent, withdrawn, answers }) {
  work.name = work.name || name || "";
  if (withdrawn < work.withdrawn) return;
  if (withdrawn > work.withdrawn) Object.assign(work, { withdrawn, consent: null, answers: new Map() });
  if (consent && (!work.consent || consent.at > work.consent.at)) work.consent = consent;
  for (const answer of answers) {
    const own = answerTo(answer.screen);
    work.answers.set(answer.screen, answer.at > own.at ? combined(own, answer) : combined(answer, own));
  }
}

/** What only the earlier one has is kept, and makes the whole an answer that is yet to be sent. */
function combined(earlier, later) {
  const ratings = { ...earlier.ratings };
  for (const [code, rating] of Object.entries(later.ratings)) ratings[code] = { ...ratings[code], ...rating };
  const both = { ...earlier, ...later, ratings };
  const size = (answer) => [answer, ...Object.values(answer.ratings)].flatMap(Object.keys).length;
  return earlier.at < later.at && size(both) > size(later) ? { ...both, at: later.at + 1 } : both;
}

const hasWithdrawn = () => work.withdrawn > 0 && !work.consent;
const answerTo = (screen) => work.answers.get(screen) || { screen, at: 0, ratings: {} };

function setAnswer(screen, changes) {
  work.answers.set(screen, { ...answerTo(screen), skipped: false, ...changes, at: now() });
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
