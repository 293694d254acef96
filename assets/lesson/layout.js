// Keeps a step's subject on screen with its words. lesson.css does the rest.
import { all, one } from "../player/dom.js";

const SMALL = matchMedia("(max-width: 1060px), (max-height: 540px)");
const SHRINK = 0.03;

/** @type {(name: string, chosen: Element | null) => void} */
function mark(name, chosen) {
  for (const node of all(`[${name}]`)) node.toggleAttribute(name, node === chosen);
  chosen?.toggleAttribute(name, true);
}

/**
 * Marks the chart that the step looks at, and the one that goes with the plane where two fit.
 * @param {boolean} isInLesson
 */
export function arrange(isInLesson) {
  const app = one("#app");
  const isOneScreen = isInLesson && (SMALL.matches || app.matches(".present, .embed"));
  document.documentElement.classList.toggle("one-screen", isOneScreen);
  const named = document.getElementById(`${app.dataset.look}-panel`);
  const subject = isInLesson && named?.id !== "plane-panel" ? named : null;
  const usual = document.getElementById("surface-panel") ?? app.querySelector(".panels > .panel");
  mark("data-subject", subject);
  mark("data-second", isInLesson ? (subject ?? usual) : null);
}

/** Words that overflow get smaller, down to a size that the style sheet sets. Past that they scroll. */
export function fitWords() {
  const words = one("#lesson-words");
  const least = Number(getComputedStyle(words).getPropertyValue("--least-fit")) || 1;
  for (let fit = 1; fit >= least; fit -= SHRINK) {
    words.style.setProperty("--fit", String(fit));
    if (words.scrollHeight <= words.clientHeight) break;
  }
}

/** Brings a new step's subject, and the start of its newest words, into view. */
export function bringIntoView() {
  const words = one("#lesson-words");
  const reveal = words.querySelector("#lesson-reveal:not(:empty)");
  words.scrollTop = 0;
  // Not scrollIntoView, which would also scroll the page around a frame.
  if (reveal) {
    const [box, room] = [reveal, words].map((each) => each.getBoundingClientRect());
    words.scrollTop = Math.min(box.top - room.top, box.bottom - room.bottom);
  }
  scrollTo(0, 0);
}
