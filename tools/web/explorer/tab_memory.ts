// What one browser tab remembers over a reload.
import type { Signal } from "@preact/signals";

export class TabMemory {
  /** `onFailure` hears if the browser refuses to keep things. */
  constructor(
    private readonly prefix: string,
    private readonly onFailure: () => void,
  ) {}

  /** Gives the signal the value that it had before a reload, and keeps the `part` of each later one. */
  keep<Value>(name: string, kept: Signal<Value>, part = (value: Value): Value => value): void {
    const entry = this.prefix + name;
    this.guarded(() => {
      const stored = JSON.parse(sessionStorage.getItem(entry) ?? "null") as Value | null;
      if (stored !== null) kept.value = stored;
    });
    kept.subscribe((value) =>
      this.guarded(() => {
        // An outdated value must not outlast one that does not fit.
        sessionStorage.removeItem(entry);
        sessionStorage.setItem(entry, JSON.stringify(part(value) ?? null));
      }),
    );
  }

  private guarded(use: () => void): void {
    try {
      use();
    } catch {
      this.onFailure();
    }
  }
}
