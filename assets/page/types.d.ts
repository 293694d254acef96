// What crosses between the page and Python. The other side is in web/dashboard.py, edits.py and status.py.

/** A control's new value, or a number of steps from its present one. */
type Edit = { name: string; value?: string | number | string[] | null; by?: number; keepsRound?: boolean };

type Remembered = { pins: string[]; readings: Record<string, string> };

/** `remembered`, `is_dragging` and `with_more` are added as it is sent. */
type PageRequest = {
  number: number;
  query: string;
  edits: Edit[];
  held: Record<string, string>;
};

type Status = {
  state: "queued" | "running" | "done" | "stopped" | "confirm" | "error";
  words: string;
  share: number;
  done: number;
  message: string;
};

type News = Status & { number: number };

type Answer = {
  number: number;
  query: string;
  message: string;
  remembered: Remembered;
  held: Record<string, string>;
  parts: Record<string, unknown>;
  assets: string[];
  has_picture: boolean;
  status: Status;
  stopped: Status;
  work: string | null;
  journey: string;
  round: number | null;
  speed: string;
  is_reveal: boolean;
  source: string;
  sharing: { href: string; query: string; name: string };
};

/** A Dash component, as JSON. */
type Component = { type: string; props: Record<string, unknown> };

/** A view's own script. */
type ViewScript = {
  connect(player: import("../player/player.js").Player, page: { edit(edit: Edit): void }): void;
  show(name: string, value: unknown): unknown;
};

/** What the player does when a picture comes. */
type Cue = (cursor: import("../player/cursor.js").Cursor) => void;

/** Why a page was asked for: the browser went there, a link was followed, a control moved, or runs came in. */
type Cause = "load" | "follow" | "edit" | "refresh";

declare const dash_component_api: { getLayout(id: string): Component };
declare var loadModules: (sources: Record<string, string>, main: string) => void;
