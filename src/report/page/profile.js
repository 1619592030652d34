// Joins one launch's counts to the code, and sums them by block and by source line.

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const largest = (items, measure) => items.reduce((most, item) => Math.max(most, measure(item)), 0);

function addCounts(total, inst) {
  total.executions += inst.executions;
  total.stalled += inst.stalled;
  inst.stalls.forEach((cycles, cause) => (total.stalls[cause] = (total.stalls[cause] ?? 0) + cycles));
}

function addFunction(profile, listing, counts) {
  const firstBlock = profile.blocks.length;
  listing.blocks.forEach(([first, end, target, fallsThrough], index) => {
    const block = { index: firstBlock + index, row: profile.rows.length, insts: [], executions: 0, stalled: 0, stalls: [] };
    block.label = index ? `.L${listing.insts[first][0].toString(16)}` : listing.name;
    profile.blocks.push(block);
    profile.rows.push({ block });
    for (const [address, text, unit, file, line, vgprs, sgprs] of listing.insts.slice(first, end)) {
      const [, executions, lanes, jumps, stalls] = counts.get(address) ?? [address, 0, 0, 0, []];
      const inst = { address, text, unit, file, line, vgprs, sgprs, executions, lanes, jumps, stalls, block };
      inst.stalled = sum(stalls);
      inst.hasLanes = executions > 0 && !["scalar", "control", "smem"].includes(unit);
      inst.index = profile.insts.push(inst) - 1;
      inst.row = profile.rows.push({ block, inst }) - 1;
      block.insts.push(inst);
      addCounts(block, inst);
    }
    const last = block.insts.at(-1);
    block.entries = largest(block.insts, (inst) => inst.executions);
    if (target >= 0) profile.edges.push({ from: block.index, to: firstBlock + target, count: last.jumps, isBranch: true });
    if (fallsThrough) profile.edges.push({ from: block.index, to: block.index + 1, count: last.executions - last.jumps });
  });
}

/** The file with the most instructions comes first. A file that was not found still has its line numbers. */
function addSourceRows(profile, files) {
  const instsByFile = new Map();
  for (const inst of profile.insts) {
    if (!inst.line) continue;
    if (!instsByFile.has(inst.file)) instsByFile.set(inst.file, []);
    instsByFile.get(inst.file).push(inst);
  }
  for (const [id, insts] of [...instsByFile].sort((a, b) => b[1].length - a[1].length)) {
    const file = files.find((candidate) => candidate.id === id);
    const blank = (number, text) => ({ file, number, text, insts: [], executions: 0, stalled: 0, stalls: [] });
    const lines = new Map(file.lines.map(([number, text]) => [number, blank(number, text)]));
    for (const inst of insts) {
      if (!lines.has(inst.line)) lines.set(inst.line, blank(inst.line, ""));
      inst.source = lines.get(inst.line);
      inst.source.insts.push(inst);
      addCounts(inst.source, inst);
    }
    profile.sourceRows.push({ heading: file.path + (file.lines.length ? "" : " (not found)") });
    for (const line of [...lines.values()].sort((a, b) => a.number - b.number)) {
      if (file.lines.length && line.number > profile.sourceRows.at(-1).number + 1) profile.sourceRows.push({ heading: "⋯" });
      line.row = profile.sourceRows.push(line) - 1;
    }
  }
}

function buildProfile(data, launch) {
  const profile = { launch, insts: [], rows: [], blocks: [], edges: [], sourceRows: [] };
  const counts = new Map(launch.profile.map((row) => [row[0], row]));
  const reached = data.functions
    .filter((listing) => listing.code === launch.code)
    .filter((listing) => listing.insts.some(([address]) => counts.has(address)));
  reached.sort((a, b) => (b.name === launch.kernel) - (a.name === launch.kernel));
  for (const listing of reached) addFunction(profile, listing, counts);
  addSourceRows(profile, data.files);
  const lines = profile.sourceRows.filter((row) => !row.heading);
  const peaks = (items) => ({
    executions: largest(items, (item) => item.executions),
    stalled: largest(items, (item) => item.stalled),
  });
  profile.peaks = { inst: peaks(profile.insts), line: peaks(lines), block: peaks(profile.blocks) };
  profile.stalled = sum(launch.stalls ?? []);
  return profile;
}
