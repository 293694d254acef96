// A lesson in the browser. It follows the card that Python wrote and moves by its links, so it needs no Dash,
// and the dashboard and a published site share it.
import { all, closest, one, setText } from "../player/dom.js";
import { count } from "../player/format.js";
import { toast } from "../player/overlays.js";
import { connectClicker } from "./clicker.js";
import { arrange, bringIntoView, fitWords } from "./layout.js";
import { recall, results, update, visited } from "./progress.js";

/** @typedef {import("../player/cursor.js").Cursor} Cursor */

const GOES_AHEAD = "[data-action=play], [data-action=forward], [data-action=last], .scrubber, [data-mark]";

const card = () => document.getElementById("lesson");

/** @returns {Place | null} */
const placeOnShow = () => JSON.parse(card()?.dataset.place ?? "null");

/** @param {{cursor: Cursor}} player */
export function connectLessons({ cursor }) {
  const app = one("#app");
  let shown = "";
  let wasAsking = false;
  let isSwapped = false;
  const isAsking = () => card()?.dataset.state === "asking";
  cursor.horizon = () => (isAsking() && placeOnShow()?.round) || Infinity;

  function follow() {
    const place = placeOnShow();
    const state = place ? `${card()?.dataset.place}${card()?.dataset.state}${app.className}` : "";
    isSwapped &&= state === shown;
    arrange(place, isSwapped);
    for (const link of all("#begin"))
      link.hidden = Boolean(place) || Object.keys(recall().lessons).length > 0;
    if (state === shown) return;
    shown = state;
    watcher.disconnect();
    watcher.observe(app, { attributeFilter: ["class", "data-look"] });
    // Panels come and go with the picture. Outside a lesson nothing need be done about that.
    const changes = { childList: true, subtree: true, attributeFilter: ["data-place", "data-state"] };
    watcher.observe(one(place ? "main" : "#lesson-card", app), changes);
    if (!place) return;
    const isAtStep = card()?.dataset.state !== "left";
    if (isAtStep) remember(place, app.matches(".present"));
    showProgress(place);
    offerRound(cursor);
    fitWords();
    if (isAtStep) bringIntoView();
    // The choice that had the keyboard is a link no more.
    if (wasAsking && place.answer && document.activeElement === document.body && !app.matches(".present"))
      one("#lesson-next").focus({ preventScroll: true });
    wasAsking = isAsking();
  }
  const watcher = new MutationObserver(follow);
  watcher.observe(app, { attributeFilter: ["class"] });
  follow();

  function refit() {
    arrange(placeOnShow(), isSwapped);
    if (card()) fitWords();
  }
  addEventListener("resize", refit);
  document.fonts.ready.then(refit);
  cursor.onSettle(() => offerRound(cursor));
  connectClicker();

  addEventListener("click", async (event) => {
    const place = placeOnShow();
    if (!place) return;
    const steps = all("#lesson-steps a");
    if (closest(event, "#lesson-swap")) {
      isSwapped = !isSwapped;
      refit();
    }
    if (closest(event, "#lesson-round") && place.round) cursor.seek(place.round);
    if (closest(event, "#lesson-resume")) steps[recall().lessons[place.lesson].step - 1].click();
    if (closest(event, "#lesson-answers"))
      (await import("./answers.js")).showAnswers([place.lesson], () => steps[0].click());
    if (closest(event, GOES_AHEAD) && !cursor.playing && cursor.round === cursor.horizon())
      toast("Predict first, or choose “Just show me”.");
  });
}

/** @type {(place: Place, isPresenting: boolean) => void} */
function remember(place, isPresenting) {
  // A clicker's reveal is nobody's answer.
  const answer = isPresenting && !place.answer?.given ? null : place.answer;
  update(({ lessons }) => {
    lessons[place.lesson] = visited(lessons[place.lesson], { ...place, answer }, new Date());
  });
}

/** @param {Place} place */
function showProgress({ lesson, step, is_end }) {
  const progress = recall().lessons[lesson];
  if (!progress) return;
  const asked = results(progress);
  for (const [at, dot] of all("#lesson-steps a").entries()) {
    const result = asked.find((each) => each.step === at + 1)?.result;
    dot.dataset.result = result ?? (at < progress.step ? "shown" : "not answered");
  }
  const isPartWay = step === 1 && progress.step > 1 && !progress.isFinished;
  setText(one("#lesson-resume"), isPartWay ? `Go on from step ${progress.step}` : "");
  setText(one("#lesson-answers"), is_end && asked.length ? "Your answers…" : "");
}

/** The words are about one round, so the player at another has a way back. @param {Cursor} cursor */
function offerRound(cursor) {
  const round = Math.min(placeOnShow()?.round ?? 0, cursor.rounds); // a still picture has one
  const isElsewhere = round && !cursor.playing && cursor.round !== round;
  for (const button of all("#lesson-round"))
    setText(button, isElsewhere ? `Back to round ${count(round)}` : "");
}
