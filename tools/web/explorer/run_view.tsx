// The run of the scenario as it stands, and its months of goodput.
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
  const tried = run.work.done.value?.reply.page.sections.some(({ title }) => title === "Remedies");
  const remedies = !tried && (
    <div class="row">
      <button onClick={() => void run.work.start("what_if", { draft: workspace.draft.value })}>
        Try remedies
      </button>
      <span class="note">Simulates the changes that are likeliest to win back the lost time.</span>
    </div>
  );
  return (
    <ResultView
      work={run.work}
      actions={{ ...actionsOf(run, workspace, "Run"), afterSection: { Jobs: remedies } }}
    />
  );
}

export function GoodputView({ run }: { run: MappedRun<"goodput"> }): JSX.Element {
  const workspace = useWorkspace();
  useEachDraft(workspace, () => {
    const draft = workspace.draft.value;
    if (draft !== run.work.done.value?.body.draft || run.work.failure.value || run.work.busy.value)
      void run.work.start("goodput", { draft });
  });
  useEffect(() => () => run.work.cancel(), []);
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
