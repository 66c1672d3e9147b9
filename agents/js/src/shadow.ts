import { type Adapter, type EntityId, type Store, isObject } from "./adapter.js";
import type { Encoder } from "./encoder.js";
import type { Changes, ComponentChanges, Declaration, Watch, Wire } from "./protocol.js";
import { isWireObject, wireEqual } from "./wire.js";

export interface ShadowOptions {
  types?: Readonly<Record<string, Declaration>>;
  name?(id: EntityId): string | undefined;
}

interface Entity {
  name: string;
  /** The number of the last scan that saw the entity. */
  seen: number;
}

interface Row {
  /** The value as last reported, or undefined if the next scan must report it. */
  wire: Wire | undefined;
  seen: number;
}

/** The functions that record a scan's findings, once the whole scan has succeeded. */
type Commits = (() => void)[];

/** The most classes that are remembered for one component. */
const maxModels = 16;

/** Remembers what has been reported to ecsctl, and finds what has changed since. */
export class Shadow {
  private world: object | undefined;
  private entities = new Map<EntityId, Entity>();
  private tables = new Map<string, Map<EntityId, Row>>();
  /** The living entities, by the text of their ids. */
  private ids = new Map<string, EntityId>();
  /** One value of each class that each component has had, by prototype. */
  private readonly models = new Map<string, Map<unknown, unknown>>();
  private scans = 0;

  constructor(
    private readonly adapter: Adapter,
    private readonly encoder: Encoder,
    private readonly options: ShadowOptions,
    /** The names of run-time components, which hide any of the game's own with the same name. */
    private readonly hidden: ReadonlyMap<string, unknown>,
  ) {}

  /** Returns the changes to the watched data. If it throws, nothing counts as reported. */
  scan(watch: Watch): Changes {
    if (!watch.structure && !watch.all && watch.components.length === 0) {
      return {};
    }
    this.scans++;
    const changes: Changes = {};
    const commits: Commits = [];
    const world = this.adapter.world();
    if (world !== this.world) {
      if (!watch.structure) {
        return changes;
      }
      this.entities = new Map();
      this.tables = new Map();
      this.ids = new Map();
      changes.reset = this.world !== undefined;
      commits.push(() => (this.world = world));
    }

    const born = watch.structure ? this.scanEntities(changes, commits) : new Set<EntityId>();
    const isAlive = (id: EntityId): boolean => {
      const entity = this.entities.get(id);
      return entity === undefined ? born.has(id) : !watch.structure || entity.seen === this.scans;
    };
    const hasDeaths = (changes.despawned?.length ?? 0) > 0;
    const stores = this.adapter.stores();
    for (const name of new Set([...stores.keys(), ...this.tables.keys()])) {
      const isWanted = this.tables.has(name) ? watch.all || watch.components.includes(name) : watch.structure;
      const rows = isWanted && !this.hidden.has(name) && this.scanRows(name, stores.get(name), isAlive, hasDeaths, commits);
      if (rows) {
        (changes.components ??= []).push(rows);
      }
    }
    for (const commit of commits) {
      commit();
    }
    return changes;
  }

  /** Finds spawns, despawns and new names, and returns the spawned entities. */
  private scanEntities(changes: Changes, commits: Commits): Set<EntityId> {
    const born = new Set<EntityId>();
    const names = new Map<EntityId, string>();
    let survivors = 0;
    this.adapter.forEachEntity((id) => {
      const entity = this.entities.get(id);
      if (entity === undefined) {
        born.add(id);
      } else if (entity.seen === this.scans) {
        return;
      } else {
        entity.seen = this.scans;
        survivors++;
      }
      const name = this.options.name?.(id) ?? "";
      if (name !== (entity?.name ?? "")) {
        names.set(id, String(name));
      }
    });
    const dead = survivors < this.entities.size ? this.unseen(this.entities) : [];

    if (born.size + dead.length + names.size > 0) {
      changes.despawned = dead.map(String);
      changes.spawned = Array.from(born, String);
      changes.names = Array.from(names, ([id, name]) => [String(id), name]);
      commits.push(() => {
        dead.forEach((id) => this.noteDespawn(id));
        born.forEach((id) => this.noteSpawn(id));
        names.forEach((name, id) => this.entities.set(id, { name, seen: this.scans }));
      });
    }
    return born;
  }

  /** Returns one component's changes, or undefined if it has none and has been reported before. */
  private scanRows(
    name: string,
    store: Store | undefined,
    isAlive: (id: EntityId) => boolean,
    hasDeaths: boolean,
    commits: Commits,
  ): ComponentChanges | undefined {
    const isNew = !this.tables.has(name);
    const table = this.tables.get(name) ?? new Map<EntityId, Row>();
    const type = this.typeOf(name, store);
    const models = this.models.get(name) ?? new Map<unknown, unknown>();
    this.models.set(name, models);

    const ids: EntityId[] = [];
    const values: Wire[] = [];
    const changedRows: (Row | undefined)[] = [];
    let survivors = 0;
    store?.forEach((value, id) => {
      const row = table.get(id);
      // A row's entity is known to be alive, unless this scan has just found some to be dead.
      if (value === undefined || ((row === undefined || hasDeaths) && !isAlive(id))) {
        return;
      }
      if (row !== undefined) {
        row.seen = this.scans;
        survivors++;
      } else if (isObject(value) && models.size < maxModels) {
        models.set(Object.getPrototypeOf(value), value);
      }
      const wire = this.encoder.encode(value, type, row?.wire);
      if (!wireEqual(row?.wire, wire)) {
        ids.push(id);
        values.push(wire);
        changedRows.push(row);
      }
    });
    const removed = survivors < table.size ? this.unseen(table) : [];
    if (!isNew && ids.length + removed.length === 0) {
      return undefined;
    }

    commits.push(() => {
      this.tables.set(name, table);
      removed.forEach((id) => table.delete(id));
      ids.forEach((id, i) => {
        const row = changedRows[i];
        if (row === undefined) {
          table.set(id, { wire: values[i], seen: this.scans });
        } else {
          row.wire = values[i];
        }
      });
    });
    const rows = { name, ids: ids.map(String), values, removed: removed.filter(isAlive).map(String) };
    return isNew ? { ...rows, type } : rows;
  }

  /** Returns the entities that the current scan has not seen. */
  private unseen(table: Map<EntityId, { seen: number }>): EntityId[] {
    const ids: EntityId[] = [];
    table.forEach((entry, id) => {
      if (entry.seen !== this.scans) {
        ids.push(id);
      }
    });
    return ids;
  }

  typeOf(component: string, store: Store | undefined): Declaration | undefined {
    return this.options.types?.[component] ?? store?.type;
  }

  /** Returns the living entity whose id has this text. */
  idOf(text: string): EntityId | undefined {
    return this.ids.get(text);
  }

  /** Returns the value that a component has had whose fields are most like those of `wire`. */
  modelFor(component: string, wire: Wire): unknown {
    const keys = new Set(isWireObject(wire) ? Object.keys(wire) : []);
    const likeness = (model: unknown): number =>
      Object.keys(model as object).reduce((sum, key) => sum + (keys.has(key) ? 1 : -1), 0);
    return [...(this.models.get(component)?.values() ?? [])].sort((a, b) => likeness(b) - likeness(a))[0];
  }

  noteSpawn(id: EntityId): void {
    this.entities.set(id, { name: "", seen: this.scans });
    this.ids.set(String(id), id);
  }

  noteDespawn(id: EntityId): void {
    this.entities.delete(id);
    this.ids.delete(String(id));
    for (const table of this.tables.values()) {
      table.delete(id);
    }
  }

  /** Makes the next scan report a row, whatever it then holds. */
  invalidateRow(component: string, id: EntityId): void {
    this.tables.get(component)?.set(id, { wire: undefined, seen: 0 });
  }

  /** Makes the next scan of the structure report all of a component. */
  invalidateTable(component: string): void {
    this.tables.delete(component);
  }
}
