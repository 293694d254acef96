// The row of buttons, the scrubber, the counter and the speed menu.
import { all, one, setText } from "./dom.js";
import { enableScrubbing, shareAlong } from "./scrub.js";

/** @type {(row: HTMLElement, cursor: import("./cursor.js").Cursor) => void} */
export function connectTransport(row, cursor) {
  /** @type {Record<string, () => void>} */
  const actions = {
    first: () => cursor.seek(1),
    back: () => cursor.step(-1),
    play: () => cursor.toggle(),
    forward: () => cursor.step(1),
    last: () => cursor.seek(cursor.rounds),
  };
  for (const button of all("[data-action]", row)) {
    button.addEventListener("click", actions[button.dataset.action ?? ""]);
  }

  const [play, scrubber, thumb, counter, round, lastRound] = [
    "[data-action=play]",
    ".scrubber",
    ".thumb",
    ".counter",
    ".round",
    ".last-round",
  ].map((selector) => one(selector, row));
  const speed = /** @type {HTMLSelectElement} */ (one("select", row));
  enableScrubbing(scrubber, (x) => cursor.seek(cursor.rounds ** shareAlong(scrubber, x)));
  speed.addEventListener("change", () => cursor.setSpeed(Number(speed.value)));

  cursor.onMove((time) => {
    thumb.style.translate = `${cursor.rounds > 1 ? (100 * Math.log(time)) / Math.log(cursor.rounds) : 100}%`;
    const words = `Round ${cursor.round} of ${cursor.rounds}`;
    if (words === scrubber.ariaValueText) return;
    Object.assign(scrubber, {
      ariaValueText: words,
      ariaValueNow: cursor.round,
      ariaValueMax: cursor.rounds,
    });
    counter.style.setProperty("--digits", String(String(cursor.rounds).length));
    setText(round, String(cursor.round));
    setText(lastRound, String(cursor.rounds));
  });
  const settle = () => {
    play.ariaLabel = cursor.playing ? "Pause" : "Play";
    speed.value = String(cursor.speed);
  };
  cursor.onSettle(settle);
  settle();
}
