// A page as tools/pages/ writes it.

/** Where a click on a table's row leads: to a part of the fabric, or to a changed scenario. */
export interface RowTarget {
  part?: string;
  settings?: string[];
}

export interface TableBlock {
  kind: "table";
  has_header: boolean;
  /** A letter for each column: l for left, r for right. */
  alignment: string;
  rows: string[][];
  targets: Record<string, RowTarget>;
}

export interface ChartPoint {
  x: number;
  y: number;
  text: string;
  spread?: number;
  change?: { settings: string[]; flags: string };
}

export interface ChartBlock {
  kind: "chart";
  title: string;
  x_title: string;
  y_title: string;
  series: { name: string; joined: boolean; marked: boolean; points: ChartPoint[] }[];
  categories: string[];
  frontier: ChartPoint[];
  from_zero: boolean;
  log_seconds: boolean;
  wide: boolean;
  /** Above 0 if x is the time since the first job's start. */
  run_units_per_s: number;
}

export interface BarsBlock {
  kind: "bars";
  title: string;
  x_title: string;
  y_title: string;
  parts: string[];
  /** Above 0 if the bars stand upright, side by side from 0 to here. */
  x_end: number;
  bars: { label: string; values: number[]; texts: string[] }[];
}

export interface TimelineBlock {
  kind: "timeline";
  title: string;
  x_title: string;
  run_units_per_s: number;
  bars: { rank: number; track: string; kind: string; from: number; to: number; text: string }[];
}

/** Of some cables together. `highest` is the load of the busiest, from 0 to 1. */
export type Load = [cables: number, down: number, slowed: number, gbps: number, highest: number];

export interface FloorBlock {
  kind: "floor";
  row_pitch_m: number;
  racks: [
    part: string,
    name: string,
    left: number,
    right: number,
    y: number,
    hosts: number,
    switches: number,
    load: Load,
  ][];
  /** If it is colored by job. The most slowed comes first. */
  jobs?: { when: string; names: string[]; by_rack: [job: number, hosts: number][][] };
}

/** A rack's front, from the top down. A shelf with no kind is empty. */
export interface ElevationBlock {
  kind: "elevation";
  shelves: { kind: string; first_unit: number; units: number; text: string; part?: string }[];
}

export type TextBlock =
  { kind: "heading"; text: string } | { kind: "text"; text: string } | TableBlock | ElevationBlock;
export type Block = TextBlock | ChartBlock | BarsBlock | TimelineBlock | FloorBlock;

export interface Interval {
  from_s: number;
  to_s: number;
  text: string;
}

export interface MapOverview {
  /** Whether a job ran. */
  loaded: boolean;
  highest: number;
  blamed: { part: string; name: string; why: string }[];
  /** Each congestion tree's root, and what it has done by each step of its growth. */
  trees: { part: string; steps: string[] }[];
  cut?: string;
  intervals?: Interval[];
}

export interface Page {
  title: string;
  answer: string;
  /** What its scenarios are. */
  subjects: string[];
  figures: [value: string, label: string][];
  warnings: string[];
  sections: { title: string; blocks: Block[] }[];
  map?: MapOverview;
  /** Only in a saved page. */
  made_by?: { command: string; version: string };
}
