// The machine room from above. A click on a rack opens it on the map, with its elevation.
import type { JSX } from "preact";
import { useContext, useMemo, useState } from "preact/hooks";
import { Actions } from "../page/actions";
import { formatCount } from "../page/format";
import type { FloorBlock } from "../page/types";
import { useWidth } from "../page/use_width";
import { LoadScale } from "./load_scale";

// In pixels.
const tallest = 620;
const widestRack = 34;

/** Neighbors in the list get far hues. Only the marked job is dark. */
function jobColor(job: number, marked: number): string {
  const goldenAngle = 137.5;
  return job === marked ? "#000" : `hsl(${(job * goldenAngle) % 360} 60% ${job % 2 ? 62 : 74}%)`;
}

export function Floor({ block }: { block: FloorBlock }): JSX.Element {
  const { map } = useContext(Actions);
  const [holder, width] = useWidth();
  const [marked, setMarked] = useState(0);
  const jobs = block.jobs;
  const overview = map?.overview.value;
  const widthM = Math.max(...block.racks.map(([, , , right]) => right), 1e-3);
  const depthM = Math.max(...block.racks.map(([, , , , y]) => y)) + Math.max(block.row_pitch_m, 1e-3);
  const [, , firstLeft = 0, firstRight = 0] = block.racks[0] ?? [];
  const zoom = Math.min(
    width / widthM,
    tallest / depthM,
    block.racks.length < 100 ? widestRack / (firstRight - firstLeft) : width,
  );
  const racks = useMemo(() => {
    const scale = overview && new LoadScale(overview, false);
    const depth = Math.max(block.row_pitch_m * 0.6 * zoom, 1);
    return block.racks.map(([part, name, left, right, y, hosts, switches, load], index) => {
      const across = { x: left * zoom + 0.5, width: Math.max((right - left) * zoom * 0.82, 0.5) };
      const held = jobs?.by_rack[index] ?? [];
      const topOf = (place: number): number =>
        y * zoom + 0.5 + (depth * held.slice(0, place).reduce((sum, [, own]) => sum + own, 0)) / (hosts || 1);
      const lines = [
        `${name}: ${formatCount(hosts, "host")}, ${formatCount(switches, "switch", "switches")}`,
        ...held.map(([job]) => jobs?.names[job]),
      ];
      const ofHosts = jobs ? "#e4e7ea" : scale?.color(load);
      return (
        <g key={part} class={hosts > 0 ? "hosts" : "switches"} data-part={part}>
          <title>{lines.join("\n")}</title>
          <rect {...across} y={topOf(0)} height={depth} fill={hosts > 0 ? ofHosts : "#fff"} />
          {held.map(([job, own], place) => (
            <rect
              {...across}
              y={topOf(place)}
              height={(depth * own) / hosts}
              fill={jobColor(job, marked)}
              data-job={job}
            />
          ))}
        </g>
      );
    });
  }, [block, zoom, overview, marked]);
  const open = (event: MouseEvent): void => {
    const part = (event.target as Element).closest<SVGElement>("[data-part]")?.dataset.part;
    if (part) void map?.goTo(part);
  };
  const title = jobs
    ? `Where the jobs are at the worst moment, ${jobs.when}`
    : `The floor from above, ${Math.ceil(widthM)} m by ${Math.ceil(depthM)} m`;
  const height = Math.ceil(depthM * zoom) + 1;
  return (
    <figure class="wide floor">
      <figcaption>{title}</figcaption>
      {jobs && (
        <label class="row">
          In black
          <select value={marked} onChange={(event) => setMarked(event.currentTarget.selectedIndex)}>
            {jobs.names.map((name, job) => (
              <option value={job}>{name}</option>
            ))}
          </select>
        </label>
      )}
      <div ref={holder}>
        <svg
          width={width}
          height={height}
          viewBox={`0 0 ${width} ${height}`}
          role="img"
          aria-label={title}
          onClick={open}
        >
          {width > 0 && racks}
        </svg>
      </div>
      <p class="note">
        {jobs && "Each job has a color. A gray host is idle, or runs jobs that stay inside it. "}
        {!jobs && overview?.loaded && "A rack has the color of its busiest NIC. "}
        An outline is a rack of switches alone. A click opens a rack and its elevation.
      </p>
    </figure>
  );
}
