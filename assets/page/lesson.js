// A guided lesson. Its step and the student's answer are in the address, like everything else.
import { $, all, element, icon } from "stage/dom.js";
import { isShortcut } from "stage/player.js";
import { config, state } from "./state.js";

const { lesson } = config;
const KEPT = ["lesson", "present", "embed", "controls", "speed"];

const number = () => Math.max(1, Math.min(lesson.steps.length, parseInt(state.get("step")) || 1));
const current = () => lesson.steps[number() - 1];
const isAsking = () => Boolean(current().question) && !state.has("answer");

function address(link, place) {
  const kept = KEPT.filter((name) => state.has(name) && !(name in place)).map((name) => [name, state.get(name)]);
  return new URLSearchParams([...new URLSearchParams(link), ...kept, ...Object.entries(place)]).toString();
}

// `go` opens a query; asked to travel, it plays to the query's round instead of jumping there.
export function connectLesson(go) {
  const open = (step) => {
    go(address(lesson.steps[step - 1].link, { step }));
    scrollTo(0, 0);
  };
  const answer = (choice) => {
    go(address(current().then, { step: number(), answer: choice }), { travel: true });
    if (!state.isOn("present")) $("lesson-next").focus({ preventScroll: true });
    // In one column the chart is under the lesson, and should be in sight as it plays.
    if ($("plane-panel").offsetTop > $("lesson-reveal").offsetTop) $("lesson-reveal").scrollIntoView();
  };
  const onward = () => {
    if (isAsking()) return answer(0);
    if (number() < lesson.steps.length) return open(number() + 1);
    location.href = lesson.next ? `?${address("", { lesson: lesson.next })}` : "lessons";
  };
  const back = () => number() > 1 && open(number() - 1);
  $("lesson-next").onclick = onward;
  $("lesson-back").onclick = back;
  $("lesson-choices").onclick = ({ target }) => isAsking() && target.value && answer(target.value);
  addEventListener("keydown", (event) => {
    const action = { PageDown: onward, PageUp: back }[event.key]; // what a presenter's clicker sends
    if (!action || !isShortcut(event) || !state.has("lesson")) return;
    event.preventDefault();
    action();
  });
  if (!state.has("dataset")) state.replace(address(current().link, { step: number() }));
}

export function showLesson() {
  const isOpen = Boolean(lesson) && state.has("lesson");
  $("lesson").hidden = !isOpen;
  document.body.classList.toggle("in-lesson", isOpen);
  // Until the student has predicted, whatever would give the answer away is covered.
  $("stage").classList.toggle("veiled", isOpen && isAsking());
  for (const panel of all(".pointed-at")) panel.classList.remove("pointed-at");
  if (!isOpen) return;
  const step = current();
  const chosen = Number(state.get("answer"));
  if (step.look !== "plane") $(`${step.look}-panel`)?.classList.add("pointed-at");
  $("lesson-place").textContent = `step ${number()} of ${lesson.steps.length}`;
  $("lesson-title").textContent = lesson.title;
  $("lesson-text").textContent = step.text;
  $("lesson-question").hidden = !step.question;
  $("lesson-asks").textContent = step.question;
  $("lesson-choices").replaceChildren(
    ...step.choices.map((words, index) => {
      const mark = isAsking() ? null : index + 1 === step.answer ? "holds" : index + 1 === chosen ? "fails" : null;
      return element("button", { value: index + 1, class: mark, disabled: !isAsking() }, words, mark && icon(mark));
    }),
  );
  const judgement = !chosen ? "" : chosen === step.answer ? "Right. " : "Not this time. ";
  $("lesson-reveal").replaceChildren(...(isAsking() ? [] : [element("b", {}, judgement), step.reveal]));
  $("lesson-back").disabled = number() === 1;
  $("lesson-next").classList.toggle("primary", !isAsking());
  const isLast = number() === lesson.steps.length;
  $("lesson-next").textContent = isAsking() ? "Just show me" : !isLast ? "Next" : lesson.next ? "Next lesson" : "Finish";
}
