// Where a student has got to, and what they predicted. It stays in their browser.

const KEY = "lmc-lessons";
const HEADINGS = ["student", "lesson", "step", "question", "prediction", "right answer", "result", "time"];

/** @type {CourseProgress} all that a page has if it is refused storage, as one in a frame may be */
let held = { student: "", lessons: {} };

/** Read afresh each time, since another tab may have a lesson open. */
export function recall() {
  try {
    held = JSON.parse(localStorage.getItem(KEY) ?? "null") ?? held;
  } catch {}
  return held;
}

/** @param {(progress: CourseProgress) => void} change */
export function update(change) {
  change(recall());
  try {
    localStorage.setItem(KEY, JSON.stringify(held));
  } catch {}
}

/**
 * A lesson's progress after a visit to a place. The first answer stands, since any later one is no prediction.
 * @type {(before: LessonProgress | undefined, place: Place, now: Date) => LessonProgress}
 */
export function visited(before, { title, questions, step, answer, is_end }, now) {
  // The lecturer may have rewritten the lesson since.
  const kept = Object.entries(before?.answers ?? {}).filter(
    ([number]) => before?.questions[Number(number) - 1] === questions[Number(number) - 1],
  );
  const given = answer ? { [step]: { ...answer, time: now.toISOString().replace(/\.\d+/, "") } } : {};
  return {
    title,
    questions,
    step: Math.min(questions.length, Math.max(step, before?.step ?? 1)),
    isFinished: is_end || Boolean(before?.isFinished),
    seen: now.getTime(),
    answers: { ...given, ...Object.fromEntries(kept) },
  };
}

/** Every question of a lesson, with what became of it. @param {LessonProgress} lesson */
export const results = ({ questions, answers }) =>
  questions.flatMap((question, at) => {
    const { given = "", right = "", time = "" } = answers[at + 1] ?? {};
    const result = !right ? "not answered" : !given ? "shown" : given === right ? "right" : "wrong";
    return question ? [{ step: at + 1, question, given, right, result, time }] : [];
  });

/** @param {LessonProgress} lesson */
export function score(lesson) {
  const asked = results(lesson);
  return asked.length
    ? `${asked.filter(({ result }) => result === "right").length} of ${asked.length} right`
    : "";
}

/**
 * One row a question, so that a class's files can be put under each other.
 * @type {(student: string, lessons: LessonProgress[]) => string}
 */
export function answersTable(student, lessons) {
  const rows = lessons.flatMap((lesson) =>
    results(lesson).map(({ step, question, given, right, result, time }) => {
      return [student, lesson.title, String(step), question, given, right, result, time];
    }),
  );
  // A spreadsheet would run a cell that starts like a formula, and Excel needs the mark to read UTF-8.
  const cell = (/** @type {string} */ text) =>
    `"${text.replace(/^\s*[=+\-@]/, "'$&").replaceAll('"', '""')}"`;
  return `\uFEFF${[HEADINGS, ...rows].map((row) => `${row.map(cell).join(",")}\r\n`).join("")}`;
}
