// What the reader has chosen. It is kept in the address, so it survives a reload and can be bookmarked.

const view = {
  get: (key) => new URLSearchParams(location.hash.slice(1)).get(key),
  all: (key) => new URLSearchParams(location.hash.slice(1)).getAll(key),

  /** The value, if it is among these [value, text] pairs, and otherwise the one at `usual`. */
  among(key, options, usual = 0) {
    return (options.find(([value]) => value === this.get(key)) ?? options[usual] ?? options[0])[0];
  },

  /** The address with these changes. An empty value is left out, and a list is repeated. */
  address(changes) {
    const kept = new URLSearchParams(location.hash.slice(1));
    for (const [key, values] of Object.entries(changes)) {
      kept.delete(key);
      for (const value of [values].flat()) if (value != null && value !== "") kept.append(key, value);
    }
    return `#${kept}`;
  },

  /** Back returns from a change that is a `step`. */
  set(changes, step = false) {
    history[step ? "pushState" : "replaceState"](step ? null : history.state, "", this.address(changes));
    this.drawn = location.hash;
  },
};

/** A labelled select of [value, text] pairs, which holds one key of the view. */
function choice(label, key, options, onchange, usual = 0) {
  const changed = () => {
    view.set({ [key]: select.value }, key === "corpus");
    onchange();
  };
  const select = el("select", { "aria-label": label, onchange: changed },
    options.map(([value, text]) => el("option", { value }, text)));
  select.value = view.among(key, options, usual);
  return el("label", {}, el("span", {}, label), select);
}

const NO_SELECTION = Object.fromEntries(
  ["q", "show", "in", "field", "part", "word", "feature", "finding", "figure", "sort", "page", "hide"].map((key) => [key, null]));

/** A figure that leads to its sentences. No earlier search or filter narrows them. */
function toSentences(group, content, selection, attributes = {}) {
  if (!group.entries) return content;
  const address = () => view.address({ ...NO_SELECTION, ...selection, at: "entries" });
  const onclick = (event) => {
    event.currentTarget.href = address();
    if (location.hash === address()) goTo("entries");
  };
  return el("a", { href: address(), onclick, ...attributes }, content);
}

/** Kept with each step of the history, for Back and Forward. */
function keepPlace() {
  if (view.drawn !== location.hash) return; // a link has been followed, and its view is yet to come
  const open = [...document.querySelectorAll("details")].map((details) => details.open);
  history.replaceState({ top: scrollY, open }, "");
}

/** To where the reader was, or else to what the address names. */
function arrive() {
  const figure = document.getElementById("figure");
  view.drawn = location.hash;
  if (history.state) {
    document.querySelectorAll("details").forEach((details, n) => (details.open = history.state.open[n]));
    scrollTo(0, history.state.top);
  } else if (figure && view.get("at") === "ranking") {
    figure.focus({ preventScroll: true });
    figure.scrollIntoView({ block: "center", inline: "center" });
  } else goTo(view.get("at"));
}

function goTo(id) {
  const heading = document.getElementById(id)?.querySelector("h2");
  heading?.focus({ preventScroll: true });
  heading?.scrollIntoView();
}
