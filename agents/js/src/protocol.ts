// The messages of docs/agent-protocol.md.

export const protocolVersion = 1;

/** A value as it travels: JSON, in which an object whose key starts with one "$" is a tagged value. */
export type Wire = null | boolean | number | string | Wire[] | WireObject;
export interface WireObject {
  [key: string]: Wire;
}

/** A type that a game declares: a word, a list of one type, or an object of types. Null leaves it to inference. */
export type Declaration =
  | null
  | "any"
  | "bool"
  | "int"
  | "float"
  | "string"
  | "entity"
  | readonly [Declaration]
  | { readonly [field: string]: Declaration };

export interface Watch {
  structure: boolean;
  all: boolean;
  components: string[];
}

export interface ComponentChanges {
  name: string;
  type?: Declaration;
  ids: string[];
  values: Wire[];
  removed: string[];
}

export interface Changes {
  reset?: boolean;
  systems?: string[];
  actions?: string[];
  notice?: string;
  despawned?: string[];
  spawned?: string[];
  names?: [id: string, name: string][];
  components?: ComponentChanges[];
}

export interface GameEvent {
  system?: string;
  endsTick?: boolean;
  dt?: number;
  seconds?: number;
  changes: Changes;
}

export type Write =
  | { op: "spawn" | "despawn"; id: string }
  | { op: "set"; id: string; component: string; old?: Wire; value: Wire }
  | { op: "remove"; id: string; component: string }
  | { op: "define" | "undefine" | "resend"; component: string };

export interface Position {
  ticksBack: number;
  after?: string;
}

export interface RunRequest {
  type: "run";
  watch: Watch;
  lockstep?: boolean;
  replay?: boolean;
  disabled?: string[];
  system?: string;
  from?: Position;
}

export type Request =
  | { type: "info" | "continue" | "hold" }
  | { type: "open"; protocol: number }
  | { type: "scan"; watch: Watch }
  | { type: "apply"; writes?: Write[] }
  | { type: "call"; action: string; args?: Wire[] }
  | RunRequest;

export interface Applied {
  type: "applied";
  count: number;
  spawned: Record<string, string>;
  error?: string;
}

export type Reply =
  | { type: "info"; protocol: number; name: string; tick: number; entities: number; state: string }
  | { type: "hello"; protocol: number; name: string; library: string; language: "ts"; canSpawn: boolean; tick: number }
  | { type: "scanned"; changes: Changes }
  | { type: "events"; events: GameEvent[]; waiting: boolean }
  | { type: "held" }
  | { type: "result"; value?: Wire; error?: string }
  | { type: "error"; error: string }
  | Applied;

/** Returns the text of anything that was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
