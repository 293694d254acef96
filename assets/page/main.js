// Joins the parts. Whatever a user does becomes a request for a link, and Python's answer is all that is shown.
import { connectLessons } from "../lesson/lesson.js";
import { playerOnPage } from "../player/dash.js";
import { closest, one } from "../player/dom.js";
import { connectControls, editOf, showControls } from "./controls.js";
import { cueFor } from "./cues.js";
import { notify, setProps, showStale, showStatus } from "./display.js";
import { connectExports } from "./exports.js";
import { Job } from "./job.js";
import { recall, remember, withPlace, writeAddress } from "./memory.js";
import { showParts } from "./parts.js";
import { connectPresenting } from "./present.js";
import { CONTROLS, Requests } from "./requests.js";
import { connectSharing } from "./sharing.js";
import { connectUploads } from "./upload.js";

// Drawing shares the cores with the training, so it waits for several times as long as it took.
const PAUSE_FACTOR = 7;
const LONGEST_PAUSE_MS = 4000;
const REST_MS = 250; // a slider that is held still for so long gets all its runs
const WATCH_MS = 500;
const MOST_LOSSES = 2;
/** @type {Status} */
const STARTING = { state: "running", words: "Starting…", share: 0, done: 0, message: "" };

const player = await playerOnPage();
const { cursor } = player;
one(".shell").remove();
const job = new Job((store, data) => setProps(store, { data }));
const requests = new Requests((request) => {
  askedAt = performance.now();
  setProps("request", {
    data: { ...request, remembered: recall(), is_dragging: isDragging, with_more: withMore },
  });
});

/** @type {Answer | null} the last answer */
let page = null;
/** @type {Status | "stopped" | null} why missing runs are not being computed */
let halt = null;
/** @type {Cue | null} what the player does when this link's first picture comes */
let cue = null;
let isChanging = true; // whether the screen is behind the link
let keepsRound = false; // whether the last edit asked the player not to start again
let isDragging = false;
let isSliding = false; // whether it is dragged and has not come to rest
let resting = 0;
let hasDragged = false; // whether this drag has its entry in the history
let withMore = false;
let askedAt = 0;
let pauseUntil = 0;
let losses = 0;
let drawings = 0;

function begin() {
  [isChanging, halt, losses] = [true, null, 0];
  hasDragged &&= isDragging;
  notify("");
  update();
}

/** @type {(query: string, cause: "load" | "follow") => void} */
function open(query, cause) {
  requests.open(query, cause);
  begin();
}

/** Changes the link, as a control does. @param {Edit} change */
function edit(change) {
  keepsRound = Boolean(change.keepsRound);
  requests.edit(change, isDragging || Boolean(change.by));
  isSliding = isDragging;
  clearTimeout(resting);
  if (isSliding) resting = setTimeout(comeToRest, REST_MS);
  begin();
}

function comeToRest() {
  isSliding = false;
  update();
}

/** @param {Answer} answer */
async function show(answer) {
  const cause = requests.receive(answer);
  if (!cause) return;
  const before = page;
  page = answer;
  remember(answer.remembered);
  if (answer.message) notify(answer.message);
  const { [CONTROLS]: controls, ...parts } = answer.parts;
  const areControlsAhead = isDragging || requests.hasEdits;
  if (areControlsAhead) requests.forget(CONTROLS);
  else if (controls) showControls(controls);
  if (cause !== "refresh") arrive(answer, before, cause);

  const drawn = showParts(parts, answer.assets, player, { edit }, () => answer.has_picture && takeCue());
  isChanging = requests.hasEdits;
  drawings++;
  update();
  if (isDragging) requests.proceed(); // the server can work while this one is drawn
  await drawn.catch(console.error);
  drawings--;
  pauseUntil = performance.now() + Math.min(PAUSE_FACTOR * (performance.now() - askedAt), LONGEST_PAUSE_MS);
  requests.proceed();
  update();
}

/**
 * Puts a new link in the history, and decides what the player will do.
 * @type {(answer: Answer, before: Answer | null, cause: Cause) => void}
 */
function arrive(answer, before, cause) {
  // Its link for sharing names all that is on show, and so not a pin that was only put aside.
  const [here, there] = [answer, before].map((each) => withPlace(each?.sharing.href ?? "", null, 1));
  const isNewEntry = cause !== "load" && here !== there && !hasDragged;
  hasDragged = isDragging && (hasDragged || isNewEntry);
  const isNewJourney = answer.journey !== before?.journey;
  const found = cueFor(answer, {
    cause,
    isNewJourney,
    keepsRound,
    isDragging,
    isPaused: cursor.pausedRound !== null,
  });
  cue = found ?? cue ?? (() => {});
  writeAddress(
    cause === "load" ? answer.query : withPlace(answer.query, answer.round, cursor.speed),
    isNewEntry,
  );
  if (cause === "load") cursor.setSpeed(Number(answer.speed));
}

function takeCue() {
  const start = cue;
  cue = null;
  start?.(cursor);
  if (start) writePlace();
}

function writePlace() {
  if (!page || cue || (isChanging && requests.isBusy)) return;
  // A link that was opened at its last round stays there, but one that played to its end plays again.
  const isKept = !cursor.playing && location.search.includes("&round=");
  writeAddress(withPlace(page.query, isKept ? cursor.round : cursor.pausedRound, cursor.speed));
}

/** Brings the job and the status into line with the last answer. */
function update() {
  const work = halt ? null : (page?.work ?? null);
  if (!isChanging || halt) {
    if (!work || isSliding) job.cancel();
    else if (page && job.work !== work && !requests.isBusy)
      job.start(work, page.query, history.state?.confirmed === work);
  }
  const known = page?.status ?? STARTING;
  const isSettled = !isChanging && drawings === 0;
  if (halt === "stopped" && (!page || page.work))
    showStatus(page?.stopped ?? { ...known, state: "stopped", words: "Stopped" });
  else if (halt && halt !== "stopped") showStatus(halt);
  else if (isSettled && !page?.work) showStatus(known);
  else showStatus((!isChanging && job.news) || { ...known, state: "running" });
  const lacksPicture = page && !page.has_picture;
  document.body.classList.toggle("no-picture", Boolean(lacksPicture && halt));
  showStale(Boolean(lacksPicture || (page && isChanging && !isDragging)));
}

/** @param {News} news */
function hear(news) {
  if (!job.hear(news)) return;
  const hasGrown = news.done > (page?.status.done ?? 0);
  if (news.state === "confirm") notify(news.message, ["Run it", resume]);
  if (news.state === "confirm") halt = news;
  else if (news.state === "error") fail(news.message, news);
  else if (!job.work && ++losses > MOST_LOSSES) fail("The server could not keep the finished runs.");
  else if (job.work && hasGrown) losses = 0;
  if (
    !job.work ||
    (hasGrown && !requests.isBusy && !drawings && (!page?.has_picture || performance.now() > pauseUntil))
  )
    requests.refresh();
  update();
}

/** @type {(message: string, status?: Status) => void} */
function fail(message, status) {
  halt = status ?? { ...STARTING, state: "error", words: "Not computed" };
  notify(message, ["Retry", resume]);
}

function stop() {
  halt = "stopped";
  requests.refresh();
  update();
}

function resume() {
  // Kept with the history's entry, so that a reload does not ask again.
  if (halt !== "stopped" && halt?.state === "confirm") history.replaceState({ confirmed: page?.work }, "");
  [halt, losses] = [null, 0];
  notify("");
  requests.retry();
  update();
}

// Dash reports a failed callback only to the console. But it marks an output for as long as it is waiting.
function watch() {
  /** @type {(id: string) => boolean} */
  const isWaiting = (id) => one(`#${id}`).hasAttribute("data-dash-is-loading");
  let suspicions = 0;
  setInterval(async () => {
    const isLost = requests.isWaiting ? !isWaiting("tabs") : job.work && !isWaiting("job-state");
    suspicions = isLost && !halt && performance.now() - askedAt > WATCH_MS ? suspicions + 1 : 0;
    if (suspicions < 2) return;
    suspicions = 0;
    job.cancel();
    if (++losses <= MOST_LOSSES) requests.retry();
    else if (await fetch("healthz").catch(() => null))
      fail("The server could not answer. Its log may say why.");
    else fail("The server cannot be reached.");
    update();
  }, WATCH_MS);
}

/** @param {MouseEvent} event */
function onClick(event) {
  const target = closest(event, "a[href^='?'], [data-edit], button");
  if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const href = target.getAttribute("href") ?? target.dataset.href;
  if (href) event.preventDefault();
  if (event.detail > 1) return; // by the second click of a double one, another button may be in this place
  if (target.dataset.edit) edit({ name: target.dataset.edit, value: target.dataset.value });
  else if (href) open(href.slice(1), "follow");
  if (target.id === "stop") stop();
  if (target.id === "resume") resume();
}

Object.assign(dash_clientside, {
  page: {
    show: (/** @type {Answer} */ answer) => void show(answer),
    hear: (/** @type {News} */ news) => void hear(news),
    edit() {
      for (const { prop_id, value } of dash_clientside.callback_context.triggered) {
        const change = editOf(prop_id.replace(".value", ""), value);
        if (change) edit(change);
      }
    },
  },
});
addEventListener("click", onClick);
addEventListener(
  "toggle",
  (event) => {
    if (withMore || !closest(event, "#more")) return;
    withMore = true;
    requests.refresh();
  },
  true,
);
addEventListener("popstate", () => open(location.search.slice(1), "load"));
cursor.onSettle(writePlace);
connectControls((isDown) => {
  isDragging = isDown;
  if (isDown) hasDragged = false;
  else {
    requests.refresh();
    comeToRest();
  }
});
connectLessons(player);
connectPresenting(edit);
connectUploads({ source: () => page?.source ?? "", edit, refresh: () => requests.refresh() });
connectExports(player, () => (page?.has_picture && !isChanging ? page.sharing : null), notify);
connectSharing(
  cursor,
  () => page?.sharing,
  ({ query }, address) => {
    setProps("snippets", { children: [] });
    setProps("code-request", { data: { query, page: address, round: cursor.pausedRound } });
  },
);
watch();
open(location.search.slice(1), "load");
