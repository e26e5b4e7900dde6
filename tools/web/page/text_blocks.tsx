// Headings, sentences and tables.
import type { JSX } from "preact";
import { useContext } from "preact/hooks";
import { Elevation } from "../map/elevation";
import { Actions } from "./actions";
import type { TableBlock, TextBlock } from "./types";

function Table({ block }: { block: TableBlock }): JSX.Element {
  const { map, change } = useContext(Actions);
  const columns = [...block.alignment].map((letter) => (letter === "r" ? "number" : undefined));
  const changes = change && Object.values(block.targets).some((target) => target.settings);
  const first = block.has_header ? 1 : 0;
  const rows = block.rows.slice(first).map((row, index) => {
    const { part, settings } = block.targets[index + first] ?? {};
    // The cell that names a link has both its ends, as in "leaf0 > spine1".
    const named = Math.max(
      row.findIndex((cell) => cell.includes(" > ")),
      0,
    );
    return (
      <tr key={index}>
        {columns.map((style, column) => (
          <td key={column} class={style}>
            {part && map && column === named ? (
              <button class="link" onClick={() => void map.goTo(part)}>
                {row[column]}
              </button>
            ) : (
              row[column]
            )}
          </td>
        ))}
        {changes && (
          <td>{settings && <button onClick={() => change.apply(settings)}>{change.label}</button>}</td>
        )}
      </tr>
    );
  });
  return (
    <div class="table" tabIndex={0}>
      <table>
        {block.has_header && (
          <thead>
            <tr>
              {block.rows[0]?.map((cell, column) =>
                cell ? <th class={columns[column]}>{cell}</th> : <td />,
              )}
              {changes && <td />}
            </tr>
          </thead>
        )}
        <tbody>{rows}</tbody>
      </table>
    </div>
  );
}

export function Text({ block }: { block: TextBlock }): JSX.Element {
  if (block.kind === "table") return <Table block={block} />;
  if (block.kind === "elevation") return <Elevation block={block} />;
  if (block.kind === "text") return <p>{block.text}</p>;
  // As in "Bisection: 800 Gb/s one way", what follows the colon is no part of the name.
  const colon = block.text.indexOf(": ") + 1 || block.text.length;
  return (
    <h3>
      {block.text.slice(0, colon)}
      <span>{block.text.slice(colon)}</span>
    </h3>
  );
}

export function TextBlocks({ blocks }: { blocks: TextBlock[] }): JSX.Element {
  return (
    <>
      {blocks.map((block, index) => (
        <Text key={index} block={block} />
      ))}
    </>
  );
}
