// Saving entries as a table.

/** Each shown output comes with its score on every metric, `first` before the others. */
function csv(group, entries, { metric: first, shown }) {
  const visible = (items) => items.filter((_, n) => shown[n]);
  const metrics = Object.keys(group.metrics).sort((a, b) => (b === first) - (a === first));
  const most = entries.reduce((n, entry) => Math.max(n, entry.references.length), 1);
  const places = Array.from({ length: most }, (_, n) => n);
  const head = ["id", "source", ...places.map((n) => (n ? `reference ${n + 1}` : "reference")),
    ...visible(group.runs).flatMap(({ name }) => [name, ...metrics.map((key) => `${name} ${key}`), `${name} error`])];
  const rows = entries.map((entry) => [entry.id, entry.source, ...places.map((n) => entry.references[n]),
    ...visible(entry.outputs).flatMap((output) => [output.text, ...metrics.map(output.score), output.error])]);
  // The apostrophe stops a spreadsheet from running text as a formula.
  const cell = (value) => typeof value !== "string" ? value ?? ""
    : `"${value.replace(/^(?=\s*[=+\-@＝＋－＠]|[\t\r])/, "'").replaceAll('"', '""')}"`;
  return [head, ...rows].map((row) => `${row.map(cell).join(",")}\r\n`).join("");
}

function download(text) {
  // Excel reads a file as UTF-8 only if it starts with this mark.
  const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  el("a", { href, download: "outputs.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
