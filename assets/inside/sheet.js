// Drawing on a canvas in the page's theme and type size.
import { paletteAt } from "../player/plots.js";

const DESIGN_REM = 14;

/**
 * The theme and the type at a node.
 * @type {(node: Element) => Pick<Sheet, "unit" | "font" | "colourOf">}
 */
export function styleAt(node) {
  const palette = paletteAt(node);
  /** @type {Record<string, string>} */
  const known = {};
  const unit = parseFloat(getComputedStyle(document.documentElement).fontSize) / DESIGN_REM;
  return {
    unit,
    font: getComputedStyle(node).fontFamily,
    colourOf: (name) => (known[name] ??= palette(name)),
  };
}

/**
 * Clears a canvas, and fits it to its box and the screen's density. Gives nothing if it is not on show.
 * @type {(node: HTMLElement, style: ReturnType<typeof styleAt>) => Sheet | null}
 */
export function sheetOf(node, style) {
  const canvas = /** @type {HTMLCanvasElement} */ (node);
  const { clientWidth: width, clientHeight: height } = canvas;
  if (!width || !height) return null;
  const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down)
    Object.assign(canvas, { width: across, height: down });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.setTransform(across / width, 0, 0, down / height, 0, 0);
  pen.clearRect(0, 0, width, height);
  return { pen, width, height, ...style };
}

/** A blank sheet like this one, for another pen. @type {(sheet: Sheet, pen: CanvasRenderingContext2D) => Sheet} */
export function twinOf(sheet, pen) {
  Object.assign(pen.canvas, { width: sheet.pen.canvas.width, height: sheet.pen.canvas.height });
  pen.setTransform(sheet.pen.getTransform());
  return { ...sheet, pen };
}

/**
 * Words cut to a width, in the pen's font.
 * @type {(pen: CanvasRenderingContext2D, words: string, most: number) => string}
 */
export function fitted(pen, words, most) {
  if (pen.measureText(words).width <= most) return words;
  let kept = words.slice(0, 120);
  while (kept && pen.measureText(`${kept}…`).width > most) kept = kept.slice(0, -1);
  return `${kept.trimEnd()}…`;
}

/**
 * @typedef {{colour?: string, size?: number, weight?: number, align?: CanvasTextAlign, most?: number,
 *   halo?: boolean}} Type
 * @type {(sheet: Sheet, words: string, x: number, y: number, type?: Type) => void}
 */
export function write({ pen, unit, font, colourOf }, words, x, y, type = {}) {
  const { colour = "muted", size = 10.5, weight = 400, align = "center", most = Infinity, halo } = type;
  Object.assign(pen, {
    font: `${weight} ${size * unit}px ${font}`,
    textAlign: align,
    textBaseline: "middle",
  });
  const shown = fitted(pen, words, most);
  if (halo) {
    Object.assign(pen, { strokeStyle: colourOf("card"), lineWidth: 4 * unit, lineJoin: "round" });
    pen.strokeText(shown, x, y);
  }
  pen.fillStyle = colourOf(colour);
  pen.fillText(shown, x, y);
}

/** @type {(sheet: Sheet, colour: string, width: number, path?: Path2D) => void} */
export function stroke({ pen, unit, colourOf }, colour, width, path) {
  Object.assign(pen, {
    strokeStyle: colourOf(colour),
    lineWidth: width * unit,
    lineJoin: "round",
    lineCap: "round",
  });
  if (path) pen.stroke(path);
  else pen.stroke();
}

/** @type {(sheet: Sheet, points: number[][], colour: string, width: number) => void} */
export function line(sheet, points, colour, width) {
  sheet.pen.beginPath();
  for (const [x, y] of points) sheet.pen.lineTo(x, y);
  stroke(sheet, colour, width);
}

/** @type {(sheet: Sheet, x: number, y: number, radius: number) => void} */
export function circle({ pen }, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

/** @type {(sheet: Sheet, x: number, y: number, radius: number, colour: string) => void} */
export function dot(sheet, x, y, radius, colour) {
  circle(sheet, x, y, radius);
  sheet.pen.fillStyle = sheet.colourOf(colour);
  sheet.pen.fill();
  if (radius > 2.2 * sheet.unit) stroke(sheet, "card", 0.7);
}

/**
 * The mark of a flipped label. Where it would hide a small dot, it takes the dot's colour.
 * @type {(sheet: Sheet, x: number, y: number, radius: number, colour: string) => void}
 */
export function cross(sheet, x, y, radius, colour) {
  const isSmall = radius < 4.5 * sheet.unit;
  const arm = Math.max((isSmall ? 3 : 2.2) * sheet.unit, 0.45 * radius);
  const path = new Path2D(
    `M${x - arm},${y - arm}l${2 * arm},${2 * arm}m0,${-2 * arm}l${-2 * arm},${2 * arm}`,
  );
  stroke(sheet, "card", isSmall ? 3.6 : 2.6, path);
  stroke(sheet, isSmall ? colour : "ink", isSmall ? 2 : 1.2, path);
}
