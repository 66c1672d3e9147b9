import { type Adapter, type EntityId, type Getter, type Store, entriesOf, valueOf } from "../adapter.js";

/** One component's values by entity. A Set holds a tag. */
type Table<Id> = Map<Id, unknown> | Set<Id>;

export interface MapsOptions<Id extends EntityId> {
  /** The table of each component, by name. */
  stores: Getter<ReadonlyMap<string, Table<Id>> | Readonly<Record<string, Table<Id>>>>;
  /** Lists the living entities. By default they are those that have a component. */
  entities?(): Iterable<Id>;
  /** Makes an entity with no components. Without it, ecsctl cannot spawn. */
  spawn?(): Id;
  /** Removes an entity. By default it is deleted from every table. */
  despawn?(id: Id): void;
}

/** Returns the adapter for a game that keeps a Map for each component. */
export function maps<Id extends EntityId>(options: MapsOptions<Id>): Adapter<Id> {
  const tables = (): Map<string, Table<Id>> => new Map(entriesOf(valueOf(options.stores)));
  // The entities that ecsctl has left with no component, which no table shows to be alive.
  const componentless = new Set<Id>();
  // The tables of the current world. The world is new once none of them remains.
  let known = new Set<Table<Id>>();

  return {
    library: "JavaScript maps",
    world() {
      const current = [...tables().values()];
      if (known.size > 0 && !current.some((table) => known.has(table))) {
        known = new Set();
        componentless.clear();
      }
      known.clear();
      current.forEach((table) => known.add(table));
      return known;
    },
    forEachEntity(visit) {
      for (const id of options.entities?.() ?? componentless) {
        visit(id);
      }
      if (!options.entities) {
        tables().forEach((table) => table.forEach((_value: unknown, id: Id) => visit(id)));
      }
    },
    stores() {
      const all = tables();
      const noteEdit = (id: Id): void => {
        if ([...all.values()].some((table) => table.has(id))) {
          componentless.delete(id);
        } else {
          componentless.add(id);
        }
      };
      return new Map(Array.from(all, ([name, table]) => [name, storeOf(table, noteEdit)]));
    },
    spawn:
      options.spawn &&
      (() => {
        const id = options.spawn!();
        componentless.add(id);
        return id;
      }),
    despawn(id) {
      if (options.despawn) {
        options.despawn(id);
      } else {
        tables().forEach((table) => table.delete(id));
      }
      componentless.delete(id);
    },
  };
}

function storeOf<Id extends EntityId>(table: Table<Id>, noteEdit: (id: Id) => void): Store<Id> {
  return {
    type: table instanceof Set ? {} : undefined,
    copies: table instanceof Set,
    forEach: (visit) => (table instanceof Set ? table.forEach((id) => visit({}, id)) : table.forEach(visit)),
    get(id) {
      if (table instanceof Set) {
        return table.has(id) ? {} : undefined;
      }
      return table.get(id);
    },
    set(id, value) {
      if (table instanceof Set) {
        table.add(id);
      } else {
        table.set(id, value);
      }
      noteEdit(id);
    },
    remove(id) {
      table.delete(id);
      noteEdit(id);
    },
  };
}
