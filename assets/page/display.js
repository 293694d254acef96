// The status and the notice, which must change even when the server does not answer. They are written
// straight into the document: they change many times a second, and each of Dash's updates visits every component.
import { closest, one, setText } from "../player/dom.js";

/** @type {(id: string, props: Record<string, unknown>) => void} */
export const setProps = (id, props) => dash_clientside.set_props(id, props);

const STALE_MS = 120;
/** @type {Record<string, string>} */
const BUTTON_WORDS = { stopped: "Resume", confirm: "Run", error: "Retry" };

/** @param {Status} status */
export function showStatus({ state, words, share }) {
  const status = one("#status");
  const hadFocus = document.activeElement?.closest(".progress");
  const isBusy = state === "running" || state === "queued";
  setText(status, words);
  status.dataset.state = state === "confirm" ? "stopped" : state;
  status.ariaBusy = String(isBusy);
  one("#progress").setAttribute("value", String(share));
  setText(one("#resume"), BUTTON_WORDS[state] ?? "");
  setText(one("#empty-title"), `${words}.`);
  // The buttons share one place, and the keyboard stays there.
  if (hadFocus) document.getElementById(isBusy ? "stop" : state === "done" ? "pin" : "resume")?.focus();
}

let dimming = 0;

/**
 * Dims a picture that is behind the link. A stored one comes sooner than this, and is spared the flicker.
 * @param {boolean} isStale
 */
export function showStale(isStale) {
  if (isStale) {
    dimming ||= setTimeout(() => document.body.classList.add("stale"), STALE_MS);
  } else {
    clearTimeout(dimming);
    dimming = 0;
    document.body.classList.toggle("stale", false);
  }
}

/** @type {(() => void) | undefined} */
let act;

/**
 * Shows one message, or with none clears it. `action` is a button's words and what it does.
 * @type {(message: string, action?: [string, () => void]) => void}
 */
export function notify(message, action) {
  act = action?.[1];
  one("#notice").hidden = !message;
  Object.assign(one("#notice-text"), { role: message ? "alert" : null, textContent: message });
  Object.assign(one("#notice-action"), { hidden: !action, textContent: action?.[0] ?? "" });
}

addEventListener("click", (event) => {
  if (closest(event, "#dismiss")) notify("");
  if (closest(event, "#notice-action")) act?.();
});
