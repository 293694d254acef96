// The page of credits and snippets.
import { copy } from "../page/exports.js";
import { all, one } from "../player/dom.js";
import { address } from "./snippets.js";

for (const snippet of all(".frame-snippet")) address(snippet);
for (const button of all("[data-copy]")) {
  button.addEventListener("click", () => copy(one(`#${button.dataset.copy}`).textContent));
}
