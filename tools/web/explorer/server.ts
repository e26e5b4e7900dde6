// The requests that tools/serve/explorer.hpp answers.
import type { MapSource } from "../map/types";
import type { Page, TextBlock } from "../page/types";
import type { Value } from "./scenario_text";
import type { Path, Schema } from "./schema";

/** A scenario's text as the user has edited it. */
export interface Draft {
  text: string;
  name: string;
  /** The file or the example that it was opened from, and its text then. A lesson has no origin. */
  origin: string;
  origin_text: string;
}

export interface Problem {
  source: string;
  line: number;
  column: number;
  message: string;
}

export interface Opening {
  draft: Draft;
  /** Tells this scenario's stored edits from another's. */
  key: string;
  with_settings?: string;
  schema: Schema;
  examples: { name: string; summary: string; text: string; gpus: number }[];
}

export interface Facts {
  gpus: number;
  planes: number;
  oversubscription: number;
  switches: number;
  tiers: number;
  /** Between the top tier and the one below. */
  top_cables: number;
  /** Of the first job. The slowdown is against its time when packed and uncontended. */
  time_s: number;
  slowdown: number;
}

export interface Study {
  page: Page;
  command: string;
  /** Whether the command names files that Save has yet to make. */
  after_saving: boolean;
}

export interface Run extends Study {
  run: string;
  facts: Facts;
  /** Why the jobs cannot finish, if they cannot. The page is then of the fabric alone. */
  stuck?: string;
  /** Of tenants: the scenario of the moment at which one was slowed most. */
  worst_moment?: string;
  /** Its warnings. */
  problems: Problem[];
}

export interface Choice {
  value: string;
  name: string;
  /** What it does to the scenario. A step with no value removes its key, and the user hears of one that is `dropped`. */
  steps: { path: Path; value?: Value; dropped?: boolean }[];
  why_not?: string;
}

/** One with no choices is typed. */
export interface Control {
  label: string;
  path: Path;
  unset: string;
  value: string;
  slides: boolean;
  choices: Choice[];
}

export interface ControlPanel {
  groups: { title: string; fixed: boolean; controls: Control[] }[];
  /** To send with the next request for the same scenario. */
  memory: object;
}

export type MigLayout = { profile: string; start: number; compute_slices: number; memory_slices: number }[];
export type SliceCounts = Record<string, number>;

export interface MigHost {
  gpu: string;
  compute: number;
  memory: number;
  hosts: number;
  parted: string;
  profiles: { name: string; compute: number; memory: number; most: number; shares_instance: boolean }[];
  layouts: MigLayout[];
}

export interface Progress {
  text: string;
  done: number;
}

/** For each request, what it sends and what it gets. */
interface QuickRequests {
  open: [object, Opening];
  ask: [{ run: string; question: string; interval?: number }, { answer: unknown }];
  /** A run is named, since the server has its map. */
  save: [{ command: string; run?: string; page?: Page }, { html: string }];
  controls: [{ draft: Draft; memory: object }, ControlPanel];
  set: [{ draft: Draft; settings: string[] }, { text: string }];
  mig: [{ draft: Draft; host: number }, MigHost];
  mig_fit: [{ draft: Draft; slices: SliceCounts }, { layout: MigLayout }];
}

/** These wait their turn, and report their progress. */
export interface SlowRequests {
  run: [{ draft: Draft }, Run];
  what_if: [{ draft: Draft }, Run];
  goodput: [{ draft: Draft }, Run];
  tenants: [{ draft: Draft }, Run];
  sweep: [{ draft: Draft; vary: string[]; seeds: number }, Study];
  compare: [{ drafts: Draft[] }, Study];
  flows: [{ run: string; link: string }, { blocks: TextBlock[] }];
  intervals: [{ run: string }, object];
}

export class Failure extends Error {
  constructor(
    message: string,
    readonly kind: "refused" | "offline" | "canceled" | "expired" = "refused",
    readonly problems: Problem[] = [],
  ) {
    super(message);
  }
}

export const canceled = new Failure("Canceled.", "canceled");

async function post<Reply>(name: string, body: object): Promise<Reply> {
  let reply: Reply & { error?: string; problems?: Problem[]; canceled?: boolean; expired?: boolean };
  try {
    const headers = { "Content-Type": "application/json" };
    reply = (await (
      await fetch(`api/${name}`, { method: "POST", headers, body: JSON.stringify(body) })
    ).json()) as typeof reply;
  } catch {
    throw new Failure(
      "The server does not answer. Your edits are kept, and Save still works. To go on, start closim serve again and open the address that it prints.",
      "offline",
    );
  }
  if (reply.error !== undefined)
    throw new Failure(reply.error, reply.expired ? "expired" : "refused", reply.problems);
  if (reply.canceled) throw canceled;
  return reply;
}

/** Rejects with a Failure. */
export function request<Name extends keyof QuickRequests>(
  name: Name,
  body: QuickRequests[Name][0],
): Promise<QuickRequests[Name][1]> {
  return post(name, body);
}

/** Rejects with a Failure. */
export async function slowRequest<Name extends keyof SlowRequests>(
  name: Name,
  body: SlowRequests[Name][0],
  signal: AbortSignal,
  onProgress: (progress: Progress) => void,
): Promise<SlowRequests[Name][1]> {
  const ticket = await post<{ ticket: number }>(name, body);
  const cancel = (): void => void post("cancel", ticket).catch(() => undefined);
  if (signal.aborted) cancel();
  signal.addEventListener("abort", cancel);
  try {
    while (!signal.aborted) {
      const reply = await post<SlowRequests[Name][1] & { progress?: Progress }>("wait", ticket);
      if (!reply.progress) return reply;
      onProgress(reply.progress);
    }
    throw canceled;
  } finally {
    signal.removeEventListener("abort", cancel);
  }
}

export function mapSource(run: string, onFailure: (failure: Failure) => void): MapSource {
  return {
    ask: <Answer>(question: string, interval?: number) =>
      request("ask", { run, question, interval }).then(
        ({ answer }) => answer as Answer,
        (failure: Failure) => {
          onFailure(failure);
          throw failure;
        },
      ),
  };
}
