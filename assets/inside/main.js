// The Inside view's script, for the dashboard, a published site and an exported page alike.
import { until } from "../player/dom.js";
import { toast } from "../player/overlays.js";
import { connectDrawing, connectLooking, showTools } from "./input.js";
import { Pad } from "./pad.js";
import { unpack } from "./recording.js";
import { InsideView } from "./view.js";

const LONGEST_WAIT_MS = 1000;

/** @type {InsideView} */
let view;
/** @type {((edit: Edit) => void) | undefined} a page with no server has none */
let edit;
/** @type {{state?: InsideState, frames?: Frames[]}} what has come since the last drawing */
let arrived = {};
let drawing = Promise.resolve();

/** @type {(player: import("../player/player.js").Player, page?: {edit(edit: Edit): void}) => void} */
export function connect(player, page) {
  view = new InsideView(player.cursor);
  edit = page?.edit;
  connectLooking(view, edit ?? (() => {}));
  if (edit) connectDrawing(view, edit);
  player.pictureFile = (kind, round, progress) =>
    document.getElementById("inside") && kind !== "svg"
      ? import("./pictures.js").then(({ pictureFile }) => pictureFile(view, player, kind, round, progress))
      : undefined;
}

/** @type {(name: string, value: unknown) => Promise<void>} */
export function show(name, value) {
  if (name === "inside-state.data") arrived.state = /** @type {InsideState} */ (value);
  else if (name === "inside-frames.data") arrived.frames = /** @type {Frames[]} */ ([value].flat());
  // An answer's state and frames belong together, so both are taken once both have been handed over.
  drawing = drawing.catch(console.error).then(draw);
  return drawing;
}

async function draw() {
  const { state, frames } = arrived;
  arrived = {};
  if (!state && !frames) return;
  if (frames) view.play(await Promise.all(frames.map(unpack)));
  if (state) view.state = edit ? state : { ...state, pad: null, query: "" };
  const { pad } = view.state;
  /** @param {string} value */
  const send = (value) => edit?.({ name: "drawing", value, keepsRound: true });
  if (!pad) view.pad = null;
  else if (view.pad) view.pad.adopt(pad);
  else {
    view.pad = new Pad(pad, send, toast);
    scrollTo(0, 0); // on a phone, the button that opens the tools is far below them
  }
  // Dash adds the cards in its own time, or never, if the user has gone on to another view.
  const shown = until(() => document.getElementById("inside")).then(() => {
    showTools(view);
    view.refresh();
    view.watchSizes();
  });
  await Promise.race([shown, new Promise((resume) => setTimeout(resume, LONGEST_WAIT_MS))]);
}
