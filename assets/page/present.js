// Present mode's keys, and full screen. A lesson's own keys are in lesson/clicker.js.
import { closest } from "../player/dom.js";
import { isShortcut } from "../player/keys.js";

const isPresenting = () => Boolean(document.querySelector("#app.present"));
const page = document.documentElement;

/** @param {(edit: Edit) => void} edit */
export function connectPresenting(edit) {
  const fillScreen = () => page.requestFullscreen?.().catch(() => {}); // a refusal leaves a usable window
  function enter() {
    edit({ name: "present", value: 1 });
    fillScreen();
  }
  function leave() {
    if (document.fullscreenElement) document.exitFullscreen();
    else edit({ name: "present", value: null });
  }
  addEventListener("fullscreenchange", () => document.fullscreenElement || leave());
  addEventListener("click", (event) => {
    page.classList.remove("blank");
    if (closest(event, "#present")) enter();
    if (closest(event, "#leave")) leave();
  });
  // As with slides, the key that ends a blank screen does nothing else.
  addEventListener(
    "keydown",
    (event) => {
      if (!page.matches(".blank")) return;
      page.classList.remove("blank");
      event.preventDefault();
    },
    true,
  );

  addEventListener("keydown", (event) => {
    const by = event.shiftKey ? -1 : 1;
    const blank = () => page.classList.add("blank");
    /** @type {Record<string, (() => void) | undefined>} */
    const presenting = {
      escape: leave,
      p: leave,
      // A clicker's other two buttons. F5 would reload the page.
      f5: fillScreen,
      b: blank,
      ".": blank,
      arrowup: () => edit({ name: "depth", by: 1 }),
      arrowdown: () => edit({ name: "depth", by: -1 }),
      s: () => edit({ name: "scale", by }),
      d: () => edit({ name: "dataset", by }),
    };
    const key = event.key?.toLowerCase();
    const action = isPresenting() ? presenting[key] : key === "p" && enter;
    if (!action || !isShortcut(event)) return;
    event.preventDefault();
    action();
  });
}
