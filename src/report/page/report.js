// The panes, and the one selected instruction that ties them together.

const ROW_HEIGHT = 20;
const HOT_SPOTS = 6;
const data = JSON.parse(byId("data").textContent);
const causeName = (cause) => data.causes[cause].replace("_", " ").replace("lds", "LDS");
let profile = null;
let selected = null;

function stallBar(stalls, full) {
  const bar = element("span", "stack");
  stalls.forEach((cycles, cause) => {
    if (!cycles) return;
    const part = element("span", "");
    part.style.cssText = `flex: none; width: ${(100 * cycles) / full}%; background: var(--${data.causes[cause]})`;
    part.title = `${causeName(cause)}: ${counted(cycles, "modelled cycle")}`;
    bar.append(part);
  });
  return bar;
}

function stallLegend(stalls, describe) {
  const causes = [...stalls.keys()].filter((cause) => stalls[cause]).sort((a, b) => stalls[b] - stalls[a]);
  return causes.map((cause) => legendEntry(data.causes[cause], `${causeName(cause)} ${describe(stalls[cause])}`));
}

function stallCell(inst) {
  const share = inst.stalled >= profile.stalled / 2000 && inst.stalled ? percent(inst.stalled, profile.stalled) : "";
  return element("span", "stalls", stallBar(inst.stalls, profile.peaks.inst.stalled), element("span", "number faint", share));
}

function executionCell(count, peak) {
  const cell = element("span", "number heat executions", brief(count));
  cell.style.background = heatColour(count, peak);
  return cell;
}

function instructionCell(inst) {
  const [mnemonic] = inst.text.split(" ", 1);
  return element("span", "text", element("b", inst.unit, mnemonic), inst.text.slice(mnemonic.length));
}

function meanLanes(inst) {
  const mean = inst.lanes / inst.executions;
  return Number.isInteger(mean) ? String(mean) : mean.toFixed(1);
}

function selectableRow(className, inst, ...cells) {
  const row = element("div", `row ${className}`, ...cells);
  if (inst) row.dataset.inst = inst.index;
  return row;
}

function codeRow({ block, inst }) {
  if (!inst) return selectableRow("label", block.insts[0], element("b", "", block.label + ":"));
  const isDivergent = inst.lanes < inst.executions * profile.launch.waveSize;
  const row = selectableRow(
    "code-row",
    inst,
    element("span", "number faint address", inst.address.toString(16)),
    element("span", "number faint line", inst.line || ""),
    instructionCell(inst),
    executionCell(inst.executions, profile.peaks.inst.executions),
    element("span", `number lanes ${isDivergent ? "divergent" : "faint"}`, inst.hasLanes ? meanLanes(inst) : ""),
    stallCell(inst),
    element("span", "number vgprs", inst.vgprs),
    element("span", "number sgprs", inst.sgprs),
  );
  row.classList.toggle("selected", inst === selected);
  row.classList.toggle("related", Boolean(inst.source) && inst.source === selected.source);
  row.classList.toggle("found", Boolean(inst.isFound));
  row.classList.toggle("unreached", !inst.executions);
  return row;
}

/** A click goes to the line's first instruction, and each further click to its next one. */
function sourceRow(line) {
  if (line.heading) return selectableRow("label faint", null, line.heading);
  const isSelected = line === selected.source;
  const next = line.insts[isSelected ? (line.insts.indexOf(selected) + 1) % line.insts.length : 0];
  const text = element("span", next ? "text" : "text faint", line.text);
  const row = selectableRow("source-row", next, element("span", "number faint line", line.number), text);
  if (next) row.append(executionCell(line.executions, profile.peaks.line.executions), stallBar(line.stalls, profile.peaks.line.stalled));
  row.classList.toggle("selected", isSelected);
  row.classList.toggle("found", line.insts.some((inst) => inst.isFound));
  return row;
}

const chart = new PressureChart(byId("pressure"));
const source = new WrappingList(byId("source"), ROW_HEIGHT, (first, end) => profile.sourceRows.slice(first, end).map(sourceRow));
const graph = new WindowedList(byId("graph"), GRAPH.rowHeight, (first, end) => [
  drawGraph(profile, selected.block, first, end, byId("graph").clientWidth),
]);
const code = new WrappingList(byId("code"), ROW_HEIGHT, (first, end) => {
  const rows = profile.rows.slice(first, end);
  const indexOf = (row) => (row ? (row.inst ?? row.block.insts[0]).index : 0);
  chart.draw(profile.insts, indexOf(rows[0]), indexOf(rows.at(-1)) + 1, selected.index);
  return rows.map(codeRow);
});

function showDetail(inst) {
  const facts = [`0x${inst.address.toString(16)}`, `executed ${counted(inst.executions, "time")}`];
  if (inst.source) facts.splice(1, 0, `${inst.source.file.path.split("/").at(-1)}:${inst.line}`);
  if (inst.hasLanes) facts.push(`${meanLanes(inst)} of ${profile.launch.waveSize} lanes active`);
  if (inst.jumps) facts.push(`jumped ${counted(inst.jumps, "time")}`);
  const stalls = stallLegend(inst.stalls, exact);
  byId("detail").replaceChildren(
    element("code", "", inst.text),
    element("div", "faint", facts.join(" · ")),
    element("div", "legend", ...(stalls.length ? ["Modelled cycles stalled:", ...stalls] : [])),
  );
}

function select(index) {
  selected = profile.insts[Math.min(Math.max(index, 0), profile.insts.length - 1)];
  code.reveal(selected.row);
  graph.reveal(selected.block.index);
  if (selected.source) source.reveal(selected.source.row);
  for (const list of [code, graph, source]) list.render();
  showDetail(selected);
}

function showFigures(launch) {
  const vector = profile.insts.filter((inst) => inst.hasLanes);
  const possibleLanes = launch.waveSize * sum(vector.map((inst) => inst.executions));
  const figures = [
    ["Modelled µs", launch.chip && Number(launch.chip.microseconds.toFixed(1))],
    ["Modelled cycles", launch.cycles],
    [launch.isSample ? "Sampled instructions" : "Instructions", launch.instructions],
    ["Active lanes", possibleLanes ? percent(sum(vector.map((inst) => inst.lanes)), possibleLanes) : undefined],
    ["Waves", launch.waves],
    ["Fit on a unit", launch.residentWaves],
    ["VGPRs", launch.vgprs],
    ["SGPRs", launch.sgprs],
    ["LDS bytes", launch.ldsBytes],
    ["Scratch bytes", launch.scratchBytes],
  ].filter(([, value]) => value !== undefined);
  const tile = ([name, value]) => element("div", "", element("dt", "", name), element("dd", "", exact(value)));
  byId("figures").replaceChildren(...figures.map(tile));
}

/** Returns the instructions that it lists. */
function showStalls(launch) {
  const hot = profile.insts.filter((inst) => inst.stalled).sort((a, b) => b.stalled - a.stalled).slice(0, HOT_SPOTS);
  const hotRow = (inst) =>
    selectableRow("hot-row", inst, element("span", "number faint", inst.address.toString(16)), instructionCell(inst), stallCell(inst));
  byId("hot").replaceChildren(...hot.map(hotRow));
  byId("hot-pane").hidden = byId("stall-summary").hidden = !hot.length;
  byId("stall-bar").replaceChildren(...stallBar(launch.stalls ?? [], profile.stalled).children);
  byId("stall-legend").replaceChildren(...stallLegend(launch.stalls ?? [], (cycles) => percent(cycles, profile.stalled)));
  return hot;
}

/** Marks the instructions that have a part in a finding, and returns them. */
function showFindings(launch) {
  const findings = data.findings.filter(({ code, finding }) => code === launch.code && finding.kernel === launch.kernel);
  const byAddress = new Map(profile.insts.map((inst) => [inst.address, inst]));
  const found = [];
  const eventRow = (event) => {
    const inst = byAddress.get(event.address);
    if (inst) found.push(Object.assign(inst, { isFound: true }));
    const lines = event.positions.map(({ file, line }) => `${file.split("/").at(-1)}:${line}`);
    const place = lines.join(", called from ") || `0x${event.address.toString(16)}`;
    const actor = `work-item (${event.work_item.join(", ")}) of workgroup (${event.workgroup.join(", ")})`;
    return selectableRow("event-row", inst, `${place}: ${actor} ${event.action}`);
  };
  const rows = findings.flatMap(({ finding }) => [
    element("p", "", element("b", "", finding.message), ` (${counted(finding.count, "time")})`),
    ...finding.events.map(eventRow),
    element("p", "faint", `To mend it, ${finding.remedy}.`),
  ]);
  byId("findings").replaceChildren(...rows);
  byId("findings-pane").hidden = !rows.length;
  return found;
}

function showLaunch(launch) {
  profile = buildProfile(data, launch);
  assignTracks(profile);
  document.title = `${launch.kernel} · Swell report`;
  byId("kernel").textContent = byId("kernel").title = launch.kernel;
  const extents = `grid ${launch.grid.join(" × ")} · block ${launch.block.join(" × ")}`;
  byId("subtitle").textContent = `${data.title} · ${data.target} · wave${launch.waveSize} · ${extents}`;
  byId("no-source").hidden = profile.sourceRows.length > 0;
  byId("source").hidden = byId("source-head").hidden = !profile.sourceRows.length;
  byId("matches").textContent = "";
  byId("pressure-legend").replaceChildren(
    legendEntry("vector", `VGPRs, peak ${largest(profile.insts, (inst) => inst.vgprs)}`),
    legendEntry("scalar", `SGPRs, peak ${largest(profile.insts, (inst) => inst.sgprs)}`),
  );
  showFigures(launch);
  showRoofline(launch.chip);
  const hot = showStalls(launch);
  const found = showFindings(launch);
  code.reset(profile.rows.length);
  graph.reset(profile.blocks.length);
  source.reset(profile.sourceRows.length);
  select((found[0] ?? hot[0])?.index ?? 0);
}

/** Selects the next match after the selection, or the one before it; with a `direction` of 0 the selection may stay. */
function search(direction) {
  const wanted = byId("search").value.trim().toLowerCase();
  const address = /^(0x|\.l)?[0-9a-f]+$/.test(wanted) ? parseInt(wanted.replace(".l", ""), 16) : -1;
  const matches = wanted ? profile.insts.filter((inst) => inst.address === address || inst.text.toLowerCase().includes(wanted)) : [];
  byId("matches").textContent = wanted && "no match";
  if (!matches.length) return;
  const before = matches.filter((inst) => inst.index < selected.index + Math.max(direction, 0)).length;
  const place = (before + Math.min(direction, 0) + matches.length) % matches.length;
  byId("matches").textContent = `${exact(place + 1)} of ${exact(matches.length)}`;
  select(matches[place].index);
}

function moveByKey(event) {
  const page = code.end - code.first - 1;
  const steps = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity };
  if (!(event.key in steps)) return;
  event.preventDefault();
  select(selected.index + steps[event.key]);
}

document.addEventListener("click", (event) => {
  const index = event.target.closest("[data-inst]")?.dataset.inst;
  if (index === undefined || !getSelection().isCollapsed) return;
  select(Number(index));
  byId("code").focus({ preventScroll: true });
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === byId("search")) return;
  event.preventDefault();
  byId("search").focus();
});
byId("code").addEventListener("keydown", moveByKey);
byId("search").addEventListener("input", () => search(0));
byId("search").addEventListener("keydown", (event) => {
  if (event.key === "Enter") search(event.shiftKey ? -1 : 1);
});
for (const type of ["pointerdown", "pointermove"]) {
  byId("pressure").addEventListener(type, (event) => {
    if (event.buttons === 1) select(chart.indexAt(event, profile.insts.length));
  });
}
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => code.render());
byId("launches").addEventListener("change", (event) => showLaunch(data.launches[event.target.selectedIndex]));
data.launches.forEach((launch, index) => {
  const which = launch.repeats ? `${launch.repeats + 1} launches together` : `Launch ${index + 1}`;
  byId("launches").append(new Option(`${which}: ${launch.kernel}`));
});
byId("launches").hidden = data.launches.length < 2 && !data.launches[0].repeats;
showLaunch(data.launches[0]);
