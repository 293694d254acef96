// Adds a student's progress to the list of lessons.
import { all, one } from "../player/dom.js";
import { recall, score } from "./progress.js";

const cards = /** @type {HTMLAnchorElement[]} */ (all("a[data-lesson]"));
const { lessons } = recall();
const progressOf = (/** @type {HTMLElement} */ card) => lessons[card.dataset.lesson ?? ""];
const begun = cards.filter(progressOf);

for (const card of begun) {
  const progress = progressOf(card);
  const { step, questions, isFinished } = progress;
  card.style.setProperty("--done", String(isFinished ? 1 : (step - 0.5) / questions.length));
  card.classList.toggle("finished", isFinished);
  const words = isFinished ? ["Finished", score(progress)] : [`At step ${step} of ${questions.length}`];
  one("small", card).textContent = words.filter(Boolean).join(" · ");
  if (!isFinished) card.href += `&step=${step}`;
}

const [latest] = begun.toSorted((a, b) => progressOf(b).seen - progressOf(a).seen);
const next =
  latest && [...cards.slice(cards.indexOf(latest)), ...cards].find((card) => !progressOf(card)?.isFinished);
if (next) {
  const textContent = `Continue: ${one("h2", next).textContent}`;
  Object.assign(one("#continue"), { href: next.href, textContent, hidden: false });
}

const names = begun.map((card) => card.dataset.lesson ?? "");
Object.assign(one("#answers-all"), {
  hidden: !begun.some((card) => Object.keys(progressOf(card).answers).length),
  onclick: async () => (await import("./answers.js")).showAnswers(names, () => location.reload()),
});
addEventListener("pageshow", ({ persisted }) => persisted && location.reload()); // Back, from a lesson
