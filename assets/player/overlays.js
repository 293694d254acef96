// What floats over the page: one tooltip for everything with a data-tip, brief confirmations, and dialogs.
import { closest } from "./dom.js";

const TOAST_MS = 2000;

/** @type {(id: string, role: string) => HTMLElement} */
const popover = (id, role) =>
  document.getElementById(id) ??
  document.body.appendChild(Object.assign(document.createElement("div"), { id, role, popover: "manual" }));

let toastTimer = 0;

/**
 * Says what is being done, or has been. With `lasting` it stays until the next, and no text takes it away.
 * @type {(text: string, options?: {lasting?: boolean}) => void}
 */
export function toast(text, { lasting = false } = {}) {
  const node = popover("toast", "status");
  clearTimeout(toastTimer);
  node.togglePopover(Boolean(text));
  node.textContent = text;
  if (text && !lasting) toastTimer = setTimeout(() => toast(""), TOAST_MS);
}

/** @type {HTMLElement | null} */
let owner = null;

/** @type {(next: HTMLElement | null, isTouched?: boolean) => void} */
function showTip(next, isTouched = false) {
  if (!owner && !next) return;
  const tip = popover("tip", "tooltip");
  owner?.removeAttribute("aria-describedby");
  owner = next;
  tip.togglePopover(Boolean(owner));
  if (!owner) return;
  owner.setAttribute("aria-describedby", "tip");
  tip.textContent = owner.dataset.tip ?? "";
  const box = owner.getBoundingClientRect();
  const [above, below] = [box.top - tip.offsetHeight - 6, box.bottom + 6];
  // A finger hides what is below it, and under the marks is the player.
  const isAbove = isTouched ? above > 0 : below + tip.offsetHeight + 6 > innerHeight;
  tip.style.left = `${Math.max(8, Math.min(box.left, innerWidth - tip.offsetWidth - 8))}px`;
  tip.style.top = `${isAbove ? above : below}px`;
}

let isEnabled = false;

export function enableOverlays() {
  if (isEnabled) return;
  isEnabled = true;
  let isTouched = false;
  addEventListener("pointerover", (event) => {
    isTouched = event.pointerType === "touch";
    if (isTouched)
      showTip(null); // it may be the start of a scroll: only a finished tap explains
    else if (!closest(event, "#tip")) showTip(closest(event, "[data-tip]"));
  });
  addEventListener("click", (event) => {
    const explained = isTouched ? "[data-tip]:not(button), [data-mark]" : "[data-tip]:not(button)";
    showTip(closest(event, explained), isTouched);
    const dialog = document.getElementById(closest(event, "[data-opens]")?.dataset.opens ?? "");
    if (dialog instanceof HTMLDialogElement) dialog.showModal();
  });
  addEventListener("focusin", (event) => showTip(closest(event, "[data-tip]:focus-visible")));
  addEventListener("focusout", () => showTip(null));
  addEventListener("keydown", ({ key }) => key === "Escape" && showTip(null));
  // The keyboard's focus scrolls into view, and its tip goes along.
  addEventListener("scroll", () => showTip(owner?.matches(":focus-visible") ? owner : null), true);
}
