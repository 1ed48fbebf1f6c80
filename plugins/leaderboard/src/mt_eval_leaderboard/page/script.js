// Search, sorting, export and comparing two runs. The page is complete without them.
"use strict";

const byId = (id) => document.getElementById(id);
const headings = [...document.querySelectorAll("thead th")];
const runs = () => [...document.querySelectorAll("tr.run")];
const textOf = (node) => node?.textContent.trim().replace(/\s+/g, " ") ?? "";
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const nameOf = (heading) => textOf(heading.querySelector(".sorter"));
const isNumeric = (cell) => cell.matches(".rank, .score, .number");

function filter() {
  const words = folded(byId("search").value).split(/\s+/);
  const submitter = byId("submitter").value;
  for (const row of runs()) {
    const cells = [...row.querySelectorAll(".method, .tier, .who")].map(textOf);
    const text = folded([...cells, row.dataset.condition, row.querySelector(".print").dataset.value].join(" "));
    const matches = words.every((word) => text.includes(word));
    row.hidden = !matches || (submitter !== "" && row.dataset.submitter !== submitter);
  }
  const shown = runs().filter((row) => !row.hidden).length;
  byId("count").textContent = shown < runs().length ? `${shown} of ${runs().length} shown` : "";
}

// Unranked runs stay below the ranked ones, and unknown values below the known.
function sort(column, direction) {
  const sign = direction === "ascending" ? 1 : -1;
  const compare = (one, other) => {
    const [a, b] = [one, other].map((row) => row.cells[column].dataset.value);
    if (a === "" || b === "") return (a === "") - (b === "");
    return sign * (isNumeric(one.cells[column]) ? a - b : a.localeCompare(b));
  };
  for (const body of document.querySelectorAll("tbody")) body.append(...[...body.rows].sort(compare));
  for (const heading of headings) heading.removeAttribute("aria-sort");
  headings[column].setAttribute("aria-sort", direction);
  byId("sort").value = column;
  remember({ sort: column, direction });
}

// A leading apostrophe keeps a spreadsheet from running the cell as a formula.
const csvCell = (text) => /^-\d+(\.\d+)?(e-\d+)?$/.test(text) ? text
  : `"${text.replace(/^(?=\s*[=+\-@])/, "'").replaceAll('"', '""')}"`;

function exportCsv() {
  const extra = ["Rank range", "Model", "Tier", "Notes"];
  const lines = [["Rank", "Condition", ...headings.slice(2).map(nameOf), ...extra]];
  for (const row of runs().filter((row) => !row.hidden)) {
    lines.push([
      ...[...row.cells].map((cell) => cell.dataset.value),
      ...[".rank", ".model", ".tier"].map((part) => textOf(row.querySelector(part))),
      [...row.querySelectorAll(".note")].map(textOf).join(" "),
    ]);
  }
  const text = lines.map((line) => line.map(csvCell).join(",") + "\r\n").join("");
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  link.download = "leaderboard.csv";
  link.click();
}

const tests = JSON.parse(byId("tests").textContent);

function showDifference() {
  const [a, b, on] = ["a", "b", "on"].map((id) => byId(id).selectedOptions[0]);
  const test = (one, other) => tests[`${one.dataset.place} ${other.dataset.place} ${on.value}`];
  if (a === b) return (byId("difference").textContent = "Choose two different runs.");
  const [first, second] = test(a, b) ? [a, b] : [b, a];
  const [delta, low, high, p, isClear, needed] = test(first, second);
  const [ahead, behind] = delta * on.dataset.better > 0 ? [first, second] : [second, first];
  const [gap, ...range] = [delta, low, high].map((value) => value * Math.sign(delta));
  const shown = (value) => value.toFixed(on.dataset.digits).replace(/^-(?=[0.]+$)/, "").replace("-", "−");
  const odds = p < 0.001 ? "p < 0.001" : `p = ${p.toFixed(3)}`;
  byId("difference").textContent = [
    !delta ? `${a.text} and ${b.text} score the same on ${on.text}.`
      : `On ${on.text}, ${ahead.text} scored better than ${behind.text} by ${shown(gap)}, ` +
        `probably between ${range.sort((x, y) => x - y).map(shown).join(" and ")}.`,
    delta && (isClear ? `That is more than luck would explain (${odds}).` : `Luck could explain that (${odds}).`),
    delta && needed && `If it is real, about ${needed.toLocaleString("en")} entries would show it.`,
  ].filter(Boolean).join(" ");
  byId("meaning").textContent = `${on.text}: ${textOf(byId(`about-${on.value}`))}`;
}

// The view is kept in the address, so that it survives a reload and can be bookmarked.
const CHOICES = ["search", "submitter", ...(byId("pair") ? ["a", "b", "on"] : [])];
const view = () => new URLSearchParams(location.hash.slice(1));

function remember(changes) {
  const kept = view();
  for (const [key, value] of Object.entries(changes)) kept.set(key, value);
  history.replaceState(null, "", `#${kept}`);
}

function refresh() {
  filter();
  if (byId("pair")) showDifference();
}

function restore() {
  const kept = view();
  for (const id of CHOICES.filter((id) => kept.has(id))) {
    const { options } = byId(id);
    if (!options || [...options].some(({ value }) => value === kept.get(id))) byId(id).value = kept.get(id);
  }
  const column = Number(kept.get("sort") ?? NaN);
  if (headings[column]) sort(column, kept.get("direction") === "ascending" ? "ascending" : "descending");
  refresh();
}

headings.forEach((heading, column) => {
  byId("sort").add(new Option(nameOf(heading), column));
  heading.querySelector(".sorter").addEventListener("click", () => {
    const reversed = { ascending: "descending", descending: "ascending" };
    sort(column, reversed[heading.getAttribute("aria-sort")] ?? heading.dataset.first);
  });
});
byId("sort").addEventListener("change", ({ target }) =>
  sort(Number(target.value), headings[target.value].dataset.first),
);
for (const id of CHOICES) {
  byId(id).addEventListener("input", () => {
    remember({ [id]: byId(id).value });
    refresh();
  });
}
byId("export").addEventListener("click", exportCsv);
byId("controls").hidden = false;
if (byId("pair")) {
  byId("pair").hidden = false;
  byId("b").selectedIndex = 1;
}
addEventListener("hashchange", restore);
restore();
