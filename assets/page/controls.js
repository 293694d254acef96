// Between Dash's controls and the link. Python draws the controls; this tells a user's change from its echo,
// and mends what the stock ones lack for a finger and a screen reader.
import { all, closest, one } from "../player/dom.js";
import { setProps } from "./display.js";

const SLIDE_PIXELS = 8; // how far sideways a finger moves before it slides and does not scroll

/** @type {Map<string, string>} each control's value, as it was last drawn or reported */
const known = new Map();
let isMoreChosen = false;

/** @param {any} node a Dash component, or a list of them */
function learn(node) {
  if (Array.isArray(node)) return node.forEach(learn);
  if (node?.props?.id && "value" in node.props) known.set(node.props.id, JSON.stringify(node.props.value));
  if (node?.props) learn(node.props.children);
}

/** @param {unknown[]} children */
export function showControls(children) {
  learn(children);
  setProps("controls", { children });
}

/** @type {(id: string, value: any) => Edit | null} */
export function editOf(id, value) {
  if (value === null || value === undefined || known.get(id) === JSON.stringify(value)) return null;
  known.set(id, JSON.stringify(value));
  if (!id.endsWith("-slider")) return { name: id, value };
  const name = id.slice(0, -"-slider".length);
  const stop = stopsOf(one(`#${id}`))[value];
  known.set(name, JSON.stringify(stop));
  setProps(name, { value: stop });
  return { name, value: stop };
}

/** @type {(slider: HTMLElement) => string[]} */
const stopsOf = (slider) => slider.closest("[data-stops]")?.getAttribute("data-stops")?.split(" ") ?? [];

/** @type {(node: Element, name: string, value: string | null) => void} */
function setAttribute(node, name, value) {
  if (node.getAttribute(name) === value) return;
  if (value === null) node.removeAttribute(name);
  else node.setAttribute(name, value);
}

// dcc.Slider takes no name, and dcc.RadioItems hides its real radio buttons inside the options of a list box.
function mend() {
  for (const thumb of all(".slider [role=slider]")) {
    setAttribute(thumb, "aria-label", thumb.closest("[data-label]")?.getAttribute("data-label") ?? "");
    setAttribute(thumb, "aria-valuetext", stopsOf(thumb)[Number(thumb.ariaValueNow)] ?? null);
  }
  for (const node of all(":is(.segments, .switch) :is([role=listbox], label)")) {
    for (const name of ["role", "aria-selected"]) setAttribute(node, name, null);
  }
  const more = document.querySelector("#more[data-used=true]");
  if (more && !isMoreChosen) setAttribute(more, "open", "");
}

/** @param {(isDragging: boolean) => void} onDrag */
export function connectControls(onDrag) {
  const watched = {
    subtree: true,
    childList: true,
    attributeFilter: ["aria-valuenow", "aria-selected", "data-used"],
  };
  new MutationObserver(mend).observe(one("#controls"), watched);
  mend();
  addEventListener("click", (event) => {
    isMoreChosen ||= Boolean(closest(event, "#more > summary"));
  });

  /** @type {PointerEvent | null} */
  let press = null;
  let isSliding = false;
  addEventListener(
    "pointerdown",
    (event) => {
      if (!closest(event, ".slider")) return;
      [press, isSliding] = [event, event.pointerType !== "touch"];
      onDrag(true);
    },
    true,
  );
  addEventListener(
    "pointermove",
    (event) => {
      if (!press || isSliding) return;
      const across = Math.abs(event.clientX - press.clientX);
      isSliding = across > SLIDE_PIXELS && across > Math.abs(event.clientY - press.clientY);
      if (!isSliding) event.stopPropagation();
    },
    true,
  );
  for (const end of ["pointerup", "pointercancel"]) {
    addEventListener(end, () => {
      if (press) onDrag(false);
      press = null;
    });
  }
}
