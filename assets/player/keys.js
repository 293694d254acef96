// The player's keys. Of several players in a document, they go to the one that was last used.
import { all, closest } from "./dom.js";

const TAKES_EVERY_KEY = `input:not([type=radio], [type=checkbox], [type=range]), textarea, select, dialog,
  :popover-open, .scrolls, [contenteditable], [role=dialog], [role=listbox], [aria-haspopup=listbox]`;
const TAKES_ARROWS = "input, [role=slider]:not(.scrubber)";
const TAKES_SPACE = "button, a, summary, [type=checkbox]";

/**
 * Whether a key press is ours, or belongs to a field, a dialog or the browser.
 * @type {(event: KeyboardEvent) => boolean}
 */
export const isShortcut = (event) =>
  !(event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) &&
  !closest(event, TAKES_EVERY_KEY) &&
  !(closest(event, TAKES_ARROWS) && /^(Arrow|Home|End|Page)/.test(event.key));

/** @typedef {{root: HTMLElement, cursor: import("./cursor.js").Cursor}} Keyed */

/** @type {Keyed[]} the last used first */
const players = [];
/** @type {HTMLElement | null} a control that has the focus only because it was clicked */
let clicked = null;

/** @type {(player: Keyed) => void} */
export function connectKeys(player) {
  if (players.push(player) === 1) {
    addEventListener("keydown", onKey);
    addEventListener("pointerdown", (event) => {
      clicked = closest(event, TAKES_SPACE);
    });
  }
  const use = () => players.unshift(...players.splice(players.indexOf(player), 1));
  player.root.addEventListener("pointerdown", use);
  player.root.addEventListener("focusin", use);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.key === "Tab") clicked = null;
  // A root may have no box of its own, so its first card is asked.
  const player = players.find(({ root }) => root.firstElementChild?.checkVisibility());
  if (!player || !isShortcut(event)) return;
  const control = closest(event, TAKES_SPACE);
  if (event.key === " " && control && control !== clicked) return;
  const action = actionOf(event, player);
  if (!action) return;
  event.preventDefault();
  if (event.key === " ") control?.blur(); // or the key's release would press it
  action();
}

/** @type {(event: Pick<KeyboardEvent, "key" | "shiftKey">, player: Keyed) => (() => void) | undefined} */
export function actionOf({ key, shiftKey }, { root, cursor }) {
  if (/^[1-5]$/.test(key)) return () => all("[data-mark]", root)[Number(key) - 1]?.click();
  const stride = shiftKey ? 10 : 1;
  return {
    " ": () => cursor.toggle(),
    Home: () => cursor.seek(1),
    End: () => cursor.seek(cursor.rounds),
    ArrowLeft: () => cursor.step(-stride),
    ArrowRight: () => cursor.step(stride),
    "+": () => cursor.changeSpeed(1),
    "=": () => cursor.changeSpeed(1),
    "-": () => cursor.changeSpeed(-1),
  }[key];
}
