// What the server adds to the map: a link's flows, loads over time, and faults at a click.
import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { MapState } from "../map/map_state";
import type { FaultTarget } from "../map/types";
import type { PageActions } from "../page/actions";
import { TextBlocks } from "../page/text_blocks";
import { type Value, isMapping } from "./scenario_text";
import { type Failure, type Run, mapSource } from "./server";
import { Work, WorkStatus } from "./work";
import { type Workspace, useWorkspace } from "./workspace";

export type RunRequest = "run" | "what_if" | "goodput" | "tenants";

interface RunProps {
  run: Run;
  recover: (failure: Failure | undefined) => void;
}

/** A run with its map. */
export class MappedRun<Name extends RunRequest> {
  readonly map = new MapState();
  readonly work = new Work<Name>((reply) => this.show(reply));
  private shape = "";

  /** The server keeps only a few results, so one that it has dropped is made again. */
  readonly recover = (failure: Failure | undefined): void => {
    if (failure?.kind === "expired" && !this.work.busy.peek()) this.work.again();
  };

  private async show({ run, page, facts }: Run): Promise<void> {
    const shape = [facts.gpus, facts.switches, facts.tiers, facts.planes, facts.oversubscription].join();
    const same = shape === this.shape;
    this.shape = shape;
    if (page.map) await this.map.show(mapSource(run, this.recover), page.map, same);
  }
}

/** Work that ends with the component. */
function useWork<Name extends "flows" | "intervals">(recover: RunProps["recover"]): Work<Name> {
  const work = useMemo(() => new Work<Name>(), []);
  useEffect(() => () => work.cancel(), []);
  useEffect(() => work.failure.subscribe(recover), []);
  return work;
}

/** Listing flows takes one more simulation, so on a large fabric it waits to be asked for. */
function Flows({ run, recover, link }: RunProps & { link: string }): JSX.Element {
  const mostGpusUnasked = 2048;
  const work = useWork<"flows">(recover);
  const list = (): void => void work.start("flows", { run: run.run, link });
  useEffect(() => {
    if (run.facts.gpus <= mostGpusUnasked) list();
  }, []);
  const done = work.done.value;
  return (
    <>
      <WorkStatus work={work} />
      {done && <TextBlocks blocks={done.reply.blocks} />}
      {!done && !work.busy.value && !work.failure.value && <button onClick={list}>List its flows</button>}
    </>
  );
}

function TimeSlider({ run, recover, map }: RunProps & { map: MapState }): JSX.Element | null {
  const work = useWork<"intervals">(recover);
  // 0 is the whole run.
  const [place, setPlace] = useState((map.interval.peek() ?? -1) + 1);
  const counted = work.done.value !== undefined;
  useEffect(() => {
    if (counted) void map.setInterval(place > 0 ? place - 1 : undefined);
    else if (place > 0 && !work.busy.value) void work.start("intervals", { run: run.run });
  }, [place, counted]);
  // A move that is canceled, or that fails, is taken back.
  useEffect(() => {
    if (work.failure.value) setPlace(0);
  }, [work.failure.value]);
  const intervals = run.page.map?.intervals;
  if (!intervals) return null;
  const text = map.shownInterval.value?.text ?? "mean of the whole run";
  return (
    <>
      <label class="time">
        Time
        <input
          type="range"
          max={intervals.length}
          value={place}
          aria-valuetext={text}
          onInput={(event) => setPlace(event.currentTarget.valueAsNumber)}
        />
        <span>{text}</span>
      </label>
      <WorkStatus work={work} />
    </>
  );
}

function FaultButtons({ target }: { target: FaultTarget }): JSX.Element {
  const workspace = useWorkspace();
  const written = JSON.parse(JSON.stringify(target), (_, value: unknown) =>
    typeof value === "number" ? String(value) : value,
  ) as Record<string, Value>;
  const faults = workspace.scenario.value.list("faults");
  const others = faults.filter(
    (fault) =>
      !isMapping(fault) ||
      Object.entries(written).some(([key, value]) => JSON.stringify(fault[key]) !== JSON.stringify(value)),
  );
  const set = (added: Value[]) => (): void =>
    workspace.edit((scenario) => scenario.set(["faults"], [...others, ...added]));
  return (
    <>
      <button onClick={set([written])}>Fail</button>
      <button onClick={set([{ ...written, speed: "25%" }])}>Slow to 25%</button>
      {others.length < faults.length && <button onClick={set([])}>Repair</button>}
    </>
  );
}

/** With a workspace, the map can change its scenario. */
export function mapActions<Name extends RunRequest>(
  { map, work, recover }: MappedRun<Name>,
  workspace?: Workspace,
): PageActions {
  const run = work.done.value?.reply;
  if (!run) return {};
  const openMig = (host: number): void => {
    if (!workspace) return;
    workspace.migHost.value = host;
    workspace.tab.value = "MIG";
  };
  return {
    map,
    underMap: <TimeSlider key={run.run} run={run} recover={recover} map={map} />,
    withView: ({ host }) =>
      workspace && host !== undefined && <button onClick={() => openMig(host)}>Slice its GPUs (MIG)</button>,
    abovePart: ({ fault }) => workspace && fault && <FaultButtons target={fault} />,
    belowPart: ({ flows }) =>
      flows && <Flows key={`${run.run} ${flows}`} run={run} recover={recover} link={flows} />,
  };
}
