// What lmc_dash/components/content.py sends, and the globals that Plotly and Dash define.

// biome-ignore lint/suspicious/noExplicitAny: Plotly's schema is Plotly's to check
type Attributes = Record<string, any>;
type Figure = { data: Attributes[]; layout: Attributes };
type Packed = { shape: number[]; deflated: string };

type BarSeries = { label: string; colour: string; base: number; height: number };
type Bars = { rounds: number[]; counts: Packed; series: BarSeries[] };
type ShadedMap = { rounds: number[]; shades: Packed; palette: [colour: string, opacity: number][] };
type Plot = { name: string; figure: Figure; cursor?: boolean; bars?: Bars; map?: ShadedMap };

type Content = {
  state: "single" | "comparison";
  /** Its figures do not change with the round, so there is nothing to play. */
  still: boolean;
  title: string;
  rounds: number;
  plane: Figure;
  print: Attributes;
  panels: Plot[];
  /** What a round is called, with a capital. */
  unit: string;
  numbers: Record<string, (number | null)[]>;
  sentences: [headline: string, rest: string][];
  situations: number[];
  /** The children of each `data-part`: Dash components in the dashboard, and HTML anywhere else. */
  parts: Record<string, unknown>;
};

/** Shows a drawing at a time, which is a round or lies between two. */
type Mover = (time: number) => void;

/** Whoever owns the markup: Dash, or the document itself. */
type Host = {
  fill(part: HTMLElement, children: unknown): Promise<void>;
  draw(graph: HTMLElement, figure: Figure): Promise<void>;
};

type PlotlyElement = HTMLElement &
  Figure & { _fullLayout: Attributes; on(event: string, listener: (data: Attributes) => void): void };

declare const Plotly: {
  react(node: Element, data: Attributes[], layout: Attributes, config: Attributes): Promise<PlotlyElement>;
  purge(node: Element): void;
  Snapshot: { toSVG(plot: PlotlyElement): string };
};

declare const dash_clientside: Attributes & { set_props(id: string | object, props: object): void };
