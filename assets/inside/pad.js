// Draw your own: the points while they are being changed. Python is sent all of them as each stroke ends.
import { within } from "./maps.js";
import { circle, cross, dot, stroke } from "./sheet.js";

// In places of the drawing's grid, of which there are 200 along a side.
const [SPRAY, SPACING, ERASER, REACH, SLOP] = [8, 4, 10, 12, 2];
const MOST_UNDOS = 100;

/** @type {(one: number[] | DrawnPoint, other: number[] | DrawnPoint) => number} */
const distance = (one, other) => Math.hypot(one[0] - other[0], one[1] - other[1]);

export class Pad {
  /** @type {DrawnPoint[]} */
  points = [];
  /** @type {number[] | null} where the mouse or the keyboard's pointer is */
  pointer = null;
  /** @type {DrawnPoint[][]} */
  #undos = [];
  /** @type {{before: DrawnPoint[], last: number[], hasMoved: boolean} | null} */
  #stroke = null;

  /**
   * @param {PadState} state
   * @param {(drawing: string) => void} send
   * @param {(message: string) => void} say
   */
  constructor(state, send, say, random = Math.random) {
    this.state = state;
    this.send = send;
    this.say = say;
    this.random = random;
    /** A class's number, "erase" or "flip". */
    this.tool = state.tool;
    this.adopt(state);
  }

  get canUndo() {
    return this.#undos.length > 0;
  }

  /** Takes Python's points, unless a newer stroke is under way. @param {PadState} state */
  adopt(state) {
    this.state = state;
    if (!this.#stroke) this.points = state.points;
  }

  /** @param {number[]} place */
  begin(place) {
    this.#stroke = { before: this.points, last: place, hasMoved: false };
    if (this.tool === "erase") this.#erase(place);
    else if (this.tool !== "flip") this.#add(place);
  }

  /** @param {number[]} place */
  move(place) {
    const current = this.#stroke;
    if (!current || distance(place, current.last) < (current.hasMoved ? 0 : SLOP)) return;
    current.hasMoved = true;
    while (this.tool !== "flip" && distance(place, current.last) >= SPACING) {
      const share = SPACING / distance(place, current.last);
      current.last = current.last.map((from, axis) => from + share * (place[axis] - from));
      const [angle, away] = [2 * Math.PI * this.random(), SPRAY * Math.sqrt(this.random())];
      if (this.tool === "erase") this.#erase(current.last);
      else this.#add([current.last[0] + away * Math.cos(angle), current.last[1] + away * Math.sin(angle)]);
    }
  }

  end() {
    if (!this.#stroke) return;
    const { before, last } = this.#stroke;
    this.#stroke = null;
    if (this.tool === "flip") this.#flip(last);
    if (this.points !== before) this.#commit(before);
  }

  cancel() {
    this.points = this.#stroke?.before ?? this.points;
    this.#stroke = null;
  }

  undo() {
    if (!this.canUndo || this.#stroke) return;
    this.points = this.#undos.pop() ?? [];
    this.send(JSON.stringify(this.points));
  }

  clear() {
    const before = this.points;
    this.points = [];
    if (before.length) this.#commit(before);
  }

  /** @param {string} name of a bundled data set */
  startFrom(name) {
    this.#commit(this.points, name);
  }

  /** @param {DrawnPoint[]} before */
  #commit(before, drawing = JSON.stringify(this.points)) {
    this.#undos = [...this.#undos.slice(1 - MOST_UNDOS), before];
    this.send(drawing);
  }

  /** @param {number[]} place */
  #add(place) {
    const { side, most } = this.state;
    const [across, up] = place.map(Math.round);
    if (Math.min(across, up) < 0 || Math.max(across, up) >= side) return;
    const others = this.points.filter((point) => distance(point, [across, up]) > 0);
    if (others.length >= most) return this.say(`A drawing holds up to ${most.toLocaleString("en")} points.`);
    this.points = [...others, [across, up, Number(this.tool), false]];
  }

  /** @param {number[]} place */
  #erase(place) {
    const kept = this.points.filter((point) => distance(point, place) > ERASER);
    if (kept.length < this.points.length) this.points = kept;
  }

  /** A second flip gives the label back. @param {number[]} place */
  #flip(place) {
    const [nearest] = this.points.toSorted((one, other) => distance(one, place) - distance(other, place));
    if (!nearest || distance(nearest, place) > REACH) return this.say("Click on a point to flip its label.");
    const classes = Math.max(1, ...this.points.map((point) => point[2])) + 1;
    const [across, up, label, isFlipped] = nearest;
    const other = (label + (isFlipped ? classes - 1 : 1)) % classes;
    this.points = this.points.with(this.points.indexOf(nearest), [across, up, other, !isFlipped]);
  }

  /** Which of Python's points, by number, a stroke has since taken away; and the points that it has added. */
  changes() {
    const [sent, held] = [this.state.points, this.points].map((points) => new Set(points.map(String)));
    return {
      gone: new Set(this.state.points.flatMap((point, number) => (held.has(String(point)) ? [] : number))),
      added: this.points.filter((point) => !sent.has(String(point))),
    };
  }

  /** @type {(sheet: Sheet, box: Box, points: DrawnPoint[], radius: number) => void} */
  paint(sheet, box, points, radius) {
    const { side, colours } = this.state;
    for (const [across, up, label, isFlipped] of points) {
      const at = within(box, across / side, up / side);
      dot(sheet, ...at, radius, colours[label]);
      if (isFlipped) cross(sheet, ...at, radius, colours[label]);
    }
    if (!this.pointer) return;
    const [x, y] = within(box, this.pointer[0] / side, this.pointer[1] / side);
    const size = (this.tool === "erase" ? ERASER : SPRAY) / side;
    const colour = colours[Number(this.tool)] ?? "ink";
    sheet.pen.beginPath();
    sheet.pen.ellipse(x, y, size * box.width, size * box.height, 0, 0, 2 * Math.PI);
    stroke(sheet, colour, 1.3);
    circle(sheet, x, y, sheet.unit);
    stroke(sheet, colour, 1.3);
  }
}
