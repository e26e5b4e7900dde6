// The explorer: the scenario on one side, and on the other what the chosen tab makes of it.
import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { LessonView, lessonDraft } from "../lessons/lesson_view";
import { MigView } from "../mig/mig_view";
import { CompareView, pin } from "./compare_view";
import { Controls } from "./controls";
import { Editor } from "./editor";
import "./explorer.css";
import { Gallery } from "./gallery";
import { MappedRun } from "./live_map";
import { GoodputView, RunView, TenantsView, useEachDraft } from "./run_view";
import type { Problem } from "./server";
import { Sweep, SweepView } from "./sweep_view";
import { Work } from "./work";
import { type Tab, saveDraft, tabs, useWorkspace } from "./workspace";

const noProblems: Problem[] = [];

function Header(): JSX.Element {
  const workspace = useWorkspace();
  const [showsGallery, setShowsGallery] = useState(false);
  const [draft, pins] = [workspace.draft.value, workspace.pins.value.length];
  const shown = workspace.tab.value === "Lessons" ? (lessonDraft(workspace.lesson.value) ?? draft) : draft;
  useEffect(() => {
    document.title = `${draft.name} - closim`;
  }, [draft.name]);
  return (
    <header>
      <h1>
        closim{" "}
        <span>
          {draft.name}
          {workspace.isEdited && ", edited"}
        </span>
      </h1>
      <nav aria-label="Views">
        {tabs.map((tab) => (
          <button
            key={tab}
            aria-current={tab === workspace.tab.value}
            onClick={() => (workspace.tab.value = tab)}
          >
            {tab}
            {tab === "Compare" && pins > 0 && ` (${pins})`}
          </button>
        ))}
      </nav>
      <div class="row">
        <button onClick={() => setShowsGallery(true)}>Examples</button>
        <button disabled={workspace.earlier.steps.value.length === 0} onClick={() => workspace.undo()}>
          Undo
        </button>
        <button disabled={!workspace.isEdited} onClick={() => workspace.setText(draft.origin_text)}>
          Discard edits
        </button>
        <button title="Keep this design, to compare it with others" onClick={() => pin(workspace, shown)}>
          Pin
        </button>
        <button title="Download the scenario as YAML" onClick={() => saveDraft(shown)}>
          Save scenario
        </button>
      </div>
      {showsGallery && <Gallery onClose={() => setShowsGallery(false)} />}
    </header>
  );
}

function Scenario({ work }: { work: Work<"run" | "what_if"> }): JSX.Element {
  const workspace = useWorkspace();
  const [reply, failure] = [work.done.value?.reply, work.failure.value];
  return (
    <aside aria-label="Scenario" hidden={workspace.tab.value === "Lessons"}>
      <details open>
        <summary>Controls</summary>
        <Controls />
      </details>
      <details open>
        <summary>YAML</summary>
        <Editor
          problems={failure?.problems ?? reply?.problems ?? noProblems}
          severity={failure ? "error" : "warning"}
        />
        <p class="note">Ctrl-Space lists the keys and values that fit. Esc and then Tab leaves the editor.</p>
      </details>
    </aside>
  );
}

export function App(): JSX.Element {
  const workspace = useWorkspace();
  const { run, goodput, tenants, sweep, comparison } = useMemo(
    () => ({
      run: new MappedRun<"run" | "what_if">(),
      goodput: new MappedRun<"goodput">(),
      tenants: new MappedRun<"tenants">(),
      sweep: new Sweep(workspace),
      comparison: new Work<"compare">(),
    }),
    [],
  );
  // The run also gives the editor its errors, so it follows the draft on every tab.
  useEachDraft(workspace, () => void run.work.start("run", { draft: workspace.draft.value }));
  const views: Record<Tab, JSX.Element> = {
    Run: <RunView run={run} />,
    Sweep: <SweepView sweep={sweep} />,
    Goodput: <GoodputView run={goodput} />,
    Tenants: <TenantsView run={tenants} />,
    Compare: <CompareView work={comparison} />,
    MIG: <MigView runFailure={run.work.failure.value} />,
    Lessons: <LessonView />,
  };
  return (
    <>
      <Header />
      <div class="workspace">
        <Scenario work={run.work} />
        <main>
          {workspace.notice.value && (
            <p class="status" role="alert">
              {workspace.notice.value} <button onClick={() => (workspace.notice.value = "")}>Dismiss</button>
            </p>
          )}
          {views[workspace.tab.value]}
        </main>
      </div>
    </>
  );
}
