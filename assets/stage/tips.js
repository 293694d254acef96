// One tooltip for everything with a data-tip, on hover, focus or touch.
import { $ } from "stage/dom.js";

export function enableTips() {
  const tip = $("tip");
  let owner = null;

  function show(next) {
    owner?.removeAttribute("aria-describedby");
    owner = next || null;
    tip.togglePopover(Boolean(owner));
    if (!owner) return;
    owner.setAttribute("aria-describedby", "tip");
    tip.textContent = owner.dataset.tip;
    const box = owner.getBoundingClientRect();
    const fitsBelow = box.bottom + tip.offsetHeight + 12 < innerHeight;
    tip.style.left = `${Math.max(8, Math.min(box.left, innerWidth - tip.offsetWidth - 8))}px`;
    tip.style.top = `${fitsBelow ? box.bottom + 6 : box.top - tip.offsetHeight - 6}px`;
  }

  addEventListener("pointerover", ({ target }) => target === tip || show(target.closest?.("[data-tip]")));
  addEventListener("focusin", ({ target }) => show(target.matches?.(".term, [data-tip]:focus-visible") && target));
  addEventListener("click", ({ target }) => target.matches?.(".term") || show(null));
  addEventListener("keydown", ({ key }) => key === "Escape" && show(null));
  addEventListener("focusout", () => show(null));
  addEventListener("wheel", () => show(null), { passive: true });
}
