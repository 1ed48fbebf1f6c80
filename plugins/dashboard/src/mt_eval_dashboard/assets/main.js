// Reading the data and filling the sections.

async function readData() {
  const { type, textContent } = document.getElementById("data");
  if (type === "application/json") return JSON.parse(textContent);
  const bytes = Uint8Array.from(atob(textContent), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const section = (id, ...content) => show(document.querySelector(`#${id} > div`), content);

function showGroup(group) {
  const outputs = group.entries && explorer(group);
  section("cost", cost(group));
  section("failures", failures(group, outputs?.search));
  section("entries", outputs?.nodes ?? hint("This page was made without text, so that it can be shared."));
  section("repeat", recipes(group));
}

function watchTheme(button) {
  const set = (dark) => {
    document.documentElement.style.colorScheme = dark ? "dark" : "light";
    button.ariaPressed = dark;
  };
  const system = matchMedia("(prefers-color-scheme: dark)");
  set(system.matches);
  system.addEventListener("change", () => set(system.matches));
  button.addEventListener("click", () => set(button.ariaPressed !== "true"));
}

watchTheme(document.getElementById("theme"));
watchWords(document.getElementById("tip"));
readData().then((data) => {
  section("ranking", rankings(data));
  const names = data.groups.map((group, n) =>
    [n, `${n + 1}. ${group.id} · ${extent(group)} · ${count(group.runs.length, "run")}`]);
  show(document.getElementById("picker"), names.length > 1 &&
    choice("The rest of this page is about", names, (n) => showGroup(data.groups[n])));
  showGroup(data.groups[0]);
});
