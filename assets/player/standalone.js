// Starts a page that holds all it needs: an exported file, or a notebook's cell.
import { one } from "./dom.js";
import { play, startPlotly } from "./static.js";

/** @type {{content: Content, round: number | null, plotly: string, extra: Attributes}} */
export const given = JSON.parse(one("#given").textContent);

if (document.body.classList.contains("cell")) {
  // Where a notebook keeps the frame from us, it stays at the height that it was given.
  const frame = /** @type {HTMLElement | null} */ (window.frameElement);
  const fit = () => frame?.style.setProperty("height", `${document.body.offsetHeight + 1}px`);
  new ResizeObserver(fit).observe(document.body);
}

await startPlotly({ deflated: given.plotly });
export const player = await play(one("#results"), given.content, given.round);
