// A drawing's lines and boxes.
import type { JSX } from "preact";
import type { Load } from "../page/types";
import { type Label, type PlacedBox, type PlacedLine, boxHeight, middleOf } from "./layout";
import { type LoadScale, downMark, slowedMark } from "./load_scale";

export function markOf([, down, slowed]: Load): string {
  return (down > 0 ? downMark : "") + (slowed > 0 ? slowedMark : "");
}

/** The fault that all of these cables have, if there is one. */
function faultOf([cables, down, slowed]: Load): "down" | "slowed" | "" {
  if (down + slowed < Math.max(cables, 1)) return "";
  return down === cables ? "down" : "slowed";
}

export function Wire({
  placed,
  scale,
  thin,
  marked,
}: {
  placed: PlacedLine;
  scale: LoadScale;
  thin: boolean;
  marked: boolean;
}): JSX.Element {
  const load = placed.line[3];
  const [cables] = load;
  const width = thin ? 0.7 + Math.log2(cables) / 8 : 2.2 + Math.log2(cables) / 4;
  const state = faultOf(load);
  return (
    <>
      {marked && <path class="marked" d={placed.path} stroke-width={width + 8} />}
      <path
        class={`wire ${state}`}
        d={placed.path}
        stroke={state === "down" ? "#000" : scale.color(load)}
        stroke-width={width}
      />
      <path class="reach" d={placed.path} />
    </>
  );
}

interface BoxProps {
  box: PlacedBox;
  scale: LoadScale;
}

export function BoxShape({ box, scale, marked }: BoxProps & { marked: boolean }): JSX.Element {
  const isDown = faultOf(box.load) === "down";
  const unmarked = isDown ? "down" : undefined;
  return (
    <rect
      class={marked ? "marked" : unmarked}
      x={box.left}
      y={box.y - boxHeight / 2}
      width={box.width}
      height={boxHeight}
      rx="3"
      fill={isDown ? "#fff" : scale.color(box.load)}
    />
  );
}

export function BoxLabel({ box, scale, label }: BoxProps & { label: Label | undefined }): JSX.Element {
  const mark = faultOf(box.load) ? markOf(box.load) : "";
  const inside = label?.outside || (mark && box.width < 60) ? "" : (label?.text ?? "");
  return (
    <>
      <text x={middleOf(box)} y={box.y + 4} fill={scale.textColor(box.load)} font-size="11">
        {`${mark} ${inside}`.trim()}
      </text>
      {label?.outside && label.text && (
        <text class="outside" x={box.left} y={box.y + (box.row === 0 ? boxHeight + 9 : -boxHeight / 2 - 3)}>
          {label.text}
        </text>
      )}
    </>
  );
}
