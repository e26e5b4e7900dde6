// A rack from the front. A click on a device shows it on the map.
import type { JSX } from "preact";
import { useContext } from "preact/hooks";
import { Actions } from "../page/actions";
import type { ElevationBlock } from "../page/types";

export function Elevation({ block }: { block: ElevationBlock }): JSX.Element {
  const { map } = useContext(Actions);
  return (
    <ol class="elevation" aria-label="Elevation">
      {block.shelves.map(({ kind, first_unit, units, text, part }) => (
        <li key={first_unit} data-kind={kind || undefined} style={{ "--units": units }}>
          <span>{kind && `U${first_unit}`}</span>
          {part && map ? (
            <button class="link" onClick={() => void map.goTo(part)}>
              {text}
            </button>
          ) : (
            <span>{text || `${units} free`}</span>
          )}
        </li>
      ))}
    </ol>
  );
}
