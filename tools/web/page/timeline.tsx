// What each of some ranks does over time: its computing as a thick bar, and each kind of its traffic as a thin one below.
import * as Plot from "@observablehq/plot";
import type { JSX } from "preact";
import { Figure, seriesStyle, titledAxis } from "./figure";
import type { TimelineBlock } from "./types";

type Bar = TimelineBlock["bars"][number];

function options(timeline: TimelineBlock, kinds: string[]): Plot.PlotOptions {
  const ranks = [...new Set(timeline.bars.map((bar) => bar.rank))];
  const traffic = [...new Set(timeline.bars.map((bar) => bar.track))].filter((track) => track !== "compute");
  // In pixels.
  const computing = timeline.bars.some((bar) => bar.track === "compute") ? 13 : 0;
  const sending = computing > 0 ? 4 : 12;
  const band = computing + sending * traffic.length + 5;
  const top = (bar: Bar): number =>
    ranks.indexOf(bar.rank) * band +
    (bar.track === "compute" ? 0 : computing + sending * traffic.indexOf(bar.track));
  return {
    height: 50 + band * ranks.length,
    marginTop: 8,
    marginLeft: 76,
    x: { ...titledAxis(timeline.x_title), zero: true },
    y: {
      domain: [band * ranks.length, 0],
      label: null,
      ticks: ranks.map((_, index) => index * band + 6),
      tickFormat: (y: number) => `rank ${ranks[Math.floor(y / band)] ?? ""}`,
      tickSize: 0,
    },
    marks: [
      Plot.rect(timeline.bars, {
        x1: "from",
        x2: "to",
        y1: top,
        y2: (bar: Bar) => top(bar) + (bar.track === "compute" ? computing : sending) - 0.5,
        fill: (bar: Bar) => seriesStyle(kinds.indexOf(bar.kind)).color,
        stroke: "#fff",
        strokeWidth: 0.2,
        title: "text",
        tip: true,
      }),
    ],
  };
}

export function Timeline({ block }: { block: TimelineBlock }): JSX.Element {
  const kinds = [
    ...new Set(
      block.bars
        .toSorted((a, b) => +(b.track === "compute") - +(a.track === "compute"))
        .map((bar) => bar.kind),
    ),
  ];
  return (
    <Figure
      title={block.title}
      data={block}
      options={() => options(block, kinds)}
      names={kinds}
      keys="area"
      wide
      runUnitsPerSecond={block.run_units_per_s}
    />
  );
}
