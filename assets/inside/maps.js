// The three pictures of a round: maps of two features, or else strips of scores.
import { canvas } from "../player/dom.js";
import { pixelsOf } from "../player/layers.js";
import { CHANGED, effectOf, LEFT_OUT, leadsTo, WRONG } from "./recording.js";
import { circle, cross, dot, line, stroke, write } from "./sheet.js";

/** @typedef {import("./recording.js").Shown} Shown */
/** @typedef {{at: number[], radius: number}} Dot */

const STRONGEST = 0.36; // the opacity of a sure score
const [LEAST_RADIUS, GREATEST_RADIUS] = [1.1, 24];
const LANE = 0.36; // of a strip's height, for each side's rows

/**
 * Type and dots grow with the page's type, but not so far that they crowd a small picture.
 * @type {<Sized extends Pick<Sheet, "width" | "height" | "unit">>(sheet: Sized) => Sized}
 */
export const proportioned = (sheet) => ({
  ...sheet,
  unit: Math.min(sheet.unit, Math.max(0.85, Math.min(sheet.width / 280, sheet.height / 220))),
});

/** Where the axes are. @type {(sheet: Pick<Sheet, "width" | "height" | "unit">) => Box} */
export function boxOf({ width, height, unit }) {
  const [left, right, top, bottom] = [36, 8, 2, 30].map((each) => each * unit);
  return { x: left, y: top, width: width - left - right, height: height - top - bottom };
}

/** @type {(box: Box, across: number, up: number) => [number, number]} */
export const within = ({ x, y, width, height }, across, up) => [x + across * width, y + (1 - up) * height];

/** @type {(name: PictureName, shown: Shown, box: Box, row: number) => [number, number]} */
export function placeOfRow(name, { recording, round }, box, row) {
  const { given, across, up } = recording;
  if (given.maps) return within(box, across[row], up[row]);
  const lane = given.rows.labels[row] === given.label ? 0.55 : 0.09;
  return within(
    box,
    0.5 + (0.47 * round.values[name][row]) / reachOf(name, round),
    lane + LANE * up[row] - 0.02,
  );
}

/** @type {(name: PictureName, round: Frame) => number} */
const reachOf = (name, round) => round.reach[name === "tree" ? 1 : 0];

/**
 * `isGone` tells of rows that a stroke has just taken away.
 * @type {(sheet: Sheet, name: PictureName, shown: Shown, isGone?: (row: number) => boolean) => void}
 */
export function paintPicture(sheet, name, shown, isGone = () => false) {
  const { maps } = shown.recording.given;
  const box = boxOf(sheet);
  if (maps) {
    shade(sheet, name, shown, box);
    paintAxes(sheet, box, maps.axes);
    if (name === "tree") outlineLeaves(sheet, shown, box);
  } else paintStrip(sheet, name, shown, box);
  const dots = paintRows(sheet, name, shown, box, isGone);
  if (maps && name === "tree") labelLeaves(sheet, shown, box, dots);
  if (maps && shown.lit !== null) {
    const { x, y, width, height } = regionOf(shown.round.tree[shown.lit], box);
    sheet.pen.beginPath();
    sheet.pen.rect(x, y, width, height);
    stroke(sheet, "ink", 2);
  }
  if (!isGone(shown.row)) pointAtRow(sheet, name, shown, box);
}

/** @type {CanvasRenderingContext2D | undefined} */
let cells;
/** @type {Map<string, Uint32Array>} */
const palettes = new Map();

/** A pixel for each of the 256 shades. @type {(sheet: Sheet, sides: Named[]) => Uint32Array} */
function pixelsFor({ colourOf }, sides) {
  const key = String(sides.map(([, colour]) => colourOf(colour)));
  /** @type {(_: unknown, shade: number) => [string, number]} */
  const tint = (_, shade) => [sides[shade >> 7][1], (STRONGEST * Math.abs(shade - 127.5)) / 127.5];
  const pixels = palettes.get(key) ?? pixelsOf(Array.from({ length: 256 }, tint), colourOf);
  palettes.set(key, pixels);
  return pixels;
}

/** @type {(sheet: Sheet, name: PictureName, shown: Shown, box: Box) => void} */
function shade(sheet, name, { recording: { given }, round }, box) {
  const shades = round.shades?.[name];
  if (!shades || !given.maps) return;
  const [, height, width] = given.maps.scores.shape;
  const [colours, image] = [pixelsFor(sheet, given.sides), new ImageData(width, height)];
  const pixels = new Uint32Array(image.data.buffer);
  const [across, down] = [box.width / width, box.height / height];
  let border = "";
  for (let at = 0; at < shades.length; at++) {
    const [column, row, side] = [at % width, height - 1 - Math.floor(at / width), shades[at] >> 7];
    pixels[row * width + column] = colours[shades[at]];
    const [x, y] = [box.x + column * across, box.y + (row + 1) * down];
    if (column && side !== shades[at - 1] >> 7) border += `M${x},${y}v${-down}`;
    if (at >= width && side !== shades[at - width] >> 7) border += `M${x},${y}h${across}`;
  }
  cells ??= canvas(width, height);
  Object.assign(cells.canvas, { width, height });
  cells.putImageData(image, 0, 0);
  sheet.pen.imageSmoothingEnabled = false;
  sheet.pen.drawImage(cells.canvas, box.x, box.y, box.width, box.height);
  if (name !== "tree") stroke(sheet, "muted", 1, new Path2D(border));
}

/** @type {(sheet: Sheet, box: Box, axes: MapAxis[]) => void} */
export function paintAxes(sheet, box, [across, up]) {
  const { pen, unit } = sheet;
  /** @type {(axis: MapAxis, length: number, tickAt: number, titleAt: number) => void} */
  function label({ title, ticks }, length, tickAt, titleAt) {
    const shown = ticks.filter((_, at) => at % 2 === 0 || length / ticks.length > 27 * unit);
    for (const [share, words] of shown) {
      const align = share < 0.04 ? "left" : share > 0.96 ? "right" : "center";
      write(sheet, words, share * length, tickAt * unit, { align, most: length / shown.length - 2 });
    }
    write(sheet, title, length / 2, titleAt * unit, { size: 11.5, weight: 550, most: length });
  }
  pen.beginPath();
  pen.rect(box.x, box.y, box.width, box.height);
  stroke(sheet, "rule", 1);
  pen.save();
  pen.translate(box.x, box.y + box.height);
  label(across, box.width, 9, 22);
  pen.rotate(-Math.PI / 2);
  label(up, box.height, -8, -22);
  pen.restore();
}

/** Squared paper, to show where one may draw. @type {(sheet: Sheet, box: Box, axes: MapAxis[]) => void} */
export function paintGrid(sheet, box, [across, up]) {
  for (const [share] of across.ticks) line(sheet, [within(box, share, 0), within(box, share, 1)], "grid", 1);
  for (const [share] of up.ticks) line(sheet, [within(box, 0, share), within(box, 1, share)], "grid", 1);
}

/** @type {(node: TreeNode, box: Box) => Box} */
export function regionOf({ region: [left, right, bottom, top] }, box) {
  const [x, y] = within(box, left, top);
  return { x, y, width: (right - left) * box.width, height: (top - bottom) * box.height };
}

/** @type {(sheet: Sheet, shown: Shown, box: Box) => void} */
function outlineLeaves(sheet, { round }, box) {
  sheet.pen.beginPath();
  for (const { x, y, width, height } of round.tree.map((node) => regionOf(node, box))) {
    sheet.pen.rect(x, y, width, height);
  }
  stroke(sheet, "muted", round.tree.length > 31 ? 0.4 : 0.8);
}

/**
 * Each label goes where it hides the least of the dots.
 * @type {(sheet: Sheet, shown: Shown, box: Box, dots: Dot[]) => void}
 */
function labelLeaves(sheet, { recording: { given }, round }, box, dots) {
  const { pen, unit } = sheet;
  for (const node of round.tree.filter(({ leaves }) => leaves === 1)) {
    const { x, y, width, height } = regionOf(node, box);
    const isTall = width < 42 * unit;
    if (Math.min(width, height) < 15 * unit || Math.max(width, height) < 44 * unit) continue;
    const { words, lean } = effectOf(node, given.boosts);
    const [across, down] = (isTall ? [9, 22] : [22, 9]).map((each) => each * unit);
    const places = [0.5, 0, 1].flatMap((along) =>
      [0, 1, 0.5].map((way) => [
        x + width / 2 + (along - 0.5) * Math.max(0, width - 2.3 * across),
        y + height / 2 + (way - 0.5) * Math.max(0, height - 2.6 * down),
      ]),
    );
    const hidden = places.map(([left, top]) =>
      dots
        .filter(
          ({ at, radius }) =>
            Math.abs(at[0] - left) < across + radius && Math.abs(at[1] - top) < down + radius,
        )
        .reduce((area, { radius }) => area + radius ** 2, 0),
    );
    const [left, top] = places[hidden.indexOf(Math.min(...hidden))];
    pen.save();
    pen.translate(left, top);
    if (isTall) pen.rotate(-Math.PI / 2);
    write(sheet, words, 0, 0, {
      colour: lean ? given.sides[Number(lean > 0)][1] : "muted",
      size: 13,
      weight: 700,
      halo: true,
    });
    pen.restore();
  }
}

/** @type {(sheet: Sheet, name: PictureName, shown: Shown, box: Box) => void} */
function paintStrip(sheet, name, { recording: { given }, round }, box) {
  const { pen, unit, colourOf } = sheet;
  const [middle, bottom, reach] = [box.x + box.width / 2, box.y + box.height, reachOf(name, round)];
  for (const [side, [words, colour]] of given.sides.entries()) {
    Object.assign(pen, { fillStyle: colourOf(colour), globalAlpha: 0.1 });
    pen.fillRect(side ? middle : box.x, box.y, box.width / 2, box.height);
    pen.globalAlpha = 1;
    const [x, y] = within(box, side ? 0.98 : 0.02, side ? 0.945 : 0.48);
    const type = { colour, size: 11.5, weight: 600, most: box.width / 2 - 12 * unit };
    write(sheet, words, x, y, { ...type, align: side ? "right" : "left" });
  }
  line(
    sheet,
    [
      [middle, box.y],
      [middle, bottom],
    ],
    "edge",
    1,
  );
  for (const share of [-1, -0.5, 0, 0.5, 1]) {
    const words = share ? `${share < 0 ? "−" : "+"}${Math.abs(share * reach)}` : "0";
    write(sheet, words, middle + 0.47 * share * box.width, bottom + 9 * unit);
  }
  write(sheet, name === "tree" ? "Step" : "Score", middle, bottom + 22 * unit, { size: 11.5, weight: 550 });
  pen.save();
  pen.translate(box.x - 10 * unit, box.y + box.height / 2);
  pen.rotate(-Math.PI / 2);
  write(sheet, "Rows, by their label", 0, 0, { size: 11.5, weight: 550, most: box.height });
  pen.restore();
}

/** The radius of a dot of the usual weight. @type {(sheet: Sheet, box: Box, dots: number) => number} */
export const usualRadius = ({ unit }, { width, height }, dots) =>
  Math.max(1.5 * unit, Math.min(6 * unit, 0.18 * Math.sqrt((width * height) / dots)));

/** @type {(sheet: Sheet, name: PictureName, shown: Shown, box: Box, row: number) => number} */
function radiusOf(sheet, name, { recording: { given }, round }, box, row) {
  const usual = usualRadius(sheet, box, given.rows.trained);
  if (row >= given.rows.trained) return 0.8 * usual;
  if (name === "after" || !round.tree.length) return usual;
  const scale = Math.min(box.width / 300, box.height / 250);
  const sized = usual * Math.sqrt(round.weights[row] / given.equal_weight);
  return Math.max(LEAST_RADIUS * sheet.unit, Math.min(GREATEST_RADIUS * scale, sized));
}

/** @type {(sheet: Sheet, name: PictureName, shown: Shown, box: Box, isGone: (row: number) => boolean) => Dot[]} */
function paintRows(sheet, name, shown, box, isGone) {
  const { recording, round, lit } = shown;
  const { rows, classes } = recording.given;
  const dots = rows.labels
    .map((label, row) => ({ row, colour: classes[label][1], radius: radiusOf(sheet, name, shown, box, row) }))
    .filter(({ row }) => !isGone(row) && (name !== "tree" || row < rows.trained || row === shown.row))
    .map((each) => ({
      ...each,
      isTest: each.row >= rows.trained,
      at: placeOfRow(name, shown, box, each.row),
    }))
    .sort((one, other) => Number(other.isTest) - Number(one.isTest) || other.radius - one.radius);
  /** @type {(row: number) => number} */
  const strength = (row) =>
    (lit !== null && !leadsTo(round.tree, lit, round.leaves[row])) ||
    (name === "tree" && round.flags[row] & LEFT_OUT)
      ? 0.16
      : 1;
  for (const { row, colour, radius, isTest, at } of dots) {
    sheet.pen.globalAlpha = strength(row) * (isTest ? 0.62 : 0.9);
    if (isTest) {
      circle(sheet, ...at, radius);
      stroke(sheet, colour, 0.9);
    } else dot(sheet, ...at, radius, colour);
  }
  // Hundreds of heavy rings, as in a first round, would hide the rows.
  const ringWidth = Math.max(0.45, 1.5 - round.flags.filter((flags) => flags & CHANGED).length / 100);
  for (const { row, colour, radius, isTest, at } of dots) {
    sheet.pen.globalAlpha = strength(row);
    if (recording.flipped.has(row)) cross(sheet, ...at, radius, colour);
    if (name !== "after" || isTest || !(round.flags[row] & CHANGED)) continue;
    circle(sheet, ...at, radius + 2.2 * sheet.unit);
    stroke(sheet, round.flags[row] & WRONG ? "star" : "ink", ringWidth);
  }
  sheet.pen.globalAlpha = 1;
  return dots;
}

/** @type {(sheet: Sheet, name: PictureName, shown: Shown, box: Box) => void} */
function pointAtRow(sheet, name, shown, box) {
  const { row } = shown;
  const { unit } = sheet;
  const [x, y] = placeOfRow(name, shown, box, row);
  const half = Math.max(7 * unit, radiusOf(sheet, name, shown, box, row) + 3 * unit);
  const square = new Path2D();
  square.roundRect(x - half, y - half, 2 * half, 2 * half, 3 * unit);
  stroke(sheet, "card", 4, square);
  stroke(sheet, "test", 1.8, square);
}
