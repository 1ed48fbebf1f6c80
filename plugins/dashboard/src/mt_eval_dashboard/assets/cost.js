// At what price?

function cost(group) {
  const known = group.runs.filter((run) => run.cost != null);
  if (!known.length) return hint("No run here has a known cost. Unknown does not mean free.");
  if (known.length === group.runs.length && known.every((run) => run.cost === 0)) {
    return hint("No run here paid for a model. Your own computer's time is not counted.");
  }
  const rows = group.runs.map((run, n) => [
    el("span", { class: "keyed" },
      el("span", { class: run.frontier ? "key frontier" : "key" }, letter(n)),
      el("span", {}, run.name, " ", flags(group, run))),
    run.figures?.[group.ranked_by][0] ?? "unscored",
    [run.price, run.frontier && el("small", {}, "on the frontier")],
  ]);
  return el("div", { class: "card" },
    el("div", { class: "columns" },
      group.ranked_by && known.length > 1 && scatter(group, known),
      grid("Costs", ["Run", group.ranked_by ? metricTerm(group, group.ranked_by) : "Score", "Cost"], rows)),
    hint(`US dollars for ${entryCount(group.size)}. `,
      "A run is on the frontier if no other gives more for the same money, or as much for less. ",
      "A run is never on it if it is partial, cannot win, or has an unknown cost."));
}

const RADIUS = 9;
const letter = (n) => (n < 26 ? String.fromCharCode(65 + n) : `${n + 1}`);

/** Prices differ by powers of ten, so the scale does too. Free runs have a place to its left. */
function scatter(group, runs) {
  const box = { left: 46, right: 376, top: 30, bottom: 220 };
  const powers = runs.filter((run) => run.cost > 0).map((run) => Math.log10(run.cost));
  const least = Math.floor(Math.min(...powers));
  const most = Math.floor(Math.max(...powers)) + 1;
  const free = powers.length < runs.length;
  const start = box.left + (free ? 80 : 16);
  const x = (dollars) => dollars > 0
    ? start + ((Math.log10(dollars) - least) / (most - least)) * (box.right - start) : box.left + 20;
  const ends = runs.flatMap((run) => [run.score, ...run.interval]).filter((v) => v != null);
  const scale = Math.max(group.metrics[group.ranked_by].scale, ...ends);
  const step = scale * (Math.max(...ends) - Math.min(...ends) > 0.3 * scale ? 0.2 : 0.05);
  const low = Math.floor(Math.min(...ends) / step);
  const high = Math.max(low + 1, Math.ceil(Math.max(...ends) / step));
  const y = (score) => box.bottom - ((score / step - low) / (high - low)) * (box.bottom - box.top);
  const range = (from, to) => Array.from({ length: Math.max(0, to - from + 1) }, (_, n) => from + n);
  const prices = [...(free ? [0] : []), ...range(least, most).map((power) => Number(`1e${power}`))];
  const steps = runs.filter((run) => run.frontier).sort((a, b) => a.cost - b.cost)
    .map((run, n) => n ? `H${x(run.cost)}V${y(run.score)}` : `M${x(run.cost)} ${y(run.score)}`);

  return svg("svg", { viewBox: "0 0 400 262", role: "img", "aria-label": "Score against cost, as in the table" },
    svg("text", { x: 4, y: 12 }, group.metrics[group.ranked_by].label),
    range(low, high).map((n) => [
      svg("path", { class: "rule", d: `M${box.left} ${y(n * step)}H${box.right}` }),
      svg("text", { x: box.left - 8, y: y(n * step) + 4, "text-anchor": "end" },
        (n * step).toFixed(scale === 100 ? 0 : 2)),
    ]),
    prices.map((price) => svg("text", { x: x(price), y: 240, "text-anchor": "middle" }, `$${price}`)),
    svg("text", { x: 210, y: 258, "text-anchor": "middle" }, "Cost (log scale)"),
    svg("path", { class: "steps", d: steps.join("") }),
    runs.map((run) => run.interval[0] != null &&
      svg("path", { class: "whisker", d: `M${x(run.cost)} ${y(run.interval[0])}V${y(run.interval[1])}` })),
    apart(runs.map((run) => [x(run.cost), y(run.score)]), box).map(([left, top], n) => {
      const run = runs[n];
      return svg("g", { class: run.frontier ? "frontier" : null },
        svg("title", {}, `${run.name}: ${run.price}`),
        svg("path", { class: "pointer", d: `M${x(run.cost)} ${y(run.score)}L${left} ${top}` }),
        svg("circle", { cx: left, cy: top, r: RADIUS }),
        svg("text", { x: left, y: top + 4, "text-anchor": "middle" }, letter(group.runs.indexOf(run))));
    }));
}

/** A point that would hide another moves to the nearest free place, sideways if it can. */
function apart(points, box) {
  const step = 2 * RADIUS + 2;
  const offsets = [];
  for (let across = -18; across <= 18; across++) {
    for (let down = -10; down <= 10; down++) offsets.push([across * step, down * step]);
  }
  offsets.sort(([a, b], [c, d]) => Math.hypot(a, 4 * b) - Math.hypot(c, 4 * d) || c - a);
  const placed = [];
  const isFree = ([x, y]) => x > box.left && x < box.right + RADIUS && y >= box.top - 1 && y <= box.bottom + 1 &&
    placed.every(([left, top]) => Math.hypot(x - left, y - top) >= step - 1);
  for (const [x, y] of points) {
    placed.push(offsets.map(([across, down]) => [x + across, y + down]).find(isFree) ?? [x, y]);
  }
  return placed;
}
