// What this browser remembers: pins for as long as the tab lives, and how each table was last read.
// A page in a frame may be refused storage, and then remembers nothing.

/** @returns {Remembered} */
export function recall() {
  try {
    return {
      pins: JSON.parse(sessionStorage.pins ?? "[]"),
      readings: JSON.parse(localStorage.readings ?? "{}"),
    };
  } catch {
    return { pins: [], readings: {} };
  }
}

/** @param {Remembered} remembered */
export function remember({ pins, readings }) {
  try {
    sessionStorage.pins = JSON.stringify(pins);
    localStorage.readings = JSON.stringify(readings);
  } catch {}
}

let retry = 0;

/** @type {(query: string, isNewEntry?: boolean, state?: unknown) => void} */
export function writeAddress(query, isNewEntry = false, state = history.state) {
  clearTimeout(retry);
  if (!isNewEntry && location.search === `?${query}`) return;
  try {
    history[isNewEntry ? "pushState" : "replaceState"](state, "", `?${query}`);
  } catch {
    // Safari rations these, and scrubbing can use them up.
    retry = setTimeout(() => writeAddress(query, isNewEntry, state), 1000);
  }
}

/**
 * A query with the player's place in it. These two are all of the address that is written here.
 * @type {(query: string, round: number | null, speed: number) => string}
 */
export function withPlace(query, round, speed) {
  const rest = query.split("&").filter((pair) => pair && !/^(round|speed)=/.test(pair));
  return [...rest, ...(round ? [`round=${round}`] : []), ...(speed === 1 ? [] : [`speed=${speed}`])].join(
    "&",
  );
}
