// The answers to the questions of tools/pages/fabric_map.hpp. A `part` is the question that shows something.
import type { Load, TextBlock } from "../page/types";

export interface Box {
  name: string;
  row: number;
  count: number;
  part: string;
  load: Load;
  /** Of hosts: the share that lies in the bisection's second half. */
  beyond_cut?: number;
}

export type Line = [lower: number, upper: number, part: string, load: Load];

/** Of a congestion tree: the line of its root, and the step at which it stops a line or holds back a box's hosts. */
export interface TreeMarks {
  root?: number;
  lines: Record<number, number>;
  boxes: Record<number, number>;
}

export interface View {
  id: string;
  rows: string[];
  trail: { id: string; name: string }[];
  boxes: Box[];
  lines: Line[];
  blocks: TextBlock[];
  trees: TreeMarks[];
  host?: number;
}

/** An item of a scenario's `faults`, without its speed. */
export type FaultTarget = { link: { from: string; to: string; cable?: number } } | { switch: string };

export interface Details {
  title: string;
  blocks: TextBlock[];
  /** The view that shows the part, and what to mark there. */
  place?: { view: string; lines: number[]; boxes: number[] };
  fault?: FaultTarget;
  /** The link whose flows can be listed. */
  flows?: string;
  /** The view of a switch's ports. */
  ports?: string;
}

export interface Found {
  name: string;
  part: string;
}

/** Answers questions about one result: from the server, or from what a saved page holds. */
export interface MapSource {
  /** Rejects with a message for the user. */
  ask<Answer>(question: string, interval?: number): Promise<Answer>;
}
