import assert from "node:assert/strict";
import { test } from "node:test";
import { lookUp } from "../../assets/site/lookup.js";

const usual = { dataset: "credit", depth: "6", learning_rate: "1", seed: "0" };
const pages = {
  home: { view: "explore" },
  shallow: { view: "explore", depth: "2" },
  heart: { view: "explore", dataset: "heart" },
  slow: { view: "explore", learning_rate: "0.1" },
  sweep: { view: "compare" },
  first: { lesson: "phases", step: "1", answer: "" },
  second: { lesson: "phases", step: "2", answer: "" },
  answered: { lesson: "phases", step: "2", answer: "0" },
};
const index = {
  parameters: ["pin", "lesson", "target"],
  homes: { explore: { ...usual, view: "explore" }, compare: { ...usual, view: "compare" } },
  pages: Object.entries(pages).map(([name, values]) => ({ values, files: [name] })),
};

function found(query) {
  const { page, missing } = lookUp(index, new URLSearchParams(query));
  return [...page.files, ...missing];
}

test("a link finds its page however much of the usual it spells out", () => {
  assert.deepEqual(found(""), ["home"]);
  assert.deepEqual(found("dataset=Credit&depth=2&seed=0&round=7&embed=1&fbclid=x"), ["shallow"]);
  assert.deepEqual(found("learning_rate=0.10"), ["slow"]);
  assert.deepEqual(found("depth=9&depth=2"), ["shallow"]);
  assert.deepEqual(found("view=compare"), ["sweep"]);
});

test("a lesson's place is all that counts in its link", () => {
  assert.deepEqual(found("lesson=phases"), ["first"]);
  assert.deepEqual(found("lesson=phases&step=2&dataset=musk&depth=3"), ["second"]);
  assert.deepEqual(found("lesson=phases&step=2&answer=0"), ["answered"]);
});

test("what was not computed is named, and the data set is kept before a setting", () => {
  assert.deepEqual(found("dataset=heart&depth=2"), ["heart", "depth=2"]);
  assert.deepEqual(found("depth=3"), ["shallow", "depth=3"]);
  assert.deepEqual(found("depth=9"), ["home", "depth=9"]);
  assert.deepEqual(found("target=age"), ["home", "target=age"]);
  assert.deepEqual(found("seed=4"), ["home", "seed=4"]);
  assert.deepEqual(found("view=constructor"), ["home", "view=constructor"]);
  assert.deepEqual(found("lesson=other"), ["home", "lesson=other"]);
  assert.deepEqual(found("view=compare&pin=a"), ["sweep", "pin=a"]);
});
