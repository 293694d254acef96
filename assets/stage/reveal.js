// Plays a drawn plane. Plotly takes longer than a frame to redraw, so it draws the whole journey once,
// and each frame only moves the head, lengthens the line and uncovers what has been passed.
import { all, placeOf, shape } from "stage/dom.js";

const AHEAD = "var(--ahead, 0.22)"; // the opacity of what is still to come

// Gives a function that shows the plot at a time.
export function reveal(plot) {
  for (const old of all(".travelled", plot)) old.remove();
  for (const line of all(".js-line", plot)) line.style.opacity = ""; // Plotly reuses a node for another trace
  const movers = plot.data.flatMap((trace) => {
    const group = plot.querySelector(`.scatterlayer .trace${trace.uid}`);
    if (!group) return [];
    group.style.visibility = "";
    if (trace.meta?.path) return path(plot, trace, group);
    if (trace.meta?.dots) return dots(trace.meta.dots, group);
    if (trace.meta?.from) return (time) => (group.style.visibility = time >= trace.meta.from ? "" : "hidden");
    return [];
  });
  return (time) => movers.forEach((move) => move(time));
}

function path(plot, trace, group) {
  const axis = (id) => plot._fullLayout[id.replace(/^./, "$&axis")];
  const [across, up] = [axis(trace.xaxis ?? "x"), axis(trace.yaxis ?? "y")];
  const points = trace.x.map((x, index) => [across.l2p(x), up.l2p(trace.y[index])]);
  const rounds = trace.customdata.map(([round]) => round);
  let outline = "";
  let drawn = null;
  const lengths = points.map(([x, y]) => {
    if (!drawn || Math.hypot(x - drawn[0], y - drawn[1]) > 0.5) outline += `${drawn ? "L" : "M"}${(drawn = [x, y])}`;
    return outline.length;
  });

  const { color, width } = trace.line;
  const line = shape("path", { class: "travelled", fill: "none", stroke: color, "stroke-width": width });
  const head = shape("circle", { class: "travelled head", r: 4.5 * width ** 0.7, stroke: color, "stroke-width": 1.2 * width });
  Object.assign(head.style, { fill: color, fillOpacity: 0.18 });
  line.style.strokeLinejoin = "round";
  for (const ghost of all(".js-line", group)) {
    ghost.style.opacity = AHEAD;
    line.style.strokeDasharray = ghost.style.strokeDasharray;
  }
  group.append(line, head);

  return (time) => {
    const last = placeOf(rounds, time);
    const next = Math.min(last + 1, rounds.length - 1);
    const part = next > last ? (time - rounds[last]) / (rounds[next] - rounds[last]) : 0;
    const [x, y] = points[last].map((from, index) => from + part * (points[next][index] - from));
    line.setAttribute("d", `${outline.slice(0, lengths[last])}L${x},${y}`);
    head.style.opacity = Number(next > last); // at the end it would only clutter the marks
    head.setAttribute("cx", x);
    head.setAttribute("cy", y);
  };
}

function dots(rounds, group) {
  const nodes = all(".point", group);
  let shown = null;
  return (time) => {
    const last = placeOf(rounds, time);
    if (last !== shown) nodes.forEach((node, index) => (node.style.opacity = index <= last ? 1 : AHEAD));
    shown = last;
  };
}
