// The GPUs of one host, with how their slices differ from the scenario as it was opened.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Draft, type Failure, type MigHost, type SliceCounts, request } from "../explorer/server";
import { download, useWorkspace } from "../explorer/workspace";
import { useLatest } from "../page/use_latest";
import "./mig.css";
import { MigDialog } from "./mig_dialog";
import { withSlices } from "./mig_edits";
import { SliceBar, countsOf, differ, surplus } from "./slices";

interface Shown {
  draft: Draft;
  number: number;
  host: MigHost;
  /** By GPU. */
  now: SliceCounts[];
  original: SliceCounts[];
}

async function load(draft: Draft, number: number): Promise<Shown> {
  const [host, before] = await Promise.all([
    request("mig", { draft, host: number }),
    request("mig", { draft: { ...draft, text: draft.origin_text }, host: number }).catch(() => undefined),
  ]);
  // A host that the scenario did not have, or had with other GPUs, started with no slices.
  const original = host.layouts.map((_, gpu) =>
    countsOf(before?.gpu === host.gpu ? before.layouts[gpu] : []),
  );
  return { draft, number, host, now: host.layouts.map(countsOf), original };
}

function Gpus({ shown }: { shown: Shown }): JSX.Element {
  const workspace = useWorkspace();
  const { draft, number, host, now, original } = shown;
  const [configured, setConfigured] = useState<{ gpu?: number }>();
  const write = (wanted: SliceCounts[]): void =>
    void withSlices(draft, number, wanted).then(
      (text) => workspace.setText(text),
      (failure: Failure) => (workspace.notice.value = failure.message),
    );
  const isModified = (gpu: number): boolean => differ(now[gpu] ?? {}, original[gpu] ?? {});
  return (
    <>
      <div class="row">
        <button onClick={() => setConfigured({})}>Configure every GPU</button>
        <button disabled={!now.some((_, gpu) => isModified(gpu))} onClick={() => write(original)}>
          Revert the host
        </button>
        <button onClick={() => download("mig-parted.yaml", host.parted)}>Download the mig-parted file</button>
      </div>
      <div class="gpus">
        {host.layouts.map((layout, gpu) => {
          const [counts = {}, before = {}] = [now[gpu], original[gpu]];
          return (
            <div key={gpu} role="group" aria-label={`GPU ${gpu}`}>
              <div class="row">
                <b>GPU {gpu}</b>
                <span class="note">{host.gpu}</span>
                {isModified(gpu) && <span class="modified">Modified</span>}
                <span class="gap" />
                {isModified(gpu) && <button onClick={() => write(now.with(gpu, before))}>Revert</button>}
                <button onClick={() => setConfigured({ gpu })}>Configure</button>
              </div>
              <SliceBar host={host} layout={layout} />
              {isModified(gpu) && (
                <p class="note">
                  Added: {surplus(counts, before) || "none"}. Removed: {surplus(before, counts) || "none"}.
                </p>
              )}
            </div>
          );
        })}
      </div>
      {configured && (
        <MigDialog
          {...{ draft, host }}
          hostNumber={number}
          gpu={configured.gpu}
          onSave={(counts, only) => write(now.map((old, gpu) => ((only ?? gpu) === gpu ? counts : old)))}
          onClose={() => setConfigured(undefined)}
        />
      )}
    </>
  );
}

/** Slices that fit their GPUs may still leave a job no room, which only the run finds. */
export function MigView({ runFailure }: { runFailure: Failure | undefined }): JSX.Element {
  const workspace = useWorkspace();
  const [draft, number] = [workspace.draft.value, workspace.migHost.value];
  const shown = useLatest(() => load(draft, number).catch((failure: Failure) => failure), [draft, number]);
  const loaded = shown instanceof Error ? undefined : shown;
  const failure = shown instanceof Error ? shown : runFailure;
  return (
    <div aria-busy={loaded && (loaded.draft !== draft || loaded.number !== number)}>
      <p class="note">
        Multi-Instance GPU (MIG) divides a GPU into isolated slices. A job runs on slices if its placement
        names a profile, as in <code>placement: {"{slice: 1g.10gb}"}</code>.
      </p>
      <label>
        Host number{" "}
        <input
          type="number"
          min="0"
          max={loaded && loaded.host.hosts - 1}
          defaultValue={number}
          onInput={({ currentTarget: { valueAsNumber } }) =>
            (workspace.migHost.value = Math.min(Math.max(Math.round(valueAsNumber) || 0, 0), 1e9))
          }
        />
        {loaded && ` of 0 to ${loaded.host.hosts - 1}`}
      </label>
      {failure && failure.kind !== "canceled" && (
        <p class="status failure" role="alert">
          {failure.message}
        </p>
      )}
      {loaded && <Gpus shown={loaded} />}
    </div>
  );
}
