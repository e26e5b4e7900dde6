// Turns a view into SVG.
import type { JSX } from "preact";
import { formatCount } from "../page/format";
import { labelsOf, middleOf, placeBoxes, placeCuts, placeLines, rowY } from "./layout";
import type { LoadScale } from "./load_scale";
import type { Selection } from "./map_state";
import { BoxLabel, BoxShape, Wire, markOf } from "./shapes";
import { type GrownTree, TreeLabels, TreeLines } from "./tree";
import type { View } from "./types";

/** Where the rows' names stand, in pixels. */
export const margin = 58;

/** A box or a line, as the keyboard and the caption know it. */
export interface Item {
  part: string;
  text: string;
  x: number;
  row: number;
}

export interface Subject {
  view: View;
  scale: LoadScale;
  selection: Selection | undefined;
  /** The bisection's label, if its cut is to be drawn. */
  cut: string | undefined;
  tree: GrownTree | undefined;
}

interface Canvas {
  /** Item N's element has the id ID-N. */
  id: string;
  /** Turns a share of the whole width into pixels. */
  x: (share: number) => number;
  width: number;
  height: number;
}

export function paint(
  { view, scale, selection, cut, tree }: Subject,
  { id, x, width, height }: Canvas,
): { items: Item[]; picture: JSX.Element } {
  const boxes = placeBoxes(view, x);
  const [lines, labels] = [placeLines(view, boxes), labelsOf(view, boxes)];
  const place = selection?.details.place?.view === view.id ? selection.details.place : undefined;
  const items = [
    ...boxes.map((box): Item => {
      const what = box.beyond_cut !== undefined ? formatCount(box.count, "host") : formatCount(box.count);
      const text = `${box.name}${box.count > 1 ? ` (${what})` : ""}: ${scale.describe(box.load)}`;
      return { part: box.part, text, x: middleOf(box), row: box.row };
    }),
    ...lines.map(({ line: [lower, , part, load], name, x }): Item => {
      return { part, text: `${name}: ${scale.describe(load)}`, x, row: (boxes[lower]?.row ?? 0) + 0.5 };
    }),
  ];
  const attributes = (index: number): JSX.SVGAttributes<SVGGElement> & { "data-part"?: string } => ({
    id: `${id}-${index}`,
    role: "option",
    "aria-label": items[index]?.text,
    "data-part": items[index]?.part,
  });
  // The busiest lines are drawn last, and so on top, but for those with faults and the selected.
  const wires = lines
    .map((placed, index) => {
      const marked = placed.line[2] === selection?.part || (place?.lines.includes(index) ?? false);
      return {
        placed,
        index,
        marked,
        order: placed.line[3][4] + (markOf(placed.line[3]) ? 2 : 0) + (marked ? 4 : 0),
      };
    })
    .sort((a, b) => a.order - b.order);
  const cuts = cut === undefined ? [] : placeCuts(boxes);
  const picture = (
    <>
      {wires.map(({ placed, index, marked }) => (
        <g key={index} class="line" aria-selected={marked} {...attributes(boxes.length + index)}>
          <Wire placed={placed} scale={scale} thin={lines.length > 150} marked={marked} />
        </g>
      ))}
      {tree && <TreeLines tree={tree} lines={lines} />}
      {cuts.map((x) => (
        <path
          class="cut"
          d={`M${x} ${cuts.length === 1 && view.id === "fabric" ? 20 : rowY(view, 0) - 24}V${height}`}
        />
      ))}
      {boxes.map((box, index) => {
        const marked = box.part === selection?.part || (place?.boxes.includes(index) ?? false);
        return (
          <g key={`box${index}`} class="box" aria-selected={marked} {...attributes(index)}>
            <BoxShape box={box} scale={scale} marked={marked} />
          </g>
        );
      })}
      <g aria-hidden="true" class="labels">
        {boxes.map((box, index) => (
          <BoxLabel box={box} label={labels[index]} scale={scale} />
        ))}
        {tree && <TreeLabels tree={tree} lines={lines} boxes={boxes} />}
        {lines.map(
          ({ line, x, y }) =>
            markOf(line[3]) && (
              <text class="fault" x={x} y={y + 5}>
                {markOf(line[3])}
              </text>
            ),
        )}
        {cuts.length > 0 && (
          <text x={cuts.length === 1 ? Math.max(220, Math.min(cuts[0] ?? 0, width - 160)) : width / 2} y="14">
            {cut}
          </text>
        )}
        <rect width={margin - 2} height={height} fill="#fff" />
        {view.rows.map((name, row) => (
          <text class="tier" y={rowY(view, row) + 4}>
            {name}
          </text>
        ))}
      </g>
    </>
  );
  return { items, picture };
}
