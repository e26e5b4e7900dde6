// Pinned designs side by side.
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { ResultView } from "./result_view";
import { ScenarioText } from "./scenario_text";
import type { Draft } from "./server";
import type { Work } from "./work";
import { type Workspace, saveDraft, useWorkspace } from "./workspace";

/** A comparison calls each design by the name in its text, so that changes too. No two get the same name. */
function named(draft: Draft, wanted: string, others: Draft[]): Draft {
  let name = wanted;
  for (let number = 2; others.some((other) => other.name === name); number++) name = `${wanted}-${number}`;
  const scenario = new ScenarioText(draft.text);
  const text = scenario.isValid ? scenario.set(["name"], name).toString() : draft.text;
  return { name, text, origin: "", origin_text: text };
}

export function pin(workspace: Workspace, draft = workspace.draft.value): void {
  const pins = workspace.pins.value;
  workspace.setPins([...pins, named(draft, draft.name, pins)]);
}

export function CompareView({ work }: { work: Work<"compare"> }): JSX.Element {
  const workspace = useWorkspace();
  const pins = workspace.pins.value;
  useEffect(() => {
    if (pins.length > 1 && pins !== work.done.value?.body.drafts)
      void work.start("compare", { drafts: pins });
    return () => work.cancel();
  }, [pins]);
  return (
    <>
      <p class="note">Pin a design, change it, and pin it again.</p>
      {pins.map((draft, index) => (
        <div key={draft.name} class="row" role="group" aria-label={draft.name}>
          <input
            aria-label="Name"
            defaultValue={draft.name}
            onChange={({ currentTarget: { value } }) =>
              workspace.setPins(
                pins.with(index, named(draft, value.trim() || draft.name, pins.toSpliced(index, 1))),
              )
            }
          />
          <button onClick={() => workspace.openBeside(draft, draft.text)}>Open</button>
          <button onClick={() => saveDraft(draft)}>Save</button>
          {/* The second click of a double click lands on the next pin. */}
          <button
            onClick={({ detail }) => {
              if (detail < 2) workspace.removePin(index);
            }}
          >
            Remove
          </button>
          {index === 0 && <span class="note">the baseline</span>}
        </div>
      ))}
      <div class="row">
        <button class="primary" onClick={() => pin(workspace)}>
          Pin this design
        </button>
        {pins.length < 2 && <span>A comparison needs {pins.length === 0 ? "two designs" : "one more"}.</span>}
      </div>
      {pins.length > 1 && <ResultView work={work} actions={{}} />}
    </>
  );
}
