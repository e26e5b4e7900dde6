// The map: where the user is, the drawing, and a panel about the view or the selected part.
import type { JSX } from "preact";
import { useContext, useEffect, useMemo, useRef, useState } from "preact/hooks";
import { Actions } from "../page/actions";
import { TextBlocks } from "../page/text_blocks";
import { Drawing } from "./drawing";
import { LoadLegend, LoadScale } from "./load_scale";
import "./map.css";
import type { MapState } from "./map_state";
import { Search } from "./search";
import { TreeSlider, showTree } from "./tree";
import type { View } from "./types";

function Panel({ map, view }: { map: MapState; view: View }): JSX.Element {
  const { withView, abovePart, belowPart } = useContext(Actions);
  const details = map.selection.value?.details;
  const ports = details?.ports;
  if (!details)
    return (
      <>
        <h3>{view.trail.at(-1)?.name}</h3>
        {withView?.(view)}
        <TextBlocks blocks={view.blocks} />
      </>
    );
  return (
    <>
      <button class="close" aria-label="Close the details" onClick={() => void map.choose(`view:${view.id}`)}>
        ×
      </button>
      <h3>{details.title}</h3>
      <div class="row">
        {abovePart?.(details)}
        {ports && ports !== view.id && (
          <button onClick={() => void map.choose(`view:${ports}`)}>Draw its ports</button>
        )}
      </div>
      <TextBlocks blocks={details.blocks} />
      {belowPart?.(details)}
    </>
  );
}

function Blamed({ map }: { map: MapState }): JSX.Element {
  const { blamed, trees } = map.overview.value;
  return (
    <>
      {blamed.map(({ part, name, why }) => {
        const tree = trees.findIndex((each) => each.part === part);
        return (
          <p key={part} class="blamed">
            Look at{" "}
            <button class="link" onClick={() => void map.goTo(part)}>
              {name}
            </button>
            : {why}.{" "}
            {tree >= 0 && tree !== map.tree.value?.index && (
              <button onClick={() => showTree(map, tree)}>Show it spread</button>
            )}
          </p>
        );
      })}
    </>
  );
}

export function FabricMap({ map }: { map: MapState }): JSX.Element {
  const { underMap } = useContext(Actions);
  const [showsCut, setShowsCut] = useState(true);
  const [overview, view, inInterval] = [map.overview.value, map.view.value, map.interval.value !== undefined];
  const scale = useMemo(() => new LoadScale(overview, inInterval), [overview, inInterval]);
  const [whole, panel] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  const seen = useRef(map.visits.value);
  useEffect(() => {
    if (seen.current === map.visits.value) return;
    seen.current = map.visits.value;
    panel.current?.focus({ preventScroll: true });
    whole.current?.scrollIntoView({ block: "nearest" });
  }, [map.visits.value]);
  useEffect(() => panel.current?.scrollTo(0, 0), [map.selection.value?.part]);
  const grown = map.tree.value;
  const tree = useMemo(() => {
    const marks = view?.trees[grown?.index ?? -1];
    return grown && marks && { marks, step: grown.step };
  }, [view, grown]);
  if (!view) return <p role="status">{map.problem.value}</p>;
  return (
    <div class="map" ref={whole}>
      <div class="row">
        <nav class="trail" aria-label="Place in the fabric">
          {view.trail.map(({ id, name }) => (
            <span key={id}>
              {id === view.id ? (
                <b>{name}</b>
              ) : (
                <button class="link" onClick={() => void map.choose(`view:${id}`)}>
                  {name}
                </button>
              )}
            </span>
          ))}
        </nav>
        {overview.cut && (
          <label>
            <input type="checkbox" checked={showsCut} onChange={() => setShowsCut(!showsCut)} /> Bisection cut
          </label>
        )}
        <Search map={map} />
      </div>
      <div class="beside">
        <div>
          <Drawing
            view={view}
            scale={scale}
            selection={map.selection.value}
            cut={showsCut && !tree ? overview.cut : undefined}
            tree={tree}
            onUp={() => void map.goUp()}
            onChoose={(part) => void map.choose(part)}
          />
          {grown ? (
            <TreeSlider key={grown.index} map={map} {...grown} />
          ) : (
            <>
              <LoadLegend scale={scale} faults={view.lines.map((line) => line[3])} />
              {underMap}
            </>
          )}
          <Blamed map={map} />
        </div>
        <div class="panel" role="region" aria-label="Details" tabIndex={0} ref={panel}>
          {map.problem.value && (
            <p class="warnings" role="alert">
              {map.problem.value}
            </p>
          )}
          <Panel map={map} view={view} />
        </div>
      </div>
    </div>
  );
}
