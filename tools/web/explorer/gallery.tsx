// The built-in examples.
import type { JSX } from "preact";
import { Dialog } from "./dialog";
import type { Draft } from "./server";
import { useWorkspace } from "./workspace";

export function Gallery({ onClose }: { onClose: () => void }): JSX.Element {
  const workspace = useWorkspace();
  const { draft: given, examples } = workspace.opening;
  const entries = examples
    // Those in a folder copy other simulators' set-ups, for validation.
    .filter(({ name }) => !name.includes("/"))
    .sort((a, b) => a.gpus - b.gpus)
    .map(({ name, summary, text }): [Draft, string] => [
      { name, text, origin: name, origin_text: text },
      summary,
    ]);
  if (!entries.some(([{ origin }]) => origin === given.origin))
    entries.unshift([given, "The scenario that the server was started with."]);
  return (
    <Dialog title="Examples" onClose={onClose}>
      {(close) => (
        <>
          <div class="gallery">
            {entries.map(([draft, summary]) => (
              <button
                key={draft.origin}
                onClick={() => {
                  close();
                  workspace.reopen(draft);
                }}
              >
                <b>{draft.name}</b> {summary}
              </button>
            ))}
          </div>
          <div class="row">
            <button onClick={close}>Close</button>
            <span class="note">The smallest come first. Each keeps the edits that you have made to it.</span>
          </div>
        </>
      )}
    </Dialog>
  );
}
