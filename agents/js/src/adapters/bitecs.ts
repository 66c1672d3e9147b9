import { type Adapter, type Getter, type Store, isObject, valueOf } from "../adapter.js";
import { columnReader, columnType, writeColumns } from "./columns.js";
import { targetsStore } from "./relations.js";

/** The functions that both versions of bitECS have. */
interface CommonLibrary {
  getAllEntities(world: object): readonly number[];
  addEntity(world: object): number;
  removeEntity(world: object, id: number): void;
  entityExists(world: object, id: number): boolean;
}

/** The part of bitECS 0.3 that the adapter uses. */
interface Library3 extends CommonLibrary {
  defineComponent: unknown;
  hasComponent(world: object, component: object, id: number): boolean;
  addComponent(world: object, component: object, id: number): unknown;
  removeComponent(world: object, component: object, id: number): unknown;
}

type Relation = (target: unknown) => object;

/** The part of bitECS 0.4 that the adapter uses. */
interface Library4 extends CommonLibrary {
  hasComponent(world: object, id: number, component: object): boolean;
  addComponent(world: object, id: number, component: object): unknown;
  removeComponent(world: object, id: number, component: object): unknown;
  setComponent(world: object, id: number, component: object, value: unknown): void;
  isRelation(value: unknown): boolean;
  getRelationTargets(world: object, id: number, relation: Relation): number[];
}

export interface BitecsOptions {
  /** The module, from `import * as library from "bitecs"`. */
  library: Library3 | Library4;
  world: Getter<object>;
  /** The components and relations by name, such as a module's namespace. */
  components: object;
}

/** Returns the adapter for bitECS 0.3 or 0.4. A relation is a list of its targets. */
export function bitecs({ library, world: worldGetter, components }: BitecsOptions): Adapter<number> {
  const world = (): object => valueOf(worldGetter);
  const version4 = "defineComponent" in library ? undefined : library;
  const entities = (): readonly number[] => library.getAllEntities(world());

  const has: (id: number, component: object) => boolean =
    "defineComponent" in library
      ? (id, component) => library.hasComponent(world(), component, id)
      : (id, component) => library.hasComponent(world(), id, component);

  function invoke(name: "addComponent" | "removeComponent", id: number, component: object): unknown {
    return "defineComponent" in library ? library[name](world(), component, id) : library[name](world(), id, component);
  }

  function componentStore(component: object): Store<number> {
    const read = columnReader(component);
    const get = (id: number): unknown => (has(id, component) ? read(id) : undefined);
    return {
      type: columnType(component),
      copies: !Array.isArray(component),
      forEach: (visit) => entities().forEach((id) => visit(get(id), id)),
      get,
      set(id, value) {
        if (!library.entityExists(world(), id)) {
          throw new Error(`the entity ${id} no longer exists`);
        }
        writeColumns(component, id, value);
        invoke("addComponent", id, component);
        version4?.setComponent(world(), id, component, value); // This only notifies observers.
      },
      remove: (id) => invoke("removeComponent", id, component),
    };
  }

  function relationStore(relation: Relation): Store<number> {
    return targetsStore({
      entities,
      targets: (id) => (version4?.entityExists(world(), id) ? version4.getRelationTargets(world(), id, relation) : []),
      link: (id, target) => invoke("addComponent", id, relation(target)),
      unlink: (id, target) => invoke("removeComponent", id, relation(target)),
    });
  }

  return {
    library: version4 === undefined ? "bitECS 0.3" : "bitECS 0.4",
    world,
    forEachEntity: (visit) => entities().forEach((id) => visit(id)),
    stores() {
      const stores = new Map<string, Store<number>>();
      for (const [name, value] of Object.entries(components) as [string, unknown][]) {
        if (isObject(value)) {
          stores.set(name, componentStore(value));
        } else if (typeof value === "function" && version4?.isRelation(value)) {
          stores.set(name, relationStore(value as Relation));
        }
      }
      return stores;
    },
    spawn: () => library.addEntity(world()),
    despawn: (id) => library.removeEntity(world(), id),
  };
}
