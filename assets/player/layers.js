// What moves over or under a panel's plot: a cursor, bars or a shaded map.
import { placeOf } from "./cursor.js";
import { canvas, one, setText, shape } from "./dom.js";
import { count } from "./format.js";
import { paletteAt } from "./plots.js";
import { enableScrubbing, shareAlong } from "./scrub.js";

/** @type {(frame: HTMLElement, plot: Plot, unit: string, seek: (round: number) => void) => Promise<Mover | null>} */
export async function layerOf(frame, { figure, cursor, bars, map }, unit, seek) {
  if (bars) return byKeptRound(frame, unit, bars.rounds, await drawBars(one(".over", frame), figure, bars));
  if (map) return byKeptRound(frame, unit, map.rounds, await drawMap(one(".under", frame), map));
  return cursor ? drawCursor(frame, figure, seek) : null;
}

/** @type {(packed: {deflated: string}) => Promise<ArrayBuffer>} */
export function inflate({ deflated }) {
  const bytes = Uint8Array.from(atob(deflated), (letter) => letter.charCodeAt(0));
  const inflated = new Response(bytes).body?.pipeThrough(new DecompressionStream("deflate"));
  return new Response(inflated).arrayBuffer();
}

/**
 * Long experiments keep only some rounds, so these panels say which one they show.
 * @type {(frame: HTMLElement, unit: string, rounds: number[], paint: (place: number) => void) => Mover}
 */
function byKeptRound(frame, unit, rounds, paint) {
  const label = frame.parentElement?.querySelector(".kept-round");
  let shown = -1;
  return (time) => {
    const place = placeOf(rounds, time);
    if (place === shown) return;
    shown = place;
    paint(place);
    if (label) setText(label, `${unit.toLowerCase()} ${count(rounds[place])}`);
  };
}

/** @type {(frame: HTMLElement, figure: Figure, seek: (round: number) => void) => Mover} */
function drawCursor(frame, figure, seek) {
  const [over, line] = [one(".over", frame), one(".cursor", frame)];
  const [low, high] = figure.layout.xaxis.range;
  enableScrubbing(frame, (x) => seek(10 ** (low + shareAlong(over, x) * (high - low))));
  return (time) => {
    line.style.translate = `${(100 * (Math.log10(time) - low)) / (high - low)}%`;
  };
}

/**
 * One series of bars from -1 to 1, on a square-root axis, as an SVG path whose y points down.
 * @type {(counts: number[], series: Pick<BarSeries, "base" | "height">) => string}
 */
export function barOutline(counts, { base, height }) {
  const total = counts.reduce((sum, each) => sum + each, 0);
  const width = 2 / counts.length;
  /** @type {(rows: number, level: number) => string} */
  const bar = (rows, level) =>
    rows ? `M${level * width - 1},${-base}v${-height * Math.sqrt(rows / total)}h${width}V${-base}z` : "";
  return counts.map(bar).join("");
}

/** @type {(over: HTMLElement, figure: Figure, bars: Bars) => Promise<(place: number) => void>} */
async function drawBars(over, { layout }, { counts: packed, series }) {
  const counts = new Uint32Array(await inflate(packed));
  const levels = packed.shape[1];
  const [[left, right], [bottom, top]] = [layout.xaxis.range, layout.yaxis.range];
  const viewBox = `${left} ${-top} ${right - left} ${top - bottom}`;
  const drawing = shape("svg", { viewBox, preserveAspectRatio: "none" });
  const paths = series.map(({ colour }) => shape("path", { style: `color: var(--${colour})` }));
  drawing.append(...paths);
  const names = series.flatMap(({ label, colour, base, height }) => {
    const name = Object.assign(document.createElement("span"), { textContent: label });
    name.className = `class-name ${height > 0 ? "rising" : "hanging"}`;
    name.style.cssText = `color: var(--${colour}); top: ${(100 * (top - base - height)) / (top - bottom)}%`;
    return label ? name : [];
  });
  over.replaceChildren(drawing, ...names);
  return (place) => {
    for (const [index, path] of paths.entries()) {
      const own = Array.from(
        { length: levels },
        (_, at) => counts[(place * levels + at) * series.length + index],
      );
      path.setAttribute("d", barOutline(own, series[index]));
    }
  };
}

/**
 * A pixel for each shade.
 * @type {(palette: ShadedMap["palette"], colourOf: (name: string) => string) => Uint32Array}
 */
export function pixelsOf(palette, colourOf) {
  const bytes = palette.flatMap(([name, opacity]) => {
    const hex = colourOf(name);
    return [...[1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)), Math.round(255 * opacity)];
  });
  return new Uint32Array(Uint8Array.from(bytes).buffer);
}

/** @type {(under: HTMLElement, map: Omit<ShadedMap, "rounds">) => Promise<(place: number) => void>} */
export async function drawMap(under, { shades: packed, palette }) {
  const shades = new Uint8Array(await inflate(packed));
  const [, height, width] = packed.shape;
  const pen = canvas(width, height);
  const image = new ImageData(width, height);
  const [colours, pixels] = [pixelsOf(palette, paletteAt(under)), new Uint32Array(image.data.buffer)];
  under.replaceChildren(pen.canvas);
  return (place) => {
    for (let at = 0; at < pixels.length; at++) pixels[at] = colours[shades[place * pixels.length + at]];
    pen.putImageData(image, 0, 0);
  };
}
