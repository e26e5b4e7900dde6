// One lesson at a time: a setting, a prediction, and then the simulated result.
import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { MappedRun, mapActions } from "../explorer/live_map";
import { ResultView } from "../explorer/result_view";
import type { Draft } from "../explorer/server";
import { useWorkspace } from "../explorer/workspace";
import { type Lesson, lessons } from "./lessons";

function draftOf({ name, yaml }: Lesson): Draft {
  return { name, text: yaml, origin: "", origin_text: yaml };
}

export function lessonDraft(index: number): Draft | undefined {
  const lesson = lessons[index];
  return lesson && draftOf(lesson);
}

function OneLesson({ lesson }: { lesson: Lesson }): JSX.Element {
  const workspace = useWorkspace();
  const run = useMemo(() => new MappedRun<"run">(), []);
  useEffect(() => () => run.work.cancel(), []);
  const [prediction, setPrediction] = useState<number>();
  const draft = draftOf(lesson);
  const reply = run.work.done.value?.reply;
  const measured = reply && lesson.measure(reply.facts);
  const right = lesson.choices.findIndex(([, upTo]) => (measured ?? NaN) <= upTo);
  const simulate = (event: Event): void => {
    event.preventDefault();
    void run.work.start("run", { draft });
  };
  return (
    <>
      <div class="lesson">
        <h2>{lesson.title}</h2>
        <p>{lesson.setting}</p>
        <form onSubmit={simulate}>
          <fieldset disabled={reply !== undefined}>
            <legend>{lesson.question}</legend>
            {lesson.choices.map(([label], index) => (
              <label key={label}>
                <input
                  type="radio"
                  name="prediction"
                  checked={prediction === index}
                  onChange={() => setPrediction(index)}
                />{" "}
                {label}
                {index === right && <b> ✓ the result</b>}
              </label>
            ))}
          </fieldset>
          <button class="primary" disabled={prediction === undefined}>
            Simulate
          </button>
        </form>
        <div role="status">
          {measured !== undefined && (
            <>
              <p class="verdict">
                <b>{prediction === right ? "Your prediction was right." : "Your prediction missed."}</b> The
                simulation gives {lesson.format(measured)}.
              </p>
              <p>{lesson.explanation}</p>
              <p>To go further, open it in the explorer. {lesson.next}</p>
              <div class="row">
                {lesson !== lessons.at(-1) && (
                  <button class="primary" onClick={() => workspace.lesson.value++}>
                    Next lesson
                  </button>
                )}
                <button onClick={() => workspace.reopen(draft, lesson.next)}>Open in the explorer</button>
              </div>
            </>
          )}
        </div>
      </div>
      <ResultView work={run.work} actions={mapActions(run)} />
    </>
  );
}

export function LessonView(): JSX.Element {
  const current = useWorkspace().lesson;
  const lesson = lessons[current.value];
  return (
    <>
      <nav class="row" aria-label="Lessons">
        {lessons.map(({ title }, index) => (
          <button key={title} aria-current={index === current.value} onClick={() => (current.value = index)}>
            {index + 1}. {title}
          </button>
        ))}
      </nav>
      <div>{lesson && <OneLesson key={lesson.name} lesson={lesson} />}</div>
    </>
  );
}
