// The page's state is its address. Everything else follows from it.
import { $ } from "stage/dom.js";

export const config = JSON.parse($("config").textContent);

// These change how the page is arranged or where the player is, and nothing that the server draws.
const ARRANGEMENT = ["round", "speed", "present", "embed", "controls", "lesson", "step", "answer"];
const ALWAYS_WRITTEN = ["dataset", "depth", "rounds", "bins"];

const tidy = (name) => name.trim().toLowerCase().replaceAll("-", "_");
let parameters = new URLSearchParams([...new URLSearchParams(location.search)].map(([k, v]) => [tidy(k), v]));
let retry = null;

export const state = {
  get: (name) => parameters.get(name) || String(config.defaults[name] ?? ""),
  word: (name) => state.get(name).trim().toLowerCase(),
  isOn: (name) => !["", "0", "false", "no"].includes(state.word(name)),
  has: (name) => parameters.has(name),
  list: (name) => parameters.getAll(name),

  // A value may be a list; null and "" remove a parameter.
  set(changes) {
    parameters = withChanges(parameters, changes);
    writeAddress();
  },

  replace(query) {
    parameters = new URLSearchParams(query);
    state.set({});
  },

  query: (changes = {}) => withChanges(parameters, changes).toString(),
  pictureQuery: () => state.query(Object.fromEntries(ARRANGEMENT.map((name) => [name, null]))),
};

function withChanges(old, changes) {
  const changed = new URLSearchParams([...ALWAYS_WRITTEN.map((name) => [name, config.defaults[name]])]);
  for (const [name, value] of old) ALWAYS_WRITTEN.includes(name) ? changed.set(name, value) : changed.append(name, value);
  for (const [name, value] of Object.entries(changes)) {
    const values = [value].flat().filter((each) => each !== null && each !== "");
    if (ALWAYS_WRITTEN.includes(name)) changed.set(name, values[0] ?? config.defaults[name]);
    else {
      changed.delete(name);
      for (const each of values) if (String(each) !== String(config.defaults[name])) changed.append(name, each);
    }
  }
  return changed;
}

function writeAddress() {
  clearTimeout(retry);
  try {
    history.replaceState(null, "", `?${parameters}`);
  } catch {
    retry = setTimeout(writeAddress, 1000); // Safari rations rewrites, and scrubbing can use them up
  }
}
