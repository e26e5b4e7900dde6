// One slow request at a time, with its progress, its reply and its failure. Starting another cancels the last.
import { batch, signal } from "@preact/signals";
import type { JSX } from "preact";
import { type Failure, type Progress, type SlowRequests, canceled, slowRequest } from "./server";

const retryMs = 1500;

export class Work<Name extends keyof SlowRequests> {
  /** The last that succeeded, with what was sent for it. It stays while a later one runs or fails. */
  readonly done = signal<{ body: SlowRequests[Name][0]; reply: SlowRequests[Name][1] } | undefined>(
    undefined,
  );
  readonly failure = signal<Failure | undefined>(undefined);
  readonly busy = signal(false);
  /** Set only once the work has taken long enough to show it. */
  readonly progress = signal<Progress | undefined>(undefined);
  private controller = new AbortController();
  private last?: [Name, SlowRequests[Name][0]];

  /** `onReply` hears of a reply just before it is shown. */
  constructor(private readonly onReply?: (reply: SlowRequests[Name][1]) => Promise<void>) {}

  async start(name: Name, body: SlowRequests[Name][0]): Promise<void> {
    this.controller.abort();
    this.controller = new AbortController();
    const { signal } = this.controller;
    this.last = [name, body];
    this.busy.value = true;
    try {
      const reply = await slowRequest(name, body, signal, (progress) => {
        if (!signal.aborted) this.progress.value = progress;
      });
      if (signal.aborted) return;
      await this.onReply?.(reply);
      batch(() => {
        this.done.value = { body, reply };
        if (!signal.aborted) this.finish(undefined);
      });
    } catch (error) {
      const failure = error as Failure;
      if (!signal.aborted) this.finish(failure);
      if (failure.kind === "offline")
        setTimeout(() => {
          if (!signal.aborted) this.again();
        }, retryMs);
    }
  }

  again(): void {
    if (this.last) void this.start(...this.last);
  }

  cancel(): void {
    this.controller.abort();
    if (this.busy.peek()) this.finish(canceled);
  }

  private finish(failure: Failure | undefined): void {
    batch(() => {
      this.failure.value = failure;
      this.busy.value = false;
      this.progress.value = undefined;
    });
  }
}

/** Its progress with a way to cancel it, or why it failed. */
export function WorkStatus<Name extends keyof SlowRequests>({
  work,
}: {
  work: Work<Name>;
}): JSX.Element | null {
  const [progress, failure] = [work.progress.value, work.failure.value];
  if (progress)
    return (
      <div class="status row">
        <progress aria-label="Progress" value={progress.done} />
        <button onClick={() => work.cancel()}>Cancel</button>
        <span>{progress.text}</span>
      </div>
    );
  if (!failure) return null;
  return (
    <div class={failure.kind === "canceled" ? "status" : "status failure"} role="alert">
      {failure.message}{" "}
      {failure.kind === "canceled" && <button onClick={() => work.again()}>Run again</button>}
    </div>
  );
}
