import { type Adapter, type Getter, type Store, isObject, valueOf } from "../adapter.js";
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

/** Returns the adapter for koota 0.6. A relation is a list of its targets. */
export function koota(options: KootaOptions): Adapter<number> {
  const world = (): World => valueOf(options.world);
  const storeOf = (definition: Definition): Store<number> =>
    "schema" in definition ? traitStore(world, definition) : relationStore(world, definition);
  return {
    library: "koota",
    world,
    forEachEntity: (visit) => world().query().forEach((id) => visit(id)),
    stores() {
      const entries: [string, unknown][] = Object.entries(options.traits);
      return new Map(entries.flatMap(([name, value]) => (isDefinition(value) ? [[name, storeOf(value)] as const] : [])));
    },
    spawn: () => world().spawn(),
    despawn(id) {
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

function traitStore(world: () => World, trait: Definition): Store<number> {
  const isTag = isObject(trait.schema) && Object.keys(trait.schema).length === 0;
  const get = (id: number): unknown => {
    if (!asEntity(id).has(trait)) {
      return undefined;
    }
    return isTag ? {} : (asEntity(id).get(trait) ?? null);
  };
  return {
    type: declarationOf(trait.schema),
    forEach: (visit) => world().query().forEach((id) => visit(get(id), id)),
    get,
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

const primitiveTypes: Partial<Record<string, Declaration>> = { number: "float", string: "string", boolean: "bool" };

/** Returns the type of a trait, as far as its defaults show it. */
function declarationOf(schema: unknown): Declaration {
  if (!isObject(schema)) {
    return null;
  }
  return Object.fromEntries(Object.entries(schema).map(([name, initial]) => [name, primitiveTypes[typeof initial] ?? null]));
}

function relationStore(world: () => World, relation: Definition): Store<number> {
  return targetsStore({
    entities: () => world().query(),
    targets: (id) => asEntity(id).targetsFor(relation),
    link: (id, target) => livingEntity(id).add(relation(target)),
    unlink: (id, target) => livingEntity(id).remove(relation(target)),
  });
}
