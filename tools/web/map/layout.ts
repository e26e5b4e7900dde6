// Where a view's boxes and lines lie, in pixels.
import type { Box, Line, View } from "./types";

export const boxHeight = 22;
const widestSingleBox = 120;

export interface PlacedBox extends Box {
  left: number;
  width: number;
  y: number;
}

export interface PlacedLine {
  line: Line;
  name: string;
  path: string;
  /** Where a fault's mark goes. */
  x: number;
  y: number;
}

export function rowY(view: View, row: number): number {
  // Cables between the switches of the top row arch above it.
  const top = view.rows.length - 1;
  const headRoom = view.lines.some(([lower]) => view.boxes[lower]?.row === top) ? 66 : 46;
  return headRoom + (view.rows.length - 1 - row) * (view.rows.length > 3 ? 88 : 116);
}

/** `x` turns a share of the whole width into pixels. */
export function placeBoxes(view: View, x: (share: number) => number): PlacedBox[] {
  const sizes = view.rows.map((_, row) => view.boxes.filter((box) => box.row === row).length);
  const placed = view.rows.map(() => 0);
  return view.boxes.map((box) => {
    const size = sizes[box.row] ?? 1;
    const index = placed[box.row] ?? 0;
    placed[box.row] = index + 1;
    const slot = x(1 / size) - x(0);
    const width = Math.min(
      slot - Math.min(0.14 * slot, 8),
      box.count > 1 || view.id.startsWith("switch/") ? slot : widestSingleBox,
    );
    return { ...box, left: x((index + 0.5) / size) - width / 2, width, y: rowY(view, box.row) };
  });
}

export function middleOf(box: PlacedBox): number {
  return box.left + box.width / 2;
}

/** A line meets a wide box at the point nearest to its other end. */
function meeting(box: PlacedBox, other: PlacedBox): number {
  if (box.width <= widestSingleBox || other.width >= box.width) return middleOf(box);
  const inset = Math.min(8, box.width / 2);
  return Math.max(box.left + inset, Math.min(middleOf(other), box.left + box.width - inset));
}

export function placeLines(view: View, boxes: PlacedBox[]): PlacedLine[] {
  return view.lines.flatMap((line) => {
    const [lower, upper] = [boxes[line[0]], boxes[line[1]]];
    if (!lower || !upper) return [];
    const name = lower === upper ? `Within ${lower.name}` : `${lower.name} - ${upper.name}`;
    const y = lower.y - boxHeight / 2;
    if (lower.row === upper.row) {
      const [from, to] =
        lower === upper ? [lower.left, lower.left + lower.width] : [middleOf(lower), middleOf(upper)];
      const rise = Math.min(18 + (to - from) / 14, 56);
      return {
        line,
        name,
        path: `M${from} ${y}Q${(from + to) / 2} ${y - rise} ${to} ${y}`,
        x: (from + to) / 2,
        y: y - rise / 2,
      };
    }
    const [from, to, top] = [meeting(lower, upper), meeting(upper, lower), upper.y + boxHeight / 2];
    // Lines cross at their middles, where a mark would not tell them apart.
    return {
      line,
      name,
      path: `M${from} ${y}L${to} ${top}`,
      x: from + 0.3 * (to - from),
      y: y + 0.3 * (top - y),
    };
  });
}

/** Where the hosts pass from one half of the bisection to the other. There are several such places if the halves interleave. */
export function placeCuts(boxes: PlacedBox[]): number[] {
  const hosts = boxes.filter((box) => box.beyond_cut !== undefined);
  return hosts.flatMap((box, index) => {
    const [share, before] = [box.beyond_cut ?? 0, hosts[index - 1]];
    if (share > 0 && share < 1) return box.left + (1 - share) * box.width;
    return before?.beyond_cut === 1 - share ? (before.left + before.width + box.left) / 2 : [];
  });
}

/**
 * From the longest to the shortest: its name, and then its number, as in 12 for plane0/leaf12, or a rack's place. Several
 * switches go by their count, and several racks or hosts by the first.
 */
function possibleLabels({ name, count, row }: PlacedBox): string[] {
  const [first = name, last] = name.split(" to ");
  if (last !== undefined && row > 0) return [name, `×${count}`, `×${count}`];
  return [name, first.replace(/^.*[/ ]/, ""), /(R\d+-)?\d+$/.exec(first)?.[0] ?? ""];
}

export interface Label {
  text: string;
  /** Whether it is too wide for its box, and so stands beside it. */
  outside: boolean;
}

function widthOf(label: string): number {
  const [letterWidth, padding] = [6.8, 4];
  return letterWidth * label.length + padding;
}

/** The longest kind of label that fits all the boxes and makes no two look the same, or else the shortest on every few. */
function labelsOfRow(boxes: PlacedBox[]): Label[] {
  const kinds = [0, 1, 2]
    .map((kind) => boxes.map((box) => possibleLabels(box)[kind] ?? ""))
    .filter((labels) => {
      const names = labels.filter((label) => !label.startsWith("×"));
      return new Set(names).size === names.length;
    });
  const fitting = kinds.find((labels) =>
    boxes.every((box, index) => widthOf(labels[index] ?? "") <= box.width),
  );
  if (fitting) return fitting.map((text) => ({ text, outside: false }));
  const shortest = kinds.at(-1) ?? [];
  const widest = Math.max(...shortest.map(widthOf));
  const narrowest = Math.min(...boxes.map((box) => box.width));
  const every = 2 ** Math.ceil(Math.log2(widest / Math.max(narrowest, 1)));
  return shortest.map((text, index) => ({ text: index % every === 0 ? text : "", outside: true }));
}

export function labelsOf(view: View, boxes: PlacedBox[]): Label[] {
  const rows = view.rows.map((_, row) => labelsOfRow(boxes.filter((box) => box.row === row)));
  return boxes.map((box) => rows[box.row]?.shift() ?? { text: "", outside: false });
}
