// A page that --html wrote. Its result and the map's answers follow the script, as JSON.
import { render } from "preact";
import { MapState } from "../map/map_state";
import type { Details, Found, MapSource, View } from "../map/types";
import { Actions } from "../page/actions";
import { PageView } from "../page/page_view";
import type { Page } from "../page/types";

const searchPrefix = "search:";
const mostFound = 10;

function embedded(id: string): unknown {
  return JSON.parse(document.getElementById(id)?.textContent ?? "{}");
}

function savedSource(answers: Record<string, View | Details>): MapSource {
  const search = (text: string): Found[] => {
    const boxes = Object.values(answers).flatMap((answer) => ("boxes" in answer ? answer.boxes : []));
    const held = boxes.filter(
      ({ name, part }) => part in answers && name.toLowerCase().includes(text.trim().toLowerCase()),
    );
    return [...new Map(held.map((box) => [box.part, box])).values()]
      .sort((a, b) => a.name.length - b.name.length)
      .slice(0, mostFound);
  };
  return {
    ask<Answer>(question: string): Promise<Answer> {
      const answer = question.startsWith(searchPrefix)
        ? search(question.slice(searchPrefix.length))
        : answers[question];
      return answer
        ? Promise.resolve(answer as Answer)
        : Promise.reject(
            new Error("This page had no room for that part. Open the scenario with closim serve to see it."),
          );
    },
  };
}

const page = embedded("page") as Page;
const map = new MapState();
if (page.map)
  void map.show(savedSource(embedded("answers") as Record<string, View | Details>), page.map, false);
document.title = page.title;
render(
  <main class="saved">
    <h1>{page.title}</h1>
    {page.subjects.map((subject) => (
      <p class="subject">{subject}</p>
    ))}
    <p class="note">
      Made by closim {page.made_by?.version}, with <code>{page.made_by?.command}</code>
    </p>
    <Actions.Provider value={{ map }}>
      <PageView page={page} />
    </Actions.Provider>
  </main>,
  document.getElementById("app") ?? document.body,
);
