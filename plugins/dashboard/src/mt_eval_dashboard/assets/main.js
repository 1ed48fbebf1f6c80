// Reading the data and filling the sections.

async function readData() {
  const { type, textContent } = document.getElementById("data");
  if (type === "application/json") return JSON.parse(textContent);
  const bytes = Uint8Array.from(atob(textContent), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const section = (id, ...content) => show(document.querySelector(`#${id} > div`), content);

function title(group) {
  const { source, target } = group;
  return [group.id, extent(group), target.name && `${source.name ?? "Unnamed language"} to ${target.name}`]
    .filter(Boolean).join(" · ");
}

function explanations(group, terms) {
  const ofMetrics = Object.entries(group.metrics).map(([key, { explanation }]) => [key, explanation]);
  return Object.entries({ ...terms, ...Object.fromEntries(ofMetrics) }).map(([key, text]) =>
    el("p", { id: `about-${key}`, class: "about", popover: "" }, text || "Its plugin does not describe it."));
}

function draw({ groups, terms, table }) {
  const options = groups.map((group, n) => [
    groups.findIndex(({ id }) => id === group.id) === n ? group.id : `${group.id}~${n + 1}`,
    `${title(group)} · ${count(group.runs.length, "run")}`,
  ]);
  const place = options.findIndex(([key]) => key === view.among("corpus", options));
  const group = groups[place];
  const switched = () => {
    view.set({ ...NO_SELECTION, at: null });
    draw({ groups, terms, table });
    document.querySelector("#corpus select").focus();
  };
  document.title = `${group.id} · MT Eval Arena`;
  show(document.getElementById("corpus"),
    groups.length > 1 ? choice("Corpus", "corpus", options, switched) : el("p", {}, title(group)));
  show(document.getElementById("terms"), explanations(group, terms));
  for (const part of document.querySelectorAll('#overview, nav a[href="#overview"]')) if (!table) part.remove();
  if (table) section("overview", overview(table, options.map(([key]) => key)));
  section("ranking", ranking(group, groups.length - 1));
  section("pair", pair(group));
  section("cost", cost(group));
  section("failures", failures(group));
  section("entries", group.entries ? explorer(group) : hint("This page was made without text, so that it can be shared."));
  section("repeat", recipes(group));
}

function watchTheme(button) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => {
    const dark = view.get("theme") ? view.get("theme") === "dark" : system.matches;
    document.documentElement.style.colorScheme = dark ? "dark" : "light";
    button.ariaPressed = dark;
  };
  system.addEventListener("change", apply);
  addEventListener("hashchange", apply);
  button.addEventListener("click", () => {
    view.set({ theme: button.ariaPressed === "true" ? "light" : "dark" });
    apply();
  });
  apply();
}

watchTheme(document.getElementById("theme"));
watchWords(document.getElementById("tip"));
for (const link of document.querySelectorAll("nav a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault(); // a bare #section would replace the view
    view.set({ at: link.hash.slice(1) }, true);
    goTo(view.get("at"));
  });
}
readData().then((data) => {
  for (const group of data.groups) group.entries &&= unpack(group);
  const open = () => {
    draw(data);
    arrive();
  };
  history.scrollRestoration = "manual";
  for (const type of ["click", "change", "scrollend"]) addEventListener(type, keepPlace, true);
  addEventListener("hashchange", open);
  open();
});
