// The YAML editor. It shows the workspace's text, and marks closim's errors and warnings in place.
import { autocompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import {
  type IndentContext,
  defaultHighlightStyle,
  indentService,
  syntaxHighlighting,
} from "@codemirror/language";
import { type Diagnostic, lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { type ChangeSpec, EditorState, type Text } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, tooltips } from "@codemirror/view";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { completeScenario } from "./completion";
import type { Problem } from "./server";
import { type Workspace, useWorkspace } from "./workspace";

const tabsThroughMs = 3_600_000;

/** Replaces only the stretch that differs, so that the cursor and the scroll stay. */
function difference(old: string, now: string): ChangeSpec & { from: number } {
  const shorter = Math.min(old.length, now.length);
  let [start, end] = [0, 0];
  while (start < shorter && old[start] === now[start]) start++;
  while (end < shorter - start && old.at(-1 - end) === now.at(-1 - end)) end++;
  return { from: start, to: old.length - end, insert: now.slice(start, now.length - end) };
}

/** closim counts a column in bytes. The mark covers the word there. */
function diagnostic(text: Text, problem: Problem, severity: Diagnostic["severity"]): Diagnostic {
  const line = text.line(Math.min(problem.line, text.lines));
  const column = new TextDecoder().decode(
    new TextEncoder().encode(line.text).slice(0, Math.max(problem.column - 1, 0)),
  ).length;
  const word = /^\s*[^\s,:}\]]*/.exec(line.text.slice(column))?.[0] ?? "";
  return {
    from: line.from + column,
    to: line.from + column + word.length,
    severity,
    message: problem.message,
  };
}

/** After a key with no value, as in "fabric:" or "- training:", the next line is inside it. */
function indentAfterKey(context: IndentContext, position: number): number | undefined {
  const lead = /^([ -]*)[^#]*:\s*(#.*)?$/.exec(context.lineAt(position, -1).text)?.[1];
  return context.simulatedBreak === position && lead !== undefined ? lead.length + 2 : undefined;
}

/** Scrolls the editor alone, and not the page around it. It passes over the comments that a scenario opens with. */
function showAt(view: EditorView, position: number): void {
  const firstKey = view.state.doc.toString().search(/^[^#\s]/m);
  view.requestMeasure({
    read: () => {
      const topOf = (at: number): number =>
        view.lineBlockAt(Math.max(Math.min(at, view.state.doc.length), 0)).top;
      return Math.max(topOf(firstKey), topOf(position) - view.scrollDOM.clientHeight / 2);
    },
    write: (top) => (view.scrollDOM.scrollTop = top),
  });
}

function newState(workspace: Workspace): EditorState {
  return EditorState.create({
    doc: workspace.draft.peek().text,
    extensions: [
      lineNumbers(),
      lintGutter(),
      tooltips({ parent: document.body }),
      history(),
      EditorView.lineWrapping,
      indentService.of(indentAfterKey),
      yaml(),
      syntaxHighlighting(defaultHighlightStyle),
      autocompletion({
        override: [(context) => completeScenario(workspace.opening.schema, context)],
        icons: false,
      }),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap, indentWithTab]),
      // Someone who only tabs through the page is not held here. Any other key, or a click, ends that.
      EditorView.domEventObservers({
        focus: (_, view) => view.setTabFocusMode(tabsThroughMs),
        click: (_, view) => view.setTabFocusMode(false),
      }),
      EditorView.contentAttributes.of({ "aria-label": "Scenario YAML", tabindex: "0" }),
      EditorView.updateListener.of((update) => {
        if (update.docChanged) workspace.setText(update.state.doc.toString(), "editor");
      }),
    ],
  });
}

interface EditorProps {
  problems: Problem[];
  severity: Diagnostic["severity"];
}

export function Editor({ problems, severity }: EditorProps): JSX.Element {
  const workspace = useWorkspace();
  const holder = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>();
  // Each scenario has its own history, so that Ctrl-Z never brings in another's text.
  const states = useRef(new Map<string, EditorState>());
  const { text, name, origin } = workspace.draft.value;
  const scenario = `${origin}/${name}`;
  useLayoutEffect(() => {
    const state = states.current.get(scenario) ?? newState(workspace);
    const view = new EditorView({ parent: holder.current ?? undefined, state });
    editor.current = view;
    showAt(view, 0);
    return () => {
      states.current.set(scenario, view.state);
      view.destroy();
    };
  }, [scenario]);
  useLayoutEffect(() => {
    const view = editor.current;
    const wanted = workspace.draft.peek().text;
    if (!view || view.state.doc.toString() === wanted) return;
    const changes = difference(view.state.doc.toString(), wanted);
    view.dispatch({ changes });
    showAt(view, changes.from);
  }, [text, scenario]);
  useEffect(() => {
    const view = editor.current;
    const own = problems.filter((problem) => problem.line > 0 && problem.source === `${name}.yaml`);
    view?.dispatch(
      setDiagnostics(
        view.state,
        own.map((problem) => diagnostic(view.state.doc, problem, severity)),
      ),
    );
  }, [problems]);
  return <div class="editor" ref={holder} />;
}
