import { type Adapter, type Fields, type Getter, type Store, isObject, valueOf } from "../adapter.js";
import type { Declaration } from "../protocol.js";
import { targetsStore } from "./relations.js";

/** The part of a koota world that the adapter uses. */
interface World {
  query(): readonly number[];
  spawn(): number;
}

/** A koota entity is a number, to whose prototype koota adds these methods. */
interface Entity {
  isAlive(): boolean;
  has(trait: unknown): boolean;
  get(trait: unknown): unknown;
  set(trait: unknown, value: unknown): void;
  add(trait: unknown): void;
  remove(trait: unknown): void;
  destroy(): void;
  targetsFor(relation: unknown): number[];
}

/** A trait or a relation. Calling one gives what `add` takes. */
type Definition = ((argument: unknown) => unknown) & { schema?: unknown };

export interface KootaOptions {
  world: Getter<World>;
  /** The traits and relations by name, such as a module's namespace. Other values are ignored. */
  traits: object;
}

const internal = Symbol.for("koota.internal");

/** Returns the entity that holds the world's own traits. Queries leave it out. */
function worldEntity(world: World): number {
  return (Reflect.get(world, internal) as { worldEntity: number }).worldEntity;
}

/** Returns the adapter for koota 0.6. A relation is a list of its targets, and the world's own traits belong to `@world`. */
export function koota(options: KootaOptions): Adapter<number> {
  const world = (): World => valueOf(options.world);

  function definitions(): [string, Definition][] {
    return Object.entries(options.traits).filter((entry): entry is [string, Definition] => isDefinition(entry[1]));
  }

  function entities(): readonly number[] {
    const own = worldEntity(world());
    const hasOwnTraits = definitions().some(([, definition]) => "schema" in definition && asEntity(own).has(definition));
    return hasOwnTraits ? [...world().query(), own] : world().query();
  }

  function storeOf(definition: Definition, living: () => readonly number[]): Store<number> {
    return "schema" in definition ? traitStore(living, definition) : relationStore(living, definition);
  }

  return {
    library: "koota",
    world,
    forEachEntity: (visit) => entities().forEach((id) => visit(id)),
    nameOf: (id) => (id === worldEntity(world()) ? "world" : undefined),
    stores() {
      let listed: readonly number[] | undefined;
      const living = (): readonly number[] => (listed ??= entities());
      return new Map(definitions().map(([name, definition]) => [name, storeOf(definition, living)]));
    },
    spawn: () => world().spawn(),
    despawn(id) {
      if (id === worldEntity(world())) {
        throw new Error("it is the world itself");
      }
      // The entity may have died with the target of one of its relations.
      if (asEntity(id).isAlive()) {
        asEntity(id).destroy();
      }
    },
  };
}

function isDefinition(value: unknown): value is Definition {
  return typeof value === "function" && internal in value;
}

function asEntity(id: number): Entity {
  return id as unknown as Entity;
}

/** Returns a living entity. A write to a dead one would change the entity that has taken its slot. */
function livingEntity(id: number): Entity {
  if (!asEntity(id).isAlive()) {
    throw new Error(`the entity ${id} no longer exists`);
  }
  return asEntity(id);
}

function traitStore(entities: () => readonly number[], trait: Definition): Store<number> {
  const isTag = isObject(trait.schema) && Object.keys(trait.schema).length === 0;
  const get = (id: number): unknown => {
    if (!asEntity(id).has(trait)) {
      return undefined;
    }
    return isTag ? {} : (asEntity(id).get(trait) ?? null);
  };
  return {
    type: declarationOf(trait.schema),
    copies: isObject(trait.schema),
    defaults: isObject(trait.schema) ? constantsOf(trait.schema) : undefined,
    create: () => construct(trait.schema),
    forEach: (visit) => entities().forEach((id) => visit(get(id), id)),
    get: (id) => (asEntity(id).isAlive() ? get(id) : undefined),
    set(id, value) {
      const entity = livingEntity(id);
      if (!entity.has(trait)) {
        entity.add(isTag ? trait : trait(value));
      } else if (!isTag) {
        entity.set(trait, value);
      }
    },
    remove: (id) => livingEntity(id).remove(trait),
  };
}

function constantsOf(schema: Fields): Fields {
  return Object.fromEntries(Object.entries(schema).filter(([, initial]) => typeof initial !== "function"));
}

/** Builds a value from a schema, which is a factory, or an object of constants and factories. */
function construct(schema: unknown): unknown {
  const build = (initial: unknown): unknown => (typeof initial === "function" ? (initial as () => unknown)() : initial);
  if (!isObject(schema)) {
    return build(schema);
  }
  return Object.fromEntries(Object.entries(schema).map(([name, initial]) => [name, build(initial)]));
}

const primitiveTypes: Partial<Record<string, Declaration>> = { number: "float", string: "string", boolean: "bool" };

/** Returns the type of a trait, as far as its defaults show it. */
function declarationOf(schema: unknown): Declaration {
  if (!isObject(schema)) {
    return null;
  }
  return Object.fromEntries(Object.entries(schema).map(([name, initial]) => [name, primitiveTypes[typeof initial] ?? null]));
}

function relationStore(entities: () => readonly number[], relation: Definition): Store<number> {
  return targetsStore({
    entities,
    targets: (id) => (asEntity(id).isAlive() ? asEntity(id).targetsFor(relation) : []),
    link: (id, target) => livingEntity(id).add(relation(target)),
    unlink: (id, target) => livingEntity(id).remove(relation(target)),
  });
}
