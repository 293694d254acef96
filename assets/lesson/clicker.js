// Page Down and Page Up, which are what a presenter's clicker sends.
import { one } from "../player/dom.js";
import { isShortcut } from "../player/keys.js";
import { toast } from "../player/overlays.js";

const PAGE = 0.85; // of the words' height, so that a line is read twice rather than cut

/** Turns the page of words that are too long for the screen. Gives whether there was one to turn to. */
function turnWords(/** @type {number} */ direction) {
  const words = one("#lesson-words");
  const left = direction > 0 ? words.scrollHeight - words.clientHeight - words.scrollTop : words.scrollTop;
  if (left > 2) words.scrollTop += direction * PAGE * words.clientHeight;
  return left > 2;
}

/** @param {number} direction */
function go(direction) {
  const app = one("#app");
  if (turnWords(direction)) return;
  const isPresenting = app.matches(".present");
  const ways = direction > 0 ? "#lesson-next" : isPresenting ? "#lesson-previous" : "#lesson-back";
  const link = document.getElementById("lesson-return") ?? document.querySelector(ways);
  // A frame holds one lesson, and another page would end full screen.
  const barred = app.matches(".embed") ? /lesson|page/ : isPresenting ? /page/ : null;
  if (link instanceof HTMLElement && !barred?.test(link.dataset.leaves ?? "")) link.click();
  else toast(direction > 0 ? "That was the last step." : "This is the first step.");
}

export function connectClicker() {
  addEventListener("keydown", (event) => {
    const direction = { PageDown: 1, PageUp: -1 }[event.key];
    if (!direction || !document.getElementById("lesson") || !isShortcut(event)) return;
    event.preventDefault();
    if (!event.repeat) go(direction); // a thumb that rests on the button must not answer the next question
  });
}
