// Lines and points.
import * as Plot from "@observablehq/plot";
import type { JSX } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { Actions } from "./actions";
import { Figure, seriesStyle, titledAxis } from "./figure";
import { formatSeconds } from "./format";
import type { ChartBlock, ChartPoint } from "./types";

/** How near to a point a click must be, in pixels. */
const reach = 30;

function xAxis(chart: ChartBlock): Plot.ScaleOptions {
  const axis = { ...titledAxis(chart.x_title), inset: 10 };
  if (chart.categories.length > 0)
    return {
      ...axis,
      inset: 40,
      ticks: [...chart.categories.keys()],
      tickFormat: (index: number) => chart.categories[index],
    };
  if (!chart.log_seconds) return axis;
  const xs = chart.series.flatMap((series) => series.points.map((point) => Math.log10(point.x)));
  const [low, high] = [Math.floor(Math.min(...xs) - 0.01), Math.ceil(Math.max(...xs) + 0.01)];
  const steps = high - low > 2 ? [1] : [1, 2, 5];
  const ticks = Array.from({ length: high - low + 1 }, (_, index) =>
    steps.map((step) => step * 10 ** (low + index)),
  )
    .flat()
    .slice(0, (high - low) * steps.length + 1);
  return { ...axis, type: "log", domain: [10 ** low, 10 ** high], ticks, tickFormat: formatSeconds };
}

const xy = { x: "x", y: "y" };

function line(points: ChartPoint[], style: Plot.LineOptions): Plot.Line {
  const sorted = points.toSorted((a, b) => a.x - b.x);
  return Plot.line(sorted, { ...xy, ...style });
}

function options(chart: ChartBlock): Plot.PlotOptions {
  const marks = chart.series.map(({ joined, marked, points }, index): Plot.Markish => {
    const { color, dash, symbol } = seriesStyle(index);
    const spread = points.filter((point) => point.spread);
    const bound = (sign: number) => (point: ChartPoint) => point.y + sign * (point.spread ?? 0);
    return [
      joined ? line(points, { stroke: color, strokeWidth: 2, strokeDasharray: dash }) : null,
      spread.length > 0 ? Plot.ruleX(spread, { x: "x", y1: bound(-1), y2: bound(1), stroke: color }) : null,
      marked
        ? Plot.dot(points, {
            ...xy,
            stroke: color,
            strokeWidth: 2,
            fill: color,
            fillOpacity: 0.25,
            symbol,
            r: 5,
            className: "points",
          })
        : null,
    ];
  });
  const all = chart.series.flatMap((series) => series.points);
  // The axis spans at least 2% of the values, so that a trifle does not look like a difference.
  const leastSpan = Plot.ruleY(
    [0.99, 1.01].map((factor) => factor * (all[0]?.y ?? 0)),
    { stroke: "none" },
  );
  return {
    height: chart.wide ? 340 : 260,
    marginLeft: 52,
    marginRight: 28,
    x: xAxis(chart),
    y: {
      label: chart.y_title,
      labelArrow: "none",
      grid: true,
      nice: true,
      zero: chart.from_zero,
      inset: chart.from_zero ? 0 : 10,
    },
    marks: [
      line(chart.frontier, { curve: "step-after", stroke: "#666", strokeDasharray: "5 4" }),
      chart.from_zero ? null : leastSpan,
      ...marks,
      Plot.tip(all, Plot.pointer({ ...xy, title: "text", lineWidth: 40 })),
    ],
  };
}

export function Chart({ block }: { block: ChartBlock }): JSX.Element {
  const { change } = useContext(Actions);
  const [chosen, setChosen] = useState<ChartPoint>();
  useEffect(() => setChosen(undefined), [block]);
  const opens = chosen?.change;
  return (
    <Figure
      title={block.title}
      data={block}
      options={() => options(block)}
      names={block.series.map((series) => series.name)}
      keys={block.series.some((series) => series.marked) ? "point" : "line"}
      wide={block.wide}
      runUnitsPerSecond={block.run_units_per_s}
      onClick={(distanceOf) =>
        setChosen(
          block.series
            .flatMap(({ points }) => points)
            .filter((point) => distanceOf(point) < reach)
            .sort((a, b) => distanceOf(a) - distanceOf(b))[0],
        )
      }
    >
      {opens ? (
        <div class="chosen" role="status">
          <p>{chosen.text}</p>
          <code>{opens.flags}</code>{" "}
          {change && <button onClick={() => change.apply(opens.settings)}>Open this point</button>}
        </div>
      ) : (
        block.wide && <p class="note">Click a point for its values and its flags.</p>
      )}
    </Figure>
  );
}
