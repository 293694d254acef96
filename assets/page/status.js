// How far the work has got, and the button that goes with it.
import { $, count, plural, setText } from "stage/dom.js";

function duration(seconds) {
  return seconds < 90 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`;
}

export function showStatus({ state, done = 0, total = 0, place, seconds, message }) {
  const runs = `${count(done)} of ${plural(total, "run")}`;
  const words = {
    running: total ? runs + (seconds > 3 ? `, ${duration(seconds)} left` : "") : "Starting…",
    queued: message || `Waiting: number ${place} in the queue`,
    done: runs,
    stopped: total ? `Stopped at ${runs}` : "Stopped",
    confirm: "Not started",
    error: "Not computed",
  };
  const isBusy = state === "running" || state === "queued";
  if ($("stage").classList.contains("waiting")) {
    setText($("headline"), state === "running" ? "Growing the first trees…" : `${words[state]}.`);
    setText($("sentence"), isBusy ? "Their path appears here as soon as the first run is in." : "No run has finished. Start again, or change the settings.");
  }
  const hadFocus = document.activeElement.closest(".progress");
  $("status").dataset.state = state === "confirm" ? "stopped" : state;
  $("status").ariaBusy = state === "running";
  setText($("status"), words[state]);
  $("progress").value = total ? done / total : 0;
  const button = isBusy ? "stop" : state === "done" ? "pin" : "resume";
  for (const id of ["stop", "resume", "pin"]) $(id).hidden = id !== button;
  $("resume").value = state;
  setText($("resume"), { stopped: "Resume", confirm: "Run" }[state] ?? "Retry");
  if (hadFocus) $(button).focus();
}
