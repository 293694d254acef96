// The dialog in which a student looks over their answers, and saves them to hand in.
import { save } from "../page/exports.js";
import { answersTable, recall, results, score, update } from "./progress.js";

/** @type {Record<string, string>} */
const ICONS = { right: "holds", wrong: "fails" };

/**
 * Only the browser knows the answers, so Python cannot write this markup.
 * @type {(tag: string, properties: object, ...children: (Node | string)[]) => HTMLElement}
 */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** @param {string} name */
const icon = (name) => element("span", { className: `icon icon-${name} ${name}` });

/** @param {LessonProgress} lesson */
function review(lesson) {
  const items = results(lesson).map(({ question, given, right, result }) => {
    const words = {
      right: given,
      wrong: `${given}. The answer: ${right}`,
      shown: "Shown, with no prediction",
    };
    const answer = /** @type {Record<string, string>} */ (words)[result] ?? "Not answered yet";
    return element("li", {}, icon(ICONS[result] ?? "does-not-apply"), question, element("small", {}, answer));
  });
  const heading = element("h3", {}, lesson.title, element("small", {}, score(lesson)));
  return element("section", {}, heading, element("ul", {}, ...items));
}

/** @type {(names: string[], onForgotten: () => void) => void} */
export function showAnswers(names, onForgotten) {
  const { student, lessons } = recall();
  const chosen = names.map((name) => lessons[name]).filter((lesson) => lesson && results(lesson).length);
  const field = /** @type {HTMLInputElement} */ (
    element("input", { id: "student", value: student, required: true, autocomplete: "name", maxLength: 80 })
  );
  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    const student = field.value.trim();
    update((progress) => Object.assign(progress, { student }));
    const stem = ["lmc-answers", names.length === 1 ? names[0] : "", student].filter(Boolean).join("-");
    const file = new Blob([answersTable(student, chosen)], { type: "text/csv" });
    save(file, `${stem.replace(/[^\p{L}\p{M}\p{N}]+/gu, "-")}.csv`);
  }
  function forget() {
    if (!confirm("Forget these answers, and start again?")) return;
    update((progress) => {
      for (const name of names) delete progress.lessons[name];
      if (!Object.keys(progress.lessons).length) progress.student = "";
    });
    dialog.close();
    onForgotten();
  }
  const close = element("button", { className: "quiet", ariaLabel: "Close" }, icon("close"));
  const dialog = /** @type {HTMLDialogElement} */ (
    element(
      "dialog",
      { id: "answers", ariaLabel: "Your answers", onclose: () => dialog.remove() },
      element(
        "form",
        { method: "dialog", className: "dialog-head" },
        element("h2", {}, "Your answers"),
        close,
      ),
      element("div", { className: "scrolls", tabIndex: 0 }, ...chosen.map(review)),
      element(
        "form",
        { className: "hand-in", onsubmit },
        element("label", {}, "Your name", field),
        element("button", { id: "save-answers", className: "primary" }, "Save to hand in"),
      ),
      element(
        "p",
        { className: "hint" },
        "Your first prediction counts. It is kept in this browser only. ",
        element("button", { id: "forget", className: "link", onclick: forget }, "Start again"),
      ),
    )
  );
  document.body.appendChild(dialog).showModal();
}
