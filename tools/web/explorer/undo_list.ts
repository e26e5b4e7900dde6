// What Undo can take back. Each browser tab has its own list, which outlasts a reload.
import { signal } from "@preact/signals";
import type { Draft } from "./server";
import type { TabMemory } from "./tab_memory";

/** The draft before a change, or a removed pin and its place. */
export type Step = { draft: Draft } | { pin: Draft; index: number };

const mostSteps = 100;
/** Browsers keep about five million characters for a tab. */
const mostKeptCharacters = 2e6;

function latestThatFit(steps: Step[]): Step[] {
  const fit = steps.length <= 1 || JSON.stringify(steps).length <= mostKeptCharacters;
  return fit ? steps : latestThatFit(steps.slice(steps.length / 2));
}

export class UndoList {
  readonly steps = signal<Step[]>([]);

  constructor(memory: TabMemory) {
    memory.keep("undo", this.steps, latestThatFit);
  }

  push(step: Step): void {
    this.steps.value = [...this.steps.value.slice(-mostSteps), step];
  }

  pop(): Step | undefined {
    const step = this.steps.value.at(-1);
    this.steps.value = this.steps.value.slice(0, -1);
    return step;
  }
}
