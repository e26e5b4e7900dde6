// What the user is editing. The browser keeps it, so it survives a reload and a stopped server.
import { batch, computed, signal } from "@preact/signals";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { ScenarioText } from "./scenario_text";
import { type Draft, type Failure, type Opening, request } from "./server";
import { StoredEdits } from "./stored_edits";
import { TabMemory } from "./tab_memory";
import { UndoList } from "./undo_list";

export const tabs = ["Run", "Sweep", "Goodput", "Tenants", "Compare", "MIG", "Lessons"] as const;
export type Tab = (typeof tabs)[number];

/** Changes of one kind that follow each other within this time are undone together. */
const oneChangeMs = 1000;

export function download(name: string, text: string, type = "application/yaml"): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

export function saveDraft(draft: Draft): void {
  download(`${draft.name}.yaml`, draft.text);
}

/** The first text with the values of the second. */
function withValuesOf(text: string, other: string): string {
  const scenario = new ScenarioText(text);
  return scenario.isValid ? scenario.set([], new ScenarioText(other).get()).toString() : other;
}

export class Workspace {
  readonly draft;
  readonly scenario = computed(() => new ScenarioText(this.draft.value.text));
  /** The designs that are compared. */
  readonly pins = signal<Draft[]>([]);
  readonly tab = signal<Tab>("Run");
  readonly migHost = signal(0);
  readonly lesson = signal(0);
  /** Something that the user should know, until it is dismissed or another scenario opens. */
  readonly notice = signal("");
  readonly memory;
  readonly earlier;
  /** Whether the last change was typed, so that more is likely to follow. */
  typing = false;
  private readonly stored;
  private lastChange = { kind: "", at: 0 };

  constructor(readonly opening: Opening) {
    const given = opening.draft;
    const settings = opening.with_settings;
    const onFailure = (): void => {
      this.notice.value = "This browser does not keep your edits, so save them before you leave.";
    };
    this.stored = new StoredEdits(opening, onFailure);
    this.memory = new TabMemory(this.stored.prefix, onFailure);
    this.memory.keep("tab", this.tab);
    this.memory.keep("lesson", this.lesson);
    this.earlier = new UndoList(this.memory);
    const served = settings ? { ...given, text: withValuesOf(given.text, settings) } : given;
    const other = this.stored.lastOther();
    this.draft = signal(other ?? this.stored.withEdits(served));
    if (!other) this.notice.value ||= this.outdatedNotice(served);
    this.pins.value = this.stored.pins();
    addEventListener("storage", ({ key }) => this.followOtherTab(key));
  }

  /** Keeps in step with another browser tab that has the same scenario open. */
  private followOtherTab(key: string | null): void {
    if (key?.endsWith("pins")) this.pins.value = this.stored.pins();
    const draft = this.draft.value;
    if (this.stored.isAbout(key, draft))
      this.show(this.stored.withEdits({ ...draft, text: draft.origin_text }), "other tab");
  }

  setPins(pins: Draft[]): void {
    this.pins.value = pins;
    this.stored.keepPins(pins);
  }

  removePin(index: number): void {
    const pin = this.pins.value[index];
    if (pin) this.earlier.push({ pin, index });
    this.setPins(this.pins.value.toSpliced(index, 1));
  }

  /** With the edits that it had when it was last open. */
  reopen(fresh: Draft, hint = ""): void {
    this.open(this.stored.withEdits(fresh), "Run", this.outdatedNotice(fresh) || hint);
  }

  private outdatedNotice(fresh: Draft): string {
    return this.stored.isOutdated(fresh)
      ? `${fresh.origin} has changed since you edited it here. These are your edits; Discard edits shows the file.`
      : "";
  }

  get isEdited(): boolean {
    return this.draft.value.text !== this.draft.value.origin_text;
  }

  /** `kind` names the control or the editor that changed it. */
  replace(draft: Draft, kind = ""): void {
    this.show(draft, kind);
    this.stored.keep(draft);
  }

  private show(draft: Draft, kind: string): void {
    const continues =
      kind !== "" && kind === this.lastChange.kind && Date.now() - this.lastChange.at < oneChangeMs;
    this.lastChange = { kind, at: Date.now() };
    this.typing = kind === "editor" || kind === "other tab";
    batch(() => {
      if (!continues) this.earlier.push({ draft: this.draft.value });
      this.draft.value = draft;
    });
  }

  setText(text: string, kind = ""): void {
    if (text !== this.draft.value.text) this.replace({ ...this.draft.value, text }, kind);
  }

  edit(change: (scenario: ScenarioText) => void, kind = ""): void {
    const scenario = new ScenarioText(this.draft.value.text);
    if (!scenario.isValid) {
      this.notice.value = "The scenario is not valid YAML. Mend it in the editor first.";
      return;
    }
    change(scenario);
    if (scenario.dropped.length > 0)
      this.notice.value = `That change also removed ${scenario.dropped.join(" and ")}. Undo takes it back.`;
    this.setText(scenario.toString(), kind);
  }

  open(draft: Draft, tab: Tab = "Run", notice = ""): void {
    batch(() => {
      this.notice.value = notice;
      this.replace(draft);
      this.tab.value = tab;
    });
    scrollTo(0, 0);
  }

  /** Opens it under a new name if it would replace edits, other than the text that it was made from. */
  openBeside(draft: Draft, madeFrom: string, tab?: Tab): void {
    let free = draft;
    for (let number = 2; this.stored.hasOtherEdits(free, madeFrom); number++)
      free = { ...draft, name: `${draft.name}-${number}`, origin: "" };
    this.open(
      free,
      tab,
      free === draft ? "" : `You have edited ${draft.name} since, so this is open as ${free.name}.`,
    );
  }

  /** Opens the draft with each KEY=VALUE set. The server applies them, since --set has rules of its own. */
  openWith(draft: Draft, settings: string[], tab?: Tab): void {
    request("set", { draft, settings }).then(
      ({ text }) => this.openBeside({ ...draft, text: withValuesOf(draft.text, text) }, draft.text, tab),
      (failure: Failure) => (this.notice.value = failure.message),
    );
  }

  undo(): void {
    this.lastChange.kind = "";
    this.notice.value = "";
    const step = this.earlier.pop();
    if (!step) return;
    if ("pin" in step) return this.setPins(this.pins.value.toSpliced(step.index, 0, step.pin));
    this.draft.value = step.draft;
    this.stored.keep(step.draft);
  }
}

export const WorkspaceContext = createContext<Workspace | undefined>(undefined);

export function useWorkspace(): Workspace {
  const workspace = useContext(WorkspaceContext);
  if (!workspace) throw new Error("This component is outside the explorer.");
  return workspace;
}
