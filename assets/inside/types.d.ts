// What lmc_dash/figures/inside.py and lmc_dash/web/inside.py send, where each field is described.

type Named = [name: string, colour: string];
type MapAxis = { title: string; ticks: [share: number, words: string][] };

type Frame = {
  round: number;
  headline: string;
  sentence: string;
  total: string;
  log_total: number | null;
  heaviest: number[];
  nodes: [first: number, end: number];
  stages: [before: number, after: number];
  reach: [scores: number, steps: number];
};

type Frames = {
  rounds: number;
  frames: Frame[];
  rows: {
    numbers: number[];
    labels: number[];
    flipped: number[];
    trained: number;
    places: Packed;
    hardest: number;
  };
  maps: { axes: MapAxis[]; scores: Packed; steps: Packed } | null;
  classes: Named[];
  label: number;
  sides: Named[];
  titles: Record<"unit" | "before" | "step" | "step_title" | "after" | "diagram" | "rows", string>;
  sample: string;
  boosts: boolean;
  equal_weight: number;
  questions: [feature: string, test: string][];
} & Record<"nodes" | "scores" | "steps" | "weights" | "leaves" | "flags", Packed>;

type DrawnPoint = [across: number, up: number, label: number, flipped: boolean];
type PadState = {
  points: DrawnPoint[];
  needs: string;
  most: number;
  side: number;
  colours: string[];
  axes: MapAxis[];
  tool: string;
};
type InsideState = { row: number | null; pad: PadState | null; query: string };

type TreeNode = {
  /** None at a leaf, and where the rest of a branch has not been sent. */
  question: [feature: string, test: string] | undefined;
  /** Its yes child comes next, and its descendants run up to here. */
  end: number;
  rows: number;
  leaves: number;
  step: number;
  region: number[];
};

type PictureName = "before" | "tree" | "after";
type Box = { x: number; y: number; width: number; height: number };

/** A canvas, with lengths in CSS pixels. `unit` is 1 at the usual size of type. */
type Sheet = {
  pen: CanvasRenderingContext2D;
  width: number;
  height: number;
  unit: number;
  font: string;
  colourOf: (name: string) => string;
};
