// The Export menu and the copy buttons. Pictures are drawn here, from the figure on the page; the server writes
// the other files.
import { closest, one } from "../player/dom.js";
import { toast } from "../player/overlays.js";
import { PICTURE_KINDS, pictureFile } from "../player/pictures.js";

const SERVED_KINDS = ["html", "csv", "json"];

/** @typedef {import("../player/player.js").Player} Player */
/** @typedef {{query: string, name: string}} Shown the link of what is on screen, and a name for its files */

/** @type {(player: Player, current: () => Shown | null, notify: (message: string) => void) => void} */
export function connectExports(player, current, notify) {
  let isWorking = false;
  addEventListener("click", async (event) => {
    const copied = closest(event, "[data-copy]")?.dataset.copy;
    if (copied) return copy(one(`#${copied}`).textContent);
    const kind = closest(event, "[data-export]")?.dataset.export ?? "";
    if (isWorking || ![...PICTURE_KINDS, ...SERVED_KINDS].includes(kind)) return;
    const [shown, { content }, round] = [current(), player, player.cursor.pausedRound];
    if (!shown || !content) {
      return notify("There is nothing to export yet: no run with these settings has finished.");
    }
    const say = (done = "") => toast(`Making the ${kind.toUpperCase()}… ${done}`, { lasting: true });
    isWorking = true;
    try {
      say();
      const progress = (share = 0) => say(`${Math.round(100 * share)}%`);
      const file = PICTURE_KINDS.includes(kind)
        ? await (player.pictureFile?.(kind, round, progress) ?? pictureFile(kind, content, round, progress))
        : await fetchFile(kind, shown.query, round);
      save(file, `${shown.name}.${kind}`);
    } catch (error) {
      toast("");
      notify(`The export failed. ${error instanceof Error ? error.message : error}`);
    }
    isWorking = false;
  });
}

/** @type {(kind: string, query: string, round: number | null) => Promise<Blob>} */
async function fetchFile(kind, query, round) {
  const address = `api/export.${kind}?${query}${round ? `&round=${round}` : ""}`;
  const response = await fetch(address).catch(() => null);
  if (!response) throw new Error("The server cannot be reached.");
  if (response.ok) return response.blob();
  const { error } = await response.json().catch(() => ({}));
  throw new Error(error ?? `The server answered ${response.status}.`);
}

/** @type {(file: Blob, name: string) => void} */
export function save(file, name) {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  toast(`Saved ${name}`);
}

/** @type {(text: string) => Promise<void>} */
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    toast("Copied");
  } catch {
    prompt("Copy this:", text); // browsers keep the clipboard from plain HTTP, as on a class's server
  }
}
