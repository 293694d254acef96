// Joins the parts. A control changes the state, the loader fetches its picture, and the stage shows it.
import { $ } from "stage/dom.js";
import { Stage } from "stage/stage.js";
import { connectComparing, rowNames, showComparing, swept } from "./compare.js";
import { connectControls, showControls, showFacts } from "./controls.js";
import { connectExports } from "./exports.js";
import { connectLesson, showLesson } from "./lesson.js";
import { Loader } from "./loader.js";
import { connectOwnData } from "./own-data.js";
import { connectPresenting, showArrangement } from "./present.js";
import { notify } from "./server.js";
import { state } from "./state.js";
import { showStatus } from "./status.js";

// Changing one of these looks at the same training in another way, so the player stays where it is.
const SAME_JOURNEY = ["scale", "show", "axes", "runs", "score_bins", "pin", "present"];

const stage = new Stage();
const { player } = stage;
let asked = null; // the query being loaded
let answered = null; // the last answer
let shown = null; // the last answer that had a picture
let isSalvaged = false; // whether a bad link has been cut down to what can be shown
let cue = null; // what the player does when the next picture is first drawn

const loader = new Loader({
  async onAnswer(answer) {
    answered = answer;
    showFacts(answer.dataset);
    showComparing(answer.query);
    if (!answer.picture) return;
    shown = { ...answer, asked };
    $("presenting-caption").textContent = answer.picture.title;
    $("stage").classList.remove("stale");
    const drawn = stage.show(answer.picture, rowNames(answer.queries, change));
    takeCue();
    await drawn;
  },

  onStatus(status) {
    showStatus(status);
    if (status.isNew && shown?.asked !== asked) $("stage").classList.add("stale");
    if (status.state === "error") notify(status.message, { action: ["Retry", () => reload()] });
    if (status.state === "confirm") notify(status.message, { action: ["Run it", () => reload(true)] });
  },

  onBadLink({ error, salvaged }) {
    if (answered || isSalvaged) {
      showStatus({ state: "error" });
      return notify(error);
    }
    isSalvaged = true;
    asked = null;
    open(salvaged);
    notify(`${error} The link is shown without it.`);
  },
});

function takeCue() {
  const start = cue;
  cue = null;
  start?.();
  writePlayer();
}

function reload(confirmed = false) {
  notify(null);
  loader.load(state.query(), { confirmed }); // the whole link, so that the server checks every value in it
}

function refresh() {
  showArrangement();
  showControls(swept());
  if (state.pictureQuery() !== asked) {
    asked = state.pictureQuery();
    reload();
  } else if (shown?.asked === asked) takeCue();
  showLesson();
  showComparing(answered?.query);
}

function change(changes) {
  const isNewJourney = Object.keys(changes).some((name) => !SAME_JOURNEY.includes(name));
  // Someone who has paused part-way is comparing that round; anyone else sees the new journey from its start.
  if (isNewJourney && (player.playing || player.round === player.rounds)) {
    cue = () => player.replay();
    player.pause();
  }
  cue ??= () => {};
  state.set({ ...changes, round: null }); // the new picture may have fewer rounds
  refresh();
}

// Shows a whole link. One that names a round opens paused there; asked to travel, it plays to that round.
function open(query, { travel = false } = {}) {
  const before = asked;
  state.replace(query);
  const round = Number(state.get("round").replaceAll(",", ""));
  const isSamePicture = state.pictureQuery() === before;
  $("speed").value = state.get("speed");
  cue = () => {
    if (round && !travel) player.seek(round);
    else player.replay(isSamePicture && round ? player.round : 1, round || Infinity);
  };
  refresh();
}

function writePlayer() {
  if (!cue) state.set({ round: player.playing ? null : player.round, speed: $("speed").value });
}

player.onChange = writePlayer;
$("stop").onclick = () => loader.stop();
$("resume").onclick = () => reload($("resume").value === "confirm");
connectControls(change);
connectComparing(change, () => answered?.query);
connectOwnData(change);
connectPresenting(change);
connectExports(() => shown?.asked === asked && shown);
connectLesson(open);
open(state.query());
