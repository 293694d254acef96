import assert from "node:assert/strict";
import { test } from "node:test";
import { answersTable, recall, results, score, update, visited } from "../../assets/lesson/progress.js";

const NOW = new Date("2026-03-01T10:20:30.400Z");
const LESSON = { lesson: "a", title: "A", questions: ["", "Will it?", "Why?", "When?"], is_end: false };
const visit = (before, step, answer = null, more = {}) =>
  visited(before, { ...LESSON, step, answer, ...more }, NOW);

test("the first prediction and the furthest step stand", () => {
  let progress = visit(undefined, 2, { given: "No", right: "Yes" });
  progress = visit(progress, 3, { given: "", right: "So" });
  progress = visit(progress, 2, { given: "Yes", right: "Yes" });
  assert.deepEqual(
    results(progress).map(({ result }) => result),
    ["wrong", "shown", "not answered"],
  );
  assert.deepEqual([progress.step, progress.isFinished], [3, false]);
  progress = visit(visit(progress, 4, { given: "Now", right: "Now" }, { is_end: true }), 1);
  assert.deepEqual([score(progress), progress.isFinished], ["1 of 3 right", true]);
});

test("an answer does not pass to a question that has taken its place", () => {
  const before = visit(visit(undefined, 2, { given: "Yes", right: "Yes" }), 4);
  const after = visit(before, 1, null, { questions: ["", "Another?"] });
  assert.deepEqual([after.answers, after.step], [{}, 2]);
});

test("a student's words stay text in a spreadsheet", () => {
  const lesson = visit(undefined, 1, { given: "-1", right: "1, or so" }, { questions: ['Is it "sure"?'] });
  assert.equal(
    answersTable("=Zoë", [lesson]).split("\r\n")[1],
    `"'=Zoë","A","1","Is it ""sure""?","'-1","1, or so","wrong","2026-03-01T10:20:30Z"`,
  );
});

test("a page that is refused storage remembers for as long as it is open", () => {
  Object.defineProperty(globalThis, "localStorage", { get: () => assert.fail("refused") });
  update((progress) => Object.assign(progress, { student: "Ana" }));
  assert.equal(recall().student, "Ana");
});
