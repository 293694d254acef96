// Shows the cursor's round in the cards of `components.inside.layout`.
import { all, canvas, one, setText } from "../player/dom.js";
import { count } from "../player/format.js";
import { diagramOf } from "./diagram.js";
import { boxOf, paintAxes, paintGrid, paintPicture, proportioned, usualRadius } from "./maps.js";
import { signed, unpack } from "./recording.js";
import { fillHeaviest, fillKey, paintHistory, paintTotal, rowWords } from "./rows.js";
import { sheetOf, styleAt, twinOf } from "./sheet.js";

/** @typedef {import("./recording.js").Recording} Recording */
/** @typedef {import("./recording.js").Shown} Shown */

/** @type {PictureName[]} */
export const PICTURES = ["before", "tree", "after"];
const NO_ROW = -1;
const BLANK = "Paint some orange points, and some blue ones.";

const arrangement = () =>
  String([
    all(".in-lesson").length,
    all("#inside .canvas").map((node) => [node.clientWidth, node.clientHeight]),
  ]);

export class InsideView {
  /** @type {InsideState} */
  state = { row: null, pad: null, query: "" };
  /** @type {import("./pad.js").Pad | null} */
  pad = null;
  /** @type {Shown | null} */
  shown = null;
  /** @type {number | null} the node that is pointed at */
  lit = null;
  /** @type {number[]} the branches that have been opened, the last on show */
  opened = [];
  /** @type {Recording[]} the rounds that came with the page, and any that were asked for since */
  #recordings = [];
  /** @type {Record<string, unknown[]>} what each part was last drawn from */
  #drawn = {};
  #style = styleAt(document.body);
  #isQueued = false;
  #isFetching = false;
  #refused = 0;
  #measurer = canvas(1, 1);
  #under = Object.fromEntries(PICTURES.map((name) => [name, canvas(1, 1)]));
  #arrangement = "";
  #resized = new ResizeObserver(() => this.#refreshIfRearranged());

  /** @param {import("../player/cursor.js").Cursor} cursor */
  constructor(cursor) {
    this.cursor = cursor;
    cursor.onMove(() => cursor.round !== this.shown?.round.round && this.paint());
    cursor.onSettle(() => this.paint());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.refresh());
    new MutationObserver(() => this.#refreshIfRearranged()).observe(one(".app"), {
      attributeFilter: ["class"],
    });
    document.fonts.ready.then(() => this.refresh());
  }

  /** @param {Recording[]} recordings */
  play(recordings) {
    [this.#recordings, this.#refused, this.opened, this.lit] = [recordings, 0, [], null];
  }

  /** Draws every part afresh, as after a change of size, theme or data. */
  refresh() {
    [this.#drawn, this.#style] = [{}, styleAt(document.body)];
    this.paint();
    this.#arrangement = arrangement();
  }

  #refreshIfRearranged() {
    if (arrangement() !== this.#arrangement) this.refresh();
  }

  watchSizes() {
    this.#resized.disconnect();
    for (const node of all("#inside .canvas")) this.#resized.observe(node);
  }

  /** For events that may come several times a frame. */
  paintSoon() {
    if (this.#isQueued) return;
    this.#isQueued = true;
    requestAnimationFrame(() => {
      this.#isQueued = false;
      this.paint();
    });
  }

  /** What there is of a round, from whichever recording comes nearest. @type {(wanted: number) => Shown} */
  at(wanted) {
    const found = this.#recordings.map((recording) => ({ recording, round: recording.at(wanted) }));
    const [{ recording, round }] = found.sort(
      (a, b) => b.round.round - a.round.round || b.round.tree.length - a.round.tree.length,
    );
    const { numbers, hardest } = recording.given.rows;
    const picked = numbers.indexOf(this.state.row ?? -1);
    const usual = numbers.indexOf(
      this.#recordings[0].given.rows.numbers[this.#recordings[0].given.rows.hardest],
    );
    return { recording, round, row: [picked, usual, hardest].find((row) => row >= 0) ?? 0, lit: null };
  }

  paint() {
    const root = document.getElementById("inside");
    if (!root || !this.#recordings.length) return;
    const [before, shown] = [this.shown, this.at(this.cursor.round)];
    if (before?.round.round !== shown.round.round) [this.opened, this.lit] = [[], null];
    if (before?.round.tree.length !== shown.round.tree.length) this.lit = null;
    shown.lit = this.lit;
    if (this.pad && this.state.row === null) shown.row = NO_ROW;
    this.shown = shown;
    const needs = this.pad?.state.needs;
    const drawing = this.pad ? (needs ? "unfinished" : "learnt") : undefined;
    for (const { dataset } of [root, root.closest("main") ?? root]) {
      if (!drawing) delete dataset.drawing;
      else if (dataset.drawing !== drawing) dataset.drawing = drawing;
    }
    this.#narrate(root, shown);
    this.#paintPictures(shown);
    if (needs) return;
    const subject = [shown.recording, shown.round.round, shown.row];
    this.#ifChanged("diagram", [...subject, this.opened.at(-1)], () => this.#drawDiagram(shown));
    this.#ifChanged("rows", subject, () => this.#drawRows(shown));
    for (const node of all("#diagram [data-node]"))
      node.classList.toggle("lit", node.dataset.node === `${this.lit}`);
    if (shown.round.round !== this.cursor.round && !this.cursor.playing) this.fetchRound();
  }

  /** @type {(part: string, subject: unknown[], draw: () => void) => void} */
  #ifChanged(part, subject, draw) {
    if (subject.every((each, at) => each === this.#drawn[part]?.[at])) return;
    this.#drawn[part] = subject;
    draw();
  }

  /** @type {(root: HTMLElement, shown: Shown) => void} */
  #narrate(root, { recording: { given }, round }) {
    const { titles } = given;
    const needs = this.pad?.state.needs;
    const isBehind = round.round !== this.cursor.round && !this.cursor.playing;
    const isComing = this.state.query && this.#refused !== this.cursor.round;
    const wanted = `${titles.unit} ${count(this.cursor.round)}`;
    const behind = isComing ? `Replaying run 1 up to ${wanted}…` : `This page does not hold ${wanted}.`;
    const words = {
      "#inside-headline": needs ? BLANK : round.headline,
      "#inside-sentence": needs || (isBehind ? behind : round.sentence),
      "#total-weight": round.total,
      "#before-hint": titles.before,
      "#tree-title .term": titles.step_title,
      "#tree-hint": titles.step,
      "#after-hint": titles.after,
      "#heaviest-title .term": titles.rows,
      "#diagram-hint": round.tree.length ? "" : titles.diagram || "No tree was added in this round.",
    };
    for (const [selector, text] of Object.entries(words)) setText(one(selector, root), text);
    one(".total", root).hidden = given.frames[0].log_total === null;
    this.#ifChanged("key", [given], () => fillKey(one(".dot-key", root), given));
  }

  /** @param {Shown} shown */
  #paintPictures(shown) {
    const { pad } = this;
    const { recording, round, row, lit } = shown;
    const { numbers, trained } = recording.given.rows;
    const { gone, added } = pad?.changes() ?? { gone: new Set(), added: [] };
    const subject = [recording, round.round, row, lit, pad?.state, String([...gone])];
    /** @type {(name: PictureName, sheet: Sheet) => void} */
    function paintModel(name, sheet) {
      if (!pad?.state.needs)
        return paintPicture(sheet, name, shown, (at) => at === NO_ROW || gone.has(numbers[at]));
      paintGrid(sheet, boxOf(sheet), pad.state.axes);
      paintAxes(sheet, boxOf(sheet), pad.state.axes);
    }
    this.#ifChanged("pictures", [...subject, pad?.points, pad?.pointer, pad?.tool], () => {
      for (const name of PICTURES) {
        const whole = sheetOf(one(`#${name}-map`), this.#style);
        if (!whole) continue;
        const sheet = proportioned(whole);
        if (!pad) {
          paintModel(name, sheet);
          continue;
        }
        // The brush moves far more often than the model under it changes.
        const under = this.#under[name];
        this.#ifChanged(name, subject, () => paintModel(name, twinOf(sheet, under)));
        sheet.pen.drawImage(under.canvas, 0, 0, sheet.width, sheet.height);
        const [box, isAlone] = [boxOf(sheet), Boolean(pad.state.needs)];
        const radius = usualRadius(sheet, box, isAlone ? pad.points.length / 2 : trained);
        pad.paint(sheet, box, isAlone ? pad.points : added, radius);
      }
    });
  }

  /** @param {Shown} shown */
  #drawDiagram(shown) {
    const node = one("#diagram");
    const sheet = { ...this.#style, pen: this.#measurer, width: node.clientWidth, height: node.clientHeight };
    const hadFocus = node.matches(":focus-within");
    one("#tree-up").hidden = !this.opened.length;
    node.replaceChildren(...(sheet.width ? [diagramOf(sheet, shown, this.opened.at(-1) ?? 0)] : []));
    if (hadFocus) all("[data-node]", node)[0]?.focus({ preventScroll: true });
  }

  /** @param {Shown} shown */
  #drawRows(shown) {
    const total = sheetOf(one("#inside .total canvas"), this.#style);
    if (total) paintTotal(total, shown);
    if (shown.row === NO_ROW) return;
    const [title, sum] = rowWords(shown);
    setText(one("#row-title"), title);
    setText(one("#row-sum"), sum);
    const { recording, round, row } = shown;
    for (const name of PICTURES) {
      const whose = name === "before" ? `Row ${count(recording.given.rows.numbers[row])}: ` : "";
      setText(one(`#${name}-value`), whose + signed(round.values[name][row]));
    }
    fillHeaviest(one("#heaviest"), shown);
    const history = sheetOf(one("#history"), this.#style);
    if (history) paintHistory(history, shown);
  }

  /**
   * Asks the server for the cursor's round, with the whole of its tree. Tells whether it came.
   * A failure is not tried again until another round is wanted.
   */
  async fetchRound() {
    const [wanted, { query }, [first]] = [this.cursor.round, this.state, this.#recordings];
    if (!query || this.#isFetching || this.#refused === wanted) return false;
    this.#isFetching = true;
    const response = await fetch(`api/inside?${query}&round=${wanted}`).catch(() => null);
    const recording = response?.ok ? await response.json().then(unpack, () => null) : null;
    this.#isFetching = false;
    if (first === this.#recordings[0]) {
      if (recording) this.#recordings = [first, recording];
      else this.#refused = wanted;
    }
    this.paint();
    return Boolean(recording);
  }
}
