// What a page can do beyond showing its result. A saved page has only its map.
import { type ComponentChildren, createContext } from "preact";
import type { MapState } from "../map/map_state";
import type { Details, View } from "../map/types";

export interface PageActions {
  map?: MapState;
  /** Opens the page's scenario with these KEY=VALUE settings. */
  change?: { label: string; apply: (settings: string[]) => void };
  /** What the explorer adds to the answer, to the map, to a view's panel and to a part's. */
  underAnswer?: ComponentChildren;
  underMap?: ComponentChildren;
  withView?: (view: View) => ComponentChildren;
  abovePart?: (details: Details) => ComponentChildren;
  belowPart?: (details: Details) => ComponentChildren;
}

export const Actions = createContext<PageActions>({});
