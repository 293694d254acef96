// A guided lesson. Its name, its step and the student's answer are in the address, like everything else.
import { $, all, element, icon } from "stage/dom.js";
import { isShortcut } from "stage/player.js";
import { notify } from "./server.js";
import { config, state } from "./state.js";

const KEPT = ["present", "embed", "controls", "speed"];

const place = () => config.lessons.findIndex(({ name }) => name === state.get("lesson"));
const lesson = () => config.lessons[place()];
const number = () => Math.max(1, Math.min(lesson().steps.length, parseInt(state.get("step")) || 1));
const current = () => lesson().steps[number() - 1];
const isAsking = () => Boolean(current().question) && !state.has("answer");

function address({ name, steps }, step, answer) {
  const link = answer === undefined ? steps[step - 1].link : steps[step - 1].then;
  const kept = KEPT.filter(state.has).map((each) => [each, state.get(each)]);
  const own = Object.entries({ lesson: name, step, answer }).filter(([, value]) => value !== undefined);
  return new URLSearchParams([...new URLSearchParams(link), ...kept, ...own]).toString();
}

// `go` opens a query; asked to travel, it plays to the query's round instead of jumping there.
export function connectLesson(go) {
  function open(chosen, step) {
    go(address(chosen, step));
    scrollTo(0, 0);
  }
  function answer(choice) {
    go(address(lesson(), number(), choice), { travel: true });
    if (!state.isOn("present")) $("lesson-next").focus({ preventScroll: true });
    // In one column the chart is under the lesson, and should be in sight as it plays.
    if ($("plane-panel").offsetTop > $("lesson-reveal").offsetTop) $("lesson-reveal").scrollIntoView();
  }
  function onward() {
    const next = config.lessons[place() + 1];
    if (isAsking()) answer(0);
    else if (number() < lesson().steps.length) open(lesson(), number() + 1);
    else if (next) open(next, 1);
    else location.href = "lessons";
  }
  const back = () => number() > 1 && open(lesson(), number() - 1);
  $("lesson-next").onclick = onward;
  $("lesson-back").onclick = back;
  $("lesson-choices").onclick = ({ target }) => isAsking() && target.value && answer(target.value);
  addEventListener("keydown", (event) => {
    const action = { PageDown: onward, PageUp: back }[event.key]; // what a presenter's clicker sends
    if (!action || !isShortcut(event) || !lesson()) return;
    event.preventDefault();
    action();
  });
  if (lesson() && !state.has("dataset")) state.replace(address(lesson(), number(), state.list("answer")[0]));
}

export function showLesson() {
  if (state.has("lesson") && !lesson()) {
    const action = ["All lessons", () => (location.href = "lessons")];
    notify(`There is no lesson called “${state.get("lesson")}”.`, { action });
    state.set({ lesson: null });
  }
  $("lesson").hidden = !lesson();
  document.body.classList.toggle("in-lesson", Boolean(lesson()));
  // Until the student has predicted, whatever would give the answer away is covered.
  $("stage").classList.toggle("veiled", Boolean(lesson()) && isAsking());
  for (const panel of all(".pointed-at")) panel.classList.remove("pointed-at");
  if (lesson()) showStep(lesson(), current());
}

function showStep({ title, steps }, step) {
  const chosen = Number(state.get("answer"));
  if (step.look !== "plane") $(`${step.look}-panel`)?.classList.add("pointed-at");
  $("stage").scrollTop = step.look === "claims" ? $("stage").scrollHeight : 0; // they are out of sight on a short screen
  $("lesson-place").textContent = `step ${number()} of ${steps.length}`;
  $("lesson-title").textContent = title;
  $("lesson-text").textContent = step.text;
  $("lesson-question").hidden = !step.question;
  $("lesson-asks").textContent = step.question;
  $("lesson-choices").replaceChildren(
    ...step.choices.map((words, index) => {
      const mark = !isAsking() && { [chosen]: "fails", [step.answer]: "holds" }[index + 1];
      return element("button", { value: index + 1, class: mark, disabled: !isAsking() }, words, mark && icon(mark));
    }),
  );
  const judgement = !chosen ? "" : chosen === step.answer ? "Right. " : "Not this time. ";
  $("lesson-reveal").replaceChildren(...(isAsking() ? [] : [element("b", {}, judgement), step.reveal]));
  $("lesson-back").disabled = number() === 1;
  $("lesson-next").classList.toggle("primary", !isAsking());
  const afterLast = config.lessons[place() + 1] ? "Next lesson" : "Finish";
  $("lesson-next").textContent = isAsking() ? "Just show me" : number() < steps.length ? "Next" : afterLast;
}
