// The parts of a screen. Strings only ever become text nodes or attribute values, never markup.

function el(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat(3).filter(Boolean));
  return node;
}

const say = (key, values = {}) => data.words[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
const button = (key, click, kind = "", more = {}) =>
  el("button", { type: "button", class: kind, click, ...more }, say(key));

/** The direction is the language's, unless an output was left in a script that runs the other way. */
function inLanguage(side, text) {
  const direction = side.dir === "rtl" && !/^[\0-\u058f]+$/.test(text) ? "rtl" : "ltr";
  return { lang: side.lang, dir: direction, translate: "no" };
}

let groups = 0;

/** Large radio buttons. Each option is a value, its label and perhaps a few words below that. */
function choice(question, options, chosen, choose) {
  const name = `choice-${groups++}`;
  const reminder = el("p", { class: "alert", id: name, hidden: true }, say("missing"));
  const inputs = options.map(([value]) => el("input", { type: "radio", name, value: String(value),
    checked: value === chosen, change() { reminder.hidden = true; choose(value); } }));
  function keydown(event) {
    const input = inputs.find((one) => one.value === event.key);
    if (!input || event.ctrlKey || event.altKey || event.metaKey) return;
    input.focus();
    input.click();
  }
  return el("fieldset", { keydown },
    el("legend", {}, question),
    el("div", { class: "options" }, options.map(([, label, anchor], n) => el("label", {},
      inputs[n], el("span", {}, el("b", {}, label), anchor && [" ", el("small", {}, anchor)])))),
    reminder);
}

/** Whether there was an open question, to which the reviewer is then taken. */
function pointsToOpenQuestion() {
  const open = [...document.querySelectorAll("fieldset")].find((set) => !set.querySelector(":checked"));
  if (!open) return false;
  const reminder = open.querySelector(".alert"), input = open.querySelector("input");
  reminder.hidden = false;
  input.setAttribute("aria-describedby", reminder.id);
  input.focus();
  open.scrollIntoView({ block: "center" });
  return true;
}

const mark = (key, isOn, set) => el("label", { class: "mark" },
  el("input", { type: "checkbox", checked: Boolean(isOn), change: (event) => set(event.target.checked) }),
  say(key));

const passage = (side, text) => el("p", { class: "text", ...inLanguage(side, text) }, text);

/** They are one stop for the Tab key, and the arrow keys move among them. */
function letterButtons(type) {
  const keys = data.letters.map((letter, n) => el("button", { type: "button", tabindex: n ? -1 : 0,
    mousedown: (event) => event.preventDefault(), // the field keeps its cursor, and the phone its keyboard
    click: () => type(letter) }, letter));
  function keydown(event) {
    const at = keys.indexOf(event.target), ahead = data.target_side.dir === "rtl" ? -1 : 1;
    const next = keys[{ ArrowRight: at + ahead, ArrowLeft: at - ahead, Home: 0, End: keys.length - 1 }[event.key]];
    if (!next) return;
    event.preventDefault();
    event.target.tabIndex = -1;
    next.tabIndex = 0;
    next.focus();
  }
  return el("div", { class: "letters", role: "toolbar", "aria-label": say("letters"), keydown,
    ...inLanguage(data.target_side, "") }, keys);
}

/** A button that opens a text field. The field starts from `original`, and keeps only a change. */
function editor(opens, label, original, text, set) {
  const limit = el("p", { class: "alert", role: "alert", hidden: true }, say("too_long", { n: data.longest }));
  function changed() {
    limit.hidden = field.value.length < data.longest;
    // Half of a pair of surrogates is no text, and the server would refuse it.
    const value = field.value.slice(0, data.longest).replace(/[\ud800-\udfff]/gu, "\ufffd");
    set(value.trim() === original ? "" : value);
  }
  const field = el("textarea", { ...inLanguage(data.target_side, ""), rows: Math.min(8, 2 + Math.ceil(original.length / 30)),
    maxlength: data.longest,
    autocorrect: "off", autocapitalize: "off", autocomplete: "off", spellcheck: "false", input: changed },
  text || original);
  function type(letter) {
    field.setRangeText(letter, field.selectionStart, field.selectionEnd, "end");
    changed();
  }
  const box = el("div", { hidden: !text },
    el("label", {}, say(label), field), limit, data.letters.length && letterButtons(type));
  field.setSelectionRange(field.value.length, field.value.length);
  const opener = button(opens, () => {
    opener.hidden = true;
    box.hidden = false;
    field.focus();
  }, "quiet", { hidden: Boolean(text) });
  return [opener, box];
}
