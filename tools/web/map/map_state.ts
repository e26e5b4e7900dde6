// Where the user is on the map, and what is selected. In the explorer it outlives a result, so that the same part stays in
// view while the scenario changes.
import { batch, computed, signal } from "@preact/signals";
import type { MapOverview } from "../page/types";
import type { Details, MapSource, View } from "./types";

const viewPrefix = "view:";
const wholeFabric = "fabric";

export interface Selection {
  part: string;
  details: Details;
}

export class MapState {
  readonly overview = signal<MapOverview>({ loaded: false, highest: 0, blamed: [], trees: [] });
  readonly view = signal<View | undefined>(undefined);
  readonly selection = signal<Selection | undefined>(undefined);
  /** The stretch of time whose loads are drawn. With none, they are means over the run. */
  readonly interval = signal<number | undefined>(undefined);
  readonly shownInterval = computed(() => this.overview.value.intervals?.[this.interval.value ?? -1]);
  /** The congestion tree that is drawn, and how far it has grown. */
  readonly tree = signal<{ index: number; step: number } | undefined>(undefined);
  /** Why the last question had no answer. */
  readonly problem = signal("");
  /** Counts the times that something outside the map has led to it. */
  readonly visits = signal(0);
  source: MapSource = { ask: () => Promise.reject(new Error("There is no result yet.")) };
  /** It is shown with the first view that the source gives. */
  private sourceOverview = this.overview.peek();
  private latest = 0;

  /** Shows another result. `sameFabric` says that its parts have the same numbers as the last one's. */
  async show(source: MapSource, overview: MapOverview, sameFabric: boolean): Promise<void> {
    this.source = source;
    this.sourceOverview = overview;
    this.interval.value = undefined;
    this.tree.value = undefined;
    const part = this.selection.peek()?.part;
    const view = sameFabric ? this.view.peek()?.id : undefined;
    const kept = sameFabric && /^(link|node):/.test(part ?? "") ? part : undefined;
    if (view === undefined || !(await this.load(view, kept, undefined)))
      await this.load(wholeFabric, undefined, undefined);
  }

  /** Opens a view, or selects a part of the one that is open. */
  async choose(part: string): Promise<void> {
    const opens = part.startsWith(viewPrefix);
    const view = opens ? part.slice(viewPrefix.length) : this.view.peek()?.id;
    await this.load(view, opens ? undefined : part, this.interval.peek());
  }

  /** The same, but a part is shown in the view that suits it. */
  async goTo(part: string): Promise<void> {
    if (part.startsWith(viewPrefix)) await this.choose(part);
    else await this.load(undefined, part, this.interval.peek());
    this.visits.value++;
  }

  /** To the view around the one that is open. */
  async goUp(): Promise<void> {
    const outer = this.view.peek()?.trail.at(-2);
    if (outer) await this.choose(viewPrefix + outer.id);
  }

  async setInterval(interval: number | undefined): Promise<void> {
    await this.load(this.view.peek()?.id, this.selection.peek()?.part, interval);
  }

  /** With no view, the part's own is taken. Returns false if there was no answer. A later call overtakes an earlier. */
  private async load(
    view: string | undefined,
    part: string | undefined,
    interval: number | undefined,
  ): Promise<boolean> {
    this.latest++;
    const own = this.latest;
    try {
      const details = part === undefined ? undefined : await this.source.ask<Details>(part, interval);
      const id = view ?? details?.place?.view ?? this.view.peek()?.id ?? wholeFabric;
      const drawn = await this.source.ask<View>(viewPrefix + id, interval);
      if (own !== this.latest) return true;
      batch(() => {
        this.overview.value = this.sourceOverview;
        this.view.value = drawn;
        this.selection.value = part !== undefined && details ? { part, details } : undefined;
        this.interval.value = interval;
        this.problem.value = "";
      });
      return true;
    } catch (error) {
      if (own === this.latest) this.problem.value = (error as Error).message;
      return own !== this.latest;
    }
  }
}
