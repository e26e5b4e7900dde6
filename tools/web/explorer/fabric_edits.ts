// Changes of the fabric that touch more than one key.
import { type ScenarioText, isMapping } from "./scenario_text";

/** As in 3, 3:1 or 1.5. It is NaN if there is none. */
function parseRatio(text: string | undefined): number {
  const [down, up = "1"] = (text ?? "").split(":");
  return down ? Number(down) / Number(up) : NaN;
}

function levelRatio(scenario: ScenarioText, level: number): string {
  return ["down", "up"].map((key) => scenario.text("fabric", "levels", level, key) ?? "").join(":");
}

/** At the leaves, as the text gives it. */
export function oversubscriptionOf(scenario: ScenarioText): number {
  if (scenario.get("fabric", "levels")) return parseRatio(levelRatio(scenario, 0));
  const path = ["fabric", "oversubscription"];
  return parseRatio(scenario.text(...path) ?? scenario.text(...path, 0) ?? "1");
}

export function setOversubscription(scenario: ScenarioText, ratio: number): void {
  const down = Number(scenario.text("fabric", "levels", 0, "down"));
  if (down && scenario.get("fabric", "levels", 0, "up")) {
    scenario.set(["fabric", "levels", 0, "up"], String(Math.max(Math.round(down / ratio), 1)));
  } else {
    const path = ["fabric", "oversubscription"];
    dropLevels(scenario).set(scenario.list(...path).length > 0 ? [...path, 0] : path, String(ratio));
  }
}

/** `levels` fixes the shape tier by tier. This keeps its ratios, and lets closim choose the rest. */
export function dropLevels(scenario: ScenarioText): ScenarioText {
  const ratios = scenario
    .list("fabric", "levels")
    .slice(0, -1)
    .map((_, level) => String(Number(parseRatio(levelRatio(scenario, level)).toPrecision(3))));
  if (ratios.length > 0)
    scenario.set(["fabric", "oversubscription"], ratios.length === 1 ? ratios[0] : ratios);
  return scenario.drop("fabric", "levels");
}

export function setTiers(scenario: ScenarioText, tiers: string | undefined): void {
  if (Number(tiers) !== scenario.list("fabric", "levels").length) dropLevels(scenario);
  scenario.set(["fabric", "tiers"], tiers);
}

/** Each plane takes one of a host's ports, so a host that the scenario spells out gets enough. */
export function setPlanes(scenario: ScenarioText, planes: string | undefined): void {
  scenario.set(["fabric", "planes"], planes);
  const host = scenario.get("fabric", "host");
  if (isMapping(host) && host.nics === "1")
    scenario.set(["fabric", "host", "ports_per_nic"], Number(planes) > 1 ? planes : undefined);
}

/** Two tiers that `levels` spells out keep their leaves, as long as a spine has a port for each. */
function resizeLevels(scenario: ScenarioText, gpus: number): void {
  const number = (...path: (string | number)[]): number => Number(scenario.text("fabric", ...path));
  const leaves = Math.ceil(
    ((gpus / number("host", "gpus")) * number("host", "nics")) / number("levels", 0, "down"),
  );
  if (scenario.list("fabric", "levels").length === 2 && leaves <= number("switch", "ports"))
    scenario.set(["fabric", "levels", 1, "down"], String(leaves));
  else dropLevels(scenario);
}

/** A training job keeps its work for each GPU, so its replicas and its batch grow with the fabric. */
export function resize(scenario: ScenarioText, gpus: number, before: number): void {
  resizeLevels(scenario, gpus);
  scenario
    .set(["fabric", "gpus"], String(gpus))
    .set(["fabric", "hosts"], undefined)
    .set(["fabric", "racks"], undefined);
  scenario.list("jobs").forEach((_, job) => {
    const paths = ["dp", "global_batch"]
      .map((key) => ["jobs", job, "training", key])
      .filter((path) => scenario.get(...path));
    const scaled = paths.map((path) => (Number(scenario.text(...path)) * gpus) / before);
    if (scaled.every(Number.isInteger))
      paths.forEach((path, index) => scenario.set(path, String(scaled[index])));
    else paths.forEach((path) => scenario.drop(...path));
  });
}

const subnetManagers = ["minhop", "updn", "dnup", "ftree", "sssp", "dfsssp", "file", "ar_updn", "ar_ftree"];

/** InfiniBand and Ethernet have different switches and routings, so going from one to the other takes their defaults. */
export function setTransport(
  scenario: ScenarioText,
  transport: string | undefined,
  before: string | undefined,
): void {
  scenario.set(["network", "transport"], transport);
  if (
    transport === undefined ||
    transport === "ideal" ||
    (transport === "infiniband") === (before === "infiniband")
  )
    return;
  if (scenario.text("fabric", "switch")) scenario.drop("fabric", "switch");
  const routing = scenario.text("network", "routing") ?? "";
  if (subnetManagers.includes(routing) || transport === "infiniband") scenario.drop("network", "routing");
}

/** The ideal transport has no packets. */
export function setEngine(scenario: ScenarioText, engine: string | undefined): void {
  scenario.set(["engine"], engine);
  if ((engine ?? "flow") !== "flow" && scenario.text("network", "transport") === "ideal")
    scenario.drop("network", "transport");
}
