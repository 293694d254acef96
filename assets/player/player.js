// Shows content made in Python, at the cursor's round. It computes no statistics and makes no requests, so the
// dashboard, an exported page, a notebook and a published site share it. It finds its parts by class and data
// attribute under its own root, and does without any that are not there.
import { Cursor } from "./cursor.js";
import { all, closest, nextTask, one, setText } from "./dom.js";
import { narrate, shareAt } from "./format.js";
import { connectKeys } from "./keys.js";
import { layerOf } from "./layers.js";
import { enableOverlays } from "./overlays.js";
import { drawPlot, forget } from "./plots.js";
import { reveal } from "./reveal.js";
import { connectTransport } from "./transport.js";

export class Player {
  /** @type {Content | null} */
  content = null;
  /**
   * A view that shows more than the plane may make its own pictures. Where it gives none, the plane is drawn.
   * @type {((kind: string, round: number | null, progress: (share: number) => void) => Promise<Blob> | undefined) | null}
   */
  pictureFile = null;
  /** @type {Map<string, Mover>} */
  #movers = new Map();
  /** @type {WeakMap<Element, string>} */
  #filled = new WeakMap();
  #linked = new WeakSet();
  #drawing = Promise.resolve();
  #isQueued = false;
  #sizes = "";
  #narrated = 0;
  #resized = new ResizeObserver(() => this.#measure() !== this.#sizes && this.#redraw());

  /**
   * @param {HTMLElement} root
   * @param {Host} host
   * @param {Cursor} cursor another player's, to move in step with it
   */
  constructor(root, host, cursor = new Cursor()) {
    this.root = root;
    this.host = host;
    this.cursor = cursor;
    enableOverlays();
    connectKeys(this);
    for (const row of all(".player", root)) connectTransport(row, cursor);
    cursor.onMove((time) => this.#moveTo(time));
    root.addEventListener("click", (event) => {
      const round = closest(event, "[data-round]")?.dataset.round;
      if (round) cursor.seek(Number(round));
      if (closest(event, ".show-numbers")) this.#fillNumbers();
    });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#redraw());
  }

  /**
   * The cursor has the new number of rounds at once; the promise is kept when everything is drawn.
   * @param {Content} content
   */
  show(content) {
    this.content = content;
    this.#narrated = 0;
    this.cursor.setRounds(content.still ? 1 : content.rounds);
    return this.#redraw();
  }

  #measure() {
    return String(all("[data-plot]", this.root).map((frame) => [frame.clientWidth, frame.clientHeight]));
  }

  // Plotly's steps must not interleave, and whatever arrives during one drawing needs only one more.
  #redraw() {
    if (this.#isQueued) return this.#drawing;
    this.#isQueued = true;
    this.#drawing = this.#drawing.catch(console.error).then(async () => {
      this.#isQueued = false;
      if (this.content) await this.#draw(this.content);
    });
    return this.#drawing;
  }

  /** @param {Content} content */
  async #draw({ state, still, parts, plane, panels }) {
    // The words decide how much room the plane has. But those that only change their numbers can wait for it.
    const isSameKind = this.root.dataset.state === state;
    /** @type {(part: HTMLElement) => boolean} */
    const canWait = (part) => isSameKind && part.matches(".legend, .tally, .claims, .comparison");
    const fill = (late = false) =>
      Promise.all(
        all("[data-part]", this.root).map((part) => canWait(part) === late && this.#fill(part, parts)),
      );
    await fill();
    this.root.dataset.state = state;
    this.root.toggleAttribute("data-still", still);
    const rows = plane.layout.meta?.rows; // of small multiples
    if (rows) this.root.dataset.multiples = rows > 2 ? "tall" : "short";
    else delete this.root.dataset.multiples;
    this.#narrated = 0;
    this.#moveTo(this.cursor.time);
    this.#sizes = this.#measure();
    this.#resized.disconnect();
    for (const frame of all("[data-plot]", this.root)) this.#resized.observe(frame);
    for (const name of this.#movers.keys()) {
      if (name !== "plane" && !panels.some((panel) => panel.name === name)) this.#movers.delete(name);
    }
    await this.#drawPlot({ name: "plane", figure: plane });
    // Each step lets the last be painted. If newer content has come meanwhile, as in a drag, its plane is next.
    for (const step of [() => fill(true), ...panels.map((panel) => () => this.#drawPlot(panel))]) {
      await nextTask();
      if (this.#isQueued) return;
      await step();
    }
  }

  /**
   * @param {HTMLElement} part
   * @param {Content["parts"]} parts
   */
  async #fill(part, parts) {
    const children = parts[part.dataset.part ?? ""];
    const signature = JSON.stringify(children);
    if (children === undefined || signature === this.#filled.get(part)) return;
    this.#filled.set(part, signature);
    // Content arrives many times a second while runs come in, and must not take the keyboard's place away.
    const focusable = () => all("a, button, [tabindex]", part);
    const place = focusable().findIndex((each) => each.matches(":focus"));
    await this.host.fill(part, children);
    focusable()[place]?.focus({ preventScroll: true });
    for (const frame of all("[data-plot]", part)) forget(frame);
  }

  /** @param {Plot} plot */
  async #drawPlot(plot) {
    const [frame] = all(`[data-plot="${plot.name}"]`, this.root);
    if (!frame?.clientWidth) return void this.#movers.delete(plot.name);
    const drawn = await drawPlot(frame, plot.figure, this.host);
    this.#linkPoints(drawn);
    const uncover = reveal(drawn);
    uncover(this.cursor.time);
    const layer = await layerOf(frame, plot, this.content?.unit ?? "", (round) => this.cursor.seek(round));
    layer?.(this.cursor.time);
    this.#movers.set(plot.name, (time) => {
      uncover(time);
      layer?.(time);
    });
  }

  /**
   * A point of a trace with `meta.opens` stands for a row of the comparison, and follows that row's link.
   * @param {PlotlyElement} plot
   */
  #linkPoints(plot) {
    if (this.#linked.has(plot)) return;
    this.#linked.add(plot);
    /** @type {(event: Attributes) => HTMLElement | undefined} */
    const linkOf = ({ points: [{ data, customdata }] }) => {
      const row = data.meta?.opens && all(".comparison tbody tr", this.root)[customdata?.[0]];
      return row ? all("a", row)[0] : undefined;
    };
    plot.on("plotly_click", (event) => linkOf(event)?.click());
    plot.on("plotly_hover", (event) => plot.toggleAttribute("data-opening", Boolean(linkOf(event))));
    plot.on("plotly_unhover", () => plot.removeAttribute("data-opening"));
  }

  /** @param {number} time */
  #moveTo(time) {
    if (!this.content) return;
    for (const move of this.#movers.values()) move(time);
    const round = Math.min(Math.floor(time), this.content.rounds);
    if (round === this.#narrated) return;
    this.#narrated = round;
    const [headline, sentence] = narrate(this.content, round);
    for (const node of all(".headline", this.root)) setText(node, headline);
    for (const node of all(".sentence", this.root)) setText(node, sentence);
    for (const node of all("[data-number]", this.root)) {
      setText(node, shareAt(this.content.numbers, node.dataset.number ?? "", round));
    }
  }

  // Python gives the table's head and one row. Dash would take many seconds over 5,000 rows of components.
  #fillNumbers() {
    const numbers = this.content?.numbers ?? {};
    const pattern = one(".numbers .pattern", this.root);
    const rows = (numbers.round ?? []).map((_, at) => {
      const row = /** @type {HTMLTableRowElement} */ (pattern.cloneNode(true));
      Object.assign(row, { hidden: false, className: "" });
      for (const cell of row.cells) {
        const { column = "", digits } = cell.dataset;
        cell.textContent = numbers[column][at]?.toFixed(Number(digits)) ?? "–";
      }
      return row;
    });
    one(".numbers tbody", this.root).replaceChildren(...rows);
  }
}
