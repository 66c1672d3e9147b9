// The messages of docs/agent-protocol.md.

export const protocolVersion = 1;

/** A value as it travels: JSON, in which an object whose key starts with one "$" is a special value. */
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
  /** The rows to compare in other components. */
  rows?: { components: string[]; ids: string[] };
}

export interface ComponentChanges {
  name: string;
  type?: Declaration;
  default?: Wire;
  ids: string[];
  values: Wire[];
  /** These two replace `values` for many structs of numbers. */
  fields?: string[];
  numbers?: string;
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
  | { op: "set"; id: string; component: string; old?: Wire; value: Wire; blank?: Wire; restores?: boolean }
  | { op: "remove"; id: string; component: string }
  | { op: "define" | "undefine" | "resend"; component: string };

export interface Position {
  ticksBack: number;
  after?: string;
}

/** The names of the fields that lead into a component. */
export type Path = string[];

/** A constant `value`, or a field of the entity `id`, or a field of the entity that has changed. */
export interface Operand {
  value?: Wire;
  component?: string;
  id?: string;
  path?: Path;
  old?: boolean;
}

export interface Comparison {
  left: Operand;
  op: "==" | "!=" | "<" | "<=" | ">" | ">=";
  right: Operand;
}

/** A kind of event after which ecsctl may want to stop the game. */
export interface Trigger {
  on: "system" | "tick" | "structure" | "change";
  system?: string;
  component?: string;
  id?: string;
  path?: Path;
  where?: Comparison[];
}

export interface RunRequest {
  type: "run";
  watch: Watch;
  lockstep?: boolean;
  guard?: Trigger[];
  replay?: boolean;
  disabled?: string[];
  system?: string;
  from?: Position;
}

export type Request =
  | { type: "info" | "continue" | "ping" }
  | { type: "hold"; loose?: boolean; paused?: boolean }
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
  | { type: "scanned"; changes: Changes; seconds: number }
  | { type: "events"; events: GameEvent[]; waiting: boolean }
  | { type: "held" }
  | { type: "result"; value?: Wire; error?: string }
  | { type: "error" | "refused"; error: string }
  | Applied;

/** Returns the text of anything that was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
