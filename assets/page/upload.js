// Streams a user's file to the server. Python draws its preview, from the draft that is set here.
import { all, closest, one } from "../player/dom.js";
import { setProps } from "./display.js";

let drafts = 0;
/** @type {AbortController | undefined} */
let sending;

/** @type {File | undefined} */
let lastFile;

/** @type {(query: string, problem?: string, is_refused?: boolean) => void} */
const preview = (query, problem = "", is_refused = false) =>
  setProps("draft", { data: { query, problem, is_refused, number: ++drafts } });

/** @type {(path: string, options?: RequestInit) => Promise<any>} */
async function ask(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => null);
  if (!response) throw new Error("The server cannot be reached.");
  const answer = await response.json().catch(() => ({}));
  if (!response.ok)
    throw new Error(answer.error ?? `The server answered ${response.status} ${response.statusText}.`);
  return answer;
}

/** @type {(error: unknown) => string} */
const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @type {(query: string, words?: string) => void} */
function open(query, words = "") {
  sending?.abort();
  const dialog = /** @type {HTMLDialogElement} */ (one("#own-data"));
  setProps("preview", { children: [] });
  setProps("reading", { children: words });
  preview(query);
  if (!dialog.open) dialog.showModal();
}

/** @type {(file: File, onStored: () => void, choices?: string[][]) => Promise<void>} */
async function upload(file, onStored, choices = []) {
  lastFile = file;
  open("", `Sending and reading ${file.name}…`);
  const limit = Number(one("#drop-zone").dataset.mostBytes);
  const [size, most] = [file.size, limit].map((bytes) => `${Math.ceil(bytes / 1e6).toLocaleString("en")} MB`);
  if (file.size > limit) return preview("", `${file.name} is ${size}. The limit is ${most}.`);
  sending = new AbortController();
  const { signal } = sending;
  try {
    const { name } = await ask(`uploads?${new URLSearchParams([["filename", file.name], ...choices])}`, {
      method: "PUT",
      body: file,
      signal,
    });
    if (!signal.aborted) preview(String(new URLSearchParams([["dataset", name], ...choices])));
    onStored();
  } catch (error) {
    if (!signal.aborted) preview("", messageOf(error), true);
  }
}

/** @param {{source: () => string, edit: (edit: Edit) => void, refresh: () => void}} page */
export function connectUploads({ source, edit, refresh }) {
  const field = /** @type {HTMLInputElement} */ (one("#file"));
  const dialog = /** @type {HTMLDialogElement} */ (one("#own-data"));
  dialog.append(field); // a modal dialog disables all that is outside it
  field.onchange = () => {
    if (field.files?.[0]) upload(field.files[0], refresh);
    field.value = "";
  };
  // A file dropped anywhere else would make the browser leave the page.
  addEventListener(
    "dragover",
    (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault(),
  );
  addEventListener("drop", (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    upload(event.dataTransfer.files[0], refresh);
  });

  /** @param {string} name */
  async function remove(name) {
    if (!confirm("Remove this file from the server? Links to it will stop working.")) return;
    try {
      await ask(`uploads/${name}`, { method: "DELETE" });
    } catch (error) {
      return preview(`dataset=${name}`, messageOf(error));
    }
    dialog.close();
    edit({ name: "removed", value: name });
  }

  addEventListener("click", (event) => {
    const button = closest(event, "button");
    if (!button) return;
    if (button.id === "upload") open("");
    if (button.id === "columns") open(source(), "Reading…");
    if (button.id === "resend" && lastFile) {
      const fields = /** @type {HTMLInputElement[]} */ (all("#preview input"));
      upload(
        lastFile,
        refresh,
        fields.map(({ name, value }) => [name, value]),
      );
    }
    if (button.id === "choose-file") field.click();
    if (button.id === "remove-upload") remove(button.getAttribute("value") ?? "");
    if (button.dataset.draft) preview(button.dataset.draft);
    if (button.dataset.source) {
      dialog.close();
      edit({ name: "source", value: button.dataset.source });
    }
  });
}
