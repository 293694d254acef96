// Keeps a step's subject on screen with its words. lesson.css does the rest.
import { all, one, setText } from "../player/dom.js";

const SMALL = matchMedia("(max-width: 1060px), (max-height: 540px)");
const SHRINK = 0.03;

/** @type {(name: string, ...chosen: (Element | null)[]) => void} */
function mark(name, ...chosen) {
  for (const node of [...all(`[${name}]`), ...chosen]) node?.toggleAttribute(name, chosen.includes(node));
}

/** @type {(name?: string) => HTMLElement | null} */
const panelCalled = (name) => (name === "plane" ? null : document.getElementById(`${name}-panel`));

/**
 * Marks the chart that the step looks at, and the one that goes with the plane where two fit.
 * Where only one fits, `isSwapped` asks for the other.
 * @type {(place: Place | null, isSwapped: boolean) => void}
 */
export function arrange(place, isSwapped) {
  const [page, app] = [document.documentElement, one("#app")];
  // A student who has left a step of the Inside view still sees its three pictures, and not its small plane.
  const look = app.dataset.look || (app.dataset.view === "inside" ? "maps" : "plane");
  const subject = place && panelCalled(look);
  const covered = place && panelCalled(place.covered);
  // A still panel sums up a whole study, and may have the next question's answer.
  const usual = [...all("#surface-panel"), ...all(".panels > .panel")].find(
    (panel) => panel !== covered && panel.dataset.kind !== "still",
  );
  const second = place && (subject ?? usual ?? null);
  mark("data-subject", subject);
  mark("data-second", second);
  mark("data-covered", covered);
  const holders = [];
  for (let node = second?.parentElement; node?.closest(".view"); node = node.parentElement)
    holders.push(node);
  mark("data-holds-second", ...holders);
  const isPlaneShown = !second || Boolean(subject) === isSwapped;
  // The style sheet could ask with :has(), but would then be matched anew at each of Plotly's changes.
  const states = {
    "large-type": app.matches(".present"),
    "one-screen": place && (SMALL.matches || app.matches(".present, .embed")),
    "has-subject": subject,
    "wide-subject": subject && !subject.matches(".panels > *"),
    "plane-alone": place && !second,
    "several-planes": place && !subject && app.querySelector("#plane .subplot.x2y2"),
    "heat-map": place && app.querySelector("#plane .hm"),
    "second-shown": !isPlaneShown,
  };
  for (const [name, isSo] of Object.entries(states)) page.classList.toggle(name, Boolean(isSo));
  const other = isPlaneShown
    ? (second?.querySelector("h2")?.textContent ?? second?.ariaLabel ?? "")
    : "Plane";
  for (const button of all("#lesson-swap")) setText(button, other);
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
