// The run of the scenario as it stands, its months of goodput, and its tenants.
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { PageActions } from "../page/actions";
import { Typed } from "./fields";
import { type MappedRun, type RunRequest, mapActions } from "./live_map";
import { ResultView } from "./result_view";
import { type Tab, type Workspace, useWorkspace } from "./workspace";

/** Calls `start` whenever the draft changes: at once, or when the user stops typing. */
export function useEachDraft(workspace: Workspace, start: () => void): void {
  const typingPauseMs = 300;
  useEffect(() => {
    let timer: number | undefined;
    const stop = workspace.draft.subscribe(() => {
      clearTimeout(timer);
      timer = window.setTimeout(start, workspace.typing ? typingPauseMs : 0);
    });
    return () => {
      clearTimeout(timer);
      stop();
    };
  }, []);
}

function actionsOf<Name extends RunRequest>(
  run: MappedRun<Name>,
  workspace: Workspace,
  tab: Tab,
): PageActions {
  const draft = workspace.draft.value;
  return {
    ...mapActions(run, workspace),
    change: { label: "Apply", apply: (settings) => workspace.openWith(draft, settings, tab) },
  };
}

export function RunView({ run }: { run: MappedRun<"run" | "what_if"> }): JSX.Element {
  const workspace = useWorkspace();
  const titles = run.work.done.value?.reply.page.sections.map(({ title }) => title) ?? [];
  const underAnswer = (
    <>
      {titles.includes("Jobs") && !titles.includes("Remedies") && (
        <div class="row">
          <button
            class="primary"
            onClick={() => void run.work.start("what_if", { draft: workspace.draft.value })}
          >
            Try remedies
          </button>
          <span class="note">Simulates the likeliest ones, and gives the gain and the cost of each.</span>
        </div>
      )}
      {workspace.scenario.value.get("tenants") !== undefined && (
        <div class="row">
          <button class="primary" onClick={() => (workspace.tab.value = "Tenants")}>
            See what its tenants get
          </button>
        </div>
      )}
    </>
  );
  return <ResultView work={run.work} actions={{ ...actionsOf(run, workspace, "Run"), underAnswer }} />;
}

/** Keeps a long run in step with the draft, while its tab is open. */
function useLongRun<Name extends "goodput" | "tenants">(name: Name, { work }: MappedRun<Name>): void {
  const workspace = useWorkspace();
  useEachDraft(workspace, () => {
    const draft = workspace.draft.value;
    if (draft !== work.done.value?.body.draft || work.failure.value || work.busy.value)
      void work.start(name, { draft });
  });
  useEffect(() => () => work.cancel(), []);
}

export function GoodputView({ run }: { run: MappedRun<"goodput"> }): JSX.Element {
  const workspace = useWorkspace();
  useLongRun("goodput", run);
  return (
    <>
      <p class="note">
        Goodput is the share of months of running that is left for training, after failures, checkpoints and
        restarts.
      </p>
      <div class="form">
        <Typed label="Duration" path={["operations", "duration"]} unset="90d" />
        <Typed label="Spare hosts" path={["operations", "spares"]} unset="such as 2%" />
        <Typed label="Restart" path={["operations", "restart"]} unset="such as 5min" />
        <Typed label="Checkpoint every" path={["operations", "checkpoint", "interval"]} unset="auto" />
      </div>
      <ResultView work={run.work} actions={actionsOf(run, workspace, "Goodput")} />
    </>
  );
}

export function TenantsView({ run }: { run: MappedRun<"tenants"> }): JSX.Element {
  const workspace = useWorkspace();
  useLongRun("tenants", run);
  const done = run.work.done.value;
  const text = done?.reply.worst_moment;
  const underAnswer = done && text && (
    <div class="row">
      <button
        class="primary"
        onClick={() =>
          workspace.openBeside(
            { name: `${done.body.draft.name}-worst`, text, origin: "", origin_text: text },
            text,
          )
        }
      >
        Open the worst moment
      </button>
      <span class="note">Runs that tenant beside the jobs that it had around it.</span>
    </div>
  );
  return (
    <>
      <p class="note">
        Jobs arrive, wait for hosts, and share the fabric. A slowdown of 1.05x is 5% longer than the same job
        takes alone on a perfect fabric.
      </p>
      <div class="form">
        <Typed label="Duration" path={["tenants", "duration"]} unset="30d" />
        <Typed label="Load" path={["tenants", "load"]} unset="such as 90%" />
        <Typed label="Scheduler" path={["tenants", "scheduler"]} unset="tree" />
        <Typed label="Slowdown allowed" path={["tenants", "max_slowdown"]} unset="1.05" />
      </div>
      <ResultView work={run.work} actions={{ ...actionsOf(run, workspace, "Tenants"), underAnswer }} />
    </>
  );
}
