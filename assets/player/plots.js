// Drawing a figure in the page's theme and type size.
import { all, one } from "./dom.js";

export const CONFIG = { displayModeBar: false, showSendToCloud: false, doubleClick: false, showTips: false };
const DESIGN_REM = 14;
const MULTIPLE = { width: 105, height: 119 }; // the least pixels for each of some small multiples
const LETTER_WIDTH = 0.48; // on average, as a share of the type size
const LENGTHS = new Set(["size", "width", "l", "r", "t", "b", "standoff", "xshift", "yshift", "padding"]);
const DATA = new Set(["x", "y", "z", "customdata", "meta", "name", "text", "ticktext"]);

/**
 * A copy of a figure with a real colour for each var(--name), and lengths scaled by `zoom`.
 * @type {(figure: Figure, colourOf: (name: string) => string, zoom: number) => Figure}
 */
export function themed(figure, colourOf, zoom) {
  /** @type {(value: unknown, key?: string) => unknown} */
  function copy(value, key = "") {
    if (DATA.has(key) || value === null) return value;
    if (Array.isArray(value)) return value.map((each) => copy(each));
    if (typeof value === "object") return copyAll(value);
    if (typeof value === "number") return LENGTHS.has(key) ? value * zoom : value;
    return typeof value === "string" && value.startsWith("var(--") ? colourOf(value.slice(6, -1)) : value;
  }
  /** @type {(attributes: Attributes) => Attributes} */
  const copyAll = (attributes) =>
    Object.fromEntries(Object.entries(attributes).map(([key, value]) => [key, copy(value, key)]));
  const data = figure.data.map((trace, index) => ({ type: "scatter", uid: `n${index}`, ...copyAll(trace) }));
  return { data, layout: copyAll(figure.layout) };
}

/**
 * The palette in force at a node.
 * @type {(node: Element) => (name: string) => string}
 */
export function paletteAt(node) {
  const style = getComputedStyle(node);
  return (name) => style.getPropertyValue(`--${name}`).trim();
}

/** @type {WeakMap<Element, string>} */
const drawnIn = new WeakMap();

/** @type {(frame: HTMLElement) => void} */
export const forget = (frame) => void drawnIn.delete(frame);

/**
 * Draws to fill a frame, and tells the layers over and under the plot where the axes are.
 * @type {(frame: HTMLElement, figure: Figure, host: Host) => Promise<PlotlyElement>}
 */
export async function drawPlot(frame, figure, host) {
  const zoom = parseFloat(getComputedStyle(document.documentElement).fontSize) / DESIGN_REM;
  const { rows = 0, columns = 0 } = figure.layout.meta ?? {};
  const [leastWidth, leastHeight] = [columns * MULTIPLE.width, rows * MULTIPLE.height].map(
    (each) => each * zoom,
  );
  frame.style.setProperty("--least-height", `${leastHeight}px`);
  if (rows)
    frame.tabIndex = 0; // it may scroll, and the keyboard must reach it
  else frame.removeAttribute("tabindex");
  const [width, height] = [
    Math.max(frame.clientWidth, leastWidth),
    Math.max(frame.clientHeight, leastHeight),
  ];
  const least = Number(getComputedStyle(frame).getPropertyValue("--least-zoom")) || 0.85;
  const room = frame.dataset.plot === "plane" ? Math.max(least, Math.min(width / 460, height / 320)) : zoom;
  const drawn = themed(figure, paletteAt(frame), Math.min(zoom, room));
  shortenTitles(drawn.layout, width, height);
  const { l = 0, r = 0, t = 0, b = 0 } = drawn.layout.margin ?? {};
  frame.style.setProperty("--axes", `${t}px ${r}px ${b}px ${l}px`);
  Object.assign(drawn.layout, { width, height });
  // Plotly takes as long to find that nothing has changed as to draw, and the histogram's axes seldom do.
  const signature = JSON.stringify(drawn);
  if (signature !== drawnIn.get(frame)) await host.draw(one(".plot", frame), drawn);
  drawnIn.set(frame, signature);
  const plot = /** @type {PlotlyElement} */ (one(".js-plotly-plot", frame));
  tidyShapes(plot, figure.layout.shapes?.length ?? 0);
  return plot;
}

/**
 * An axis title such as "Words: formula" loses its formula where it would be cut.
 * @type {(layout: Attributes, width: number, height: number) => void}
 */
function shortenTitles(layout, width, height) {
  const { l = 0, r = 0, t = 0, b = 0 } = layout.margin ?? {};
  const [across, up] = [width - Math.abs(l - r), height - Math.abs(t - b)]; // a title is centred on its axis
  const shared = (layout.annotations ?? []).filter((/** @type {Attributes} */ each) => each.xref === "paper");
  for (const title of [layout.xaxis?.title, layout.yaxis?.title, ...shared]) {
    const room = title === layout.yaxis?.title || title?.textangle ? up : across;
    if (title?.text?.length * title?.font?.size * LETTER_WIDTH > room)
      title.text = title.text.split(":  ")[0];
  }
}

/** @type {(plot: PlotlyElement, shapes: number) => void} */
export function tidyShapes(plot, shapes) {
  for (const group of all(".shape-group", plot)) {
    // Plotly does not clear the layer between grid and traces, so the last figure's region would stay.
    if (Number(group.dataset.index) >= shapes) group.remove();
    // It clips a shape's label at the axes, which takes letters off the label of a short line.
    const clip = group.getAttribute("clip-path");
    if (!clip) continue;
    group.removeAttribute("clip-path");
    group.querySelector("path")?.setAttribute("clip-path", clip);
  }
}
