// A congestion tree on the map, and the slider that makes it grow.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type PlacedBox, type PlacedLine, boxHeight, middleOf } from "./layout";
import type { MapState } from "./map_state";
import type { TreeMarks } from "./types";

const playMs = 4000;
const longestStepMs = 700;
const [rootMark, victimMark] = ["●", "▲"];

export interface GrownTree {
  marks: TreeMarks;
  step: number;
}

interface TreeProps {
  tree: GrownTree;
  lines: PlacedLine[];
  boxes: PlacedBox[];
}

export function TreeLines({ tree: { marks, step }, lines }: Omit<TreeProps, "boxes">): JSX.Element {
  const root = lines[marks.root ?? -1];
  return (
    <g class="tree" aria-hidden="true">
      {lines.map(
        ({ path }, index) => (marks.lines[index] ?? Infinity) <= step && <path class="stopped" d={path} />,
      )}
      {root && <path class="root" d={root.path} />}
    </g>
  );
}

export function TreeLabels({ tree: { marks, step }, lines, boxes }: TreeProps): JSX.Element {
  const root = lines[marks.root ?? -1];
  return (
    <g class="tree" aria-hidden="true">
      {root && <circle cx={root.x} cy={root.y} r="7" />}
      {boxes.map(
        (box, index) =>
          (marks.boxes[index] ?? Infinity) <= step && (
            <path class="victim" d={`M${middleOf(box)} ${box.y + boxHeight / 2 + 1}l4 8h-8z`} />
          ),
      )}
    </g>
  );
}

export function showTree(map: MapState, index: number): void {
  map.tree.value = { index, step: (map.overview.peek().trees[index]?.steps.length ?? 1) - 1 };
}

export function TreeSlider({
  map,
  index,
  step,
}: {
  map: MapState;
  index: number;
  step: number;
}): JSX.Element {
  const steps = map.overview.value.trees[index]?.steps ?? [];
  const [plays, setPlays] = useState(false);
  const moveTo = (to: number): void => {
    map.tree.value = { index, step: to };
  };
  useEffect(() => {
    if (!plays || step + 1 >= steps.length) return setPlays(false);
    const timer = setTimeout(() => moveTo(step + 1), Math.min(playMs / steps.length, longestStepMs));
    return () => clearTimeout(timer);
  }, [plays, step]);
  const play = (): void => {
    if (!plays && step + 1 >= steps.length) moveTo(0);
    setPlays(!plays);
  };
  return (
    <>
      <p class="legend">
        <span>{rootMark} the full queue</span>
        <span class="stopped">━ a link that it has stopped</span>
        <span class="stopped">{victimMark} hosts with a victim</span>
      </p>
      <div class="time">
        <label for="tree-time">Time</label>
        <input
          id="tree-time"
          type="range"
          max={steps.length - 1}
          value={step}
          aria-valuetext={steps[step]}
          onInput={(event) => moveTo(event.currentTarget.valueAsNumber)}
        />
        <button onClick={play}>{plays ? "Pause" : "Play"}</button>
        <button onClick={() => (map.tree.value = undefined)}>Show loads</button>
      </div>
      <p class="growth">{steps[step]}</p>
    </>
  );
}
