import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { cueFor } from "../../assets/page/cues.js";
import { Job } from "../../assets/page/job.js";
import { withPlace } from "../../assets/page/memory.js";
import { CONTROLS, Requests } from "../../assets/page/requests.js";
import { differences, find } from "../../assets/page/trees.js";

let sent, requests;
const depth = (value) => ({ name: "depth", value });
const answer = (query, request = sent.at(-1)) =>
  requests.receive({ number: request.number, query, held: { [CONTROLS]: "c", "picture.data": "p" } });

beforeEach(() => {
  sent = [];
  requests = new Requests((request) => sent.push(request));
  requests.open("", "load");
  answer("depth=6");
});

test("an overtaken answer is dropped, and its edit goes with the next request", () => {
  requests.edit(depth(2));
  requests.edit({ name: "bins", value: 5 });
  assert.equal(answer("depth=2", sent[1]), null);
  assert.deepEqual(sent[2], {
    number: 3,
    query: "depth=6",
    edits: [depth(2), { name: "bins", value: 5 }],
    held: {},
  });
  assert.equal(answer("depth=2&bins=5"), "edit");
  assert.equal(requests.isBusy || requests.hasEdits, false);
});

test("a drag has one request under way, and skips to its latest value", () => {
  for (const value of [5, 4, 3]) requests.edit(depth(value), true);
  assert.equal(sent.length, 2);
  answer("depth=5");
  requests.proceed();
  assert.deepEqual(sent[2], {
    number: 3,
    query: "depth=5",
    edits: [depth(3)],
    held: { "picture.data": "p" },
  });
});

test("steps are never merged", () => {
  for (let step = 0; step < 3; step++) requests.edit({ name: "depth", by: 1 }, true);
  answer("depth=7");
  requests.proceed();
  assert.equal(sent.at(-1).edits.length, 2);
});

test("a link replaces the edits before it, and takes those after it", () => {
  requests.edit(depth(2));
  requests.open("view=compare", "follow");
  requests.edit(depth(3));
  assert.deepEqual([sent.at(-1).query, sent.at(-1).edits], ["view=compare", [depth(3)]]);
  assert.equal(answer("view=compare&depth=3"), "follow");
});

test("a job that Stop missed is cancelled when it is first heard from", () => {
  const told = [];
  const job = new Job((store) => told.push(store));
  job.start("work", "depth=2", false);
  job.cancel();
  assert.equal(job.hear({ number: 1, state: "running" }), false);
  assert.deepEqual(told, ["job", "cancel", "cancel"]);
});

test("news of an earlier job is passed over", () => {
  const job = new Job(() => {});
  job.start("old", "", false);
  job.start("new", "", false);
  assert.equal(job.hear({ number: 1, state: "stopped" }), false);
  assert.equal(job.work, "new");
  assert.equal(job.hear({ number: 2, state: "done" }), true);
  assert.equal(job.work, null);
});

test("the player's place is all that is written into a query", () => {
  assert.equal(withPlace("rounds=9&round=3&speed=2&pin=round%3D1", 7, 1), "rounds=9&pin=round%3D1&round=7");
  assert.equal(withPlace("", null, 0.5), "speed=0.5");
});

test("a change goes to the nearest component that has an id", () => {
  const div = (props, ...children) => ({ type: "Div", props: { ...props, children } });
  const tree = (value, words) =>
    div({ id: "all" }, div({}, div({ id: "depth", value })), div({ id: "facts" }, div({}, words)));
  assert.deepEqual(differences(tree(6, "a"), tree(6, "a")), []);
  assert.deepEqual(differences(tree(6, "a"), tree(2, "b")), [
    ["depth", { value: 2 }],
    ["facts", { children: [div({}, "b")] }],
  ]);
  assert.deepEqual(differences(tree(6, "a"), div({ id: "all" })), [["all", { children: [] }]]);
  assert.equal(find(tree(6, "a"), "depth").props.value, 6);
});

for (const [what, answer, situation, expected] of [
  ["a link with a round opens there", { round: 7 }, { cause: "load" }, ["seek", 7]],
  ["a link without one plays", {}, { cause: "load", isPaused: true }, ["replay"]],
  ["a reveal plays on to its round", { round: 9, is_reveal: true }, { cause: "follow" }, ["replay", 3, 9]],
  ["a new experiment plays", {}, { isNewJourney: true }, ["replay"]],
  ["a paused player stays", {}, { isNewJourney: true, isPaused: true }, undefined],
  ["another scale leaves the player alone", {}, {}, undefined],
  ["a drag shows whole paths", {}, { isNewJourney: true, isDragging: true }, ["seek", Infinity]],
]) {
  test(what, () => {
    const cursor = { round: 3, seek: (...to) => ["seek", ...to], replay: (...to) => ["replay", ...to] };
    assert.deepEqual(cueFor({ query: "", ...answer }, { cause: "edit", ...situation })?.(cursor), expected);
  });
}
