// Keeping the answers in the browser, on the server and in a file, and saying truly where they are.

const KEY = `mt-eval-review ${data.work.review} ${data.work.reviewer}`;
const BATCH_LETTERS = 100000, TYPING_MS = 300, RETRY_MS = 3000, PATIENCE_MS = 15000;

// What the organiser is known to have.
const sent = { consent: data.work.consent ? data.work.consent.at : 0, withdrawn: data.work.withdrawn,
  answers: new Map(data.work.answers.map((answer) => [answer.screen, answer.at])) };
let isKept = true, inFileAt = 0, trouble = null, isSending = false, timer = null;

const unsentAnswers = () =>
  [...work.answers.values()].filter((answer) => answer.at > (sent.answers.get(answer.screen) || 0));
const isAllSent = () => !unsentAnswers().length && work.withdrawn <= sent.withdrawn &&
  (!work.consent || work.consent.at <= sent.consent);
const isSafe = () => isAllSent() || isKept || inFileAt >= latest();

/** It reads before it writes, since another tab may have added answers. */
function keep() {
  try {
    const stored = JSON.parse(localStorage.getItem(KEY));
    if (isOwn(stored)) {
      merge(stored);
      inFileAt = Math.max(inFileAt, stored.inFileAt);
    }
    localStorage.setItem(KEY, JSON.stringify({ ...asMessage(), inFileAt }));
    isKept = true;
  } catch (error) {
    isKept = false;
  }
}

function save(wait = TYPING_MS) {
  keep();
  showStatus();
  clearTimeout(timer);
  if (data.is_served && !isAllSent()) timer = setTimeout(send, wait);
}

async function send() {
  if (isSending) return;
  let letters = 0;
  const message = asMessage(unsentAnswers().filter((answer, n) =>
    (letters += JSON.stringify(answer).length) < BATCH_LETTERS || n === 0));
  const deadline = new AbortController();
  const waiting = setTimeout(() => deadline.abort(), PATIENCE_MS);
  const hadConsent = Boolean(work.consent);
  isSending = true;
  try {
    const response = await fetch(location.pathname, { method: "POST", signal: deadline.signal,
      headers: { "Content-Type": "application/json" }, body: JSON.stringify(message) });
    if ([400, 404, 413].includes(response.status)) trouble = "refused";
    else confirmSent(message, await response.json());
  } catch (error) {
    trouble = "unsent";
  }
  clearTimeout(waiting);
  isSending = false;
  save(trouble ? RETRY_MS : 0);
  if (hadConsent && !work.consent) draw();
}

/** A hotspot's login page also answers, so only our own server's receipt counts. */
function confirmSent(message, receipt) {
  if (receipt.saved !== data.work.reviewer) throw new Error("no receipt");
  trouble = null;
  for (const answer of message.answers) sent.answers.set(answer.screen, answer.at);
  if (message.consent) sent.consent = message.consent.at;
  sent.withdrawn = receipt.withdrawn;
  merge({ withdrawn: receipt.withdrawn, answers: [] });
}

function statusKey() {
  if (isAllSent()) return latest() ? "saved" : null;
  if (data.is_served && !trouble) return "saving";
  if (!isSafe()) return "not_kept";
  if (data.is_served && isKept) return trouble;
  return inFileAt >= latest() ? "in_file" : "kept";
}

function showStatus() {
  const status = document.getElementById("status"), key = statusKey();
  const text = key ? say(key) : "";
  if (status.textContent !== text) status.textContent = text;
  status.className = ["unsent", "refused", "not_kept"].includes(key) ? "alert" : "";
  status.parentNode.hidden = !key;
  for (const node of document.querySelectorAll(".if-unsent")) node.hidden = data.is_served && !trouble;
}

function saveFile() {
  keep();
  const file = new Blob([JSON.stringify(asFile())], { type: "application/json" });
  const time = new Date().toISOString().slice(0, 16).replace(/[T:]/g, "-");
  const link = el("a", { href: URL.createObjectURL(file), download: `answers-${work.name}-${time}.json` });
  document.body.append(link);
  link.click();
  link.remove();
  inFileAt = latest();
  save();
}

/** Whether the file held this reviewer's answers. */
async function loadFile(file) {
  try {
    const message = await new Response(file).json();
    if (!isOwn(message)) return false;
    merge(message);
  } catch (error) {
    return false;
  }
  save();
  return true;
}

addEventListener("online", () => save(0));
addEventListener("beforeunload", (event) => {
  if (!isSafe()) event.returnValue = say("not_kept");
});
