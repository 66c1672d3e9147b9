import { type Adapter, type EntityId, type Fields, type Store, isObject } from "../adapter.js";

export interface ObjectsOptions<E extends object> {
  /** Lists the living entities. */
  entities(): Iterable<E>;
  /** Returns an entity's id. By default entities are numbered as they are first seen. */
  id?(entity: E): EntityId;
  /** Returns an entity's name, by which commands can refer to it, as in `@player`. */
  name?(entity: E): string | undefined;
  /**
   * Returns what holds an entity's components: an object, a Map whose keys are names or classes, or
   * an array or Set of class instances. By default each field of the entity is a component.
   */
  components?(entity: E): object;
  /** Adds or replaces a component, for a game that must be told. By default it is stored directly. */
  set?(entity: E, name: string, value: unknown): void;
  /** Removes a component, for a game that must be told. By default it is deleted directly. */
  remove?(entity: E, name: string, value: unknown): void;
  /** Makes an entity with no components, and adds it to the game. Without it, ecsctl cannot spawn. */
  spawn?(): E;
  despawn?(entity: E): void;
  /** Returns an object that changes when the game replaces its world. */
  world?(): object;
}

/** Returns the adapter for a game whose entities are objects that hold their components. */
export function objects<E extends object>(options: ObjectsOptions<E>): Adapter {
  const ids = new WeakMap<object, EntityId>();
  let nextId = 1;
  // The living entities, as they were last listed.
  let living = new Map<EntityId, E>();
  // Every component that has been seen, so that one can be added again after its last holder has lost it.
  const names = new Set<string>();
  // The class under which the game keeps each component, if it keys them by class.
  const classes = new Map<string, unknown>();

  const holderOf = (entity: E): object => options.components?.(entity) ?? entity;

  function register(entity: E): EntityId {
    const id = options.id?.(entity) ?? ids.get(entity) ?? nextId++;
    ids.set(entity, id);
    living.set(id, entity);
    return id;
  }

  /** Reports whether `living` has exactly these entities, in this order. Checking that is much cheaper than filling it. */
  function isListed(entities: E[]): boolean {
    let isSame = entities.length === living.size;
    let index = 0;
    living.forEach((entity, id) => {
      isSame &&= entity === entities[index++] && (options.id === undefined || options.id(entity) === id);
    });
    return isSame;
  }

  function list(): Map<EntityId, E> {
    const entities = [...options.entities()];
    if (!isListed(entities)) {
      living = new Map();
      entities.forEach(register);
    }
    return living;
  }

  function entityOf(id: EntityId): E {
    const entity = living.get(id);
    if (entity === undefined) {
      throw new Error(`the entity ${id} no longer exists`);
    }
    return entity;
  }

  function storeOf(name: string): Store {
    const get = (entity: E): unknown => readComponent(holderOf(entity), name, classes);
    return {
      forEach: (visit) => living.forEach((entity, id) => visit(get(entity), id)),
      get: (id) => (living.has(id) ? get(entityOf(id)) : undefined),
      set(id, value) {
        const entity = entityOf(id);
        if (options.set) {
          options.set(entity, name, value);
        } else {
          writeComponent(holderOf(entity), name, value, classes);
        }
      },
      remove(id) {
        const entity = entityOf(id);
        if (options.remove) {
          options.remove(entity, name, get(entity));
        } else {
          writeComponent(holderOf(entity), name, undefined, classes);
        }
      },
    };
  }

  return {
    library: "JavaScript objects",
    world: () => options.world?.() ?? options,
    forEachEntity(visit) {
      list().forEach((entity, id) => {
        collectNames(holderOf(entity), names, classes);
        visit(id);
      });
    },
    nameOf: options.name && ((id) => options.name?.(entityOf(id))),
    stores: () => new Map(Array.from(names, (name) => [name, storeOf(name)])),
    spawn: options.spawn && (() => register(options.spawn!())),
    despawn(id) {
      if (!options.despawn) {
        throw new Error("the game has given its adapter no despawn function");
      }
      const entity = living.get(id) ?? list().get(id);
      if (entity !== undefined) {
        options.despawn(entity);
        living.delete(id);
      }
    },
    references: {
      idOf: (object) => ids.get(object),
      objectOf: (id) => living.get(id) ?? list().get(id),
    },
  };
}

function classNameOf(instance: unknown): string | undefined {
  return isObject(instance) ? instance.constructor.name : undefined;
}

function collectNames(holder: object, names: Set<string>, classes: Map<string, unknown>): void {
  if (holder instanceof Map) {
    for (const key of (holder as Map<unknown, unknown>).keys()) {
      const name = typeof key === "function" ? key.name : String(key);
      names.add(name);
      classes.set(name, key);
    }
  } else if (Array.isArray(holder) || holder instanceof Set) {
    for (const instance of holder as Iterable<unknown>) {
      names.add(classNameOf(instance) ?? "Object");
    }
  } else {
    for (const name in holder) {
      if (!names.has(name) && Object.hasOwn(holder, name)) {
        names.add(name);
      }
    }
  }
}

function readComponent(holder: object, name: string, classes: Map<string, unknown>): unknown {
  if (holder instanceof Map) {
    return holder.get(classes.get(name));
  }
  if (Array.isArray(holder) || holder instanceof Set) {
    return [...(holder as Iterable<unknown>)].find((instance) => classNameOf(instance) === name);
  }
  return Object.hasOwn(holder, name) ? (holder as Fields)[name] : undefined;
}

/** Stores a component, or removes it if `value` is undefined. */
function writeComponent(holder: object, name: string, value: unknown, classes: Map<string, unknown>): void {
  const old = readComponent(holder, name, classes);
  const added = value === undefined ? [] : [value];
  if (old === value) {
    return;
  }
  if (Array.isArray(holder)) {
    holder.splice(old === undefined ? holder.length : holder.indexOf(old), 1, ...added);
  } else if (holder instanceof Set) {
    holder.delete(old);
    added.forEach((instance) => holder.add(instance));
  } else if (holder instanceof Map && value === undefined) {
    holder.delete(classes.get(name));
  } else if (holder instanceof Map) {
    holder.set(classes.get(name), value);
  } else if (value === undefined) {
    delete (holder as Fields)[name];
  } else {
    (holder as Fields)[name] = value;
  }
}
