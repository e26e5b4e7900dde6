// What all charts share: a caption, a legend, colors, and a plot that fills the width.
import * as Plot from "@observablehq/plot";
import { pointer } from "d3-selection";
import type { ComponentChildren, JSX } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { Actions } from "./actions";
import { useWidth } from "./use_width";

// Okabe and Ito's colors, which differ for readers who cannot tell red from green. Lines and points also differ in shape.
const colors = ["#0072b2", "#e69f00", "#56b4e9", "#000000", "#cc79a7", "#f0e442", "#009e73", "#d55e00"];
const dashes = ["", "7 3", "2 3", "9 3 2 3"];
const shapes = [
  ["circle", "●"],
  ["square", "■"],
  ["triangle", "▲"],
  ["diamond", "◆"],
  ["star", "★"],
] as const;

interface SeriesStyle {
  color: string;
  dash: string;
  symbol: (typeof shapes)[number][0];
  glyph: string;
}

export function seriesStyle(index: number): SeriesStyle {
  const [symbol, glyph] = shapes[index % shapes.length] ?? shapes[0];
  return {
    color: colors[index % colors.length] ?? "",
    dash: dashes[index % dashes.length] ?? "",
    symbol,
    glyph,
  };
}

export function titledAxis(label: string): Plot.ScaleOptions {
  return { label, labelAnchor: "center", labelArrow: "none" };
}

type KeyKind = "area" | "line" | "point";

function Legend({ names, kind }: { names: string[]; kind: KeyKind }): JSX.Element {
  const mostNamed = 24;
  return (
    <p class="legend">
      {names.slice(0, mostNamed).map((name, index) => {
        const { color, dash, glyph } = seriesStyle(index);
        return (
          <span key={index}>
            <svg width={kind === "line" ? 26 : 14} height="14" aria-hidden="true" fill={color}>
              {kind === "area" && <rect width="14" height="14" />}
              {kind === "line" && (
                <path d="M0 7H26" stroke={color} stroke-width="2" stroke-dasharray={dash} />
              )}
              {kind === "point" && <text y="12">{glyph}</text>}
            </svg>
            {name}
          </span>
        );
      })}
      {names.length > mostNamed && <span>and {names.length - mostNamed} more</span>}
    </p>
  );
}

interface FigureProps {
  title: string;
  /** The plot is drawn again when this changes. */
  data: unknown;
  options: () => Plot.PlotOptions;
  names: string[];
  keys: KeyKind;
  wide: boolean;
  /** If x is the run's time, the map's interval is shaded. */
  runUnitsPerSecond?: number;
  /** Takes a function that gives a point's distance from the click, in pixels. */
  onClick?: (distanceOf: (point: { x: number; y: number }) => number) => void;
  children?: ComponentChildren;
}

export function Figure(props: FigureProps): JSX.Element {
  const [holder, width] = useWidth();
  const [x, setX] = useState<Plot.Scale>();
  useEffect(() => {
    if (width === 0) return;
    const plot = Plot.plot({
      width,
      marginBottom: 42,
      marginTop: 28,
      style: { fontSize: "12px" },
      ...props.options(),
    });
    plot.setAttribute("role", "img");
    plot.setAttribute("aria-label", props.title);
    for (const mark of plot.querySelectorAll("g[aria-label]")) mark.setAttribute("role", "group");
    plot.addEventListener("click", (event) => {
      const [left, top] = pointer(event, plot);
      props.onClick?.(({ x, y }) =>
        Math.hypot(plot.scale("x")?.apply(x) - left, plot.scale("y")?.apply(y) - top),
      );
    });
    holder.current?.replaceChildren(plot);
    setX(plot.scale("x"));
  }, [props.data, width]);
  const interval = useContext(Actions).map?.shownInterval.value;
  const at = (seconds: number): number =>
    Math.min(Number(x?.apply(seconds * (props.runUnitsPerSecond ?? 0))), width);
  return (
    <figure class={props.wide ? "wide" : undefined}>
      <figcaption>{props.title}</figcaption>
      {props.names.some((name) => name) && <Legend names={props.names} kind={props.keys} />}
      <div class="plot">
        <div ref={holder} />
        {interval && x && props.runUnitsPerSecond ? (
          <div
            class="interval"
            style={{ left: at(interval.from_s), width: at(interval.to_s) - at(interval.from_s) }}
          />
        ) : null}
      </div>
      {props.children}
    </figure>
  );
}
