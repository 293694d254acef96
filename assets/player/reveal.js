// Plays a drawn plot. Plotly takes longer than a frame to redraw, so it draws the whole journey once,
// and each frame only moves the head, lengthens the line and uncovers what has been passed.
// A trace's `meta` says how: {path: true}, {dots: [round, ...]} or {from: round}.
import { placeOf } from "./cursor.js";
import { all, shape } from "./dom.js";

const AHEAD = "var(--ahead, 0.22)"; // the opacity of what is still to come

/** @type {(plot: PlotlyElement) => Mover} */
export function reveal(plot) {
  for (const old of all(".travelled", plot)) old.remove();
  // Plotly reuses a node for another trace.
  for (const node of all(".js-line, .point.ahead", plot)) node.style.opacity = "";
  const movers = plot.data.flatMap((trace) => {
    const [group] = all(`.scatterlayer .trace${trace.uid}`, plot);
    if (!group) return [];
    group.style.visibility = "";
    group.toggleAttribute("data-hindsight", Boolean(trace.meta?.hindsight)); // for a lesson to hide
    if (trace.meta?.path) return path(plot, trace, group);
    if (trace.meta?.dots) return dots(trace.meta.dots, group);
    return trace.meta?.from ? mark(trace.meta.from, group) : [];
  });
  return (time) => {
    for (const move of movers) move(time);
  };
}

/**
 * Where a path is at a time, and the last of its points that it has passed.
 * @type {(rounds: number[], points: number[][], time: number) => {passed: number, point: number[]}}
 */
export function positionAt(rounds, points, time) {
  const passed = placeOf(rounds, time);
  const next = Math.min(passed + 1, rounds.length - 1);
  const part = next > passed ? Math.max(0, time - rounds[passed]) / (rounds[next] - rounds[passed]) : 0;
  return { passed, point: points[passed].map((from, axis) => from + part * (points[next][axis] - from)) };
}

/** @type {(plot: PlotlyElement, trace: Attributes, group: HTMLElement) => Mover} */
function path(plot, trace, group) {
  const [across, up] = [trace.xaxis ?? "x", trace.yaxis ?? "y"].map(
    (id) => plot._fullLayout[id.replace(/^./, "$&axis")],
  );
  /** @type {{x: number[], y: number[], customdata: number[][]}} */
  const { x, y, customdata } = { x: trace.x, y: trace.y, customdata: trace.customdata };
  const points = x.map((value, index) => [across.c2p(value), up.c2p(y[index])]);
  const rounds = customdata.map(([round]) => round);
  let drawn = points[0];
  let outline = `M${drawn}`;
  const lengths = points.map((point) => {
    if (Math.hypot(point[0] - drawn[0], point[1] - drawn[1]) > 0.5) {
      drawn = point;
      outline += `L${point}`;
    }
    return outline.length;
  });

  const { color, width = 2 } = trace.line;
  const line = shape("path", { class: "travelled", fill: "none", stroke: color, "stroke-width": width });
  const head = shape("circle", { class: "travelled head", r: 4.5 * width ** 0.7, stroke: color });
  Object.assign(head.style, { fill: color, fillOpacity: 0.18, strokeWidth: 1.2 * width });
  line.style.strokeLinejoin = "round";
  for (const ghost of all(".js-line", group)) {
    ghost.style.opacity = AHEAD;
    line.style.strokeDasharray = ghost.style.strokeDasharray;
  }
  group.append(line, head);

  return (time) => {
    const { passed, point } = positionAt(rounds, points, time);
    line.setAttribute("d", `${outline.slice(0, lengths[passed])}L${point}`);
    head.style.opacity = passed < rounds.length - 1 ? "1" : "0"; // at the end it would only clutter the marks
    head.setAttribute("cx", String(point[0]));
    head.setAttribute("cy", String(point[1]));
  };
}

/** @type {(rounds: number[], group: HTMLElement) => Mover} */
function dots(rounds, group) {
  const nodes = all(".point", group);
  let shown = -1;
  return (time) => {
    const passed = placeOf(rounds, time);
    if (passed === shown) return;
    shown = passed;
    for (const [index, node] of nodes.entries()) {
      node.style.opacity = node.classList.toggle("ahead", index > passed) ? AHEAD : "1";
    }
  };
}

/** @type {(round: number, group: HTMLElement) => Mover} */
const mark = (round, group) => (time) => {
  group.style.visibility = time >= round ? "" : "hidden";
};
