import type { Adapter, EntityId, Store } from "./adapter.js";
import type { Encoder } from "./encoder.js";
import type { Rows } from "./guard.js";
import { ComponentHistory, RowHistory } from "./history.js";
import type { Changes, ComponentChanges, Declaration, Watch, Wire } from "./protocol.js";
import { encodeFlat, wireEqual } from "./wire.js";

export interface ShadowOptions {
  types?: Readonly<Record<string, Declaration>>;
  defaults?: Readonly<Record<string, object>>;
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
  /** The value that `wire` replaced, or null if the row was new. */
  previous: Wire | undefined;
  seen: number;
  history: RowHistory | undefined;
}

/** The functions that record a scan's findings, once the whole scan has succeeded. */
type Commits = (() => void)[];

/** Remembers what has been reported to ecsctl, and finds what has changed since. */
export class Shadow implements Rows {
  private world: object | undefined;
  private entities = new Map<EntityId, Entity>();
  private tables = new Map<string, Map<EntityId, Row>>();
  /** The living entities, by the text of their ids. */
  private ids = new Map<string, EntityId>();
  private readonly histories = new Map<string, ComponentHistory>();
  private scans = 0;

  constructor(
    private readonly adapter: Adapter,
    private readonly encoder: Encoder,
    private readonly options: ShadowOptions,
    /** The names of run-time components, which hide any of the game's own with the same name. */
    private readonly hidden: ReadonlyMap<string, unknown>,
  ) {}

  /**
   * Returns the changes to the watched data. If it throws, nothing counts as reported. The rows of
   * the entities in `withheld` are left for a later scan.
   */
  scan(watch: Watch, withheld?: ReadonlySet<string>): Changes {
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
      if (withheld?.has(String(id))) {
        return false;
      }
      const entity = this.entities.get(id);
      return entity === undefined ? born.has(id) : !watch.structure || entity.seen === this.scans;
    };
    const hasDeaths = (changes.despawned?.length ?? 0) > 0;
    const stores = this.adapter.stores();
    for (const name of new Set([...stores.keys(), ...this.tables.keys()])) {
      const isWanted = this.tables.has(name) ? watch.all || watch.components.includes(name) : watch.structure;
      if (!isWanted || this.hidden.has(name)) {
        continue;
      }
      const rows = this.scanRows(name, stores.get(name), isAlive, hasDeaths, commits);
      if (rows !== undefined) {
        changes.components ??= [];
        changes.components.push(rows);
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
      const name = this.options.name?.(id) ?? this.adapter.nameOf?.(id) ?? "";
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
    const history = this.historyOf(name);
    const copies = store?.copies === true;

    const ids: EntityId[] = [];
    const values: Wire[] = [];
    const changedRows: Row[] = [];
    let survivors = 0;
    store?.forEach((value, id) => {
      let row = table.get(id);
      // A row's entity is known to be alive, unless this scan has just found some to be dead.
      if (value === undefined || ((row === undefined || hasDeaths) && !isAlive(id))) {
        return;
      }
      if (row === undefined) {
        row = { wire: undefined, previous: null, seen: this.scans, history: undefined };
      } else {
        row.seen = this.scans;
        survivors++;
      }
      let wire = encodeFlat(value, row.wire);
      if (wire !== undefined && wire === row.wire) {
        return;
      }
      const isFlat = wire !== undefined && (copies || row.history?.objects[0] === value);
      if (!isFlat) {
        wire = this.encoder.encode(value, type);
        this.noteObjects(row, history, copies);
      }
      if (isFlat || !wireEqual(row.wire, wire)) {
        ids.push(id);
        values.push(wire!);
        changedRows.push(row);
      }
    });
    const removed = survivors < table.size ? this.unseen(table) : [];
    if (!isNew && ids.length + removed.length === 0) {
      return undefined;
    }

    commits.push(() => {
      this.tables.set(name, table);
      removed.forEach((id) => this.dropRow(name, id));
      changedRows.forEach((row, i) => {
        if (row.wire === undefined) {
          table.set(ids[i]!, row);
        } else {
          row.previous = row.wire;
        }
        row.wire = values[i];
      });
    });
    const rows = { name, ids: ids.map(String), values, removed: removed.filter(isAlive).map(String) };
    if (!isNew) {
      return rows;
    }
    const defaults = this.options.defaults?.[name] ?? store?.defaults;
    return { ...rows, type, default: defaults && this.encoder.encode(defaults, type) };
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

  now(component: string, id: string): Wire | undefined {
    const table = this.tables.get(component);
    const row = table?.get(this.ids.get(id) ?? id);
    return table !== undefined && row === undefined ? null : row?.wire;
  }

  before(component: string, id: string): Wire | undefined {
    return this.tables.get(component)?.get(this.ids.get(id) ?? id)?.previous;
  }

  historyOf(component: string): ComponentHistory {
    const history = this.histories.get(component) ?? new ComponentHistory();
    this.histories.set(component, history);
    return history;
  }

  /** Notes in a row's history the objects of the value that was last encoded. */
  private noteObjects(row: Row, history: ComponentHistory, skipsOutermost: boolean): void {
    const all = this.encoder.objects;
    if (row.history === undefined && all.length <= (skipsOutermost ? 1 : 0)) {
      return;
    }
    const objects = skipsOutermost ? all.slice(1) : all;
    row.history ??= new RowHistory();
    if (row.history.update(objects)) {
      history.noteClasses(objects);
    }
  }

  private dropRow(component: string, id: EntityId): void {
    const table = this.tables.get(component);
    const row = table?.get(id);
    if (row !== undefined) {
      this.historyOf(component).noteRemoval(row.history);
      table?.delete(id);
    }
  }

  noteSpawn(id: EntityId): void {
    this.entities.set(id, { name: "", seen: this.scans });
    this.ids.set(String(id), id);
  }

  noteDespawn(id: EntityId): void {
    this.entities.delete(id);
    this.ids.delete(String(id));
    for (const component of this.tables.keys()) {
      this.dropRow(component, id);
    }
  }

  /** Prepares for a write: makes the next scan report a row, and returns the row's history up to now. */
  invalidateRow(component: string, id: EntityId, store: Store): RowHistory | undefined {
    const table = this.tables.get(component);
    const row = { wire: undefined, previous: undefined, seen: 0, history: table?.get(id)?.history };
    table?.set(id, row);
    this.encoder.encode(store.get(id));
    this.noteObjects(row, this.historyOf(component), store.copies === true);
    return row.history;
  }

  /** Makes the next scan of the structure report all of a component. */
  invalidateTable(component: string): void {
    this.tables.delete(component);
  }
}
