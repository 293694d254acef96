// Copy link, the Export menu and its Code dialog. Python says what to share, and the player's place is added here.
import { stepOnScreen } from "../lesson/step.js";
import { closest, one } from "../player/dom.js";
import { copy } from "./exports.js";
import { withPlace } from "./memory.js";

/**
 * @type {(cursor: import("../player/cursor.js").Cursor, current: () => Answer["sharing"] | undefined,
 *   fillCode: (sharing: Answer["sharing"], page: string) => void) => void}
 */
export function connectSharing(cursor, current, fillCode) {
  const closeMenu = () => one("#exporting").removeAttribute("open");
  addEventListener("keydown", ({ key }) => key === "Escape" && closeMenu());
  addEventListener("click", (event) => {
    if (!closest(event, "#export")) closeMenu();
    const [id, sharing] = [closest(event, "button")?.id, current()];
    if (!sharing) return;
    const query = sharing.href.slice(1);
    const page = location.href.split(/[?#]/)[0];
    if (id === "copy-link") copy(`${page}?${withPlace(query, cursor.pausedRound, cursor.speed)}`);
    if (id === "copy-step") copy(stepOnScreen(query, cursor.round));
    if (id === "show-code") {
      one("#export").focus(); // where the dialog gives the focus back
      fillCode(sharing, page);
      /** @type {HTMLDialogElement} */ (one("#code")).showModal();
    }
  });
}
