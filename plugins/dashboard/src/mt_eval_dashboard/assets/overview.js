// Systems by corpora. `keys` are the corpus menu's, for each group.

function overview(table, keys) {
  const figure = (value) => fixed(value, table.scale === 100 ? 2 : 3);
  const gap = () => el("span", { class: "hint" }, "gap");
  const cell = (system, corpus) => {
    const score = system.scores[corpus];
    const content = score == null ? gap() : figure(score);
    if (!system.leads_to[corpus]) return content;
    const [group, run] = system.leads_to[corpus];
    const address = () => view.address(
      { ...NO_SELECTION, corpus: keys[group], a: run, b: null, words: run, figure: table.metric, at: "ranking" });
    const onclick = (event) => {
      event.currentTarget.href = address();
      if (location.hash === address()) document.getElementById("figure")?.scrollIntoView({ block: "center" });
    };
    return el("a", { href: address(), onclick }, content);
  };
  const row = (system) => [
    [system.name, system.marks.map((mark) => [" ", el("span", { class: "flag" }, mark)])],
    system.mean == null ? "–"
      : [el("b", {}, figure(system.mean)), el("small", {}, system.interval.map(figure).join(" to "))],
    system.rank ? [...new Set(system.rank)].join("–") : "–",
    ...table.corpora.map((corpus) => cell(system, corpus)),
  ];
  return el("div", { class: "card" },
    el("p", { class: "rule" },
      `Each figure is ${table.label}, and ${table.higher_is_better ? "higher" : "lower"} is better. `,
      "The mean gives each corpus the same weight, and has its ", term("range"), " below it. ",
      "A rank such as 1–2 means that luck could explain the difference. ",
      "A system with a gap has no mean. Press a figure to see it among that corpus's runs."),
    grid("Systems by corpora", ["System", "Mean", "Rank", ...table.corpora], table.systems.map(row)),
    table.notes.map((note) => hint(note)));
}
