// Search, sorting and export. The page is complete without them.
"use strict";

const byId = (id) => document.getElementById(id);
const headings = [...document.querySelectorAll("thead th")];
const runs = () => [...document.querySelectorAll("tr.run")];
const textOf = (node) => node?.textContent.trim().replace(/\s+/g, " ") ?? "";
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const isNumeric = (cell) => cell.matches(".rank, .composite, .number");

function filter() {
  const words = folded(byId("search").value).split(/\s+/);
  const submitter = byId("submitter").value;
  for (const row of runs()) {
    const text = folded(`${textOf(row)} ${row.querySelector(".print").dataset.value}`);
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
}

// A leading apostrophe keeps a spreadsheet from running the cell as a formula.
const csvCell = (text) => `"${text.replace(/^(?=\s*[=+\-@])/, "'").replaceAll('"', '""')}"`;

function exportCsv() {
  const extra = ["Rank range", "Model", "Tier", "Notes"];
  const lines = [["Rank", "Condition", ...headings.slice(2).map(textOf), ...extra]];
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

headings.forEach((heading, column) => {
  byId("sort").add(new Option(textOf(heading), column));
  heading.querySelector("button").addEventListener("click", () => {
    const reversed = { ascending: "descending", descending: "ascending" };
    sort(column, reversed[heading.getAttribute("aria-sort")] ?? heading.dataset.first);
  });
});
byId("sort").addEventListener("change", ({ target }) =>
  sort(Number(target.value), headings[target.value].dataset.first),
);
byId("search").addEventListener("input", filter);
byId("submitter").addEventListener("change", filter);
byId("export").addEventListener("click", exportCsv);
byId("controls").hidden = false;
