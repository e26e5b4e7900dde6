// Finds a part of the fabric by its name.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useLatest } from "../page/use_latest";
import type { MapState } from "./map_state";
import type { Found } from "./types";

export function Search({ map }: { map: MapState }): JSX.Element {
  const [text, setText] = useState("");
  const find = (): Promise<Found[] | undefined> =>
    map.source.ask<Found[]>(`search:${text}`).catch((error: Error) => {
      map.problem.value = error.message;
      return undefined;
    });
  const found = useLatest(async () => (text.trim() ? find() : undefined), [text]);
  const go = (part: Found | undefined): void => {
    if (!part) return;
    setText("");
    void map.goTo(part.part);
  };
  return (
    <div
      class="search"
      role="search"
      onKeyDown={(event) => {
        if (event.key === "Escape") setText("");
      }}
    >
      <input
        type="search"
        aria-label="Find a part by name"
        placeholder="Find: leaf3, host12, link 40"
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={(event) => {
          if (event.key === "Enter" && text.trim()) void find().then((parts) => go(parts?.[0]));
        }}
      />
      {found && (
        <ul>
          {found.map((part) => (
            <li key={part.part}>
              <button class="link" onClick={() => go(part)}>
                {part.name}
              </button>
            </li>
          ))}
          {found.length === 0 && <li>Nothing has that name.</li>}
        </ul>
      )}
    </div>
  );
}
