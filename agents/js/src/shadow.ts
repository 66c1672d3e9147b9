import { type Adapter, type EntityId, type Store, isObject } from "./adapter.js";
import type { Encoder } from "./encoder.js";
import type { Rows } from "./guard.js";
import { ComponentHistory, RowHistory } from "./history.js";
import type { Changes, ComponentChanges, Declaration, Watch, Wire } from "./protocol.js";
import { Roster, type RosterChanges, isName } from "./roster.js";
import { Row, Table, TableChanges } from "./table.js";
import { wireEqual } from "./wire.js";

export interface ShadowOptions {
  types?: Readonly<Record<string, Declaration>>;
  defaults?: Readonly<Record<string, object>>;
  name?(id: EntityId): string | undefined;
}

/** The functions that record a scan's findings, once the whole scan has succeeded. */
type Commits = (() => void)[];

/** What one scan knows as it compares each component. */
interface Scan {
  commits: Commits;
  /** The changes to the entities, if the scan looks for any. */
  structure: RosterChanges | undefined;
  isWithheld: RowFilter | undefined;
}

/** The entities whose rows of one component a scan compares. */
type Scope = "all" | EntityId[];

/** Picks out rows, by their component and the text of their id. */
export type RowFilter = (component: string, id: string) => boolean;

/** Remembers what has been reported to ecsctl, and finds what has changed since. */
export class Shadow implements Rows {
  private world: object | undefined;
  private roster: Roster;
  private tables = new Map<string, Table>();
  private readonly histories = new Map<string, ComponentHistory>();
  private scans = 0;

  constructor(
    private readonly adapter: Adapter,
    private readonly encoder: Encoder,
    private readonly options: ShadowOptions,
    /** The names of run-time components, which hide any of the game's own with the same name. */
    private readonly hidden: ReadonlyMap<string, unknown>,
  ) {
    this.roster = new Roster(adapter, options);
  }

  /**
   * Returns the changes to the watched data. If it throws, nothing counts as reported. The rows
   * that `isWithheld` picks are left for a later scan.
   */
  scan(watch: Watch, isWithheld?: RowFilter): Changes {
    if (!watch.structure && !watch.all && watch.components.length === 0 && watch.rows === undefined) {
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
      this.roster = new Roster(this.adapter, this.options);
      this.tables = new Map();
      changes.reset = this.world !== undefined;
      commits.push(() => (this.world = world));
    }

    const structure = watch.structure ? this.scanEntities(changes, commits) : undefined;
    const scan = { commits, structure, isWithheld };
    const stores = this.adapter.stores();
    for (const name of new Set([...stores.keys(), ...this.tables.keys()])) {
      const scope = this.scopeOf(name, watch, structure);
      const rows = scope && this.scanRows(name, stores.get(name), scope, scan);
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

  /** Finds spawns, despawns and new names. */
  private scanEntities(changes: Changes, commits: Commits): RosterChanges {
    const structure = this.roster.compare();
    const { born, dead, names } = structure;
    if (born.size + dead.size + names.size > 0) {
      changes.despawned = Array.from(dead, String);
      changes.spawned = Array.from(born, String);
      changes.names = Array.from(names, ([id, name]) => [String(id), name]);
    }
    commits.push(() => {
      dead.forEach((id) => this.dropRows(id));
      this.roster.commit(structure);
    });
    return structure;
  }

  /** Returns the entities whose rows of a component are to be compared, or undefined if the component is not watched. */
  private scopeOf(component: string, watch: Watch, structure: RosterChanges | undefined): Scope | undefined {
    if (this.hidden.has(component)) {
      return undefined;
    }
    if (!this.tables.has(component)) {
      return watch.structure ? "all" : undefined;
    }
    if (watch.all || watch.components.includes(component)) {
      return "all";
    }
    if (!watch.rows?.components.includes(component)) {
      return undefined;
    }
    const { ids } = watch.rows;
    const scope = new Set(ids.flatMap((text) => this.roster.idOf(text) ?? []));
    structure?.dead.forEach((id) => scope.delete(id));
    structure?.names.forEach((_name, id) => scope.add(id));
    for (const id of structure?.born ?? []) {
      if (isName(id) || ids.includes(String(id))) {
        scope.add(id);
      }
    }
    return [...scope];
  }

  /** Returns one component's changes, or undefined if it has none and has been reported before. */
  private scanRows(name: string, store: Store | undefined, scope: Scope, scan: Scan): ComponentChanges | undefined {
    const { commits, structure, isWithheld } = scan;
    const isAlive = (id: EntityId): boolean => (this.roster.has(id) ? !structure?.dead.has(id) : structure?.born.has(id) === true);
    const hasDeaths = structure !== undefined && structure.dead.size > 0;
    const isNew = !this.tables.has(name);
    const table = this.tables.get(name) ?? new Table();
    const type = this.typeOf(name, store);
    const history = this.historyOf(name);
    const copies = store?.copies === true;

    const changed = new TableChanges(table);
    let survivors = 0;
    const compareRow = (value: unknown, id: EntityId): void => {
      let row = table.rows.get(id);
      // A row's entity is known to be alive, unless this scan has just found some to be dead.
      if (value === undefined || ((row === undefined || hasDeaths) && !isAlive(id))) {
        return;
      }
      if (row === undefined) {
        row = new Row(id, null);
      } else {
        survivors++;
      }
      row.seen = this.scans;
      if (isWithheld?.(name, row.text)) {
        return;
      }
      // The history must hear of a new object, even if its fields are the same.
      const hasNewObject = !copies && isObject(value) && row.object !== value;
      if (!hasNewObject && changed.compareFlat(row, value)) {
        return;
      }
      const wire = this.encoder.encode(value, type);
      this.noteObjects(row, history, copies);
      if (!wireEqual(table.now(row), wire)) {
        changed.add(row, wire);
      }
    };
    if (scope === "all") {
      store?.forEach(compareRow);
    } else {
      scope.forEach((id) => compareRow(store?.get(id), id));
    }
    const removed = survivors < table.rows.size ? this.unseen(table, scope).filter((id) => !isWithheld?.(name, String(id))) : [];
    if (!isNew && changed.isEmpty && removed.length === 0) {
      return undefined;
    }

    commits.push(() => {
      this.tables.set(name, table);
      removed.forEach((id) => this.dropRow(name, id));
      changed.commit();
    });
    const rows = { name, ...changed.toWire(), removed: removed.filter(isAlive).map(String) };
    if (!isNew) {
      return rows;
    }
    const defaults = this.options.defaults?.[name] ?? store?.defaults;
    return { ...rows, type, default: defaults && this.encoder.encode(defaults, type) };
  }

  /** Returns the entities in a scope whose rows the current scan has not seen. */
  private unseen({ rows }: Table, scope: Scope): EntityId[] {
    const candidates = scope === "all" ? [...rows.values()] : scope.flatMap((id) => rows.get(id) ?? []);
    return candidates.filter((row) => row.seen !== this.scans).map((row) => row.id);
  }

  typeOf(component: string, store: Store | undefined): Declaration | undefined {
    return this.options.types?.[component] ?? store?.type;
  }

  /** Returns the living entity whose id has this text. */
  idOf(text: string): EntityId | undefined {
    return this.roster.idOf(text);
  }

  now(component: string, id: string): Wire | undefined {
    const table = this.tables.get(component);
    const row = table?.rows.get(this.idOf(id) ?? id);
    if (row === undefined) {
      return table === undefined ? undefined : null;
    }
    return table?.now(row);
  }

  before(component: string, id: string): Wire | undefined {
    const table = this.tables.get(component);
    const row = table?.rows.get(this.idOf(id) ?? id);
    return row && table?.before(row);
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
    row.object = objects[0];
    row.history ??= new RowHistory();
    if (row.history.update(objects)) {
      history.noteClasses(objects);
    }
  }

  private dropRow(component: string, id: EntityId): void {
    const rows = this.tables.get(component)?.rows;
    const row = rows?.get(id);
    if (row !== undefined) {
      this.historyOf(component).noteRemoval(row.history);
      rows?.delete(id);
    }
  }

  noteSpawn(id: EntityId): void {
    this.roster.add(id);
  }

  noteDespawn(id: EntityId): void {
    this.roster.delete(id);
    this.dropRows(id);
  }

  private dropRows(id: EntityId): void {
    for (const component of this.tables.keys()) {
      this.dropRow(component, id);
    }
  }

  /** Prepares for a write: makes the next scan report a row, and returns the row's history up to now. */
  invalidateRow(component: string, id: EntityId, store: Store): RowHistory | undefined {
    const rows = this.tables.get(component)?.rows;
    const row = new Row(id, undefined, rows?.get(id)?.history);
    rows?.set(id, row);
    this.encoder.encode(store.get(id));
    this.noteObjects(row, this.historyOf(component), store.copies === true);
    return row.history;
  }

  /** Makes the next scan of the structure report all of a component. */
  invalidateTable(component: string): void {
    this.tables.delete(component);
  }
}
