// What mouse, pen, finger and keyboard do in the Inside view. Its cards come and go, so the window listens.
import { all, closest, one, setText } from "../player/dom.js";
import { count } from "../player/format.js";
import { toast } from "../player/overlays.js";
import { boxOf, placeOfRow, proportioned, regionOf } from "./maps.js";
import { styleAt } from "./sheet.js";

/** @typedef {import("./view.js").InsideView} InsideView */

const MAPS = "#inside [data-picture] canvas";
const REACH = 24; // pixels from a dot
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** Where a pointer is on one of the three pictures. @type {(event: MouseEvent) => Spot | null} */
function spotOf(event) {
  const node = closest(event, MAPS);
  if (!node) return null;
  const { left, top, width, height } = node.getBoundingClientRect();
  const name = /** @type {PictureName} */ (closest(event, "[data-picture]")?.dataset.picture);
  const box = boxOf(proportioned({ width, height, unit: styleAt(node).unit }));
  return { name, box, x: event.clientX - left, y: event.clientY - top };
}
/** @typedef {{name: PictureName, box: Box, x: number, y: number}} Spot */

/** @type {(view: InsideView, edit: (edit: Edit) => void) => void} */
export function connectLooking(view, edit) {
  /** @param {number | null} node */
  function light(node) {
    if (node === view.lit) return;
    view.lit = node;
    view.paintSoon();
  }

  /** @type {(event: Event) => number | null} */
  function nodeAt(event) {
    const drawn = closest(event, "#diagram [data-node]");
    if (drawn) return Number(drawn.dataset.node);
    const spot = event instanceof MouseEvent && view.shown?.round.shades && !view.pad ? spotOf(event) : null;
    if (spot?.name !== "tree") return null;
    const leaf = view.shown?.round.tree.findLastIndex((node) => {
      const { x, y, width, height } = regionOf(node, spot.box);
      return x <= spot.x && spot.x <= x + width && y <= spot.y && spot.y <= y + height;
    });
    return leaf === undefined || leaf < 0 ? null : leaf;
  }

  /** @type {(event: MouseEvent) => number | undefined} */
  function rowAt(event) {
    const [listed, { shown }] = [closest(event, "#heaviest button"), view];
    if (listed) return Number(listed.dataset.row);
    const spot = shown && !view.pad && spotOf(event);
    if (!spot) return undefined;
    const { numbers, trained } = shown.recording.given.rows;
    const gaps = numbers.slice(0, spot.name === "tree" ? trained : Infinity).map((_, row) => {
      const [x, y] = placeOfRow(spot.name, shown, spot.box, row);
      return Math.hypot(x - spot.x, y - spot.y);
    });
    return Math.min(...gaps) <= REACH ? gaps.indexOf(Math.min(...gaps)) : undefined;
  }

  /** @param {number} row */
  function follow(row) {
    view.state = { ...view.state, row: view.shown?.recording.given.rows.numbers[row] ?? null };
    view.paint();
    edit({ name: "row", value: view.state.row, keepsRound: true });
  }

  /** @param {number} node */
  async function open(node) {
    const tree = view.shown?.round.tree ?? [];
    view.cursor.seek(view.shown?.round.round ?? 1);
    view.opened.push(node);
    if (!tree[node].question) {
      // The whole tree has other numbers for its nodes, but the same order and depths for those at hand.
      const turns = view.opened.splice(0).map((each) => turnsTo(tree, each));
      await view.fetchRound();
      const whole = view.shown?.round.tree ?? [];
      view.opened = turns.map((each) => nodeAfter(whole, each)).filter((each) => whole[each]?.question);
      if (view.opened.length < turns.length) toast("This page holds no more of this tree.");
    }
    view.lit = null;
    view.paint();
  }

  addEventListener("pointermove", (event) => event.pointerType !== "touch" && light(nodeAt(event)));
  addEventListener("focusin", (event) => light(nodeAt(event)));
  addEventListener("click", (event) => {
    const [row, closed] = [rowAt(event), closest(event, "#diagram [data-kind=closed]")];
    light(nodeAt(event));
    if (row !== undefined) follow(row);
    if (closed && event.detail < 2) open(Number(closed.dataset.node));
    if (closest(event, "#tree-up")) {
      view.opened.pop();
      view.paint();
      if (!view.opened.length) one("#diagram [data-node]").focus({ preventScroll: true });
    }
  });
  document.addEventListener("keydown", (event) => {
    const closed = closest(event, "#diagram [data-kind=closed]");
    if (!closed || !["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    open(Number(closed.dataset.node));
  });
}

/** The answers that lead from the root to a node. @type {(tree: TreeNode[], node: number) => boolean[]} */
export function turnsTo(tree, node) {
  const turns = [];
  for (let at = 0; at !== node; at = turns.at(-1) ? at + 1 : tree[at + 1].end)
    turns.push(node < tree[at + 1].end);
  return turns;
}

/** @type {(tree: TreeNode[], turns: boolean[]) => number} */
export const nodeAfter = (tree, turns) =>
  turns.reduce((at, isYes) => (isYes ? at + 1 : (tree[at + 1]?.end ?? at)), 0);

/** @type {(view: InsideView, edit: (edit: Edit) => void) => void} */
export function connectDrawing(view, edit) {
  /** @type {number | null} */
  let pressed = null;

  /** @type {(event: PointerEvent) => number[] | null} */
  function placeOf(event) {
    const [spot, side] = [spotOf(event), view.pad?.state.side ?? 0];
    if (!spot) return null;
    const { x, y, width, height } = spot.box;
    return [(side * (spot.x - x)) / width, side * (1 - (spot.y - y) / height)];
  }

  /** @type {<Name extends keyof DocumentEventMap>(name: Name, act: (event: DocumentEventMap[Name], pad: import("./pad.js").Pad) => unknown) => void} */
  function on(name, act) {
    document.addEventListener(name, (event) => {
      if (!view.pad || !document.getElementById("pad") || act(event, view.pad) === false) return;
      showTools(view);
      view.paintSoon();
    });
  }

  on("pointerdown", (event, pad) => {
    const place = placeOf(event);
    if (!place || event.button !== 0 || pressed !== null) return false;
    pressed = event.pointerId;
    closest(event, MAPS)?.setPointerCapture(pressed);
    return pad.begin(place);
  });
  on("pointermove", (event, pad) => {
    const [place, hadPointer] = [placeOf(event), pad.pointer !== null];
    pad.pointer = event.pointerType === "touch" ? null : place;
    if (place && event.pointerId === pressed) pad.move(place);
    return Boolean(place) || hadPointer;
  });
  for (const name of /** @type {const} */ (["pointerup", "pointercancel"])) {
    on(name, (event, pad) => {
      if (event.pointerId !== pressed) return false;
      pressed = null;
      return name === "pointerup" ? pad.end() : pad.cancel();
    });
  }
  on("click", (event, pad) => {
    pad.tool = closest(event, "[data-tool]")?.dataset.tool ?? pad.tool;
    if (closest(event, "#undo")) pad.undo();
    if (closest(event, "#clear")) pad.clear();
    if (closest(event, "#done-drawing")) edit({ name: "draw", value: null, keepsRound: true });
  });
  on("change", (event, pad) => {
    const menu = closest(event, "#start-from");
    if (!(menu instanceof HTMLSelectElement) || !menu.value) return;
    pad.startFrom(menu.value);
    menu.value = "";
  });
  on("focusin", (event, pad) => {
    pad.pointer = closest(event, `${MAPS}:focus-visible`) ? [pad.state.side / 2, pad.state.side / 2] : null;
  });
  on("keydown", (event, pad) => {
    const isUndo = (event.ctrlKey || event.metaKey) && event.key === "z" && !closest(event, "input");
    const [arrow, { side }] = [ARROWS[event.key], pad.state];
    if (!isUndo && !(closest(event, MAPS) && (arrow || event.key === "Enter"))) return false;
    event.preventDefault();
    if (isUndo) return pad.undo();
    const [from, stride] = [pad.pointer ?? [side / 2, side / 2], event.shiftKey ? 20 : 2];
    pad.pointer = from.map((each, axis) =>
      Math.max(0, Math.min(side - 1, each + stride * (arrow?.[axis] ?? 0))),
    );
    if (arrow) return true;
    pad.begin(pad.pointer);
    return pad.end();
  });
}

/** Brings the tools and the drawing area into line with the pad. @param {InsideView} view */
export function showTools({ pad }) {
  const area = one("#after-map");
  area.role = pad ? "application" : "img";
  area.setAttribute("aria-labelledby", pad ? "pad-help" : "after-title after-hint");
  if (!pad) return area.removeAttribute("tabindex");
  area.tabIndex = 0;
  for (const button of all("#pad [data-tool]")) button.ariaPressed = String(button.dataset.tool === pad.tool);
  one("#undo").ariaDisabled = String(!pad.canUndo);
  const points = `${count(pad.points.length)} point${pad.points.length === 1 ? "" : "s"}`;
  const place =
    area.matches(":focus-visible") && pad.pointer?.map((each) => Math.round((100 * each) / pad.state.side));
  setText(one("#pad-status"), place ? `${points}; at ${place.join(", ")}` : points);
}
