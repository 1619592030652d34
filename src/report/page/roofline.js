// The launch under its card's roofline: operations in a second over operations for each byte of memory, both on
// logarithmic axes.

const ROOFLINE = { width: 276, height: 132, left: 44, right: 10, top: 16, bottom: 30, decadesLeft: 3, decadesRight: 1.5 };
const BOUNDS = {
  vector: "the vector units",
  matrix: "the matrix units",
  scalar: "the scalar units",
  lds: "the LDS",
  vector_cache: "the vector caches",
  level2: "the second-level cache",
  last_cache: "the last cache",
  memory: "memory bandwidth",
  latency: "latency",
  launch: "the cost of a launch",
};
const threeDigits = (number) => exact(Number(number.toPrecision(3)));

function withPrefix(number, unit) {
  const thousands = Math.min(Math.max(Math.floor(Math.log10(number) / 3), 0), 5);
  return `${threeDigits(number / 1000 ** thousands)} ${" kMGTP"[thousands].trim()}${unit}`;
}

function drawRoofline(chip) {
  const { width, height, left, right, top, bottom, decadesLeft, decadesRight } = ROOFLINE;
  const peak = chip.peak_operations_per_second;
  const ridge = peak / chip.peak_bytes_per_second;
  const within = (value, least, most) => Math.min(Math.max(value, least), most);
  // In decades from the ridge and from the peak. A point beyond an axis stays on its edge.
  const x = (decades) => left + ((within(decades, -decadesLeft, decadesRight) + decadesLeft) / (decadesLeft + decadesRight)) * (width - left - right);
  const y = (decades) => top + (-within(decades, -decadesLeft, 0) / decadesLeft) * (height - top - bottom);
  const label = (text, place) => shape("text", { class: "faint", ...place }, text);
  const intensity = chip.operations / Math.max(chip.memory_bytes, 1);
  const rate = chip.operations / (chip.microseconds / 1e6);
  const floor = y(-decadesLeft);
  const ticks = [-2, -1, 0, 1].map((decade) => 10 ** (Math.floor(Math.log10(ridge)) + decade));
  return shape(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "Roofline" },
    shape("path", { class: "axis", d: `M${left} ${top}V${floor}H${width - right}` }),
    shape("path", { class: "roof", d: `M${left} ${floor}L${x(0)} ${top}H${width - right}` }),
    label(withPrefix(peak, "op/s"), { x: width - right, y: top - 4, "text-anchor": "end" }),
    label(withPrefix(chip.peak_bytes_per_second, "B/s"), { x: x(-1.2), y: y(-0.9), "text-anchor": "end" }),
    ...[0, -1, -2, -3].map((decade) => label(`${100 * 10 ** decade}%`, { x: left - 4, y: y(decade) + 4, "text-anchor": "end" })),
    ...ticks.map((tick) => label(threeDigits(tick), { x: x(Math.log10(tick / ridge)), y: floor + 12, "text-anchor": "middle" })),
    label("operations for each byte of memory", { x: width - right, y: height - 4, "text-anchor": "end" }),
    shape("circle", { cx: x(Math.log10(intensity / ridge)), cy: y(Math.log10(rate / peak)), r: 4.5 }),
  );
}

function busyRow([resource, share]) {
  const bar = element("span", "");
  bar.style.cssText = `flex: none; width: ${100 * share}%; background: var(--accent)`;
  const name = BOUNDS[resource].replace("the ", "");
  return element("div", "busy-row", element("span", "", name), element("span", "stack", bar), element("span", "number", percent(share, 1)));
}

function showRoofline(chip) {
  byId("roofline-pane").hidden = !chip;
  if (!chip) return;
  const seconds = chip.microseconds / 1e6;
  const rates = `${withPrefix(chip.operations / seconds, "op/s")} and ${withPrefix(chip.memory_bytes / seconds, "B/s")}`;
  const busiest = Object.entries(chip.busy).sort((a, b) => b[1] - a[1]).slice(0, 3);
  byId("roofline").replaceChildren(
    element("p", "", "Bound by ", element("b", "", BOUNDS[chip.bound]), `, at ${rates} on the ${chip.card}`),
    drawRoofline(chip),
    ...busiest.map(busyRow),
  );
}
