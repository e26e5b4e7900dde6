// Writes one host's slices into the scenario's `mig` list.
import { ScenarioText, type Value, isMapping } from "../explorer/scenario_text";
import { type Draft, type SliceCounts, request } from "../explorer/server";
import { countsOf, differ } from "./slices";

/**
 * The draft's text, in which each GPU of the host has the slices that are `wanted` for it. The entries that were added
 * for this host give way to one for each way in which its GPUs still differ from what the other entries give them.
 * An entry with a comment or a file is the user's own, and stays.
 */
export async function withSlices(draft: Draft, host: number, wanted: SliceCounts[]): Promise<string> {
  const scenario = new ScenarioText(draft.text);
  const original = new ScenarioText(draft.origin_text);
  const given = original.list("mig").map((entry) => JSON.stringify(entry));
  const wasAdded = (entry: Value, index: number): boolean =>
    isMapping(entry) &&
    entry.hosts === String(host) &&
    isMapping(entry.slices) &&
    !given.includes(JSON.stringify(entry)) &&
    !scenario.hasComment("mig", index);
  for (const [index, entry] of [...scenario.list("mig").entries()].reverse()) {
    if (wasAdded(entry, index)) scenario.set(["mig", index], undefined);
  }
  const entries = scenario.list("mig");
  if (entries.length === 0) scenario.set(["mig"], undefined);
  const { layouts } = await request("mig", { draft: { ...draft, text: scenario.toString() }, host });
  const groups: { gpus: number[]; counts: SliceCounts }[] = [];
  wanted.forEach((counts, gpu) => {
    if (!differ(counts, countsOf(layouts[gpu]))) return;
    const same = groups.find((group) => !differ(group.counts, counts));
    if (same) same.gpus.push(gpu);
    else groups.push({ gpus: [gpu], counts });
  });
  const listed = (gpus: number[]): Value => (gpus.length === 1 ? String(gpus[0]) : gpus.map(String));
  const added = groups.map(({ gpus, counts }): Value => ({
    hosts: String(host),
    gpus: gpus.length === wanted.length ? "all" : listed(gpus),
    slices: Object.fromEntries(
      Object.entries(counts).flatMap(([profile, count]) => (count > 0 ? [[profile, String(count)]] : [])),
    ),
  }));
  scenario.set(["mig"], [...entries, ...added]);
  return original.isValid && scenario.toString() === original.toString()
    ? draft.origin_text
    : scenario.toString();
}
