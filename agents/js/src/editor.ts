import type { Adapter, EntityId, Store } from "./adapter.js";
import { type DecodeContext, Decoder } from "./decoder.js";
import type { Encoder } from "./encoder.js";
import { Candidates } from "./matching.js";
import { type Applied, type Wire, type Write, messageOf } from "./protocol.js";
import type { Shadow } from "./shadow.js";
import { countHolders } from "./sharing.js";
import { wireEqual } from "./wire.js";

/** The rows of the components that ecsctl has defined, by the component's name. */
export type RunTimeComponents = Map<string, Map<EntityId, unknown>>;

/** Makes the writes of one request. */
export class Editor {
  /** The entity that each placeholder stands for. */
  private readonly spawned = new Map<string, EntityId>();
  /** The objects of each component's removed rows, which an undo may put back. */
  private readonly removed = new Map<string, Candidates>();
  private readonly examples = new Map<string, Candidates>();
  private holders: Map<object, number> | undefined;
  private stores: Map<string, Store> | undefined;

  constructor(
    private readonly adapter: Adapter,
    private readonly shadow: Shadow,
    private readonly defined: RunTimeComponents,
    private readonly encoder: Encoder,
  ) {}

  /** Makes the writes in order, until one fails. */
  apply(writes: Write[]): Applied {
    let count = 0;
    let error: string | undefined;
    try {
      for (const write of writes) {
        this.write(write);
        count++;
      }
    } catch (thrown) {
      error = messageOf(thrown) || "an error with no message";
    }
    const spawned = Object.fromEntries(Array.from(this.spawned, ([placeholder, id]) => [placeholder, String(id)]));
    return { type: "applied", count, spawned, error };
  }

  /** Decodes a value that belongs to none of the game's components. */
  create(wire: Wire): unknown {
    return this.decoder({}).decode(wire);
  }

  private decoder(overrides: Partial<DecodeContext>): Decoder {
    const none = this.candidates(() => []);
    return new Decoder({
      opaques: this.encoder.opaques,
      former: none,
      examples: none,
      encode: (value, type) => this.encoder.encode(value, type),
      reference: (id, asId) => this.reference(id, asId),
      isShared: (value) => this.holdersOf(value) > 1,
      ...overrides,
    });
  }

  private candidates(list: () => Iterable<object>): Candidates {
    return new Candidates(list, (object) => this.encoder.encode(object));
  }

  /** Returns the candidates of a component from a cache, so that a write to many rows encodes them once. */
  private cached(cache: Map<string, Candidates>, component: string, list: () => Iterable<object>): Candidates {
    const candidates = cache.get(component) ?? this.candidates(list);
    cache.set(component, candidates);
    return candidates;
  }

  private holdersOf(value: object): number {
    this.holders ??= countHolders(this.adapter, this.encoder);
    return this.holders.get(value) ?? 0;
  }

  private reference(text: string, asId: boolean): unknown {
    const id = this.find(text);
    const { references } = this.adapter;
    if (references !== undefined && !asId) {
      return references.objectOf(this.entity(text));
    }
    if (id === undefined && text.startsWith("ecsctl:")) {
      throw new Error("the value refers to an entity that no longer exists");
    }
    return id ?? (/^-?\d+$/.test(text) ? Number(text) : text);
  }

  private find(text: string): EntityId | undefined {
    return this.spawned.get(text) ?? this.shadow.idOf(text);
  }

  private entity(text: string): EntityId {
    const id = this.find(text);
    if (id === undefined) {
      throw new Error(`the entity ${text} no longer exists`);
    }
    return id;
  }

  private store(component: string): Store {
    this.stores ??= this.adapter.stores();
    const store = this.stores.get(component);
    if (store === undefined) {
      throw new Error(`the game no longer has the component ${component}`);
    }
    return store;
  }

  private write(write: Write): void {
    switch (write.op) {
      case "define":
        this.defined.set(write.component, new Map());
        return;
      case "undefine":
        this.defined.delete(write.component);
        return;
      case "resend":
        return this.shadow.invalidateTable(write.component);
      case "spawn":
        return this.spawn(write.id);
      case "despawn":
        return this.despawn(this.entity(write.id));
      case "set":
        return this.set(this.entity(write.id), write);
      case "remove":
        return this.remove(this.entity(write.id), write.component);
    }
  }

  private spawn(placeholder: string): void {
    if (this.adapter.spawn === undefined) {
      throw new Error("the game has given its adapter no spawn function");
    }
    const id = this.adapter.spawn();
    this.spawned.set(placeholder, id);
    this.shadow.noteDespawn(id); // The game may have reused the id of an entity that died since the last scan.
    this.shadow.noteSpawn(id);
  }

  private despawn(id: EntityId): void {
    this.adapter.despawn(id);
    this.shadow.noteDespawn(id);
    this.defined.forEach((rows) => rows.delete(id));
  }

  private set(id: EntityId, { component, old, value, blank, restores = false }: Extract<Write, { op: "set" }>): void {
    const rows = this.defined.get(component);
    if (rows !== undefined) {
      rows.set(id, this.create(value));
      return;
    }
    const store = this.store(component);
    const type = this.shadow.typeOf(component, store);
    const current = store.get(id);
    const row = this.shadow.invalidateRow(component, id, store);
    const history = this.shadow.historyOf(component);
    const examples = this.cached(this.examples, component, () => history.examples.values());
    const context: Partial<DecodeContext> = { examples };

    if (restores && row?.hasLostObjects === true) {
      context.former = this.candidates(() => [...row.former].reverse());
    } else if (restores && current === undefined) {
      const isUnused = (object: object): boolean => this.holdersOf(object) === 0;
      context.former = this.cached(this.removed, component, () => history.removed.filter(isUnused).reverse());
    } else if (restores) {
      // The row has always held these objects, so the change that is being taken back was made in place.
      context.isShared = () => false;
    }
    if (current === undefined && !restores && store.create !== undefined) {
      // The library builds the value, and it then gets the fields that the user has given.
      const created = store.create();
      const start = blank ?? this.encoder.encode(created, type);
      const isBlank = value === null || wireEqual(start, value);
      store.set(id, isBlank ? created : this.decoder(context).decode(value, { current: created, old: start, type }));
      return;
    }
    const [example] = current === undefined && store.copies !== true ? history.examples.values() : [];
    store.set(id, this.decoder(context).decode(value, { current, old, type, example }));
  }

  private remove(id: EntityId, component: string): void {
    const rows = this.defined.get(component);
    if (rows !== undefined) {
      rows.delete(id);
      return;
    }
    const store = this.store(component);
    this.shadow.invalidateRow(component, id, store);
    store.remove(id);
  }
}
