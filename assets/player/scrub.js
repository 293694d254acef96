// Dragging along something to choose a round.

const SLOP = 8; // pixels that a finger moves before it has shown which way it is going

/**
 * Calls back with the pointer's x on a click, a tap or a sideways drag. A finger that moves up or down is
 * scrolling: given `touch-action: pan-y`, the browser then cancels the pointer, and nothing has changed.
 * @type {(node: HTMLElement, scrubTo: (x: number) => void) => void}
 */
export function enableScrubbing(node, scrubTo) {
  /** @type {PointerEvent | null} */
  let pressed = null;
  let isDragging = false;
  node.onpointerdown = (event) => {
    if (event.button !== 0) return;
    pressed = event;
    isDragging = event.pointerType === "mouse";
    node.setPointerCapture(event.pointerId); // Plotly covers the page while a button is down
    if (isDragging) scrubTo(event.clientX);
  };
  node.onpointermove = ({ clientX, clientY }) => {
    if (!pressed) return;
    isDragging ||= Math.abs(clientX - pressed.clientX) > Math.max(SLOP, Math.abs(clientY - pressed.clientY));
    if (isDragging) scrubTo(clientX);
  };
  node.onpointerup = ({ clientX, clientY }) => {
    if (pressed && Math.abs(clientY - pressed.clientY) <= SLOP) scrubTo(clientX);
    pressed = null;
  };
  node.onpointercancel = () => {
    pressed = null;
  };
}

/**
 * How far along a node an x is, from 0 to 1.
 * @type {(node: Element, x: number) => number}
 */
export function shareAlong(node, x) {
  const { left, width } = node.getBoundingClientRect();
  return (x - left) / width;
}
