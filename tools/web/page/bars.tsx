// Stacked bars: the months of a goodput, and the parts of a token's cost.
import * as Plot from "@observablehq/plot";
import type { JSX } from "preact";
import { Figure, seriesStyle, titledAxis } from "./figure";
import type { BarsBlock } from "./types";

interface Piece {
  bar: number;
  from: number;
  to: number;
  color: string;
  text: string;
}

function piecesOf(chart: BarsBlock): Piece[] {
  return chart.bars.flatMap(({ values, texts }, bar) => {
    let to = 0;
    return values.flatMap((value, part) => {
      const text = `${chart.parts[part] ?? ""} ${texts[part] ?? ""}`;
      const from = to;
      if (value > 0) to += value;
      return value > 0 ? { bar, from, to, color: seriesStyle(part).color, text } : [];
    });
  });
}

function options(chart: BarsBlock): Plot.PlotOptions {
  const style = { fill: "color", stroke: "#fff", strokeWidth: 0.7, title: "text", tip: true };
  const x = titledAxis(chart.x_title);
  if (chart.x_end > 0) {
    const edge = (offset: number) => (piece: Piece) =>
      ((piece.bar + offset) * chart.x_end) / chart.bars.length;
    const rects = Plot.rect(piecesOf(chart), { ...style, x1: edge(0), x2: edge(1), y1: "from", y2: "to" });
    // The axis reaches at least 1, so that a trifle does not fill the chart.
    const marks = [Plot.ruleY([1], { stroke: "none" }), rects];
    return {
      height: 300,
      x: { ...x, domain: [0, chart.x_end] },
      y: { label: chart.y_title, labelArrow: "none", grid: true, nice: true, zero: true },
      marks,
    };
  }
  const edge = (offset: number) => (piece: Piece) => piece.bar + offset;
  return {
    height: 70 + 56 * chart.bars.length,
    marginLeft: 16,
    x: { ...x, nice: true },
    y: { axis: null, domain: [chart.bars.length, 0] },
    marks: [
      Plot.text(chart.bars, {
        x: 0,
        y: (_, bar) => bar + 0.2,
        text: "label",
        textAnchor: "start",
        fontSize: 14,
      }),
      Plot.rect(piecesOf(chart), { ...style, x1: "from", x2: "to", y1: edge(0.4), y2: edge(0.85) }),
    ],
  };
}

export function Bars({ block }: { block: BarsBlock }): JSX.Element {
  const order = block.x_end > 0 ? "from the bottom up" : "from left to right";
  return (
    <Figure
      title={`${block.title}, ${order}`}
      data={block}
      options={() => options(block)}
      names={block.parts}
      keys="area"
      wide
    />
  );
}
