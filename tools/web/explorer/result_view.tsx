// A piece of work's page, with the command that gives it.
import type { JSX } from "preact";
import { Actions, type PageActions } from "../page/actions";
import { PageView } from "../page/page_view";
import { type Failure, type Run, type Study, request } from "./server";
import { type Work, WorkStatus } from "./work";
import { type Workspace, download, useWorkspace } from "./workspace";

type PageRequest = "run" | "what_if" | "goodput" | "tenants" | "sweep" | "compare";

function savePage(workspace: Workspace, { page, command, run }: Study & { run?: string }): void {
  request("save", run ? { command, run } : { command, page }).then(
    ({ html }) => download(`${page.title}.html`, html, "text/html"),
    (failure: Failure) => (workspace.notice.value = failure.message),
  );
}

function Command({ study }: { study: Study }): JSX.Element {
  const workspace = useWorkspace();
  return (
    <div class="command">
      <code tabIndex={0}>{study.command}</code>
      {study.after_saving && <span class="note">after you save</span>}
      <button onClick={() => void navigator.clipboard.writeText(study.command)}>Copy</button>
      <button
        title="Download this result as one file, to send or print"
        onClick={() => savePage(workspace, study)}
      >
        Save page
      </button>
    </div>
  );
}

export function ResultView<Name extends PageRequest>({
  work,
  actions,
}: {
  work: Work<Name>;
  actions: PageActions;
}): JSX.Element {
  const done = work.done.value;
  const outdated = work.progress.value !== undefined || work.failure.value !== undefined;
  const stuck = (done?.reply as Partial<Run> | undefined)?.stuck;
  return (
    <>
      <WorkStatus work={work} />
      {done && (
        <div class={outdated ? "result outdated" : "result"} aria-busy={work.busy.value}>
          {outdated && <p class="note">Below is the last result, of the scenario as it was before.</p>}
          {stuck && (
            <div class="status failure" role="alert">
              The jobs cannot finish: {stuck}
              <p>
                Below is the fabric without them. Repair the part, or only slow it. The Goodput tab shows what
                such failures cost over months.
              </p>
            </div>
          )}
          <Actions.Provider
            value={{
              ...actions,
              underAnswer: (
                <>
                  {actions.underAnswer}
                  <Command study={done.reply} />
                </>
              ),
            }}
          >
            <PageView page={done.reply.page} />
          </Actions.Provider>
        </div>
      )}
    </>
  );
}
