// Single rows: the list of the heaviest, one row through all the rounds, the total weight, and the dots' key.
import { all, one, setText } from "../player/dom.js";
import { count, percent } from "../player/format.js";
import { signed } from "./recording.js";
import { dot, line, write } from "./sheet.js";

/** @typedef {import("./recording.js").Shown} Shown */

/** @type {(tag: string, className: string, ...children: (string | Node)[]) => HTMLElement} */
function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

/** @type {(kind: string, colour: string) => HTMLElement} */
function mark(kind, colour) {
  const node = element("i", `dot ${kind}`);
  node.style.color = `var(--${colour})`;
  return node;
}

/** @type {(node: HTMLElement, given: Frames) => void} */
export function fillKey(node, { classes, label, rows, sample }) {
  /** @type {(kind: string, colour: string, words: string) => HTMLElement} */
  const entry = (kind, colour, words) => element("span", "", mark(kind, colour), element("span", "", words));
  /** @type {Record<number, string>} */
  const signs = classes.length === 2 ? [" (score −)", " (score +)"] : { [label]: " (score +)" };
  node.replaceChildren(
    ...classes.map(([name, colour], at) => entry("", colour, name + (signs[at] ?? ""))),
    entry("hollow", "muted", "test row"),
    entry("ringed", "ink", "put right"),
    entry("ringed", "star", "put wrong"),
    ...(rows.flipped.length ? [entry("flipped", "ink", "flipped label")] : []),
    ...(sample ? [element("span", "", sample)] : []),
  );
}

/** The buttons stay, so that the keyboard keeps its place as rounds pass. */
/** @type {(list: HTMLElement, shown: Shown) => void} */
export function fillHeaviest(list, { recording: { given, flipped }, round, row: followed }) {
  const hasWeights = round.tree.length > 0;
  const rows = hasWeights || given.titles.diagram ? round.heaviest : [];
  while (list.children.length > rows.length) list.lastChild?.remove();
  while (list.children.length < rows.length) {
    list.append(element("button", "quiet", mark("", "ink"), element("span", "name"), element("b", "")));
  }
  for (const [place, button] of all("button", list).entries()) {
    const row = rows[place];
    const [name, colour] = given.classes[given.rows.labels[row]];
    const amount = hasWeights ? percent(round.weights[row]) : signed(round.values.before[row]);
    const words = `Row ${count(given.rows.numbers[row])}`;
    one("i", button).replaceWith(mark(flipped.has(row) ? "flipped" : "", flipped.has(row) ? "ink" : colour));
    setText(one(".name", button), words);
    setText(one("b", button), amount);
    button.style.cssText = `--share: ${round.weights[row] / round.weights[rows[0]] || 0}; --own: var(--${colour})`;
    button.dataset.row = String(row);
    button.ariaPressed = String(row === followed);
    button.ariaLabel = `${words}, ${name}${flipped.has(row) ? ", flipped" : ""}: ${amount}`;
  }
}

/** Who the followed row is, and its sum in this round. @type {(shown: Shown) => string[]} */
export function rowWords({ recording: { given, flipped }, round: { values }, row }) {
  const kind = [flipped.has(row) ? "flipped to " : "", given.classes[given.rows.labels[row]][0]].join("");
  const title = `${row < given.rows.trained ? "Row" : "Test row"} ${count(given.rows.numbers[row])}, ${kind}`;
  const [before, step, after] = [values.before, values.tree, values.after].map((each) => signed(each[row]));
  const [first, second, sum] = [before, step, after].map((words) => Number(words.replace("−", "-")));
  const equals = Math.abs(first + second - sum) < 1e-9 ? "=" : "≈"; // rounding can cost the last digit
  return [title, `${before} ${step.replace(/^([+−]?)/, (sign) => `${sign || "+"} `)} ${equals} ${after}`];
}

/** In a lesson, the rounds ahead would give the next answer away. */
const hidesAhead = () => Boolean(document.querySelector(".in-lesson"));

/** The share of the way along a logarithmic axis of rounds, as on the player. */
const along = (/** @type {number} */ round, /** @type {number} */ rounds) =>
  rounds > 1 ? Math.log(round) / Math.log(rounds) : 0.5;

/** @type {(sheet: Sheet, shown: Shown) => void} */
export function paintHistory(sheet, { recording, round, row }) {
  const { pen, width, height, unit, colourOf } = sheet;
  const { given, rounds } = recording;
  const now = rounds.indexOf(round.round);
  const { scores, weights } = recording.history(row, hidesAhead() ? now + 1 : rounds.length);
  const hasWeights = weights.some(Boolean);
  const [left, right, bottom] = [40 * unit, width - 8 * unit, height - 16 * unit];
  const xs = rounds.map((each) => left + (right - left) * along(each, given.rounds));

  /** @type {(title: string, values: number[], top: number, end: number, spell: (value: number) => string) => number} */
  function chart(title, values, top, end, spell) {
    const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
    /** @type {(value: number) => number} */
    const y = (value) => end - ((end - top - 16 * unit) * (value - low)) / (high - low || 1);
    write(sheet, title, left, top + 6 * unit, { align: "left", size: 11, weight: 550, most: right - left });
    for (const value of [low, high].filter((each) => Math.abs(y(each) - y(0)) > 11 * unit)) {
      write(sheet, spell(value), left - 5 * unit, y(value), { align: "right" });
    }
    write(sheet, "0", left - 5 * unit, y(0), { align: "right" });
    const points = values.map((value, at) => [xs[at], y(value)]);
    const area = new Path2D(`M${left},${y(0)}L${points.join("L")}V${y(0)}Z`);
    for (const side of [0, 1]) {
      pen.save();
      pen.clip(area);
      Object.assign(pen, {
        fillStyle: colourOf(values === scores ? given.sides[side][1] : "muted"),
        globalAlpha: 0.25,
      });
      pen.fillRect(0, y(0), width, side ? -height : height);
      pen.restore();
    }
    line(
      sheet,
      [
        [left, y(0)],
        [right, y(0)],
      ],
      "edge",
      1,
    );
    line(sheet, points, "ink", 1.3);
    line(
      sheet,
      [
        [xs[now], top + 15 * unit],
        [xs[now], end],
      ],
      "test",
      1,
    );
    dot(sheet, xs[now], y(values[now]), 3.5 * unit, "test");
    return end;
  }

  const split = chart("Its score", scores, 0, hasWeights ? 0.52 * bottom : bottom, signed);
  if (hasWeights) chart(`Its weight: ${percent(weights[now])}`, weights, split + 6 * unit, bottom, percent);
  write(sheet, `${given.titles.unit} 1`, left, height - 6 * unit, { align: "left" });
  write(sheet, count(given.rounds), right, height - 6 * unit, { align: "right" });
}

/** @type {(sheet: Sheet, shown: Shown) => void} */
export function paintTotal(sheet, { recording: { given }, round }) {
  const { width, height, unit } = sheet;
  const known = given.frames.filter(
    (frame) => frame.log_total !== null && !(hidesAhead() && frame.round > round.round),
  );
  const totals = known.map((frame) => frame.log_total ?? 0);
  const [low, high, margin] = [Math.min(...totals), Math.max(...totals), 4 * unit];
  const points = known.map((frame, at) => [
    margin + (width - 2 * margin) * along(frame.round, given.rounds),
    margin + ((height - 2 * margin) * (high - totals[at])) / (high - low || 1),
  ]);
  const passed = points.filter((_, at) => known[at].round <= round.round);
  line(sheet, points, "rule", 1.5);
  line(sheet, passed, "accent", 1.8);
  for (const [x, y] of passed.slice(-1)) dot(sheet, x, y, 3.2 * unit, "accent");
}
