// The flow graph: blocks in the order of the code, with branches forward on the right and back on the left.

const GRAPH = { rowHeight: 62, nodeHeight: 40, nodeWidth: 150, tracks: 7, trackGap: 6, mostEdges: 300, labelLength: 19 };

/** Gives each branch the innermost track that is free along its way. Short ones choose first, so that they nest. */
function assignTracks({ blocks, edges }) {
  const taken = [new Uint8Array(blocks.length), new Uint8Array(blocks.length)];
  const allTracks = (1 << GRAPH.tracks) - 1;
  const span = (edge) => Math.abs(edge.to - edge.from);
  for (const edge of edges.filter((one) => one.isBranch).sort((a, b) => span(a) - span(b))) {
    const side = taken[edge.to > edge.from ? 1 : 0];
    const first = Math.min(edge.from, edge.to);
    const end = first + Math.max(span(edge), 1);
    let busy = 0;
    for (let row = first; row < end && busy !== allTracks; ++row) busy |= side[row];
    edge.track = Math.min(Math.log2(~busy & (busy + 1)), GRAPH.tracks - 1);
    if (busy !== allTracks) for (let row = first; row < end; ++row) side[row] |= 1 << edge.track;
  }
}

function drawEdge(edge, frame, selected) {
  const isBack = edge.to <= edge.from;
  const leaves = frame.top(edge.from) + GRAPH.nodeHeight;
  const arrives = frame.top(edge.to);
  let path = `M${frame.left + GRAPH.nodeWidth / 2},${leaves} V${arrives - 1} m-4,-6 l4,6 l4,-6`;
  if (edge.isBranch) {
    const side = isBack ? frame.left : frame.left + GRAPH.nodeWidth;
    const out = isBack ? -1 : 1;
    const track = side + out * (12 + GRAPH.trackGap * edge.track);
    path = `M${side},${leaves - 9} H${track} V${arrives + 9} H${side + out} m${6 * out},-4 l${-6 * out},4 l${6 * out},4`;
  }
  const touchesSelection = edge.isBranch && (edge.from === selected.index || edge.to === selected.index);
  const classes = ["edge", isBack && "back", !edge.count && "unreached", touchesSelection && "selected"];
  const title = shape("title", {}, `taken ${counted(edge.count, "time")}`);
  const line = shape("path", { class: classes.filter(Boolean).join(" "), d: path, "stroke-width": 1.4 }, title);
  if (edge.isBranch) return line;
  const place = { class: "faint", x: frame.left + GRAPH.nodeWidth / 2 + 9, y: leaves + 14 };
  return shape("g", {}, line, shape("text", place, brief(edge.count)));
}

function drawNode(block, frame, profile, selected) {
  const x = frame.left;
  const y = frame.top(block.index);
  const fill = heatColour(block.executions, profile.peaks.block.executions);
  const label = block.label.length > GRAPH.labelLength ? block.label.slice(0, GRAPH.labelLength) + "…" : block.label;
  const classes = ["node", block === selected && "selected", !block.entries && "unreached"];
  return shape(
    "g",
    { class: classes.filter(Boolean).join(" "), "data-inst": block.insts[0].index },
    shape("title", {}, `${block.label}: ${percent(block.stalled, profile.stalled)} of the modelled stalls`),
    shape("rect", { x, y, width: GRAPH.nodeWidth, height: GRAPH.nodeHeight, rx: 5, style: `fill: ${fill}` }),
    shape("text", { x: x + 8, y: y + 16, "font-weight": 600 }, label),
    shape("text", { x: x + 8, y: y + 32, class: "faint" }, `${brief(block.insts.length, 1e3)} instr. × ${brief(block.entries, 1e4)}`),
  );
}

/** The part of the graph that lies beside the blocks from `first` up to `end`. */
function drawGraph(profile, selected, first, end, width) {
  const frame = {
    left: Math.round((width - GRAPH.nodeWidth) / 2),
    top: (row) => (Math.min(Math.max(row, first - 2), end + 1) - first) * GRAPH.rowHeight + 10,
  };
  const isInView = (row) => row >= first - 1 && row < end;
  const ending = profile.edges.filter((edge) => isInView(edge.from) || isInView(edge.to));
  const passing = profile.edges.filter((edge) => Math.min(edge.from, edge.to) < first - 1 && Math.max(edge.from, edge.to) >= end);
  const edges = ending.concat(passing).slice(0, GRAPH.mostEdges);
  return shape(
    "svg",
    { width, height: (end - first) * GRAPH.rowHeight },
    ...edges.map((edge) => drawEdge(edge, frame, selected)),
    ...profile.blocks.slice(first, end).map((block) => drawNode(block, frame, profile, selected)),
  );
}
