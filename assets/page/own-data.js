// The dialog for a user's own table: upload it, see how it is read, and change that.
import { $, count, element, plural } from "stage/dom.js";
import { changePins } from "./compare.js";
import { isOwnData, NO_CHOICES, showMenu } from "./controls.js";
import { ask, notify } from "./server.js";
import { config, state } from "./state.js";

const complain = (message) => notify(message, { where: "own-data-notices" });
let draft = null; // the data set and the choices being previewed

export function connectOwnData(change) {
  const dialog = $("own-data");
  const open = (chosen) => {
    $("reading").textContent = "";
    $("preview").hidden = $("preview-actions").hidden = true;
    complain(null);
    dialog.showModal();
    if (chosen) preview(chosen);
  };
  $("upload").onclick = () => open(null);
  $("columns").onclick = () =>
    open({ dataset: state.word("dataset"), target: state.get("target"), positive: state.get("positive"), drop: state.list("drop"), keep: state.list("keep") });
  $("file").onchange = ({ target }) => upload(target.files[0]).then(() => (target.value = ""));
  // A file dropped anywhere else would make the browser leave the page.
  document.body.ondragover = (event) => event.dataTransfer.types.includes("Files") && event.preventDefault();
  document.body.ondrop = (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    if (!dialog.open) open(null);
    upload(event.dataTransfer.files[0]);
  };
  $("target").onchange = ({ target }) => preview({ ...draft, target: target.value, positive: "" });
  $("positive").onchange = ({ target }) => preview({ ...draft, positive: target.value });
  $("use-data").onclick = () => {
    dialog.close();
    change(draft);
  };
  $("remove-upload").onclick = async () => {
    if (!confirm("Remove this file from the server? Links to it will stop working.")) return;
    try {
      await ask(`uploads/${draft.dataset}`, { method: "DELETE" });
      await refreshMenu();
    } catch (error) {
      return complain(error.message);
    }
    dialog.close();
    const pin = state.list("pin").filter((query) => new URLSearchParams(query).get("dataset") !== draft.dataset);
    changePins(change, pin, state.word("dataset") === draft.dataset ? { dataset: null, ...NO_CHOICES } : {});
  };
  if (isOwnData(state.word("dataset"))) refreshMenu().catch(() => {}); // asking renews the owner's cookie
}

async function refreshMenu() {
  const { groups } = await ask("menu");
  showMenu(groups.map(({ label, datasets }) => [label, datasets.map(({ name, title }) => [name, title])]));
}

async function upload(file) {
  if (!file) return;
  complain(null);
  $("preview").hidden = $("preview-actions").hidden = true;
  const megabytes = (bytes) => `${count(Math.ceil(bytes / 1e6))} MB`;
  if (file.size > config.mostBytes) return complain(`${file.name} is ${megabytes(file.size)}. The limit is ${megabytes(config.mostBytes)}.`);
  $("reading").replaceChildren(`Sending and reading ${file.name}…`, element("progress", { "aria-label": "Reading" }));
  try {
    const { name } = await ask(`uploads?${new URLSearchParams({ filename: file.name })}`, { method: "PUT", body: file });
    await refreshMenu();
    await preview({ dataset: name, target: "", positive: "", drop: [], keep: [] });
  } catch (error) {
    $("reading").textContent = "";
    complain(error.message);
  }
}

async function preview(chosen) {
  draft = chosen;
  $("use-data").disabled = true;
  const query = new URLSearchParams(Object.entries(chosen).flatMap(([name, value]) => [value].flat().map((each) => [name, each])));
  const table = await ask(`preview?${query}`).catch((error) => ({ problem: error.message }));
  if (draft !== chosen) return;
  $("reading").textContent = "";
  complain(table.problem);
  if (table.columns) showPreview(table);
}

function showPreview({ title, rows, columns, target, classes, positive, notes, problem, owned }) {
  const option = (value, words, chosen) => element("option", { value, selected: value === chosen }, words);
  const focused = document.activeElement.dataset.column;
  $("preview").hidden = $("preview-actions").hidden = false;
  $("use-data").disabled = Boolean(problem);
  $("remove-upload").hidden = !owned;
  $("preview-size").textContent = `${title}: ${plural(rows, "row")}, ${plural(columns.length, "column")}`;
  $("target").replaceChildren(...columns.map(({ name }) => option(name, name, target)));
  $("positive").replaceChildren(...classes.map((each) => option(each.name, `${each.name} (${plural(each.count, "row")})`, positive)));
  $("preview-notes").replaceChildren(...notes.map((note) => element("li", {}, note)));
  $("preview-columns").replaceChildren(...columns.map((column) => columnRow(column, column.name === target)));
  [...$("preview-columns").querySelectorAll("input")].find((box) => box.dataset.column === focused)?.focus();
}

function columnRow({ name, kind, used, used_by_default: usedByDefault, reason, cells }, isTarget) {
  function onchange({ target: { checked } }) {
    const [drop, keep] = [draft.drop, draft.keep].map((names) => names.filter((each) => each !== name));
    if (checked !== usedByDefault) (checked ? keep : drop).push(name);
    preview({ ...draft, drop, keep });
  }
  const box = { type: "checkbox", checked: used, disabled: kind === "empty", "aria-label": `Use ${name}`, "data-column": name, onchange };
  const readAs = reason ? `left out: ${reason}` : kind;
  return element(
    "tr",
    { class: !used && !isTarget && "unused" },
    element("td", {}, isTarget ? element("b", {}, "target") : element("input", box)),
    element("th", { scope: "row", title: name }, name),
    element("td", { title: readAs }, readAs),
    element("td", {}, cells.map((cell) => cell || "–").join(" · ")),
  );
}
