// The colors of loads. They run from light to dark, so they keep their order without hue. Faults are shown by shape.
import { scaleQuantize } from "d3-scale";
import type { JSX } from "preact";
import { formatCount, formatGbps, formatPercent } from "../page/format";
import type { Load, MapOverview } from "../page/types";

const shades = ["#fdc527", "#f0804e", "#bd3786", "#7301a8", "#0d0887"];
const idle = "#c4c9ce";
const unloaded = "#7fb2d6";
export const downMark = "✕";
export const slowedMark = "▼";

export class LoadScale {
  /** The load of the darkest shade. Means over a training step are a few percent, and would all look alike up to 100%. */
  readonly top: number;
  readonly loaded: boolean;
  private readonly shade: (load: number) => string;

  constructor(overview: MapOverview, inInterval: boolean) {
    this.loaded = overview.loaded;
    this.top = inInterval ? 1 : ([0.01, 0.05, 0.1, 0.25, 0.5].find((top) => overview.highest <= top) ?? 1);
    this.shade = scaleQuantize([0, this.top], shades);
  }

  color([, , , , highest]: Load): string {
    if (!this.loaded) return unloaded;
    // A load on a shade's upper bound belongs to that shade.
    return highest > 0 ? this.shade(highest - 1e-9) : idle;
  }

  textColor(load: Load): string {
    return shades.indexOf(this.color(load)) >= 2 ? "#fff" : "#000";
  }

  describe([cables, down, slowed, gbps, highest]: Load): string {
    return [
      `${formatCount(cables, "cable")}, ${formatGbps(gbps)}`,
      down > 0 && `${formatCount(down)} down`,
      slowed > 0 && `${formatCount(slowed)} slowed`,
      this.loaded && `highest load ${formatPercent(highest)}`,
    ]
      .filter(Boolean)
      .join(", ");
  }
}

export function LoadLegend({ scale, faults }: { scale: LoadScale; faults: Load[] }): JSX.Element {
  const keys = [idle, ...shades].map((color, index) => (
    <span key={color}>
      <svg width="14" height="14" aria-hidden="true">
        <rect width="14" height="14" fill={color} />
      </svg>
      {index === 0 ? "idle" : `to ${Number(((100 * scale.top * index) / shades.length).toPrecision(3))}%`}
    </span>
  ));
  return (
    <p class="legend">
      {scale.loaded && <span>Load of the busiest link:</span>}
      {scale.loaded && keys}
      {faults.some(([, down]) => down > 0) && <span>{downMark} a cable is down</span>}
      {faults.some(([, , slowed]) => slowed > 0) && <span>{slowedMark} a cable is slowed</span>}
    </p>
  );
}
