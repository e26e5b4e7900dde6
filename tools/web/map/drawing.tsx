// A view's picture with its zoom, pointer and keys. The drawing is one stop for the Tab key, and the arrow keys move within it.
import { scaleLinear } from "d3-scale";
import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity } from "d3-zoom";
import type { JSX } from "preact";
import { useEffect, useId, useMemo, useRef, useState } from "preact/hooks";
import { useWidth } from "../page/use_width";
import { boxHeight, rowY } from "./layout";
import { type Item, type Subject, margin, paint } from "./picture";

const mostZoom = 16;
/** Under the bottom row, in pixels. */
const labelRoom = 14;

function neighbor(items: Item[], from: Item, key: string): Item | undefined {
  if (key === "ArrowLeft" || key === "ArrowRight") {
    const row = items.filter((item) => item.row === from.row).sort((a, b) => a.x - b.x);
    return row[row.indexOf(from) + (key === "ArrowLeft" ? -1 : 1)];
  }
  const sign = key === "ArrowUp" ? 1 : -1;
  return items
    .filter((item) => sign * (item.row - from.row) > 0)
    .sort((a, b) => sign * (a.row - b.row) || Math.abs(a.x - from.x) - Math.abs(b.x - from.x))[0];
}

interface DrawingProps extends Subject {
  onChoose: (part: string) => void;
  onUp: () => void;
}

export function Drawing({ view, scale, selection, cut, tree, onChoose, onUp }: DrawingProps): JSX.Element {
  const [holder, width] = useWidth();
  const svg = useRef<SVGSVGElement>(null);
  const id = useId();
  const [transform, setTransform] = useState(zoomIdentity);
  const [pointed, setPointed] = useState<string>();
  const [focused, setFocused] = useState<string>();
  const height = rowY(view, 0) + boxHeight + labelRoom;

  const zoomer = useMemo(() => {
    const extent: [[number, number], [number, number]] = [
      [margin, 0],
      [width, height],
    ];
    return zoom<SVGSVGElement, unknown>()
      .extent(extent)
      .translateExtent(extent)
      .scaleExtent([1, mostZoom])
      .clickDistance(4)
      .touchable(false)
      .filter((event: MouseEvent) => (event.type === "wheel" ? event.ctrlKey : event.type !== "dblclick"))
      .on("zoom", (event: D3ZoomEvent<SVGSVGElement, unknown>) => setTransform(event.transform));
  }, [width, height]);
  useEffect(() => {
    if (svg.current) zoomer.transform(select(svg.current).call(zoomer), zoomIdentity);
  }, [zoomer, view.id]);
  const zoomBy = (factor: number): void => {
    if (svg.current) zoomer.scaleBy(select(svg.current), factor);
  };

  const { items, picture } = useMemo(() => {
    const x = transform.rescaleX(scaleLinear([0, 1], [margin, Math.max(width, margin + 1)]));
    return paint({ view, scale, selection, cut, tree }, { id, x, width, height });
  }, [view, scale, selection, cut, tree, transform, width]);

  const current = items.find((item) => item.part === focused) ?? items[0];
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Escape" || event.key === "Backspace") return onUp();
    if (!current || !/^(Arrow|Enter| )/.test(event.key)) return;
    event.preventDefault();
    if (!event.key.startsWith("Arrow")) return onChoose(current.part);
    const next = neighbor(items, current, event.key) ?? current;
    setFocused(next.part);
    setPointed(next.part);
    if (svg.current && (next.x < margin || next.x > width))
      zoomer.translateTo(select(svg.current), transform.invertX(next.x), 0);
  };
  const partAt = (event: Event): string | undefined =>
    (event.target as Element).closest<SVGElement>("[data-part]")?.dataset.part;
  const active = current && `${id}-${items.indexOf(current)}`;
  return (
    <div ref={holder} class="drawing">
      <style>{`.drawing svg:focus-visible [id="${active ?? ""}"] { outline: 2px solid #000; outline-offset: 2px; --reach: #0004 }`}</style>
      <svg
        ref={svg}
        width={width}
        height={height}
        viewBox={`0 0 ${width} ${height}`}
        role="listbox"
        aria-label="The fabric. Arrow keys move, Enter opens, and Escape goes back up."
        aria-activedescendant={active}
        class={tree && "with-tree"}
        data-view={view.id}
        tabindex={0}
        onKeyDown={onKeyDown}
        onFocus={() => setPointed(pointed ?? current?.part)}
        onMouseOver={(event) => setPointed(partAt(event))}
        onMouseLeave={() => setPointed(undefined)}
        onClick={(event) => {
          const part = partAt(event);
          setFocused(part);
          if (part) onChoose(part);
        }}
      >
        {width > 0 && picture}
      </svg>
      <div class="caption">
        <span>
          {items.find((item) => item.part === pointed)?.text ??
            "Click a box of the bottom row to open it, and a switch or a line for its details."}
        </span>
        <button aria-label="Zoom in" disabled={transform.k >= mostZoom} onClick={() => zoomBy(2)}>
          +
        </button>
        <button aria-label="Zoom out" disabled={transform.k <= 1} onClick={() => zoomBy(0.5)}>
          −
        </button>
      </div>
    </div>
  );
}
