// What the browser keeps for one served scenario: the edits of each thing that was opened, which of those is open, and the
// pinned designs. Each has an entry of its own, so that one browser tab does not overwrite another's work.
import type { Draft, Opening } from "./server";

export class StoredEdits {
  readonly prefix: string;

  /** `onFailure` hears if the browser refuses to keep things. */
  constructor(
    private readonly opening: Opening,
    private readonly onFailure: () => void,
  ) {
    this.prefix = `closim ${opening.key} ${opening.with_settings ?? ""} `;
  }

  /** The draft with the edits that it had when it was last open. */
  withEdits(fresh: Draft): Draft {
    return { ...fresh, text: this.read<Draft>(this.entryOf(fresh))?.text ?? fresh.text };
  }

  /** Whether opening this draft would replace edits, other than those that it was made from. */
  hasOtherEdits(draft: Draft, madeFrom: string): boolean {
    const stored = this.read<Draft>(this.entryOf(draft));
    return stored !== undefined && stored.text !== madeFrom;
  }

  /** Whether a storage event is about this draft's edits. */
  isAbout(key: string | null, draft: Draft): boolean {
    return key === this.prefix + this.entryOf(draft);
  }

  /** Whether its origin has changed since those edits were made. */
  isOutdated(fresh: Draft): boolean {
    const stored = this.read<Draft>(this.entryOf(fresh));
    return (
      stored !== undefined && stored.origin_text !== fresh.origin_text && stored.text !== fresh.origin_text
    );
  }

  /** What was open last, unless that is the served scenario. */
  lastOther(): Draft | undefined {
    return this.read("open");
  }

  keep(draft: Draft): void {
    this.write(this.entryOf(draft), draft.text === draft.origin_text ? undefined : draft);
    this.write("open", this.isServed(draft) ? undefined : draft);
  }

  pins(): Draft[] {
    return this.read<Draft[]>("pins") ?? [];
  }

  keepPins(pins: Draft[]): void {
    this.write("pins", pins);
  }

  private isServed(draft: Draft): boolean {
    return draft.origin === this.opening.draft.origin && draft.name === this.opening.draft.name;
  }

  /** A later server may be given the same file by another path, so that file's entry does not name it. */
  private entryOf(draft: Draft): string {
    return this.isServed(draft) ? "edits" : `edits of ${draft.origin}/${draft.name}`;
  }

  private read<Stored>(entry: string): Stored | undefined {
    try {
      return (JSON.parse(localStorage.getItem(this.prefix + entry) ?? "null") as Stored | null) ?? undefined;
    } catch {
      this.onFailure();
      return undefined;
    }
  }

  private write(entry: string, value: object | undefined): void {
    try {
      if (value) localStorage.setItem(this.prefix + entry, JSON.stringify(value));
      else localStorage.removeItem(this.prefix + entry);
    } catch {
      this.onFailure();
    }
  }
}
