// A whole page: the answer, the map, and the sections.
import type { JSX } from "preact";
import { useContext } from "preact/hooks";
import { FabricMap } from "../map/fabric_map";
import { Floor } from "../map/floor";
import { Actions } from "./actions";
import { Bars } from "./bars";
import { Chart } from "./chart";
import { formatCount } from "./format";
import "./page.css";
import { Text } from "./text_blocks";
import { Timeline } from "./timeline";
import type { Block, Page } from "./types";

/** These sections come before the map. */
const askedFor = ["Results", "Tenants", "Goodput", "Remedies"];

function AnyBlock({ block }: { block: Block }): JSX.Element {
  switch (block.kind) {
    case "chart":
      return <Chart block={block} />;
    case "bars":
      return <Bars block={block} />;
    case "timeline":
      return <Timeline block={block} />;
    case "floor":
      return <Floor block={block} />;
    default:
      return <Text block={block} />;
  }
}

function show(title: string): void {
  const heading = document.querySelector<HTMLElement>(`[data-section="${title}"]`);
  heading?.focus({ preventScroll: true });
  heading?.scrollIntoView();
}

/** A long one has a line for each sentence, and leads with the first. */
function Answer({ text }: { text: string }): JSX.Element {
  const longest = 200;
  const [first, ...rest] = text.length > longest ? text.split(/(?<=\.) (?=[A-Z])/) : [text];
  return (
    <div class="answer">
      <p>{first}</p>
      {rest.map((sentence, index) => (
        <p key={index} class="further">
          {sentence}
        </p>
      ))}
    </div>
  );
}

export function PageView({ page }: { page: Page }): JSX.Element {
  const { map, underAnswer } = useContext(Actions);
  const sections = page.sections.map(({ title, blocks }) => ({
    title,
    content: (
      <div class="blocks">
        {blocks.map((block, index) => (
          <AnyBlock key={index} block={block} />
        ))}
      </div>
    ),
  }));
  const leading = sections.filter(({ title }) => askedFor.includes(title)).length;
  if (map && page.map) sections.splice(leading, 0, { title: "Map", content: <FabricMap map={map} /> });
  return (
    <article>
      <Answer text={page.answer} />
      {page.figures.length > 0 && (
        <ul class="figures">
          {page.figures.map(([value, label]) => (
            <li key={label}>
              <b>{value}</b> {label}
            </li>
          ))}
        </ul>
      )}
      {underAnswer}
      {page.warnings.length > 0 && (
        <details class="warnings" open>
          <summary>{formatCount(page.warnings.length, "warning")}</summary>
          {page.warnings.map((warning) => (
            <p key={warning}>{warning}</p>
          ))}
        </details>
      )}
      {sections.length > 2 && (
        <nav class="contents" aria-label="Sections">
          {sections.map(({ title }) => (
            <button key={title} class="link" onClick={() => show(title)}>
              {title}
            </button>
          ))}
        </nav>
      )}
      {sections.map(({ title, content }) => (
        <section key={title} aria-label={title}>
          <h2 data-section={title} tabIndex={-1}>
            {title}
          </h2>
          {content}
        </section>
      ))}
    </article>
  );
}
