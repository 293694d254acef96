// The status and the notice, which must change even when the server does not answer.
import { closest, one } from "../player/dom.js";

/** @type {(id: string, props: Record<string, unknown>) => void} */
export const setProps = (id, props) => dash_clientside.set_props(id, props);

/** @type {Record<string, string>} */
const BUTTON_WORDS = { stopped: "Resume", confirm: "Run", error: "Retry" };
let shown = "";

/** @param {Pick<Status, "state" | "words" | "share">} status */
export function showStatus({ state, words, share }) {
  if (shown === `${state}${words}${share}`) return;
  shown = `${state}${words}${share}`;
  const hadFocus = document.activeElement?.closest(".progress");
  const isBusy = state === "running" || state === "queued";
  setProps("status", {
    children: words,
    "data-state": state === "confirm" ? "stopped" : state,
    "aria-busy": String(isBusy),
  });
  setProps("progress", { value: String(share) });
  if (state in BUTTON_WORDS) {
    setProps("resume", { children: BUTTON_WORDS[state] });
    setProps("empty-title", { children: `${words}.` });
  }
  // The buttons share one place, and the keyboard stays there.
  const button = isBusy ? "stop" : state === "done" ? "pin" : "resume";
  if (hadFocus) requestAnimationFrame(() => document.getElementById(button)?.focus());
}

/** @type {(() => void) | undefined} */
let act;

/**
 * Shows one message, or with none clears it. `action` is a button's words and what it does.
 * @type {(message: string, action?: [string, () => void]) => void}
 */
export function notify(message, action) {
  if (!message && one("#notice").hidden) return;
  act = action?.[1];
  setProps("notice-text", { children: message, role: message ? "alert" : undefined });
  setProps("notice-action", { children: action?.[0] ?? "", hidden: !action });
  setProps("notice", { hidden: !message });
}

addEventListener("click", (event) => {
  if (closest(event, "#dismiss")) notify("");
  if (closest(event, "#notice-action")) act?.();
});
