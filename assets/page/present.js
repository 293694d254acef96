// Present mode's keys and full screen, and the two keys that a presenter's clicker sends.
import { all, closest, one } from "../player/dom.js";
import { isShortcut } from "../player/keys.js";

const isPresenting = () => Boolean(document.querySelector("#app.present"));

/** Outlines the panel that a lesson's step speaks of. */
export function pointAtSubject() {
  const subject = `${one("#app").dataset.look}-panel`;
  for (const panel of all("[id$=-panel]:not(#plane-panel)"))
    panel.classList.toggle("pointed-at", panel.id === subject);
}

/** @param {(edit: Edit) => void} edit */
export function connectPresenting(edit) {
  function enter() {
    edit({ name: "present", value: 1 });
    document.documentElement.requestFullscreen?.().catch(() => {}); // a refusal leaves a usable window
  }
  function leave() {
    if (document.fullscreenElement) document.exitFullscreen();
    else edit({ name: "present", value: null });
  }
  addEventListener("fullscreenchange", () => document.fullscreenElement || leave());
  addEventListener("click", (event) => {
    if (closest(event, "#present")) enter();
    if (closest(event, "#leave")) leave();
  });

  addEventListener("keydown", (event) => {
    const by = event.shiftKey ? -1 : 1;
    /** @type {(id: string) => (() => void) | undefined} */
    const press = (id) =>
      document.getElementById(id) ? () => document.getElementById(id)?.click() : undefined;
    const always = { pagedown: press("lesson-next"), pageup: press("lesson-back"), p: enter };
    const presenting = {
      escape: leave,
      p: leave,
      arrowup: () => edit({ name: "depth", by: 1 }),
      arrowdown: () => edit({ name: "depth", by: -1 }),
      s: () => edit({ name: "scale", by }),
      d: () => edit({ name: "dataset", by }),
    };
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = isPresenting() ? { ...always, ...presenting } : always;
    const action = actions[event.key?.toLowerCase()];
    if (!action || !isShortcut(event)) return;
    event.preventDefault();
    action();
  });
}
