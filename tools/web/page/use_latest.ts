import { useEffect, useState } from "preact/hooks";

/** The last answer of `ask`, which is called again when an input changes. An answer to older inputs is dropped. */
export function useLatest<Answer>(ask: () => Promise<Answer>, inputs: unknown[]): Answer | undefined {
  const [answer, setAnswer] = useState<Answer>();
  useEffect(() => {
    let wanted = true;
    void ask().then((given) => {
      if (wanted) setAnswer(given);
    });
    return () => {
      wanted = false;
    };
  }, inputs);
  return answer;
}
