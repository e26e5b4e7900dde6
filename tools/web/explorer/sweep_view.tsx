// Runs every combination of some keys' values.
import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { ResultView } from "./result_view";
import { Work } from "./work";
import { type Workspace, useWorkspace } from "./workspace";

const suggestions: Record<string, string> = {
  "fabric.oversubscription": "1,2,3,7",
  "fabric.levels.0.up": "1,2,4,8",
  "fabric.planes": "1,2,4,8",
  "network.routing": "ecmp,spray",
  "network.queue_pairs": "1,2,4,8",
  "jobs.0.placement": "packed,random",
};

type Axis = [key: string, values: string];

/** It outlives its tab, and a reload. */
export class Sweep {
  readonly work = new Work<"sweep">();
  /** Nothing until the user changes the suggested ones. */
  readonly axes = signal<Axis[] | undefined>(undefined);
  readonly seeds = signal(1);

  constructor({ memory }: Workspace) {
    memory.keep("sweep", this.work.done);
    memory.keep("axes", this.axes);
    memory.keep("seeds", this.seeds);
  }
}

function suggestedAxes(workspace: Workspace): Axis[] {
  const scenario = workspace.scenario.value;
  const shape = scenario.get("fabric", "levels") ? "fabric.levels.0.up" : "fabric.oversubscription";
  const isClos = (scenario.text("fabric", "topology") ?? "clos") === "clos";
  const keys = scenario.get("sweep") ? ["", ""] : [isClos ? shape : "jobs.0.placement", "network.routing"];
  return [...keys, ""].map((key) => [key, suggestions[key] ?? ""]);
}

export function SweepView({ sweep }: { sweep: Sweep }): JSX.Element {
  const workspace = useWorkspace();
  const axes = sweep.axes.value ?? suggestedAxes(workspace);
  const swept = sweep.work.done.value?.body.draft;
  const start = (event: Event): void => {
    event.preventDefault();
    const vary = axes.filter(([key]) => key.trim()).map(([key, values]) => `${key.trim()}=${values}`);
    void sweep.work.start("sweep", { draft: workspace.draft.value, vary, seeds: sweep.seeds.value });
  };
  return (
    <>
      <form onSubmit={start}>
        <p class="note">
          A sweep runs the scenario for every combination of these values, and of those in its own sweep
          block.
        </p>
        {axes.map(([key, values], index) => (
          <div key={index} class="row axis">
            <input
              aria-label={`Key ${index + 1}`}
              placeholder="a key, or nothing"
              list="sweep-keys"
              value={key}
              onInput={({ currentTarget: { value } }) =>
                (sweep.axes.value = axes.with(index, [value, suggestions[value] ?? values]))
              }
            />
            =
            <input
              aria-label={`Values ${index + 1}`}
              placeholder="as in 1,2,4 or 1..8"
              value={values}
              onInput={({ currentTarget: { value } }) => (sweep.axes.value = axes.with(index, [key, value]))}
            />
          </div>
        ))}
        <datalist id="sweep-keys">
          {Object.keys(suggestions).map((key) => (
            <option key={key} value={key} />
          ))}
        </datalist>
        <div class="row">
          <label>
            Seeds{" "}
            <input
              type="number"
              min="1"
              max="32"
              required
              defaultValue={sweep.seeds.peek()}
              onInput={(event) => (sweep.seeds.value = event.currentTarget.valueAsNumber || 1)}
            />
          </label>
          <button class="primary">Run the sweep</button>
          {swept && swept.text !== workspace.draft.value.text && (
            <span class="note">The scenario has changed since this sweep.</span>
          )}
        </div>
      </form>
      <ResultView
        work={sweep.work}
        actions={{
          change: swept && { label: "Open", apply: (settings) => workspace.openWith(swept, settings) },
        }}
      />
    </>
  );
}
