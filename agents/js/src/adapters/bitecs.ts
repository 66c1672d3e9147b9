import { type Adapter, type Getter, type Store, isObject, valueOf } from "../adapter.js";
import { columnType, readColumns, writeColumns } from "./columns.js";
import { targetsStore } from "./relations.js";

/** The part of the bitECS module that the adapter uses. */
interface Library {
  getAllEntities(world: never): readonly number[];
  addEntity(world: never): number;
  removeEntity(world: never, id: number): void;
  entityExists(world: never, id: number): boolean;
  // Version 0.3 takes the component and then the entity, and version 0.4 the reverse.
  hasComponent(world: never, a: never, b: never): boolean;
  addComponent(world: never, a: never, b: never): unknown;
  removeComponent(world: never, a: never, b: never): unknown;
  // Only version 0.4 has the rest.
  setComponent?(world: never, id: number, component: never, value: unknown): void;
  isRelation?(value: unknown): boolean;
  getRelationTargets?(world: never, id: number, relation: never): number[];
}

export interface BitecsOptions {
  /** The module, from `import * as library from "bitecs"`. */
  library: Library;
  world: Getter<object>;
  /** The components and relations by name, such as a module's namespace. */
  components: object;
}

/** Returns the adapter for bitECS 0.3 or 0.4. A relation is a list of its targets. */
export function bitecs({ library, world: worldGetter, components }: BitecsOptions): Adapter<number> {
  const world = (): never => valueOf(worldGetter) as never;
  const isVersion3 = "defineComponent" in library;
  const entities = (): readonly number[] => library.getAllEntities(world());

  function invoke(name: "hasComponent" | "addComponent" | "removeComponent", id: number, component: unknown): unknown {
    return isVersion3
      ? library[name](world(), component as never, id as never)
      : library[name](world(), id as never, component as never);
  }

  function componentStore(component: object): Store<number> {
    const get = (id: number): unknown => (invoke("hasComponent", id, component) ? readColumns(component, id) : undefined);
    return {
      type: columnType(component),
      forEach: (visit) => entities().forEach((id) => visit(get(id), id)),
      get,
      set(id, value) {
        if (!library.entityExists(world(), id)) {
          throw new Error(`the entity ${id} no longer exists`);
        }
        writeColumns(component, id, value);
        invoke("addComponent", id, component);
        library.setComponent?.(world(), id, component as never, value); // This only notifies observers.
      },
      remove: (id) => invoke("removeComponent", id, component),
    };
  }

  function relationStore(relation: (target: number) => unknown): Store<number> {
    return targetsStore({
      entities,
      targets: (id) => library.getRelationTargets?.(world(), id, relation as never) ?? [],
      link: (id, target) => invoke("addComponent", id, relation(target)),
      unlink: (id, target) => invoke("removeComponent", id, relation(target)),
    });
  }

  return {
    library: isVersion3 ? "bitECS 0.3" : "bitECS 0.4",
    world,
    forEachEntity: (visit) => entities().forEach((id) => visit(id)),
    stores() {
      const stores = new Map<string, Store<number>>();
      for (const [name, value] of Object.entries(components) as [string, unknown][]) {
        if (isObject(value)) {
          stores.set(name, componentStore(value));
        } else if (typeof value === "function" && library.isRelation?.(value)) {
          stores.set(name, relationStore(value as (target: number) => unknown));
        }
      }
      return stores;
    },
    spawn: () => library.addEntity(world()),
    despawn: (id) => library.removeEntity(world(), id),
  };
}
