// How do I repeat it?

function recipes(group) {
  const fact = (label, value) => value && el("div", { class: "line" }, el("dt", {}, label), el("dd", {}, value));
  return group.runs.map(({ name, recipe }, n) => el("details", { class: "card", open: n === 0 },
    el("summary", {}, name),
    el("dl", {},
      fact("Command", [
        recipe.command && [el("pre", { tabindex: 0 }, recipe.command), hint("Run it from the folder where the run was made.")],
        recipe.note && hint(recipe.note),
      ]),
      fact("Pipeline", recipe.pipeline.map(([part, version], place) =>
        [place && " → ", part, " ", version !== "unknown" && el("small", {}, version)])),
      fact("Model", recipe.model),
      recipe.files.map(([role, file, hash]) => fact(`File: ${role}`, [file, " ", el("small", {}, hash)])),
      fact("Fingerprint", el("code", {}, recipe.fingerprint)),
      fact("Run", [recipe.run_id, " ", el("small", {}, recipe.created)]))));
}
