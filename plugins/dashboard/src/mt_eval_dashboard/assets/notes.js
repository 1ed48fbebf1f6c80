// What a method and its stages noted of an entry.

/** Stages are plugins, so their notes are shown whatever their shape. */
function stageNotes(run, notes) {
  const stages = run.recipe.pipeline.slice(1).map(([name]) => name);
  const fold = (title, value) => el("details", { class: "stage" }, el("summary", {}, title),
    value?.attempts && value.near_forms ? gateNote(value) : tree(value));
  const outcome = (note) => note?.status ?? (note?.before != null && "changed the output");
  const rest = Object.entries(notes).filter(([name]) => !stages.includes(name));
  return [
    rest.length && fold("Method's notes", Object.fromEntries(rest)),
    stages.filter((name) => name in notes)
      .map((name) => fold([name, outcome(notes[name])].filter(Boolean).join(": "), notes[name])),
  ];
}

function gateNote({ attempts, kept, near_forms: near }) {
  const listed = (words, between = ", ") => words.map((word, n) => [n && between, el("bdi", {}, word)]);
  const attempt = ({ text, rejected = [], refused, error }, n) => el("li", {},
    n ? `Retry ${n}` : "First try", n + 1 === kept && " (kept)", ": ", text != null && el("q", {}, el("bdi", {}, text)),
    error && ` It failed: ${error}`,
    rejected.length && [" The analyser rejects ", listed(rejected), "."],
    refused && ` It was not used, since it ${refused}.`);
  const offered = Object.entries(near).filter(([, forms]) => forms.length).map(([word, forms]) =>
    el("li", {}, "For ", el("bdi", {}, word), " the analyser knows ", listed(forms, " or "), "."));
  return el("ul", {}, attempts.map(attempt), offered);
}

function tree(value) {
  const nested = (item) => item !== null && typeof item === "object";
  if (!nested(value)) return el("bdi", {}, String(value ?? "none"));
  if (!Object.keys(value).length) return "none";
  if (!Array.isArray(value)) {
    return el("ul", {}, Object.entries(value).map(([key, item]) =>
      el("li", {}, el("span", { class: "hint" }, `${key}: `), tree(item))));
  }
  return value.some(nested) ? el("ol", {}, value.map((item) => el("li", {}, tree(item))))
    : value.map((item, n) => [n && ", ", tree(item)]);
}
