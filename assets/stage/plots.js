// Drawing a figure in the page's theme and type size.
import { all } from "stage/dom.js";

const CONFIG = { displayModeBar: false, showSendToCloud: false, doubleClick: false, showTips: false };
const DESIGN_REM = 14;
const LENGTHS = new Set(["size", "width", "l", "r", "t", "b", "standoff", "xshift", "yshift", "padding"]);
const DATA = new Set(["x", "y", "customdata", "meta", "name", "text"]);

// A copy of a figure with the colours in force at `node`, and lengths scaled by `zoom`.
export function themed(figure, node, zoom) {
  const style = getComputedStyle(node);
  function copy(value, key) {
    if (DATA.has(key) || value === null) return value;
    if (Array.isArray(value)) return value.map((each) => copy(each));
    if (typeof value === "object") return Object.fromEntries(Object.entries(value).map(([k, v]) => [k, copy(v, k)]));
    if (LENGTHS.has(key)) return value * zoom;
    return value.startsWith?.("var(--") ? style.getPropertyValue(value.slice(4, -1)).trim() : value;
  }
  const data = figure.data.map((trace, index) => ({ type: "scatter", uid: `n${index}`, ...copy(trace) }));
  return { data, layout: copy(figure.layout), config: CONFIG };
}

// Draws to fill the node's frame, and tells the layers over and under it where the axes are.
export async function drawPlot(node, figure) {
  const frame = node.parentNode;
  const { clientWidth: width, clientHeight: height } = frame;
  const zoom = parseFloat(getComputedStyle(document.documentElement).fontSize) / DESIGN_REM;
  const room = node.id === "plane" ? Math.max(0.85, Math.min(width / 460, height / 320)) : Infinity;
  const drawn = themed(figure, node, Math.min(zoom, room));
  const { l, r, t, b } = drawn.layout.margin;
  frame.style.setProperty("--axes", `${t}px ${r}px ${b}px ${l}px`);
  Object.assign(drawn.layout, { width, height });
  // Plotly takes as long to find that nothing has changed as to draw, and the histogram's axes seldom do.
  const signature = JSON.stringify(drawn);
  if (signature !== node.signature) await Plotly.react(node, drawn.data, drawn.layout, drawn.config);
  node.signature = signature;
  // Plotly does not clear the layer between grid and traces, so the last figure's region would stay.
  const shapes = figure.layout.shapes ?? [];
  for (const group of all(".shape-group", node)) if (group.dataset.index >= shapes.length) group.remove();
}
