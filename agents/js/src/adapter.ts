import type { Declaration } from "./protocol.js";

export type EntityId = number | string;

/** Presents one kind of ECS to the agent. Any method may throw: the client then sees the error. */
export interface Adapter<Id extends EntityId = EntityId> {
  /** The name that the `info` command shows. */
  readonly library: string;
  /** Returns an object that stays the same until the game replaces its world. */
  world(): object;
  /** Visits every living entity, at least once. */
  forEachEntity(visit: (id: Id) => void): void;
  /** Returns the store of each component, by name. The stores need know only what `forEachEntity` last found. */
  stores(): Map<string, Store<Id>>;
  /** Returns an entity's name, unless the options of `attach` give one. */
  nameOf?(id: Id): string | undefined;
  /** Makes an entity with no components. */
  spawn?(): Id;
  despawn(id: Id): void;
  /** Converts between ids and objects, for a game in which one entity holds another's object. */
  readonly references?: {
    idOf(object: object): Id | undefined;
    objectOf(id: Id): object | undefined;
  };
}

/** Holds the values of one component. */
export interface Store<Id extends EntityId = EntityId> {
  /** The type, if the library knows it. */
  readonly type?: Declaration;
  /** The fields of a new value, as far as the library knows them without running the game's code. */
  readonly defaults?: object;
  /** Builds a new value as the game would, if the library can. */
  create?(): unknown;
  /** Whether `get` builds a new object each time, whose identity therefore means nothing. */
  readonly copies?: boolean;
  /** Visits each entity that has the component. */
  forEach(visit: (value: unknown, id: Id) => void): void;
  /** Returns undefined if the entity lacks the component, or has died. */
  get(id: Id): unknown;
  /** Adds or replaces a value. It may be the object from `get`, changed in place. */
  set(id: Id, value: unknown): void;
  remove(id: Id): void;
}

/** A value, or a function that returns it. A game that may replace the value passes a function. */
export type Getter<T extends object> = T | (() => T);

export function valueOf<T extends object>(getter: Getter<T>): T {
  return typeof getter === "function" ? getter() : getter;
}

/** An object whose fields may be read and written by name. */
export type Fields = Record<string, unknown>;

export function isObject(value: unknown): value is Fields {
  return typeof value === "object" && value !== null;
}

/** Returns the entries of a Map, or the fields of any other object. */
export function entriesOf<T>(table: ReadonlyMap<string, T> | Readonly<Record<string, T>>): Iterable<[string, T]> {
  return table instanceof Map ? (table as Map<string, T>) : Object.entries(table as Record<string, T>);
}
